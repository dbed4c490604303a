"""95% intervals for means and paired differences.

They are cluster-robust: values that share a unit, such as a chart's repeats and variants, are one cluster.
"""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Interval = list[float]  # [low, high]: a list, so that a report equals its own JSON

ALPHA = 0.05
MIN_PSEUDO_OBSERVATION = 0.25  # for differences of scores; see `paired_difference`

_ROUNDING = 1e-18  # a smaller variance is floating-point error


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
class _Moments:
    mean: float
    variance: float  # per unit, so that the mean's own variance is `variance / units`
    units: int
    largest: float  # the largest absolute mean of a unit


@cache
def critical_z(comparisons: int = 1) -> float:
    """The two-sided critical value of the normal distribution, Bonferroni-corrected."""
    return NormalDist().inv_cdf(1 - ALPHA / comparisons / 2)


def cluster_codes(units: Iterable[Hashable]) -> Codes:
    """The units numbered from 0, in order of appearance."""
    codes: dict[Hashable, int] = {}
    return np.array([codes.setdefault(unit, len(codes)) for unit in units], dtype=np.intp)


def mean_interval(values: Sequence[float], units: Iterable[Hashable]) -> Interval | None:
    """The interval of the mean of values from 0 to 1, or None if there are none."""
    return wilson_interval(np.asarray(values, dtype=float), cluster_codes(units)) if len(values) else None


def wilson_interval(values: Floats, units: Codes) -> Interval:
    """Wilson's score interval for a mean, at the effective sample size."""
    ceiling = max(1.0, float(values.max()))  # only an uncapped error passes 1
    moments = _moments(values / ceiling, units)
    mean, z2_over_n = moments.mean, critical_z() ** 2 / _effective_sample_size(moments)
    centre = (mean + z2_over_n / 2) / (1 + z2_over_n)
    half = math.sqrt(z2_over_n * mean * (1 - mean) + z2_over_n**2 / 4) / (1 + z2_over_n)
    low = 0.0 if mean == 0 else max(0.0, centre - half)
    high = 1.0 if mean == 1 else min(1.0, centre + half)
    return [low * ceiling, high * ceiling]


def paired_difference(
    differences: Sequence[float] | Floats,
    units: Iterable[Hashable],
    *,
    comparisons: int = 1,
    min_pseudo: float = MIN_PSEUDO_OBSERVATION,
) -> Difference:
    """The mean of one or more differences of scores, Bonferroni-corrected as one of `comparisons`.

    This is the score test, which is McNemar's where scores are 0 or 1, and the interval that inverts it.
    Two pseudo-observations, +d and -d, add 2 d² / n to the variance, so that a small or all-tied sample
    does not look certain. d is the largest difference seen, at least `min_pseudo`, and 1 if all are ties.
    """
    moments = _moments(np.asarray(differences, dtype=float), cluster_codes(units))
    mean, n = moments.mean, moments.units
    pseudo = max(moments.largest, min_pseudo) if moments.largest else 1.0
    variance = moments.variance + 2 * pseudo**2 / n
    statistic = abs(mean) * math.sqrt(n / (variance + mean**2))
    z = critical_z(comparisons)
    half = z * math.sqrt(variance / (n - z**2)) if n > z**2 else math.inf
    return Difference(
        difference=mean,
        interval=[max(-1.0, mean - half), min(1.0, mean + half)],
        p_value=min(1.0, comparisons * math.erfc(statistic / math.sqrt(2))),
        n=n,
    )


def _moments(values: Floats, units: Codes) -> _Moments:
    """The mean and its cluster-robust (sandwich) variance. Units may differ in size."""
    sizes = np.bincount(units)
    present = sizes > 0
    sums, sizes = np.bincount(units, weights=values)[present], sizes[present]
    mean = float(values.mean())
    variance = float(np.square(sums - mean * sizes).mean() / sizes.mean() ** 2)
    return _Moments(mean, variance, len(sizes), float(np.abs(sums / sizes).max()))


def _effective_sample_size(moments: _Moments) -> float:
    """The number of Bernoulli trials whose mean would have the same variance."""
    bernoulli = moments.mean * (1 - moments.mean)  # the largest variance that is possible at this mean
    if moments.variance < _ROUNDING or bernoulli <= 0:
        return moments.units
    # A small sample's variance is shrunk toward the largest: by 60% at 5 units, and by 4% at 20.
    shrinkage = min(1.0, (critical_z() ** 2 / moments.units) ** 2)
    variance = moments.variance + shrinkage * max(0.0, bernoulli - moments.variance)
    return moments.units * bernoulli / variance
