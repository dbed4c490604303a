"""A greedy search for the slices and the recurring failures that cost a model most.

Slices overlap, so one weakness lowers many: a model that ignores log scales also looks weak on hard
tiers and on growth curves. The search takes the best explanation, sets its outcomes aside and repeats.
That decides which weaknesses are real. Each is then measured on all of its own outcomes, so that its
figures equal those of the heat map and the diagnosis, whatever was found before it.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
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
_MAX_STEPS = 12


@dataclass(frozen=True, slots=True, kw_only=True)
class WeakSlice:
    """A slice that scores significantly below the other outcomes."""

    facet: Facet
    score: float
    interval: Interval
    rest: float  # the score of the outcomes that lie in no weak slice
    is_only: bool  # whether those are simply all the others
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
    """The search over one model's outcomes. `known` are slices whose weakness is already explained."""

    def __init__(
        self, outcomes: Sequence[Outcome], *, known: Iterable[Facet] = (), by_slice: bool = True
    ) -> None:
        self._outcomes = outcomes
        self._scores = np.array([outcome.score for outcome in outcomes])
        self._units = cluster_codes(outcome.unit for outcome in outcomes)
        self._verdicts = np.array([outcome.verdict for outcome in outcomes])
        self._slices = slice_indices(outcomes) if by_slice else {}
        self._remaining: Mask = np.ones(len(outcomes), dtype=bool)  # not yet explained
        self._in_no_weak_slice = self._remaining.copy()
        for facet in self._slices.keys() & known:
            self._set_aside(facet)

    @property
    def remaining(self) -> list[Outcome]:
        """The outcomes that no weakness explains."""
        return self._select(self._remaining)

    def run(self) -> list[WeakSlice | RecurringFailure]:
        facets, failures = [], []
        for _ in range(_MAX_STEPS):
            (facet, cost), verdict = self._weakest_slice(self._scores), self._costliest_verdict()
            if verdict and self._cost(verdict) >= cost:
                failures.append(self._take_failure(verdict))
            elif facet:
                facets.append(facet)
                self._set_aside(facet)
            else:
                break
        return [*failures, *(weak for weak in map(self._measure, facets) if weak.cost > 0)]

    def _set_aside(self, facet: Facet) -> None:
        self._remaining[self._slices[facet]] = self._in_no_weak_slice[self._slices[facet]] = False

    def _measure(self, facet: Facet) -> WeakSlice:
        members, others = self._members(facet), self._in_no_weak_slice
        score, rest = float(self._scores[members].mean()), float(self._scores[others].mean())
        return WeakSlice(
            facet=facet,
            score=score,
            interval=wilson_interval(self._scores[members], self._units[members]),
            rest=rest,
            is_only=bool((members | others).all()),
            cost=(rest - score) * float(members.mean()),
            outcomes=self._select(members),
        )

    def _take_failure(self, verdict: str) -> RecurringFailure:
        cases = self._verdicts == verdict
        main_slice, _ = self._weakest_slice(np.where(cases, 0.0, 1.0))
        if main_slice and self._members(main_slice)[cases].mean() < _MAIN_SLICE_SHARE:
            main_slice = None
        self._remaining &= ~cases
        if main_slice:  # its other wrong answers are probably the same mistake, undiagnosed
            self._set_aside(main_slice)
        cost = float(((1 - self._scores) * cases).mean())
        return RecurringFailure(
            verdict=verdict, cost=cost, main_slice=main_slice, outcomes=self._select(cases)
        )

    def _costliest_verdict(self) -> str | None:
        named = sorted(set(self._verdicts[self._remaining].tolist()).difference(_UNNAMED))
        return max(filter(self._recurs, named), key=self._cost, default=None)

    def _recurs(self, verdict: str) -> bool:
        cases, failures = self._cases(verdict), self._remaining & (self._verdicts != RIGHT)
        if len(np.unique(self._units[cases])) < 2:
            return False
        lowest_share, _ = wilson_interval(cases[failures].astype(float), self._units[failures])
        return verdict in set(Status) or lowest_share > _FALSE_DIAGNOSIS_RATE

    def _weakest_slice(self, scores: Floats) -> tuple[Facet | None, float]:
        """The significantly low slice that explains most of the remaining variance, and what it costs."""
        for _, facet in sorted(self._explained_variances(scores), key=lambda each: -round(each[0], 12)):
            inside = self._members(facet) & self._remaining
            outside = self._remaining & ~inside
            score, rest = float(scores[inside].mean()), float(scores[outside].mean())
            interval = wilson_interval(scores[inside], self._units[inside])
            rest_low, _ = wilson_interval(scores[outside], self._units[outside])
            # Newcombe's interval for a difference, Bonferroni-corrected for the number of slices.
            correction = critical_z(len(self._slices)) / critical_z()
            if rest - score > correction * math.hypot(interval[1] - score, rest - rest_low):
                return facet, (rest - score) * float(inside.mean())
        return None, 0.0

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
        return members

    def _select(self, mask: Mask) -> list[Outcome]:
        return [self._outcomes[index] for index in np.flatnonzero(mask).tolist()]
