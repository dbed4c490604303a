"""A greedy search for the slices and the recurring failures that cost a model most.

Slices overlap, so one weakness lowers many: a model that ignores log scales also looks weak on hard
tiers and on growth curves. The search takes the best explanation, sets its outcomes aside and repeats.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from _chartbench.analysis.outcome import RIGHT, UNEXPLAINED, WRONG, Facet, Outcome
from _chartbench.analysis.stats.intervals import Floats, Interval, cluster_codes, critical_z, wilson_interval
from _chartbench.analysis.summary import slice_indices
from _chartbench.metric.matrix import Status

Mask = NDArray[np.bool_]

_UNNAMED = (RIGHT, WRONG, UNEXPLAINED)  # verdicts that name no failure
_FALSE_DIAGNOSIS_RATE = 0.05  # a diagnosis may name a mistake in this share of answers that are only noisy
_MAIN_SLICE_SHARE = 0.75  # of a failure's cases


@dataclass(frozen=True, slots=True, kw_only=True)
class WeakSlice:
    """A slice that scores significantly below the other outcomes."""

    facet: Facet
    score: float
    interval: Interval
    rest: float  # the score of the other outcomes
    cost: float  # what the overall score would gain if the slice scored as they do
    outcomes: Sequence[Outcome]


@dataclass(frozen=True, slots=True, kw_only=True)
class RecurringFailure:
    """A named mistake, or a status such as `truncated`, that occurs too often to be chance."""

    verdict: str
    cost: float  # what these replies lose of the overall score
    main_slice: Facet | None  # the slice that holds most of the cases, if there is one
    outcomes: Sequence[Outcome]


def most_common_failure(outcomes: Sequence[Outcome]) -> tuple[str, int] | None:
    """The most common named failure and its count, if it is at least a third of all failures."""
    failures = [outcome.verdict for outcome in outcomes if outcome.verdict != RIGHT]
    named = Counter(verdict for verdict in failures if verdict not in _UNNAMED).most_common(1)
    return named[0] if named and 3 * named[0][1] >= len(failures) else None


class Search:
    """The search over one model's outcomes. It keeps track of those that are not yet explained."""

    def __init__(self, outcomes: Sequence[Outcome], *, by_slice: bool = True) -> None:
        self._outcomes = outcomes
        self._scores = np.array([outcome.score for outcome in outcomes])
        self._units = cluster_codes(outcome.unit for outcome in outcomes)
        self._verdicts = np.array([outcome.verdict for outcome in outcomes])
        self._slices = slice_indices(outcomes) if by_slice else {}
        self._remaining: Mask = np.ones(len(outcomes), dtype=bool)

    @property
    def facets(self) -> list[Facet]:
        return list(self._slices)

    @property
    def remaining(self) -> list[Outcome]:
        return self._select(self._remaining)

    def remaining_in(self, facet: Facet) -> list[Outcome]:
        return self._select(self._members(facet))

    def set_aside(self, facet: Facet) -> None:
        self._remaining &= ~self._members(facet)

    def take_next(self) -> WeakSlice | RecurringFailure | None:
        """The costliest remaining weakness, whose outcomes are then set aside."""
        weak, verdict = self._weakest_slice(self._scores), self._costliest_verdict()
        if verdict and (weak is None or self._cost(verdict) >= weak.cost):
            return self._take_failure(verdict)
        if weak:
            self.set_aside(weak.facet)
        return weak

    def _take_failure(self, verdict: str) -> RecurringFailure:
        cases, main_slice = self._cases(verdict), None
        densest = self._weakest_slice(np.where(cases, 0.0, 1.0))
        if densest and (cases & self._members(densest.facet)).sum() >= _MAIN_SLICE_SHARE * cases.sum():
            main_slice = densest.facet
        failure = RecurringFailure(
            verdict=verdict, cost=self._cost(verdict), main_slice=main_slice, outcomes=self._select(cases)
        )
        self._remaining &= ~cases
        if main_slice:  # its other wrong answers are probably the same mistake, undiagnosed
            self.set_aside(main_slice)
        return failure

    def _costliest_verdict(self) -> str | None:
        named = sorted(set(self._verdicts[self._remaining].tolist()).difference(_UNNAMED))
        return max(filter(self._recurs, named), key=self._cost, default=None)

    def _recurs(self, verdict: str) -> bool:
        cases, failures = self._cases(verdict), self._remaining & (self._verdicts != RIGHT)
        if len(np.unique(self._units[cases])) < 2:
            return False
        lowest_share, _ = wilson_interval(cases[failures].astype(float), self._units[failures])
        return verdict in set(Status) or lowest_share > _FALSE_DIAGNOSIS_RATE

    def _weakest_slice(self, scores: Floats) -> WeakSlice | None:
        """Of the slices that are significantly below the rest, the one that explains the most variance."""
        for _, facet in sorted(self._explained_variances(scores), key=lambda each: -round(each[0], 12)):
            inside = self._members(facet)
            outside = self._remaining & ~inside
            score, rest = float(scores[inside].mean()), float(scores[outside].mean())
            interval = wilson_interval(scores[inside], self._units[inside])
            rest_low, _ = wilson_interval(scores[outside], self._units[outside])
            # Newcombe's interval for a difference, Bonferroni-corrected for the number of slices.
            correction = critical_z(len(self._slices)) / critical_z()
            if rest - score > correction * math.hypot(interval[1] - score, rest - rest_low):
                cost = (rest - score) * float(inside.mean())
                members = self._select(inside)
                return WeakSlice(
                    facet=facet, score=score, interval=interval, rest=rest, cost=cost, outcomes=members
                )
        return None

    def _explained_variances(self, scores: Floats) -> Iterator[tuple[float, Facet]]:
        """The between-group variance of each slice that scores below the rest."""
        count, total = int(self._remaining.sum()), float(scores[self._remaining].sum())
        for facet, indices in self._slices.items():
            inside = scores[indices[self._remaining[indices]]]
            if 0 < len(inside) < count:
                gap = (total - inside.sum()) / (count - len(inside)) - inside.mean()
                if gap > 0:
                    yield len(inside) * (count - len(inside)) * gap**2 / count**2, facet

    def _cost(self, verdict: str) -> float:
        return float(((1 - self._scores) * self._cases(verdict)).mean())

    def _cases(self, verdict: str) -> Mask:
        cases: Mask = self._remaining & (self._verdicts == verdict)
        return cases

    def _members(self, facet: Facet) -> Mask:
        members = np.zeros_like(self._remaining)
        members[self._slices[facet]] = True
        return members & self._remaining

    def _select(self, mask: Mask) -> list[Outcome]:
        return [self._outcomes[index] for index in np.flatnonzero(mask).tolist()]
