"""Compares what a suite's reader found in one image with the row's truth."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import partial
from pkgutil import resolve_name
from typing import Any

from _chartbench.dataset.row import Row, SuiteRow
from _chartbench.dataset.suites import Suite
from _chartbench.errors import InputError
from _chartbench.generator.audit.tracks import Pixels
from _chartbench.metric.matrix import Matrix


class Method(StrEnum):
    MARK = auto()
    LABEL = auto()


class Cause(StrEnum):
    """Why a value was missed."""

    PERTURBATION = auto()  # the value was drawn correctly, and the image was then degraded
    MISREAD = auto()  # the value was drawn correctly, and the reader's estimate is outside the margin
    UNPERTURBED = auto()  # the image is clean, so the reader should have found the value
    WRONG_TRUTH = auto()  # the truth is not the value that was drawn
    WRONG_IMAGE = auto()  # most of the chart's values are missed
    NO_IMAGE = auto()  # the file is missing or damaged

    @property
    def is_tolerated(self) -> bool:
        """Whether an audit can pass with a few such misses."""
        return self in (Cause.PERTURBATION, Cause.MISREAD)


@dataclass(frozen=True, slots=True)
class Reading:
    """One value, as it was read from the image."""

    row: int
    column: int
    truth: float
    read: float | None  # None: no mark or numeral was found
    is_recovered: bool
    method: Method = Method.MARK


@dataclass(frozen=True, slots=True, kw_only=True)
class Auditor:
    """How a suite is audited. For rows with margins, `margin_auditor` makes one."""

    is_auditable: Callable[[Any], bool]
    read: Callable[[Any, Pixels | None], Sequence[Reading]]  # without pixels, every value is missed
    explain: Callable[[Any, Reading], Cause]  # one miss, in a chart that was mostly read
    least_readable: float  # the share of all values that must be recovered
    # The same for each group of rows that agree in some columns, such as {("ladder", "size"): 0.98}.
    least_by_group: Mapping[tuple[str, ...], float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class Miss:
    sample_id: str
    chart_type: str
    row: int
    column: int
    truth: float
    read: float | None
    method: Method
    perceptual_tags: list[str]
    cause: Cause


@dataclass(frozen=True, slots=True, kw_only=True)
class ChartCheck:
    chart_type: str
    groups: dict[tuple[str, ...], str] = field(default_factory=dict)  # columns -> the row's values in them
    values: int
    labels_read: int
    misses: list[Miss]


def auditor_of(suite: Suite) -> Auditor:
    auditor: Auditor = resolve_name(suite.auditor)
    return auditor


def check_chart(auditor: Auditor, row: Row, pixels: Pixels | None) -> ChartCheck:
    try:
        readings = auditor.read(row, pixels)
    except InputError as error:
        raise InputError(f"{row.sample_id}: {error}. Fix this row, or build the folder again.") from None
    missed = [reading for reading in readings if not reading.is_recovered]

    def cause_of(reading: Reading) -> Cause:
        if pixels is None:
            return Cause.NO_IMAGE
        return Cause.WRONG_IMAGE if 2 * len(missed) > len(readings) else auditor.explain(row, reading)

    return ChartCheck(
        chart_type=str(row.chart_type),
        groups={
            columns: "/".join(str(getattr(row, name)) for name in columns)
            for columns in auditor.least_by_group
        },
        values=len(readings),
        labels_read=sum(reading.method is Method.LABEL for reading in readings),
        misses=[_miss(row, reading, cause_of(reading)) for reading in missed],
    )


def margin_auditor(
    read_values: Callable[[Any, Pixels], Matrix],
    drawn_values: Callable[[Any], Matrix] | None,
    *,
    least_readable: float,
    least_by_group: Mapping[tuple[str, ...], float],
) -> Auditor:
    """An auditor for which a value is recovered if it is read to within its margin.

    `read_values(row, pixels)` gets the row without its values, margins and anchors.
    `drawn_values(row)` gives the values that the anchors stand for, or None where they say nothing.
    A truth that differs from them fails the audit, even if the reading is within its margin.
    Without it, the reader is expected to be exact, and every miss fails the audit.
    """
    return Auditor(
        is_auditable=lambda row: bool(row.image and row.geometry),
        read=partial(_read_within_margins, read_values, drawn_values),
        explain=partial(_explain_by_margin, drawn_values) if drawn_values else lambda *_: Cause.UNPERTURBED,
        least_readable=least_readable,
        least_by_group=least_by_group,
    )


def _read_within_margins(
    read_values: Callable[[Any, Pixels], Matrix],
    drawn_values: Callable[[Any], Matrix] | None,
    row: SuiteRow,
    pixels: Pixels | None,
) -> list[Reading]:
    blank: Matrix = [[None] * len(series) for series in row.values]
    geometry = row.geometry and replace(row.geometry, anchors=[])
    clues = replace(row, values=blank, margins=[], geometry=geometry)
    try:
        found = blank if pixels is None else read_values(clues, pixels)
        drawn = drawn_values(row) if drawn_values else blank
    except InputError:
        raise
    except (ArithmeticError, LookupError, ValueError) as error:  # the row was edited
        raise InputError(f"its geometry does not describe a chart ({error})") from None

    def is_recovered(truth: float, read: float | None, drawn: float | None, margin: float) -> bool:
        return read is not None and abs(read - truth) <= margin and not _is_wrong_truth(truth, drawn, margin)

    return [
        Reading(i, j, truth, read, is_recovered(truth, read, drawn[i][j], row.margins[i][j]))
        for i, series in enumerate(zip(row.values, found, strict=True))
        for j, (truth, read) in enumerate(zip(*series, strict=True))
        if truth is not None
    ]


def _explain_by_margin(drawn_values: Callable[[Any], Matrix], row: SuiteRow, miss: Reading) -> Cause:
    drawn, margin = drawn_values(row)[miss.row][miss.column], row.margins[miss.row][miss.column]
    return Cause.WRONG_TRUTH if _is_wrong_truth(miss.truth, drawn, margin) else Cause.MISREAD


def _is_wrong_truth(truth: float, drawn: float | None, margin: float) -> bool:
    """Half a margin is at least a pixel, far more than the rounding of an anchor."""
    return drawn is not None and abs(drawn - truth) > margin / 2


def _miss(row: Row, reading: Reading, cause: Cause) -> Miss:
    return Miss(
        sample_id=row.sample_id,
        chart_type=str(row.chart_type),
        row=reading.row,
        column=reading.column,
        truth=reading.truth,
        read=reading.read,
        method=reading.method,
        perceptual_tags=row.perceptual_tags or [],
        cause=cause,
    )
