"""`report.html`: one file that needs no network, under 25 MB for any run."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from _chartbench.analysis import wording
from _chartbench.analysis.findings import MAX_FINDINGS, Advice, Basis, Finding, list_findings
from _chartbench.analysis.outcome import RIGHT, UNDECIDED, UNJUDGED, WRONG, Facet
from _chartbench.errors import flag, option
from _chartbench.metric.matrix import Status
from _chartbench.progress import notify
from _chartbench.report.axes import tolerance_axis
from _chartbench.report.html import plots
from _chartbench.report.html.browser import Selection, count_replies, is_error, script_json
from _chartbench.report.html.selection import MAX_REPEATS, select_charts
from _chartbench.report.html.trend import trend_plot
from _chartbench.report.leaderboard import Entry, Leaderboard, leaderboard_table
from _chartbench.report.merging import is_baseline
from _chartbench.report.tables.breakdown import breakdown_table
from _chartbench.report.tables.scorecard import CAVEAT_NOTES, caveats
from _chartbench.report.tables.slices import MAX_SLICES

MAX_BYTES = 24_000_000  # leaves room under 25 MB for the words that describe the selection
MAX_UNDECIDED = 1000  # sample ids listed for each model

_TEMPLATES = Path(__file__).with_name("templates")

_BASIS_LABELS = {
    Basis.EXPERIMENT: "Shown by experiment",
    Basis.RECURRING_FAILURE: "Recurring failure",
    Basis.WEAK_SLICE: "Weak slice",
    Basis.OVERALL: "Overall",
}
_ANSWER_MEANINGS = {RIGHT: "nothing wrong", WRONG: "another answer than the true one"}
_FAILURE_MEANINGS = {
    UNDECIDED: "no rule could grade it and there was no judge: it counts as wrong",
    Status.NO_ANSWER.value: "no answer could be read from the reply",
    Status.WRONG_SHAPE.value: "rows or columns that do not fit those of the chart",
    Status.TRUNCATED.value: "cut off before its answer",
    Status.REFUSED.value: "the model declined",
    Status.REQUEST_FAILED.value: "no reply arrived: not the model's fault",
    Status.MISSING.value: "not asked yet: not the model's fault",
    UNJUDGED: "the judge gave no verdict: not the model's fault",
}


@dataclass(frozen=True, slots=True)
class TopFinding:
    model: str  # the one that it costs most
    finding: Finding
    also: Sequence[str] = ()  # the other models of which the same claim is made


def render_page(board: Leaderboard, *, max_bytes: int = MAX_BYTES) -> Iterator[str]:
    """The page's text, in pieces. Its browser of charts gets the room that the rest of the page leaves."""
    template, context = environment().get_template("report.html.jinja"), _context(board)
    rest = len(template.render(context, selection=Selection()).encode())
    shown = select_charts(board.entries, _without_baseline(board), max_bytes - rest)
    if shown.without_images:
        notify(
            f"The page shows {wording.counted(shown.without_images, board.presentation.noun)} without an "
            "image: it is gone, or has changed since the run. "
            f"If the set has moved, give `report` its {option('dataset_root')}."
        )
    return template.generate(context, selection=shown)


def top_findings(findings: Mapping[str, Sequence[Finding]], advice: Advice) -> list[TopFinding]:
    """The findings that open the page: the costliest weaknesses, each for the model that it costs most."""
    topics = defaultdict(list)
    for model, own in findings.items():
        for finding in own:
            if finding.cost:
                # Misreading log scales and being weak on them are one topic.
                facet = finding.facet or advice.only_slice_for(finding.verdict or "")
                topics[advice.describe(facet) if facet else finding.claim].append(TopFinding(model, finding))
    weaknesses = []
    for group in topics.values():
        first, *others = sorted(group, key=lambda each: -each.finding.cost)
        alike = (each.model for each in others if each.finding.claim == first.finding.claim)
        also = dict.fromkeys(model for model in alike if model != first.model)
        weaknesses.append(TopFinding(first.model, first.finding, list(also)))
    return sorted(weaknesses, key=lambda each: -each.finding.cost)[:MAX_FINDINGS]


@cache
def environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for function in (
        caveats,
        flag,
        script_json,
        wording.counted,
        wording.percent,
        wording.percent_range,
        wording.points,
        wording.points_range,
        wording.rule_text,
        wording.spoken,
        breakdown_table,
        plots.figures_in,
        plots.ladder_plot,
        tolerance_axis,
        plots.tolerance_curve,
        plots.tolerance_position,
        trend_plot,
    ):
        environment.filters[function.__name__] = function
    return environment


def _context(board: Leaderboard) -> dict[str, Any]:
    presentation = board.presentation
    findings = {
        entry.name: list_findings(entry.model.outcomes, entry.report, presentation.advice, presentation.noun)
        for entry in _without_baseline(board)
    }
    verdicts = {entry.name: Counter(each.verdict for each in entry.model.outcomes) for entry in board.entries}
    bands = plots.heat_bands(board.shared)
    return {
        "board": board,
        "shared": board.shared,
        "presentation": presentation,
        "noun": presentation.noun,
        "sections": [section for section in presentation.sections if section.key in board.shared],
        "breakdowns": {breakdown.key: breakdown for breakdown in presentation.breakdowns},
        "reports": board.reports,
        "contrasts": {entry.name: presentation.contrasts(entry.report) for entry in board.entries},
        "facts": {entry.name: list(presentation.facts(entry.report)) for entry in board.entries},
        "basis_labels": _BASIS_LABELS,
        "entries": {entry.name: entry for entry in board.entries},
        "table": leaderboard_table(board),
        "caveat_notes": CAVEAT_NOTES,
        "top_findings": top_findings(findings, presentation.advice),
        "findings": findings,
        "bands": bands,
        "browser": _browser_data(board, {facet for band in bands for own in band.values() for facet in own}),
        "with_errors": {
            each.sample_id
            for entry in _without_baseline(board)
            for each in entry.model.outcomes
            if is_error(each)
        },
        "browsable": {facet for outcome in board.entries[0].model.outcomes for facet in outcome.facets},
        "verdicts": verdicts,
        "undecided": {entry.name: _undecided_ids(entry) for entry in board.entries},
        "meanings": _meanings(sum(verdicts.values(), Counter()), presentation.mistakes),
        "limits": {"slices": MAX_SLICES, "repeats": MAX_REPEATS, "undecided": MAX_UNDECIDED},
    }


def _browser_data(board: Leaderboard, slices: set[Facet]) -> dict[str, Any]:
    return {
        "noun": board.presentation.noun,
        "total": board.shared["n"],
        "models": [entry.name for entry in board.entries],
        "counts": [
            row for each in board.entries for row in count_replies(each.name, each.model.outcomes, slices)
        ],
    }


def _undecided_ids(entry: Entry) -> list[str]:
    return list(dict.fromkeys(outcome.sample_id for outcome in entry.model.outcomes if outcome.undecided))


def _meanings(counts: Counter[str], mistakes: Mapping[str, str]) -> dict[str, str]:
    """The meaning of each verdict that occurs. It is empty for a mistake that the task does not describe."""
    known = {**_ANSWER_MEANINGS, **mistakes, **_FAILURE_MEANINGS}
    return {verdict: known.get(verdict, "") for verdict in [*known, *counts] if counts[verdict]}


def _without_baseline(board: Leaderboard) -> Sequence[Entry]:
    """Nobody trains the baseline, so its errors count only if it is the only model."""
    return [each for each in board.entries if not is_baseline(each.model)] or board.entries
