"""The three things to know about a model, in words, each with the charts to train it on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import chain, islice

from _chartbench.analysis.intervals import mean_interval, paired_difference
from _chartbench.analysis.ledger import facet_places
from _chartbench.analysis.mistakes import Mistake
from _chartbench.analysis.outcome import Facet, Outcome
from _chartbench.analysis.paired import mean_score
from _chartbench.dataset.taxonomy import Probe, Version
from _chartbench.metric.matrix import Status
from _chartbench.report import kinds
from _chartbench.report.kinds import Remedy, describe
from _chartbench.report.scorecard import noun_of
from _chartbench.report.weaknesses import Cause, Gap, Search, commonest_cause, is_scored
from _chartbench.report.wording import Figures, counted, percent, percent_range, tolerance_text

SHOWN = 3

_TIGHT_TOLERANCE = 0.01

_CLAIMS: dict[str, str] = {
    Mistake.SCALE: "Gets the power of ten wrong",
    Mistake.CUMULATIVE: "Gives running totals for segments",
    Mistake.SERIES_SWAPPED: "Takes one series for another",
    Mistake.SHIFTED: "Shifts values by one category",
    Mistake.SIGN: "Gets the sign wrong",
    Mistake.LOG_AS_LINEAR: "Reads log scales as linear",
    Mistake.ZERO_BASELINE: "Reads truncated axes as if from zero",
    Mistake.WRONG_AXIS: "Reads a series on the wrong axis",
    Mistake.TRANSPOSED: "Exchanges rows and columns",
    Status.NO_ANSWER: "Replies without an answer",
    Status.WRONG_SHAPE: "Gives a table of the wrong shape",
    Status.TRUNCATED: "Runs out of tokens before it answers",
    Status.REFUSED: "Refuses to answer",
}


class Basis(StrEnum):
    """How much a finding may claim."""

    EXPERIMENT = "Shown by experiment"
    COUNT = "Recurring failure"
    SLICE = "Weak slice"
    OVERALL = "Overall"
    OPEN = "Open question"


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    basis: Basis
    claim: str
    evidence: str
    remedy: Remedy
    stake: float = 0.0  # the share of the overall score that it costs; 0 for what is no weakness
    facet: Facet | None = None  # with `verdict`: where the browser shows examples
    verdict: str | None = None

    @property
    def topic(self) -> str:
        """Misreading log scales and being weak on them are one topic."""
        kind = self.facet or kinds.trap_behind(self.verdict or "")
        return describe(kind) if kind else self.claim


def findings_of(outcomes: Sequence[Outcome], report: Figures) -> list[Finding]:
    """Weaknesses first. Where the data supports fewer than three, what else it says or leaves open."""
    # A failed request says nothing of the model, and a chart that is withheld is meant to be missed.
    fair = [each for each in outcomes if is_scored(each) and ("variant", Version.BLIND) not in each.facets]
    if not fair:
        return []
    search = Search(fair)
    found = list(islice(chain(_effects(search, fair, report), _weaknesses(search, fair, report)), SHOWN))
    others = chain(
        _overall(search.remaining, report, is_rest=bool(found)),
        _precision(report),
        _open_questions(search.remaining, report),
    )
    findings = list(islice(chain(found, others), SHOWN))
    if remedy := kinds.TASK_REMEDIES.get(report["task"]):
        return [replace(finding, remedy=remedy) for finding in findings]
    return findings


def _effects(search: Search, outcomes: Sequence[Outcome], report: Figures) -> Iterator[Finding]:
    harmful = {
        variant: effect
        for variant, effect in report.get("effects", {}).items()
        if effect["significant"] and effect["difference"] < 0 and variant != Version.BLIND
    }
    facets = {facet for outcome in outcomes for facet in outcome.facets}
    for variant, effect in sorted(harmful.items(), key=lambda each: each[1]["difference"]):
        facet = ("variant", variant)
        for alike in (other for other in facets if other[1] == variant):  # the tag of that name as well
            search.set_aside(alike)
        remedy = kinds.remedy_for_slice(facet, [])
        probe = Probe.VERSIONS if variant in tuple(Version) else Probe.PAIRS
        most, least = (percent(-end) for end in effect["interval"])
        yield Finding(
            basis=Basis.EXPERIMENT,
            claim=f"Loses accuracy on {describe(facet)}",
            evidence=f"With the same values, this one change takes the score from {percent(effect['a'])}% to "
            f"{percent(effect['b'])}% over {counted(effect['n'], 'pair')}: a loss of "
            f"{percent(-effect['difference'])} points (interval {least}–{most}).",
            remedy=remedy if remedy.options else Remedy(("--probe", probe)),
            stake=-effect["difference"] * sum(facet in each.facets for each in outcomes) / len(outcomes),
            facet=facet,
        )


def _weaknesses(search: Search, outcomes: Sequence[Outcome], report: Figures) -> Iterator[Finding]:
    while True:
        is_rest = len(search.remaining) < len(outcomes)
        match search.take_next():
            case Gap() as gap:
                yield _weak_slice(gap, noun_of(report), is_rest=is_rest)
            case Cause() as cause:
                yield _recurring_failure(cause, len(outcomes))
            case None:
                return


def _weak_slice(gap: Gap, noun: str, *, is_rest: bool) -> Finding:
    opening = "Leaving out what its larger weaknesses explain, it" if is_rest else "It"
    evidence = (
        f"{opening} scores {percent(gap.score)}% on "
        f"{counted(_samples(gap.outcomes), f'such {noun}')} (interval {percent_range(gap.interval)}) and "
        f"{percent(gap.rest)}% on the others."
    )
    if cause := commonest_cause(gap.outcomes):
        evidence += f" In {counted(cause[1], 'reply', 'replies')} it {_CLAIMS[cause[0]].lower()}."
    return Finding(
        basis=Basis.SLICE,
        claim=f"Is weak on {describe(gap.facet)}",
        evidence=evidence,
        remedy=kinds.remedy_for_slice(gap.facet, gap.outcomes),
        stake=gap.stake,
        facet=gap.facet,
    )


def _recurring_failure(cause: Cause, replies: int) -> Finding:
    trap = kinds.trap_behind(cause.verdict)
    evidence = f"It does so in {len(cause.outcomes):,} of {replies:,} replies, counted as {cause.verdict}."
    if cause.home and not trap:
        evidence += f" Most are on {describe(cause.home)}."
    remedy = kinds.remedy_for_cause(trap or cause.home, cause.outcomes)
    if cause.verdict == Status.TRUNCATED:
        remedy = replace(
            remedy, note="First raise --max-tokens: the same --run-id asks only for these again."
        )
    return Finding(
        basis=Basis.COUNT,
        claim=_CLAIMS[cause.verdict],
        evidence=evidence,
        remedy=remedy,
        stake=cause.stake,
        verdict=cause.verdict,
    )


def _overall(outcomes: Sequence[Outcome], report: Figures, *, is_rest: bool) -> Iterator[Finding]:
    if not outcomes:
        return
    score, noun = mean_score(outcomes), noun_of(report)
    interval = mean_interval([each.score for each in outcomes], (each.unit for each in outcomes))
    evidence = (
        f"It scores {percent(score)}% (interval {percent_range(interval)}) on "
        f"{'the remaining ' if is_rest else ''}{counted(_samples(outcomes), noun)}."
    )
    if score == 1:
        claim = f"Gets all {'the remaining ' if is_rest else ''}{counted(_samples(outcomes), noun)} right"
        remedy = Remedy(("--challenge-level", "extreme"), "Harder charts may show what these do not.")
    elif not _beats_floor(outcomes):
        claim = f"Is not shown to beat a blind guess{' elsewhere' if is_rest else ''}"
        evidence += f" A guess scores {percent(sum(each.floor or 0 for each in outcomes) / len(outcomes))}%."
        remedy = Remedy(("--tiers", "L1"), "Start with the easiest charts.")
    else:
        claim = f"Shows no {'other ' if is_rest else ''}clear weakness"
        evidence += " No slice is lower than chance would explain, and no one mistake stands out."
        remedy = Remedy(note="Train on an even mix.")
    yield Finding(basis=Basis.OVERALL, claim=claim, evidence=evidence, remedy=remedy)


def _beats_floor(outcomes: Sequence[Outcome]) -> bool:
    """True also where no floor is known, so that nothing is claimed of it."""
    leads = [each.score - each.floor for each in outcomes if each.floor is not None]
    if len(leads) < len(outcomes):
        return True
    return paired_difference(leads, (each.unit for each in outcomes)).interval[0] > 0


def _precision(report: Figures) -> Iterator[Finding]:
    curve = {point["tolerance"]: point for point in report.get("tolerance_curve", ())}
    if _TIGHT_TOLERANCE not in curve or report["tolerance"] <= _TIGHT_TOLERANCE or not report["oa"]:
        return
    tight, limit = curve[_TIGHT_TOLERANCE], tolerance_text(_TIGHT_TOLERANCE)
    yield Finding(
        basis=Basis.OVERALL,
        claim=f"Reads {percent(tight['oa'])}% of values to within {limit}",
        evidence=f"Its score is {percent(report['oa'])}% at a tolerance of "
        f"{tolerance_text(report['tolerance'])}, and {percent(tight['oa'])}% "
        f"(interval {percent_range(tight['interval'])}) at {limit}.",
        remedy=Remedy(("--annotation-modes", "unlabeled"), "Charts without printed values train precision."),
    )


def _open_questions(outcomes: Sequence[Outcome], report: Figures) -> Iterator[Finding]:
    """The slices whose intervals leave the lowest scores possible."""
    slices = [(facet, places) for facet, places in facet_places(outcomes) if len(places) < len(outcomes)]
    members = {
        facet: [outcomes[place] for place in places]
        for facet, places in slices
        if facet[0] == slices[0][0][0]  # a task's first dimension is its main one, such as the chart type
    }
    intervals = {
        facet: mean_interval([each.score for each in own], (each.unit for each in own)) or [0.0, 1.0]
        for facet, own in members.items()
    }
    for facet in sorted(intervals, key=lambda facet: (intervals[facet], facet)):
        own, (low, high) = members[facet], intervals[facet]
        yield Finding(
            basis=Basis.OPEN,
            claim=f"Needs more data on {describe(facet)}",
            evidence=f"It scores {percent(mean_score(own))}% on {counted(_samples(own), noun_of(report))}, "
            f"which leaves anything from {percent(low)}% to {percent(high)}% possible. "
            "That is no evidence of a weakness.",
            remedy=kinds.remedy_for_slice(facet, own),
            facet=facet,
        )


def _samples(outcomes: Sequence[Outcome]) -> int:
    return len({outcome.sample_id for outcome in outcomes})
