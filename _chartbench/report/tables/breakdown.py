"""A task's `Breakdown` as a table, with a row for each model."""

from collections.abc import Mapping

from _chartbench.analysis.presentation import Breakdown, Presentation
from _chartbench.analysis.wording import UNKNOWN, Figures
from _chartbench.report.tables.table import Column, Table

_IMAGE_SIZE_NOTE = "Image size: the largest that a local model's processor gave it, in pixels."


def breakdown_tables(reports: Mapping[str, Figures], presentation: Presentation) -> list[Table]:
    """A table for each breakdown that the reports have. A lone report may have an empty model name."""
    return [
        breakdown_table(reports, breakdown)
        for breakdown in presentation.breakdowns
        if all(breakdown.key in report for report in reports.values())
    ]


def breakdown_table(reports: Mapping[str, Figures], breakdown: Breakdown) -> Table:
    parts = [report[breakdown.key] for report in reports.values()]
    columns = {Column("Model", numeric=False): list(reports)} if any(reports) else {}
    for name in parts[0]:
        columns[Column(breakdown.heading(name))] = [breakdown.cell(own[name]) for own in parts]
    notes = [breakdown.note]
    if any(report.get("image_size") for report in reports.values()):
        columns[Column("Image size")] = [_image_size(report) for report in reports.values()]
        notes.append(_IMAGE_SIZE_NOTE)
    return Table(breakdown.title, list(columns), list(zip(*columns.values(), strict=True)), notes)


def _image_size(report: Figures) -> str:
    return "×".join(map(str, report.get("image_size") or ())) or UNKNOWN
