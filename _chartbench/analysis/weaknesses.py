"""Where a model loses its points: the few causes and slices that the data supports.

Slices overlap, so one weakness lowers many: a model that ignores log scales also looks weak on hard
tiers and on growth curves. The search takes the best explanation, sets its charts aside and looks again.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from _chartbench.analysis.ledger import facet_places
from _chartbench.analysis.outcome import Facet, Outcome
from _chartbench.analysis.read.mistakes import Mistake
from _chartbench.analysis.read.outcome import ChartOutcome
from _chartbench.analysis.stats.intervals import ALPHA, Floats, Interval, coded_interval, unit_codes
from _chartbench.metric.matrix import Status

Mask = NDArray[np.bool_]

RIGHT = "right"
WRONG = "wrong"  # in tasks that have no diagnosis
UNJUDGED = "unjudged"

_NO_CAUSE = (RIGHT, WRONG, Mistake.UNEXPLAINED)
_NAMED_BY_CHANCE = 0.05  # the diagnosis names up to this share of charts that are merely noisy
_MOST = 0.75  # a cause is at home in a slice that holds this share of its cases
_NORMAL = NormalDist()


@dataclass(frozen=True, slots=True, kw_only=True)
class Gap:
    """A slice that scores below the other charts."""

    facet: Facet
    score: float
    interval: Interval
    rest: float  # the score of the other charts
    stake: float  # what the overall score would gain if the slice did as well as they do
    outcomes: Sequence[Outcome]


@dataclass(frozen=True, slots=True, kw_only=True)
class Cause:
    """A named mistake, or a way of giving no usable answer."""

    verdict: str
    stake: float  # what these replies cost the overall score
    home: Facet | None
    outcomes: Sequence[Outcome]


def verdict_of(outcome: Outcome) -> str:
    """What became of a reply, in one word: right, a mistake's name or a status."""
    diagnosis = outcome.diagnosis if isinstance(outcome, ChartOutcome) else None
    if diagnosis and (outcome.status is Status.OK or diagnosis is not Mistake.UNEXPLAINED):
        return diagnosis.value
    if outcome.status is not Status.OK:
        return outcome.status.value
    return UNJUDGED if outcome.unjudged else RIGHT if outcome.score == 1 else WRONG


def is_scored(outcome: Outcome) -> bool:
    """Unlike `settled`, this holds where only the marking of a reply's steps has failed."""
    return outcome.status.answered and not outcome.unjudged


def commonest_cause(outcomes: Sequence[Outcome]) -> tuple[str, int] | None:
    """The cause behind at least a third of these replies' failures, with its count."""
    failures = [verdict for verdict in map(verdict_of, outcomes) if verdict != RIGHT]
    causes = Counter(verdict for verdict in failures if verdict not in _NO_CAUSE).most_common(1)
    return causes[0] if causes and 3 * causes[0][1] >= len(failures) else None


class Search:
    """The outcomes of one model that no weakness found so far accounts for."""

    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        self._outcomes = outcomes
        self._scores = np.array([outcome.score for outcome in outcomes])
        self._units = unit_codes(outcome.unit for outcome in outcomes)
        self._verdicts = np.array([verdict_of(outcome) for outcome in outcomes])
        self._places = dict(facet_places(outcomes))
        self._left: Mask = np.ones(len(outcomes), dtype=bool)

    @property
    def remaining(self) -> list[Outcome]:
        return self._select(self._left)

    def set_aside(self, facet: Facet) -> None:
        self._left &= ~self._members(facet)

    def take_next(self) -> Gap | Cause | None:
        """The weakness with most at stake, whose charts are then set aside."""
        gap, verdict = self._clearest_gap(self._scores), self._costliest_verdict()
        if verdict and (gap is None or self._cost(verdict) >= gap.stake):
            return self._take_cause(verdict)
        if gap:
            self.set_aside(gap.facet)
        return gap

    def _take_cause(self, verdict: str) -> Cause:
        cases = self._cases(verdict)
        cluster = self._clearest_gap(np.where(cases, 0.0, 1.0))
        at_home = cluster and (cases & self._members(cluster.facet)).sum() >= _MOST * cases.sum()
        home = cluster.facet if cluster and at_home else None
        cause = Cause(verdict=verdict, stake=self._cost(verdict), home=home, outcomes=self._select(cases))
        self._left &= ~cases
        if home:  # its other misses there are most likely the same mistake, unrecognised
            self.set_aside(home)
        return cause

    def _costliest_verdict(self) -> str | None:
        named = sorted(set(self._verdicts[self._left].tolist()).difference(_NO_CAUSE))
        return max(filter(self._is_habit, named), key=self._cost, default=None)

    def _is_habit(self, verdict: str) -> bool:
        cases, failures = self._cases(verdict), self._left & (self._verdicts != RIGHT)
        if len(np.unique(self._units[cases])) < 2:
            return False
        least_share, _ = coded_interval(cases[failures].astype(float), self._units[failures])
        return verdict not in set(Mistake) or least_share > _NAMED_BY_CHANCE

    def _clearest_gap(self, scores: Floats) -> Gap | None:
        """Of the slices that are surely worse than the rest, the one that best splits good from bad."""
        splits = sorted(self._splits(scores), key=lambda split: -round(split[0], 12))
        for _, facet in splits:
            inside = self._members(facet)
            outside = self._left & ~inside
            score, rest = float(scores[inside].mean()), float(scores[outside].mean())
            interval = coded_interval(scores[inside], self._units[inside])
            rest_low, _ = coded_interval(scores[outside], self._units[outside])
            # Newcombe's margin for a difference, widened for the number of slices that were looked at.
            widening = _NORMAL.inv_cdf(ALPHA / 2 / len(self._places)) / _NORMAL.inv_cdf(ALPHA / 2)
            if rest - score > widening * math.hypot(interval[1] - score, rest - rest_low):
                stake = (rest - score) * float(inside.mean())
                members = self._select(inside)
                return Gap(
                    facet=facet, score=score, interval=interval, rest=rest, stake=stake, outcomes=members
                )
        return None

    def _splits(self, scores: Floats) -> Iterator[tuple[float, Facet]]:
        """Each slice that is below the rest, with the variance that this explains."""
        count, total = int(self._left.sum()), float(scores[self._left].sum())
        for facet, places in self._places.items():
            inside = scores[places[self._left[places]]]
            if 0 < len(inside) < count:
                shortfall = (total - inside.sum()) / (count - len(inside)) - inside.mean()
                if shortfall > 0:
                    yield len(inside) * (count - len(inside)) * shortfall**2 / count**2, facet

    def _cost(self, verdict: str) -> float:
        return float(((1 - self._scores) * self._cases(verdict)).mean())

    def _cases(self, verdict: str) -> Mask:
        cases: Mask = self._left & (self._verdicts == verdict)
        return cases

    def _members(self, facet: Facet) -> Mask:
        members = np.zeros_like(self._left)
        members[self._places.get(facet, [])] = True
        return members & self._left

    def _select(self, mask: Mask) -> list[Outcome]:
        return [self._outcomes[place] for place in np.flatnonzero(mask).tolist()]
