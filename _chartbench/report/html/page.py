"""`report.html`: one file that needs no network, under 25 MB for any run."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from _chartbench.analysis.read.mistakes import MEANINGS
from _chartbench.analysis.weaknesses import RIGHT, UNJUDGED, WRONG, verdict_of
from _chartbench.metric.matrix import Status
from _chartbench.progress import notify
from _chartbench.report import wording
from _chartbench.report.findings.headlines import headlines
from _chartbench.report.findings.sentences import findings_of
from _chartbench.report.html import browser, plots
from _chartbench.report.html.browser import Exhibit, exhibit
from _chartbench.report.leaderboard import Entry, Leaderboard, leaderboard_table
from _chartbench.report.tables.scorecard import CAVEAT_NOTES, contrasts, further_facts, noun_of
from _chartbench.runners.models.catalog import BASELINE

MOST_BYTES = 24_000_000  # leaves room under 25 MB for the words that describe the selection

_TEMPLATES = Path(__file__).with_name("templates")

_VERDICTS: dict[str, str] = {
    RIGHT: "nothing wrong",
    WRONG: "another answer than the true one",
    **{mistake.value: meaning for mistake, meaning in MEANINGS.items()},
    Status.NO_ANSWER.value: "no answer could be read from the reply",
    Status.WRONG_SHAPE.value: "rows or columns that do not fit those of the chart",
    Status.TRUNCATED.value: "cut off before its answer",
    Status.REFUSED.value: "the model declined",
    Status.REQUEST_FAILED.value: "no reply arrived: not the model's doing",
    Status.MISSING.value: "not asked yet: not the model's doing",
    UNJUDGED: "the judge gave no verdict: not the model's doing",
}


def render_page(board: Leaderboard, *, most_bytes: int = MOST_BYTES) -> str:
    """The browser of charts gets the room that the rest of the page leaves."""
    template, context = _environment().get_template("report.html.jinja"), _context(board)
    rest = len(template.render(context, exhibit=Exhibit()).encode())
    shown = exhibit(board.entries, most_bytes - rest)
    if shown.without_images:
        notify(
            f"The page shows {wording.counted(shown.without_images, noun_of(board.shared))} without an "
            "image: it is gone, or has changed since the run. "
            "If the set has moved, give `report` its --dataset-root."
        )
    return template.render(context, exhibit=shown)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for function in (
        wording.caveats,
        wording.counted,
        wording.percent,
        wording.percent_range,
        wording.points,
        wording.points_range,
        wording.spoken,
        wording.tolerance_text,
        plots.figures_in,
        plots.tolerance_curve,
        plots.tolerance_position,
        contrasts,
        further_facts,
    ):
        environment.filters[function.__name__] = function
    return environment


def _context(board: Leaderboard) -> dict[str, Any]:
    findings = {entry.name: findings_of(entry.model.outcomes, entry.report) for entry in _contenders(board)}
    verdicts = {entry.name: Counter(map(verdict_of, entry.model.outcomes)) for entry in board.entries}
    return {
        "board": board,
        "shared": board.shared,
        "noun": noun_of(board.shared),
        "entries": {entry.name: entry for entry in board.entries},
        "table": leaderboard_table(board),
        "caveat_notes": CAVEAT_NOTES,
        "headlines": headlines(findings),
        "findings": findings,
        "bands": plots.heat_bands(board.shared),
        "browsable": {facet for outcome in board.entries[0].model.outcomes for facet in outcome.facets},
        "verdicts": verdicts,
        "meanings": {
            verdict: meaning
            for verdict, meaning in _VERDICTS.items()
            if any(counts[verdict] for counts in verdicts.values())
        },
        "limits": {"slices": plots.MOST_SLICES, "repeats": browser.MOST_REPEATS},
    }


def _contenders(board: Leaderboard) -> Sequence[Entry]:
    """Nobody trains the baseline, so it has findings only where it stands alone."""
    return [entry for entry in board.entries if entry.model.name != BASELINE] or board.entries
