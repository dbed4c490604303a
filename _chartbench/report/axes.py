"""The axes that the page and the figures share: scores, with close ones kept apart, and tolerances."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from _chartbench.analysis.wording import Figures, tolerance_text

STRETCHED_NOTE = "The score axis is stretched near 100%."

_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 25)  # between the ticks of a linear axis, in points
_MAX_STEPS = 5
_STRETCHED_TICKS = (0, 50, 80, 90, 95, 98, 99, 100)
_LINEAR_WITHIN = 0.5  # points from 100; further away, a stretched axis is logarithmic in the points lost
_NEAR_CEILING = 95
_SMALLEST_GAP = 0.04  # of the axis's length: about the width of a marker


@dataclass(frozen=True, slots=True)
class ScoreAxis:
    """An axis in percent, from its first tick to its last."""

    ticks: Sequence[float]
    stretched: bool = False

    def __contains__(self, score: float) -> bool:
        return self.ticks[0] <= score <= self.ticks[-1]

    def position(self, score: float) -> float:
        """0 at the first tick and 1 at the last."""
        scores = np.array([self.ticks[0], score, self.ticks[-1]])
        low, at, high = stretch(scores) if self.stretched else scores
        return float((at - low) / (high - low))

    def separates(self, lower: float, higher: float) -> bool:
        return self.position(higher) - self.position(lower) >= _SMALLEST_GAP


@dataclass(frozen=True, slots=True)
class ToleranceAxis:
    """The horizontal axis of the tolerance curve, in the unit of the report's rule."""

    title: str
    used: float
    ticks: Sequence[float]  # besides the axis's end
    columns: Sequence[float]  # of the table beside the plot
    text: Callable[[float], str]


def tolerance_axis(report: Figures) -> ToleranceAxis:
    if report["tolerance"] is None:
        title = "the error allowed, in multiples of each value's margin"
        return ToleranceAxis(title, 1, (0, 0.25, 1, 2, 4, 6), (0.5, 1, 4), "{:g}×".format)
    used, ticks = report["tolerance"], (0, 0.01, 0.05, 0.1, 0.2, 0.3)
    columns = sorted({0.01, used, 0.2})
    return ToleranceAxis("the relative error allowed", used, ticks, columns, tolerance_text)


def score_axis(plotted: Iterable[float], compared: Iterable[float]) -> ScoreAxis:
    """An axis that just holds the `plotted` percentages.

    It is linear, unless two of the `compared` scores would then merge just under 100, and stretching helps.
    """
    values = [round(value, 6) for value in plotted] or [0, 100]
    low, high = min(*values, 99.9), max(*values, 0.1)
    linear = ScoreAxis(_linear_ticks(low, high))
    first = max(tick for tick in _STRETCHED_TICKS if tick <= low)
    stretched = ScoreAxis([tick for tick in _STRETCHED_TICKS if tick >= first], stretched=True)
    neighbours = pairwise(sorted(score for score in compared if score >= _NEAR_CEILING))
    helps = any(stretched.separates(*pair) and not linear.separates(*pair) for pair in neighbours)
    return stretched if helps and low < _NEAR_CEILING else linear


def stretch(scores: Any) -> Any:
    return np.arcsinh((scores - 100) / _LINEAR_WITHIN)


def unstretch(positions: Any) -> Any:
    return 100 + _LINEAR_WITHIN * np.sinh(positions)


def _linear_ticks(low: float, high: float) -> list[float]:
    for step in _STEPS:
        first, last = math.floor(round(low / step, 6)), math.ceil(round(high / step, 6))
        if last - first <= _MAX_STEPS:
            break
    return [round(step * number, 1) for number in range(first, max(last, first + 1) + 1)]
