"""The two kinds of axis: a scale of values, and a row of numbered positions."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike, NDArray

from _chartbench.dataset.geometry import Axis, AxisKind
from _chartbench.dataset.taxonomy import Scale
from _chartbench.generator.capacity.subjects import Measure, pick
from _chartbench.generator.capacity.suite import MARGINS_IN_RANGE
from _chartbench.generator.drawing.scene import Box

Floats = NDArray[np.float64]

_MOST_INTERVALS = 10
_LABEL_STEPS = (1, 2, 5, 10, 20, 50)


@dataclass(frozen=True, slots=True)
class ValueScale:
    """A linear axis from `low` to `high`, for values that are uniform from `least` to `most`."""

    low: float
    high: float
    least: float
    most: float

    @classmethod
    def sample(cls, rng: RandomState, measure: Measure, shares: tuple[float, float], *, zero: bool) -> Self:
        """`shares` are the fractions of the axis between which the values lie."""
        span = pick(rng, measure.spans)
        low = 0 if zero else tick_step(span, _MOST_INTERVALS) * pick(rng, (0, 0, 1, 2, 4))
        return cls(low, low + span, low + shares[0] * span, low + shares[1] * span)

    @property
    def margin(self) -> float:
        return rounded((self.most - self.least) / MARGINS_IN_RANGE)

    def values(self, shares: ArrayLike) -> Floats:
        """The values at these fractions of the way from `least` to `most`."""
        return self.least + np.asarray(shares, np.float64) * (self.most - self.least)

    def fractions(self, values: ArrayLike) -> Floats:
        """How far along the axis the values lie."""
        return (np.asarray(values, np.float64) - self.low) / (self.high - self.low)

    def xs(self, values: ArrayLike, plot: Box) -> Floats:
        return plot.left + self.fractions(values) * plot.width

    def ys(self, values: ArrayLike, plot: Box) -> Floats:
        return plot.bottom - self.fractions(values) * plot.height

    def ticks(self, most_intervals: int = _MOST_INTERVALS) -> list[float]:
        step = tick_step(self.high - self.low, most_intervals)
        return [self.low + step * index for index in range(int((self.high - self.low) / step) + 1)]

    def axis(self, kind: AxisKind, plot: Box) -> Axis:
        """Along the bottom of the plot for x, and otherwise up its left side."""
        return Axis(
            kind=kind,
            scale=Scale.LINEAR,
            low=float(self.low),
            high=float(self.high),
            point_low=(float(plot.left), float(plot.bottom)),
            point_high=(
                (float(plot.right), float(plot.bottom))
                if kind is AxisKind.X
                else (float(plot.left), float(plot.top))
            ),
        )


@dataclass(frozen=True, slots=True)
class Slots:
    """`count` positions side by side. Each is a whole number of pixels wide, so all marks look alike."""

    start: int
    pitch: int
    count: int

    @classmethod
    def between(cls, start: float, end: float, count: int) -> Self:
        pitch = int(end - start) // count
        return cls(int(start + end - pitch * count) // 2, pitch, count)

    @property
    def end(self) -> int:
        return self.start + self.pitch * self.count

    @property
    def bar_width(self) -> int:
        return self.pitch - max(1, round(self.pitch / 4))

    def bar_start(self, index: int) -> int:
        return self.start + index * self.pitch + (self.pitch - self.bar_width) // 2

    def bar_centre(self, index: int) -> float:
        return self.bar_start(index) + self.bar_width / 2

    def labelled(self, spacing: float) -> list[int]:
        """The indexes of round numbers at least `spacing` pixels apart, and of number 1 if it has room."""
        step = next(step for step in _LABEL_STEPS if step * self.pitch >= spacing)
        first = [0] if step > 2 and (step - 1) * self.pitch >= 0.7 * spacing else []
        return first + list(range(step - 1, self.count, step))


def tick_step(span: float, most_intervals: int) -> float:
    """The smallest of 1, 2, 5, 10, 20 and so on that cuts the span into at most this many intervals."""
    power = 10.0 ** math.floor(math.log10(span / most_intervals))
    return next(step * power for step in (1, 2, 5, 10) if step * power * most_intervals >= span)


def rounded(value: float) -> float:
    """To six significant digits, as rows hold their values."""
    return float(f"{value:.6g}")
