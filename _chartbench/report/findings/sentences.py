"""The three things to know about a model, in words, each with the charts to train it on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import chain, islice
from statistics import fmean

from _chartbench.analysis.ledger import facet_places
from _chartbench.analysis.outcome import Facet, Outcome
from _chartbench.analysis.read.mistakes import Mistake
from _chartbench.analysis.read.outcome import ChartOutcome
from _chartbench.analysis.stats.intervals import Interval, mean_interval
from _chartbench.analysis.stats.paired import mean_score
from _chartbench.analysis.weaknesses import Cause, Gap, Search, commonest_cause, is_scored, verdict_of
from _chartbench.dataset.taxonomy import Probe, Version
from _chartbench.metric.matrix import Status
from _chartbench.metric.scoring import score_errors
from _chartbench.report.findings import remedies
from _chartbench.report.findings.remedies import Remedy, describe
from _chartbench.report.tables.scorecard import noun_of
from _chartbench.report.wording import Figures, counted, percent, percent_range, tolerance_text

SHOWN = 3

_TIGHT_TOLERANCE = 0.01
_NEAR_FLOOR = 0.1  # a lead over a blind guess that is smaller, and may be chance, is the first finding
_CUT_OFF_ADVICE = (
    "If the replies are only long, raise --max-tokens: the same --run-id asks for just these again. "
    "If they repeat themselves, that will not help."
)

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
    Status.NO_ANSWER: "Gives no answer that can be read",
    Status.WRONG_SHAPE: "Gives a table of the wrong shape",
    Status.TRUNCATED: "Is cut off before it answers",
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
        kind = self.facet or remedies.trap_behind(self.verdict or "")
        return describe(kind) if kind else self.claim


def findings_of(outcomes: Sequence[Outcome], report: Figures) -> list[Finding]:
    """Weaknesses first. Where the data supports fewer than three, what else it says or leaves open."""
    # A failed request says nothing of the model, and a chart that is withheld is meant to be missed.
    fair = [each for each in outcomes if is_scored(each) and ("variant", Version.BLIND) not in each.facets]
    if not fair:
        return []
    search, noun = Search(fair), noun_of(report)
    at_floor = list(_at_floor(fair, noun))
    weaknesses = chain(at_floor, _effects(search, fair, report), _weaknesses(search, fair, noun))
    found = list(islice(weaknesses, SHOWN))
    rest = search.remaining
    is_rest = len(rest) < len(fair)
    others = chain(
        [] if at_floor else _overall(rest, noun, is_rest=is_rest),
        _precision(fair),
        _open_questions(rest, noun, is_rest=is_rest),
    )
    findings = list(islice(chain(found, others), SHOWN))
    if remedy := remedies.TASK_REMEDIES.get(report["task"]):
        return [replace(finding, remedy=remedy) for finding in findings]
    return findings


def _at_floor(outcomes: Sequence[Outcome], noun: str) -> Iterator[Finding]:
    """Without this, a model that can read nothing would seem to lack only the right form of answer."""
    if _may_be_guessing(outcomes) and mean_score(outcomes) - _floor(outcomes) < _NEAR_FLOOR:
        yield replace(_no_better_than_guessing(outcomes, noun, is_rest=False), stake=1 - mean_score(outcomes))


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
        remedy = remedies.remedy_for_slice(facet, [])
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


def _weaknesses(search: Search, outcomes: Sequence[Outcome], noun: str) -> Iterator[Finding]:
    while True:
        is_rest = len(search.remaining) < len(outcomes)
        match search.take_next():
            case Gap() as gap:
                yield _weak_slice(gap, noun, is_rest=is_rest)
            case Cause() as cause:
                yield _recurring_failure(cause, outcomes)
            case None:
                return


def _weak_slice(gap: Gap, noun: str, *, is_rest: bool) -> Finding:
    evidence = (
        f"{_subject(is_rest)} scores {percent(gap.score)}% on "
        f"{counted(_samples(gap.outcomes), f'such {noun}')} (interval {percent_range(gap.interval)}) and "
        f"{percent(gap.rest)}% on the others."
    )
    if cause := commonest_cause(gap.outcomes):
        evidence += f" In {counted(cause[1], 'reply', 'replies')} it {_CLAIMS[cause[0]].lower()}."
    return Finding(
        basis=Basis.SLICE,
        claim=f"Is weak on {describe(gap.facet)}",
        evidence=evidence,
        remedy=remedies.remedy_for_slice(gap.facet, gap.outcomes),
        stake=gap.stake,
        facet=gap.facet,
    )


def _recurring_failure(cause: Cause, outcomes: Sequence[Outcome]) -> Finding:
    trap = remedies.trap_behind(cause.verdict)
    is_rest = len(cause.outcomes) < sum(verdict_of(each) == cause.verdict for each in outcomes)
    evidence = (
        f"{_subject(is_rest)} does so in {len(cause.outcomes):,} of {len(outcomes):,} replies, "
        f"which the diagnosis lists as {cause.verdict}."
    )
    if cause.home and not trap:
        evidence += f" Most are on {describe(cause.home)}."
    remedy = remedies.remedy_for_cause(trap or cause.home, cause.outcomes)
    if cause.verdict == Status.TRUNCATED:
        remedy = replace(remedy, note=f"{_CUT_OFF_ADVICE} {remedy.note}")
    return Finding(
        basis=Basis.COUNT,
        claim=_CLAIMS[cause.verdict],
        evidence=evidence,
        remedy=remedy,
        stake=cause.stake,
        verdict=cause.verdict,
    )


def _overall(outcomes: Sequence[Outcome], noun: str, *, is_rest: bool) -> Iterator[Finding]:
    if not outcomes:
        return
    evidence = _score_sentence(outcomes, noun, is_rest=is_rest)
    if mean_score(outcomes) == 1:
        yield Finding(
            basis=Basis.OVERALL,
            claim=f"Gets all {'the remaining ' if is_rest else ''}{counted(_samples(outcomes), noun)} right",
            evidence=evidence,
            remedy=Remedy(("--challenge-level", "extreme"), "Harder charts may show what these do not."),
        )
    elif _may_be_guessing(outcomes):
        yield _no_better_than_guessing(outcomes, noun, is_rest=is_rest)
    else:
        yield Finding(
            basis=Basis.OVERALL,
            claim=f"Shows no {'other ' if is_rest else ''}clear weakness",
            evidence=f"{evidence} No slice is lower than chance would explain, and no mistake stands out.",
            remedy=Remedy(note="Train on an even mix."),
        )


def _no_better_than_guessing(outcomes: Sequence[Outcome], noun: str, *, is_rest: bool) -> Finding:
    floor = _floor(outcomes)
    return Finding(
        basis=Basis.OVERALL,
        claim=f"Is not shown to beat a blind guess{' elsewhere' if is_rest else ''}",
        evidence=f"{_score_sentence(outcomes, noun, is_rest=is_rest)} A guess scores {percent(floor)}%.",
        remedy=Remedy(("--tiers", "L1"), "Start with the easiest charts."),
    )


def _may_be_guessing(outcomes: Sequence[Outcome]) -> bool:
    """Whether the score's interval reaches down to the floor. False unless every floor is known."""
    return all(each.floor is not None for each in outcomes) and _interval(outcomes)[0] <= _floor(outcomes)


def _floor(outcomes: Sequence[Outcome]) -> float:
    return fmean(each.floor or 0 for each in outcomes)


def _precision(outcomes: Sequence[Outcome]) -> Iterator[Finding]:
    charts = [each for each in outcomes if isinstance(each, ChartOutcome)]
    if not charts or charts[0].tolerance <= _TIGHT_TOLERANCE or not mean_score(charts):
        return
    scores = [score_errors(each.errors, _TIGHT_TOLERANCE).score if each.errors else 0.0 for each in charts]
    interval = mean_interval(scores, (each.unit for each in charts))
    tight, limit = percent(fmean(scores)), tolerance_text(_TIGHT_TOLERANCE)
    yield Finding(
        basis=Basis.OVERALL,
        claim=f"Reads {tight}% of a chart's values to within {limit}",
        evidence=f"Its score is {percent(mean_score(charts))}% at a tolerance of "
        f"{tolerance_text(charts[0].tolerance)}, and {tight}% (interval {percent_range(interval)}) "
        f"at {limit}.",
        remedy=Remedy(("--annotation-modes", "unlabeled"), "Charts without printed values train precision."),
    )


def _open_questions(outcomes: Sequence[Outcome], noun: str, *, is_rest: bool) -> Iterator[Finding]:
    """The slices whose intervals leave the lowest scores possible."""
    slices = [(facet, places) for facet, places in facet_places(outcomes) if len(places) < len(outcomes)]
    if not slices:
        return
    (main_dimension, _), _ = slices[0]  # a task names it first, as `read` does the chart type
    members = {
        facet: [outcomes[place] for place in places] for facet, places in slices if facet[0] == main_dimension
    }
    for facet in sorted(members, key=lambda facet: (_interval(members[facet]), facet)):
        own = members[facet]
        low, high = _interval(own)
        yield Finding(
            basis=Basis.OPEN,
            claim=f"Is it weak on {describe(facet)}?",
            evidence=f"{_subject(is_rest)} scores {percent(mean_score(own))}% on "
            f"{counted(_samples(own), f'such {noun}')}, which leaves anything from {percent(low)}% to "
            f"{percent(high)}% possible. That is not clearly below the others.",
            remedy=remedies.remedy_for_slice(facet, own),
            facet=facet,
        )


def _subject(is_rest: bool) -> str:
    return "Leaving out what its larger weaknesses explain, it" if is_rest else "It"


def _score_sentence(outcomes: Sequence[Outcome], noun: str, *, is_rest: bool) -> str:
    return (
        f"It scores {percent(mean_score(outcomes))}% (interval {percent_range(_interval(outcomes))}) on "
        f"{'the remaining ' if is_rest else ''}{counted(_samples(outcomes), noun)}."
    )


def _interval(outcomes: Sequence[Outcome]) -> Interval:
    return mean_interval([each.score for each in outcomes], (each.unit for each in outcomes)) or [0.0, 1.0]


def _samples(outcomes: Sequence[Outcome]) -> int:
    return len({outcome.sample_id for outcome in outcomes})
