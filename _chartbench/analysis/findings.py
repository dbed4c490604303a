"""Findings: a model's three costliest weaknesses, each with its evidence and a remedy."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from statistics import fmean
from typing import Any

from _chartbench.analysis.outcome import UNDECIDED, Facet, Outcome
from _chartbench.analysis.stats.intervals import Interval, mean_interval
from _chartbench.analysis.stats.paired import mean_score
from _chartbench.analysis.weaknesses import RecurringFailure, Search, WeakSlice, most_common_failure
from _chartbench.analysis.wording import Figures, counted, percent, percent_range, spoken
from _chartbench.errors import flag
from _chartbench.metric.matrix import Status

MAX_FINDINGS = 3

_NEAR_FLOOR = 0.1  # a smaller lead over a blind guess, if it is not significant, is the first finding
_CUT_OFF_ADVICE = (
    f"If the replies are only long, raise the token limit (chartbench-e run {flag('max_tokens')}) and resume "
    "the run, which asks for just these again. If they repeat themselves, that will not help."
)
_UNDECIDED_ADVICE = f"They count as wrong. To have them graded, resume the run with {flag('judge')} MODEL."
FORMAT_ADVICE = (
    "These replies fail by their format, so fix that first. Read a few, then restate the format "
    f"(chartbench-e run {flag('system_prompt')})."
)
_STATUS_CLAIMS: dict[str, str] = {
    Status.NO_ANSWER: "Gives no answer that can be read",
    Status.WRONG_SHAPE: "Gives a table of the wrong shape",
    Status.TRUNCATED: "Is cut off before it answers",
    Status.REFUSED: "Refuses to answer",
    UNDECIDED: "Gives answers that the rules cannot grade",
}


class Basis(StrEnum):
    """The kind of evidence behind a finding."""

    EXPERIMENT = auto()
    RECURRING_FAILURE = auto()
    WEAK_SLICE = auto()
    OVERALL = auto()


class Level(StrEnum):
    """Where a model stands overall."""

    AT_FLOOR = auto()
    IN_BETWEEN = auto()
    PERFECT = auto()


@dataclass(frozen=True, slots=True)
class Remedy:
    note: str = ""
    command: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    basis: Basis
    claim: str
    evidence: str
    remedy: Remedy
    cost: float = 0.0  # in overall score; 0 if the finding is not a weakness
    facet: Facet | None = None  # with `verdict`, selects examples in the page's browser
    verdict: str | None = None

    def as_dict(self) -> dict[str, Any]:
        return {
            "basis": self.basis.value,
            "claim": self.claim,
            "evidence": self.evidence,
            "cost": self.cost,
            "slice": self.facet and {"dimension": str(self.facet[0]), "value": str(self.facet[1])},
            "verdict": self.verdict,
            "remedy": {"note": self.remedy.note, "command": self.remedy.command},
        }


def quote_slice(facet: Facet) -> str:
    dimension, value = facet
    return f"{spoken(dimension)} “{value}”"


@dataclass(frozen=True)
class Advice:
    """A task's part in its findings. This base class gives one remedy for everything, by default none."""

    remedy: Remedy = Remedy()
    describe: Callable[[Facet], str] = quote_slice  # a slice's members: "charts with a log scale"

    def counts(self, outcome: Outcome) -> bool:
        """Whether missing this question would be a weakness."""
        return True

    def is_format_failure(self, outcome: Any) -> bool:
        """Whether a reply lost its points through its format, and not through what it says."""
        return outcome.status is Status.NO_ANSWER and not outcome.undecided

    def claim(self, mistake: str) -> str:
        """A recurring mistake as a claim about the model: "Gets the sign wrong"."""
        return f"Makes the mistake “{spoken(mistake)}”"

    def only_slice_for(self, verdict: str) -> Facet | None:
        """The only slice in which this failure can occur, if there is one."""
        return None

    def remedy_for_slice(self, facet: Facet, members: Sequence[Any]) -> Remedy:
        return self.remedy

    def remedy_for_failure(self, cases: Sequence[Any]) -> Remedy:
        """The remedy for a recurring failure that is not concentrated in one slice."""
        return self.remedy

    def remedy_for_format(self, outcomes: Sequence[Any]) -> Remedy:
        return Remedy(FORMAT_ADVICE)

    def remedy_for_level(self, level: Level, outcomes: Sequence[Any]) -> Remedy:
        return Remedy() if level is Level.PERFECT else self.remedy

    def experiments(self, outcomes: Sequence[Any], report: Figures) -> Iterable[Finding]:
        """Weaknesses that paired variants prove. Each names its `facet`."""
        return ()

    def limits(self, outcomes: Sequence[Any], report: Figures) -> Iterable[Finding]:
        """Weaknesses that the task measures directly. If there are any, no weak slice is searched for."""
        return ()


def list_findings(outcomes: Sequence[Outcome], report: Figures, advice: Advice, noun: str) -> list[Finding]:
    """One model's weaknesses, costliest first. If there is room, one more finding sums up the rest."""
    counted_outcomes = [outcome for outcome in outcomes if outcome.scored and advice.counts(outcome)]
    return _Finder(counted_outcomes, advice, noun).findings(report)[:MAX_FINDINGS] if counted_outcomes else []


class _Finder:
    """Puts into words what a `Search` finds."""

    def __init__(self, outcomes: Sequence[Outcome], advice: Advice, noun: str) -> None:
        self._outcomes = outcomes
        self._advice = advice
        self._noun = noun

    def findings(self, report: Figures) -> list[Finding]:
        outcomes, advice = self._outcomes, self._advice
        limits, experiments = (
            list(advice.limits(outcomes, report)),
            list(advice.experiments(outcomes, report)),
        )
        # An experiment explains its variant, and any tag of the same name.
        variants = {finding.facet[1] for finding in experiments if finding.facet}
        known = (facet for outcome in outcomes for facet in outcome.facets if facet[1] in variants)
        search = Search(outcomes, known=known, by_slice=not limits)
        found = [*limits, *experiments]
        for each in search.run():
            found.append(self._weak_slice(each) if isinstance(each, WeakSlice) else self._failure(each))
        found.sort(key=lambda finding: -finding.cost)

        near_floor = _may_be_guessing(outcomes) and mean_score(outcomes) - _floor(outcomes) < _NEAR_FLOOR
        if near_floor and not (found and self._fails_by_format(outcomes)):
            return [self._at_floor(outcomes, cost=1 - mean_score(outcomes)), *found]
        rest = search.remaining
        return [*found, self._overall(rest)] if rest and not limits else found

    def _weak_slice(self, weak: WeakSlice) -> Finding:
        others = "the others" if weak.is_only else f"the {self._noun}s that are in none of its weak slices"
        evidence = (
            f"It scores {percent(weak.score)}% on {self._count(weak.outcomes, 'such ')} "
            f"(interval {percent_range(weak.interval)}) and {percent(weak.rest)}% on {others}."
        )
        if failure := most_common_failure(weak.outcomes):
            verdict, count = failure
            evidence += f" In {counted(count, 'reply', 'replies')} it {self._claim(verdict).lower()}."
        return Finding(
            basis=Basis.WEAK_SLICE,
            claim=f"Is weak on {self._advice.describe(weak.facet)}",
            evidence=evidence,
            remedy=self._remedy(weak.outcomes, self._advice.remedy_for_slice(weak.facet, weak.outcomes)),
            cost=weak.cost,
            facet=weak.facet,
        )

    def _failure(self, failure: RecurringFailure) -> Finding:
        advice, cases = self._advice, failure.outcomes
        evidence = (
            f"It does so in {len(cases):,} of {len(self._outcomes):,} replies, "
            f"which the diagnosis lists as {failure.verdict}."
        )
        facet = advice.only_slice_for(failure.verdict)
        if not facet and (facet := failure.main_slice):
            evidence += f" Most are on {advice.describe(facet)}."
        remedy = advice.remedy_for_slice(facet, cases) if facet else advice.remedy_for_failure(cases)
        if failure.verdict == Status.TRUNCATED:
            remedy = Remedy(f"{_CUT_OFF_ADVICE} {remedy.note}".strip(), remedy.command)
        elif failure.verdict == UNDECIDED:
            remedy = Remedy(_UNDECIDED_ADVICE)
        return Finding(
            basis=Basis.RECURRING_FAILURE,
            claim=self._claim(failure.verdict),
            evidence=evidence,
            remedy=self._remedy(cases, remedy),
            cost=failure.cost,
            verdict=failure.verdict,
        )

    def _overall(self, rest: Sequence[Outcome]) -> Finding:
        evidence = self._score_sentence(rest)
        if mean_score(rest) == 1:
            level, claim = Level.PERFECT, f"Gets all {self._if_part(rest, 'the remaining ')}"
            claim += f"{self._count(rest)} right"
        elif _may_be_guessing(rest):
            return self._at_floor(rest)
        else:
            level, claim = Level.IN_BETWEEN, f"Shows no {self._if_part(rest, 'other ')}clear weakness"
            if mean_score(rest) < 0.5:
                claim = f"Is weak {self._if_part(rest, 'elsewhere too') or 'overall'}, with no single cause"
            evidence += " No slice is lower than chance would explain, and no mistake stands out."
        remedy = self._remedy(rest, self._advice.remedy_for_level(level, rest))
        if len(rest) < len(self._outcomes):  # the findings before it say what to do
            remedy = Remedy()
        return Finding(basis=Basis.OVERALL, claim=claim, evidence=evidence, remedy=remedy)

    def _at_floor(self, outcomes: Sequence[Outcome], cost: float = 0.0) -> Finding:
        return Finding(
            basis=Basis.OVERALL,
            claim=f"Is not shown to beat a blind guess{self._if_part(outcomes, ' elsewhere')}",
            evidence=f"{self._score_sentence(outcomes)} A guess scores {percent(_floor(outcomes))}%.",
            remedy=self._remedy(outcomes, self._advice.remedy_for_level(Level.AT_FLOOR, outcomes)),
            cost=cost,
        )

    def _remedy(self, outcomes: Sequence[Outcome], training: Remedy) -> Remedy:
        return self._advice.remedy_for_format(outcomes) if self._fails_by_format(outcomes) else training

    def _fails_by_format(self, outcomes: Sequence[Outcome]) -> bool:
        """Whether most of the lost points are those of replies in the wrong format."""
        by_format = sum(1 - each.score for each in outcomes if self._advice.is_format_failure(each))
        return 2 * by_format > sum(1 - each.score for each in outcomes)

    def _claim(self, verdict: str) -> str:
        return _STATUS_CLAIMS.get(verdict) or self._advice.claim(verdict)

    def _score_sentence(self, outcomes: Sequence[Outcome]) -> str:
        return (
            f"It scores {percent(mean_score(outcomes))}% (interval {percent_range(_interval(outcomes))}) on "
            f"{self._if_part(outcomes, 'the remaining ')}{self._count(outcomes)}."
        )

    def _if_part(self, outcomes: Sequence[Outcome], words: str) -> str:
        """The words, if weaknesses explain some of the outcomes."""
        return words if len(outcomes) < len(self._outcomes) else ""

    def _count(self, outcomes: Sequence[Outcome], adjective: str = "") -> str:
        return counted(len({outcome.sample_id for outcome in outcomes}), adjective + self._noun)


def _may_be_guessing(outcomes: Sequence[Outcome]) -> bool:
    """Whether the score's interval reaches down to the floor. False unless every floor is known."""
    return all(each.floor is not None for each in outcomes) and _interval(outcomes)[0] <= _floor(outcomes)


def _floor(outcomes: Sequence[Outcome]) -> float:
    return fmean(each.floor or 0 for each in outcomes)


def _interval(outcomes: Sequence[Outcome]) -> Interval:
    return mean_interval([each.score for each in outcomes], (each.unit for each in outcomes)) or [0.0, 1.0]
