"""The table of scores by a task's main dimension, such as the chart type."""

from collections.abc import Mapping, Sequence

from _chartbench.analysis.presentation import Presentation
from _chartbench.analysis.wording import Figures, percent, spoken
from _chartbench.report.tables.scorecard import CAVEAT_NOTES, title_of
from _chartbench.report.tables.table import Column, Table

MAX_SLICES = 40  # of one dimension: a user's own tags may have thousands of values


def slice_tables(
    reports: Mapping[str, Figures], shared: Figures, presentation: Presentation, warnings: Sequence[str]
) -> list[Table]:
    """One table, with a row for each model, or none if the items have no tags."""
    if not shared["slices"]:
        return []
    main, headline = presentation.main_dimension, shared["headline"]
    dimension = main if main and main in shared["slices"] else next(iter(shared["slices"]))
    slices, measure = shown_slices(shared, dimension), presentation.measure(headline)
    rows = []
    for name, report in reports.items():
        own = report["slices"].get(dimension, {})
        rows.append([name, *(percent(own.get(value, {}).get(headline)) for value in slices)])
    if any(each["floor"] is not None for each in slices.values()):
        rows.append(["Blind floor", *(percent(each["floor"]) for each in slices.values())])
    rows.append([f"{presentation.noun.capitalize()}s", *(f"{each['n']:,}" for each in slices.values())])
    title = f"{measure.name.capitalize() or measure.label} in percent, by {spoken(dimension)}"
    columns = [Column("Model", numeric=False), *(Column(spoken(value)) for value in slices)]
    notes = [
        f"{title_of(shared, presentation, warnings)}.",
        *slice_notes(shared, dimension),
        *(CAVEAT_NOTES[caveat] for caveat in warnings),
    ]
    return [Table(title, columns, rows, notes)]


def shown_slices(report: Figures, dimension: str) -> dict[str, Figures]:
    """The `MAX_SLICES` largest slices of a dimension, in the report's order."""
    slices = report["slices"][dimension]
    largest = set(sorted(slices, key=lambda value: -slices[value]["n"])[:MAX_SLICES])
    return {value: figures for value, figures in slices.items() if value in largest}


def slice_notes(report: Figures, dimension: str) -> list[str]:
    total = len(report["slices"][dimension])
    return [f"Only the {MAX_SLICES} largest of {total:,} slices are shown."] if total > MAX_SLICES else []
