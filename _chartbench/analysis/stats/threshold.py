"""The size at which a score falls through 50%, from an isotonic fit of score against log size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from statistics import fmean
from typing import Any

import numpy as np

from _chartbench.analysis.stats.intervals import ALPHA, Floats, Interval

_LEVEL = 0.5
_DRAWS = 2000
_PRIOR_WEIGHT = 0.5  # of each of two pseudo-observations, 0 and 1: the Jeffreys prior


class Bound(StrEnum):
    """The side of the measured sizes on which a threshold lies."""

    BELOW = auto()
    ABOVE = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Threshold:
    """Either `size` and `interval` are set, or `bound` is."""

    fit: list[float]  # at each measured size, smallest first
    size: float | None = None
    interval: Interval | None = None  # within the measured sizes
    open_ends: tuple[Bound, ...] = ()  # where the interval really reaches past the measured sizes
    bound: Bound | None = None
    bound_interval: Interval | None = None  # with a bound that is in doubt: its interval has measured sizes


def reported_interval(figures: Mapping[str, Any]) -> Any:
    """The interval of a threshold in a report: of its size, or of a bound that is in doubt. Else None."""
    return figures["interval"] or figures["bound_interval"]


def find_threshold(scores: Mapping[int, Sequence[float]]) -> Threshold:
    """The threshold of independent scores from 0 to 1, given for each of one or more positive sizes.

    The 95% interval is the percentile interval of a Bayesian bootstrap within each size. It is widened to
    hold the measured sizes on both sides of the estimate, since nothing is known between them.
    """
    sizes = np.array(sorted(scores), dtype=float)
    samples = [scores[size] for size in sorted(scores)]
    counts = np.array([len(sample) for sample in samples], dtype=float)
    fits = _isotonic(np.array([[fmean(sample) for sample in samples]]), counts)
    fit, [size] = fits[0].tolist(), _crossings(fits, sizes)
    bound = {0: Bound.BELOW, np.inf: Bound.ABOVE}.get(size)

    rng = np.random.default_rng(0)  # fixed, so that the same replies always give the same report
    means = np.column_stack([_bootstrap_means(sample, rng) for sample in samples])
    draws = _crossings(_isotonic(means, counts), sizes)
    low, high = np.quantile(draws, [ALPHA / 2, 1 - ALPHA / 2], method="nearest")
    if bound and low == high == size:
        return Threshold(fit=fit, bound=bound)

    ends = sizes[[0, -1]]
    within = np.clip(size, *ends)
    widened = [min(low, sizes[sizes <= within][-1]), max(high, sizes[sizes >= within][0])]
    interval = np.clip(widened, *ends).tolist()
    is_open = {Bound.BELOW: low == 0, Bound.ABOVE: high == np.inf}
    open_ends = tuple(end for end in Bound if is_open[end] or end is bound)
    if bound:
        return Threshold(fit=fit, bound=bound, bound_interval=interval, open_ends=open_ends)
    return Threshold(fit=fit, size=float(size), interval=interval, open_ends=open_ends)


def _bootstrap_means(sample: Sequence[float], rng: "np.random.Generator") -> Floats:
    """Means under Dirichlet weights. The prior keeps a few equal scores from looking certain."""
    values, counts = np.unique(sample, return_counts=True)
    weights = rng.dirichlet([*counts, _PRIOR_WEIGHT, _PRIOR_WEIGHT], _DRAWS)
    means: Floats = weights @ [*values, 0.0, 1.0]
    return means


def _isotonic(means: Floats, weights: Floats) -> Floats:
    """The non-increasing weighted least-squares fit of each row."""
    from scipy.optimize import isotonic_regression  # slow to import, and only this needs it

    # Each row is lowered below the one before, so one call fits them all without pooling across rows.
    offsets = -2.0 * np.arange(len(means))[:, None]
    fit = isotonic_regression(
        (means + offsets).ravel(), weights=np.tile(weights, len(means)), increasing=False
    )
    fits: Floats = (fit.x.reshape(means.shape) - offsets).round(10)  # so that exactly 50% stays exact
    return fits


def _crossings(fits: Floats, sizes: Floats) -> Floats:
    """Where each row crosses 50%: 0 if it starts under it, and infinity if it never falls under it.

    The fit is interpolated linearly in log size. A stretch at exactly 50% is crossed at its middle.
    """
    crossings = np.where(fits[:, 0] < _LEVEL, 0.0, np.inf)
    rows = np.flatnonzero((fits[:, 0] >= _LEVEL) & (fits[:, -1] < _LEVEL))
    first_at, first_under = (fits[rows] > _LEVEL).sum(axis=1), (fits[rows] >= _LEVEL).sum(axis=1)
    before, after = fits[rows, first_under - 1], fits[rows, first_under]
    is_flat = first_at < first_under
    start = sizes[np.where(is_flat, first_at, first_under - 1)]
    end = sizes[np.where(is_flat, first_under - 1, first_under)]
    crossings[rows] = start * (end / start) ** np.where(is_flat, 0.5, (before - _LEVEL) / (before - after))
    return crossings
