"""95% intervals for means and paired differences.

Values that share a unit (a chart's repeats and variants) are one draw, however many they are.
"""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Interval = list[float]  # [low, high]: a list, so that a report equals its own JSON

ALPHA = 0.05

_NORMAL = NormalDist()
_Z = _NORMAL.inv_cdf(1 - ALPHA / 2)
_ROUNDING = 1e-18  # a variance this small is what float arithmetic leaves of 0
_SMALLEST_SURPRISE = 0.25  # an unseen chart may differ by this much, however alike the seen ones are


@dataclass(frozen=True, slots=True, kw_only=True)
class Difference:
    """A mean paired difference. The interval leaves out 0 exactly when `p_value` is under 0.05."""

    difference: float
    interval: Interval
    p_value: float
    n: int  # independent units

    @property
    def significant(self) -> bool:
        return self.p_value < ALPHA

    def as_dict(self) -> dict[str, Any]:
        return {
            "difference": self.difference,
            "interval": self.interval,
            "p_value": self.p_value,
            "n": self.n,
        }


@dataclass(frozen=True, slots=True)
class _Spread:
    mean: float
    variance: float  # per unit, so that the mean's own variance is `variance / units`
    units: int
    largest: float  # the largest absolute mean of a unit


def unit_codes(units: Iterable[Hashable]) -> Codes:
    """Number the units from 0, in order of appearance."""
    codes: dict[Hashable, int] = {}
    return np.array([codes.setdefault(unit, len(codes)) for unit in units], dtype=np.intp)


def mean_interval(values: Sequence[float], units: Iterable[Hashable]) -> Interval | None:
    """The interval of the mean of values from 0 to 1, or None if there are none."""
    return coded_interval(np.asarray(values, dtype=float), unit_codes(units)) if len(values) else None


def coded_interval(values: Floats, units: Codes) -> Interval:
    """Wilson's interval, at the number of right-or-wrong trials that would give the same variance."""
    ceiling = max(1.0, float(values.max()))  # only an uncapped error passes 1
    spread = _spread(values / ceiling, units)
    mean, trials = spread.mean, _effective_size(spread)
    pull = _Z**2 / trials
    centre = (mean + pull / 2) / (1 + pull)
    half = math.sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
    low = 0.0 if mean == 0 else max(0.0, centre - half)
    high = 1.0 if mean == 1 else min(1.0, centre + half)
    return [low * ceiling, high * ceiling]


def paired_difference(
    differences: Sequence[float] | Floats, units: Iterable[Hashable], *, comparisons: int = 1
) -> Difference:
    """The mean of one or more differences of scores, Bonferroni-corrected as one of `comparisons`.

    This is a score test, McNemar's where scores are 0 or 1, and the interval that inverts it. Two
    imagined charts, one better and one worse, keep a tiny or all-tied slice from looking certain.
    """
    spread = _spread(np.asarray(differences, dtype=float), unit_codes(units))
    mean, n = spread.mean, spread.units
    surprise = max(spread.largest, _SMALLEST_SURPRISE) if spread.largest else 1.0
    variance = spread.variance + 2 * surprise**2 / n
    statistic = abs(mean) * math.sqrt(n / (variance + mean**2))
    z = _NORMAL.inv_cdf(1 - ALPHA / comparisons / 2)
    half = z * math.sqrt(variance / (n - z**2)) if n > z**2 else math.inf
    return Difference(
        difference=mean,
        interval=[max(-1.0, mean - half), min(1.0, mean + half)],
        p_value=min(1.0, comparisons * math.erfc(statistic / math.sqrt(2))),
        n=n,
    )


def _spread(values: Floats, units: Codes) -> _Spread:
    """The cluster-robust variance, which holds for units of unequal size too."""
    sizes = np.bincount(units)
    present = sizes > 0
    sums, sizes = np.bincount(units, weights=values)[present], sizes[present]
    mean = float(values.mean())
    variance = float(np.square(sums - mean * sizes).mean() / sizes.mean() ** 2)
    return _Spread(mean, variance, len(sizes), float(np.abs(sums / sizes).max()))


def _effective_size(spread: _Spread) -> float:
    widest = spread.mean * (1 - spread.mean)  # the variance if every score were 0 or 1
    if spread.variance < _ROUNDING or widest <= 0:
        return spread.units
    # A few charts say little about the variance, so it leans toward the widest: by 60% at 5, by 4% at 20.
    doubt = min(1.0, (_Z**2 / spread.units) ** 2)
    variance = spread.variance + doubt * max(0.0, widest - spread.variance)
    return spread.units * widest / variance
