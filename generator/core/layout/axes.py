"""Chooses a value axis's ends and ticks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from _chartbench.dataset.geometry import Axis, AxisKind, Point
from _chartbench.dataset.taxonomy import Scale
from _chartbench.generator.core.spec import AxisMode, ChartSpec

LEAST_TRUNCATED_RATIO = 1.5  # of a truncated axis's ends: any closer, and its middle is a good guess

MOST_STEPS = 7  # between an axis's ticks


@dataclass(frozen=True, slots=True)
class Ruler:
    scale: Scale
    ticks: tuple[float, ...]  # the first and last are the axis's ends

    def to_axis(self, kind: AxisKind, point_low: Point, point_high: Point) -> Axis:
        low, high = self.ticks[0], self.ticks[-1]
        start, end = ((float(x), float(y)) for x, y in (point_low, point_high))
        return Axis(kind=kind, scale=self.scale, low=low, high=high, point_low=start, point_high=end)


def fit_ruler(spec: ChartSpec, shown: Sequence[float], most_steps: int = MOST_STEPS) -> Ruler:
    """The axis for the positions that a chart shows, with room for a label beyond the outermost."""
    least, most = min(shown), max(shown)
    if spec.axis_mode is AxisMode.LOG:
        return _logarithmic(least, most, spec.style.headroom, most_steps)
    if spec.axis_mode is AxisMode.TRUNCATED:
        margin = (spec.style.headroom - 1) * max(most - least, most / 4)
        low = min(least - 1.2 * margin, most / 1.7)  # safely beyond LEAST_TRUNCATED_RATIO
        return _linear(max(low, 0), most + margin, most_steps)
    margin = (spec.style.headroom - 1) * (max(most, 0) - min(least, 0))
    return _linear(least - margin if least < 0 else 0, most + margin if most > 0 else 0, most_steps)


def resolution_at(axis: Axis, value: float) -> float:
    """Value per pixel, on an axis that runs straight."""
    pixels = math.dist(axis.point_low, axis.point_high)
    if axis.scale is Scale.LOG:
        return value * math.log(axis.high / axis.low) / pixels
    return (axis.high - axis.low) / pixels


def _linear(low: float, high: float, most_steps: int) -> Ruler:
    """With the smallest round step that spans the range in `most_steps`."""
    exponent = math.floor(math.log10((high - low) / most_steps)) - 1
    for digits in (10, 20, 25, 50, 100, 200, 250):
        step = _number(digits, exponent)
        first, last = math.floor(low / step), math.ceil(high / step)
        if last - first <= most_steps:
            break
    return Ruler(Scale.LINEAR, tuple(_number(digits * index, exponent) for index in range(first, last + 1)))


def _logarithmic(least: float, most: float, headroom: float, most_steps: int) -> Ruler:
    """With as many ticks to a decade as there is room for."""
    margin = max(most / least, 3) ** (headroom - 1)
    low, high = least / margin, most * margin
    exponents = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for multiples in ((1, 2, 5), (1, 3), (1,)):
        ticks = [_number(digit, exponent) for exponent in exponents for digit in multiples]
        first, last = max(t for t in ticks if t <= low), min(t for t in ticks if t >= high)
        ticks = [tick for tick in ticks if first <= tick <= last]
        if len(ticks) <= most_steps + 2:
            break
    return Ruler(Scale.LOG, tuple(ticks))


def _number(digits: int, exponent: int) -> float:
    """The nearest float to the decimal, which multiplying by a power of ten does not give."""
    return float(f"{digits}e{exponent}")
