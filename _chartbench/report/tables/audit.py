"""An audit's report as a table, with its first misses and its verdict below."""

from collections.abc import Sequence

from _chartbench.errors import option
from _chartbench.generator.audit.check import Cause, Miss
from _chartbench.generator.audit.report import Report, Tally
from _chartbench.report.tables.table import Column, Table

_MOST_LISTED = 10
_COLUMNS = [
    Column("Chart type", numeric=False),
    *map(Column, ("Charts", "Values", "By label", "Missed", "Readable")),
]


def audit_table(report: Report) -> Table:
    # Groups of several columns are too many to print. The verdict names those that fail.
    groups = {name: tallies for name, tallies in report.by_group.items() if "/" not in name}
    groups.pop("chart_type", None)  # listed already
    tallies = [
        *report.by_chart_type.items(),
        *((f"{name}: {value}", tally) for name in groups for value, tally in groups[name].items()),
        ("all", report),
    ]
    # Misses that fail the audit come first. A missing image is listed once, not once for each value.
    misses = sorted(report.misses, key=lambda miss: miss.cause.is_tolerated)
    notes = [
        *_first(report.image_errors),
        *_first([_describe(miss) for miss in misses if miss.cause is not Cause.NO_IMAGE]),
        *(
            [f"Rows skipped for want of an image or its geometry: {report.skipped:,}."]
            if report.skipped
            else []
        ),
        "The audit passed." if report.passed else " ".join(["The audit failed.", *report.failures]),
    ]
    return Table("Values read back from the pixels", _COLUMNS, [_row(*tally) for tally in tallies], notes)


def _row(name: str, tally: Tally) -> list[str]:
    counts = (tally.charts, tally.values, tally.labels_read, tally.missed)
    share = 10_000 * (tally.values - tally.missed) // tally.values  # rounded down: 100% means no miss
    return [name, *(f"{count:,}" for count in counts), f"{share / 100:.2f}%"]


def _describe(miss: Miss) -> str:
    found = f"no {miss.method} was found" if miss.read is None else f"the {miss.method} shows {miss.read:.7g}"
    place = f"{miss.sample_id} ({miss.chart_type}), values[{miss.row}][{miss.column}]"
    return f"{place}: the truth is {miss.truth:.10g}, but {found} ({miss.cause})."


def _first(lines: Sequence[str]) -> list[str]:
    rest = len(lines) - _MOST_LISTED
    return [
        *lines[:_MOST_LISTED],
        *([f"... and {rest:,} more, which {option('out')} lists."] if rest > 0 else []),
    ]
