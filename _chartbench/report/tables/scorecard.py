"""The scorecard of one report, and the title and caveats that every table of scores carries."""

from collections.abc import Iterable, Iterator, Sequence

from _chartbench.analysis.presentation import Measure, Presentation
from _chartbench.analysis.stats.intervals import ALPHA
from _chartbench.analysis.wording import (
    Figures,
    counted,
    percent,
    percent_range,
    points,
    points_range,
    rule_text,
    spoken,
    tally,
)
from _chartbench.report.tables.table import Column, Table

CAVEAT_NOTES = {
    "mock": "Mock: replies that were made from the truth to test the set-up. They are not a model's result.",
    "incomplete": "Incomplete: some replies or judgements are missing. "
    "A missing reply counts as 0, and an unjudged one is left out.",
    "lower bound": "Lower bound: replies that the rules could not grade count as wrong, "
    "so the true score may be higher. A judge can grade these undecided replies.",
}


def scorecard(report: Figures, presentation: Presentation) -> Table:
    """Each measure of a `report.json` with its interval, and the counts of statuses and mistakes."""
    return Table(
        title=title_of(report, presentation, caveats(report)),
        columns=[Column("Measure", False), Column("%"), Column("95% interval"), Column("", False)],
        rows=[
            *_measure_rows(report, presentation),
            *(_main_slice_rows(report, presentation.noun) if presentation.lists_main_slices else ()),
            *(_contrast_row(name, each) for name, each in presentation.contrasts(report).items()),
            ["Blind floor", percent(report["floor"]), "", "what a guess scores without looking"],
            ["Truncated", percent(report["truncated_share"]), "", "replies that end before their answer"],
        ],
        notes=[
            *tally("Replies", report["status_counts"]),
            *tally("Mistakes", report.get("diagnosis", {})),
            *presentation.facts(report),
            *unknown_ids_note(report),
            *abbreviations_note(map(presentation.measure, report["intervals"])),
            *(CAVEAT_NOTES[caveat] for caveat in caveats(report)),
        ],
    )


def title_of(report: Figures, presentation: Presentation, warnings: Sequence[str]) -> str:
    """What was scored, such as "ChartBench-E read: 360 charts, mini set, tolerance 5% (mock)"."""
    facts = [counted(report["n"], presentation.noun)]
    if report.get("set"):
        facts.append(f"{report['set']} set")
    if report.get("blind"):
        facts.append("images withheld")
    if "rule" in report:
        facts.append(rule_text(report))
    title = f"ChartBench-E {report['task']}: {', '.join(facts)}"
    return f"{title} ({', '.join(warnings)})" if warnings else title


def caveats(figures: Figures) -> list[str]:
    """The warnings that must be shown beside these scores: keys of `CAVEAT_NOTES`."""
    applies = {
        "mock": figures.get("mock", False),
        "incomplete": not figures.get("complete", True),
        "lower bound": figures.get("lower_bound", False),
    }
    return [caveat for caveat, holds in applies.items() if holds]


def abbreviations_note(measures: Iterable[Measure], *, defined: bool = False) -> Iterator[str]:
    """A note that spells out the abbreviated measures, with their definitions if the table has none."""
    sentences = [
        f"{each.label}: {each.name}" + (f" ({each.definition})." if defined else ".")
        for each in measures
        if each.name
    ]
    if sentences:
        yield " ".join(sentences)


def unknown_ids_note(figures: Figures) -> Iterator[str]:
    if unknown := figures.get("unknown_ids"):
        yield f"Left out, as the truth lacks their ids: {counted(unknown, 'prediction')}."


def _measure_rows(report: Figures, presentation: Presentation) -> Iterator[list[str]]:
    for key, interval in report["intervals"].items():
        measure = presentation.measure(key)
        yield [measure.label, percent(report[key]), percent_range(interval), measure.definition]


def _main_slice_rows(report: Figures, noun: str) -> Iterator[list[str]]:
    headline = report["headline"]
    for value, figures in next(iter(report["slices"].values()), {}).items():
        interval = percent_range(figures["intervals"][headline])
        yield [f"  {spoken(value)}", percent(figures[headline]), interval, counted(figures["n"], noun)]


def _contrast_row(name: str, contrast: Figures) -> list[str]:
    verdict = "a clear difference" if contrast["p_value"] < ALPHA else "within chance"
    remark = f"points over {counted(contrast['n'], 'pair')}: {verdict}"
    return [name, points(contrast["difference"]), points_range(contrast["interval"]), remark]
