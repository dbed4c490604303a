"""Holds what was read from one image against its row's truth. Only here do the two meet."""

import math
from dataclasses import dataclass
from enum import StrEnum, auto

from _chartbench.dataset.geometry import Geometry
from _chartbench.dataset.row import Row
from _chartbench.dataset.taxonomy import ChartType
from _chartbench.errors import InputError
from _chartbench.generator.audit.tracks import Pixels
from _chartbench.generator.core.audit.anchors import anchored_values
from _chartbench.generator.core.audit.clues import clues_of
from _chartbench.generator.core.audit.printed import read_number
from _chartbench.generator.core.audit.readers import read_values
from _chartbench.metric.scoring import DEFAULT_TOLERANCE, score_chart

_LEAST_PIXELS = 2  # by the fairness rule, an unprinted value's tolerance spans this many
_ANCHOR_ROUNDING = 0.02  # pixels, for a difference of two anchors
_MOST_COLOR_SHIFT = 3  # just-noticeable steps by which a perturbation can move a tile's colour
_ANCHOR_SLACK = 1e-3  # relative, for what rounding does on a pie or a log axis


class Method(StrEnum):
    MARK = auto()
    LABEL = auto()


class Cause(StrEnum):
    """Only a miss that a perturbation may explain leaves the audit able to pass."""

    PERTURBATION = auto()
    UNPERTURBED = auto()  # nothing was done to the image
    WRONG_TRUTH = auto()  # the truth is not the value that was drawn
    WRONG_IMAGE = auto()  # most of the chart's values are missed
    NO_IMAGE = auto()  # the file is missing or damaged


@dataclass(frozen=True, slots=True, kw_only=True)
class Miss:
    sample_id: str
    chart_type: ChartType
    row: int
    column: int
    truth: float
    read: float | None  # None: no mark or numeral was found
    method: Method
    perceptual_tags: list[str]
    cause: Cause


@dataclass(frozen=True, slots=True, kw_only=True)
class ChartCheck:
    chart_type: ChartType
    values: int
    labels_read: int
    misses: list[Miss]


@dataclass(frozen=True, slots=True)
class _Cell:
    row: int
    column: int
    truth: float
    read: float | None
    method: Method

    @property
    def is_recovered(self) -> bool:
        if self.method is Method.LABEL:  # a label is the truth itself, so one wrong digit is a miss
            return self.read == self.truth
        return score_chart([[self.read]], [[self.truth]], DEFAULT_TOLERANCE).score == 1


def is_auditable(row: Row) -> bool:
    return bool(row.image and row.geometry and row.values) and row.chart_type in list(ChartType)


def check_chart(row: Row, pixels: Pixels | None) -> ChartCheck:
    """For an auditable row. Without pixels, every value is missed."""
    assert row.geometry is not None
    chart_type = ChartType(str(row.chart_type))
    try:
        cells = _read_cells(row, chart_type, row.geometry, pixels)
    except InputError as error:
        raise InputError(f"{row.sample_id}: {error}. Mend this row, or build the folder again.") from None
    missed = [cell for cell in cells if not cell.is_recovered]
    chart_cause = Cause.NO_IMAGE if pixels is None else _chart_cause(row, len(missed), len(cells))
    misses = [
        Miss(
            sample_id=row.sample_id,
            chart_type=chart_type,
            row=cell.row,
            column=cell.column,
            truth=cell.truth,
            read=cell.read,
            method=cell.method,
            perceptual_tags=row.perceptual_tags or [],
            cause=chart_cause or _cell_cause(cell, chart_type, row.geometry),
        )
        for cell in missed
    ]
    labels_read = sum(cell.method is Method.LABEL for cell in cells)
    return ChartCheck(chart_type=chart_type, values=len(cells), labels_read=labels_read, misses=misses)


def _read_cells(row: Row, chart_type: ChartType, geometry: Geometry, pixels: Pixels | None) -> list[_Cell]:
    clues = clues_of(chart_type, geometry)
    if not all(step > 0 for steps in geometry.resolution for step in steps):
        raise InputError("`geometry.resolution` is not positive")
    measured = None if pixels is None else read_values(pixels, clues)
    boxes = {(label.row, label.column): label.box for label in geometry.labels or ()}
    cells = []
    for i, series in enumerate(row.values):
        for j, truth in enumerate(series):
            if truth is None:
                continue
            if DEFAULT_TOLERANCE * abs(truth) < _LEAST_PIXELS * geometry.resolution[i][j] and (i, j) in boxes:
                font, size = geometry.font or "", geometry.font_size or 0
                read = None if pixels is None else read_number(pixels, boxes[i, j], font, size)
                cells.append(_Cell(i, j, truth, read, Method.LABEL))
            else:
                cells.append(_Cell(i, j, truth, measured[i][j] if measured else None, Method.MARK))
    return cells


def _chart_cause(row: Row, misses: int, values: int) -> Cause | None:
    if 2 * misses > values:
        return Cause.WRONG_IMAGE
    return None if row.perceptual_tags else Cause.UNPERTURBED


def _cell_cause(cell: _Cell, chart_type: ChartType, geometry: Geometry) -> Cause:
    """Whether a perturbation can be blamed. The anchors come in only now, and can undo no miss."""
    pixel = geometry.resolution[cell.row][cell.column]
    if chart_type is ChartType.HEATMAP:  # its anchors say nothing of a value, but its colours are sturdy
        is_wrong = cell.read is not None and abs(cell.read - cell.truth) > _MOST_COLOR_SHIFT * pixel
    else:
        drawn = anchored_values(chart_type, geometry)[cell.row][cell.column]
        is_wrong = not math.isclose(
            drawn, cell.truth, abs_tol=_ANCHOR_ROUNDING * pixel, rel_tol=_ANCHOR_SLACK
        )
    return Cause.WRONG_TRUTH if is_wrong else Cause.PERTURBATION
