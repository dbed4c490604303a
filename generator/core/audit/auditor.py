"""The auditor of `core`: a mark must be read to within 5%, and a label exactly."""

import math

from _chartbench.dataset.row import Row
from _chartbench.dataset.taxonomy import ChartType
from _chartbench.errors import InputError
from _chartbench.generator.audit.check import Auditor, Cause, Method, Reading
from _chartbench.generator.audit.tracks import Pixels
from _chartbench.generator.core.audit.anchors import anchored_values
from _chartbench.generator.core.audit.clues import clues_of
from _chartbench.generator.core.audit.printed import read_number
from _chartbench.generator.core.audit.readers import read_values
from _chartbench.generator.core.recipe import CHART_TYPES
from _chartbench.metric.scoring import DEFAULT_TOLERANCE, score_chart

_LEAST_PIXELS = 2  # by the fairness rule, an unprinted value's tolerance spans this many
_ANCHOR_ROUNDING = 0.02  # pixels, for a difference of two anchors
_MOST_COLOR_SHIFT = 3  # just-noticeable steps by which a perturbation can move a tile's colour
_ANCHOR_SLACK = 1e-3  # relative, for what rounding does on a pie or a log axis


def _is_auditable(row: Row) -> bool:
    return bool(row.image and row.geometry and row.values) and row.chart_type in CHART_TYPES


def _read(row: Row, pixels: Pixels | None) -> list[Reading]:
    geometry = row.geometry
    assert geometry is not None
    clues = clues_of(ChartType(str(row.chart_type)), geometry)
    if not all(step > 0 for steps in geometry.resolution for step in steps):
        raise InputError("`geometry.resolution` is not positive")
    measured = None if pixels is None else read_values(pixels, clues)
    boxes = {(label.row, label.column): label.box for label in geometry.labels or ()}
    readings = []
    for i, series in enumerate(row.values):
        for j, truth in enumerate(series):
            if truth is None:
                continue
            if DEFAULT_TOLERANCE * abs(truth) < _LEAST_PIXELS * geometry.resolution[i][j] and (i, j) in boxes:
                font, size = geometry.font or "", geometry.font_size or 0
                read = None if pixels is None else read_number(pixels, boxes[i, j], font, size)
                readings.append(Reading(i, j, truth, read, read == truth, Method.LABEL))
            else:
                read = measured[i][j] if measured else None
                is_close = score_chart([[read]], [[truth]], DEFAULT_TOLERANCE).score == 1
                readings.append(Reading(i, j, truth, read, is_close))
    return readings


def _explain(row: Row, miss: Reading) -> Cause:
    """The anchors are used only here, after the reading, so they cannot turn a miss into a hit."""
    if not row.perceptual_tags:
        return Cause.UNPERTURBED
    assert row.geometry is not None
    pixel = row.geometry.resolution[miss.row][miss.column]
    if row.chart_type == ChartType.HEATMAP:  # its anchors do not move with its values
        is_wrong = miss.read is not None and abs(miss.read - miss.truth) > _MOST_COLOR_SHIFT * pixel
    else:
        drawn = anchored_values(ChartType(str(row.chart_type)), row.geometry)[miss.row][miss.column]
        is_wrong = not math.isclose(
            drawn, miss.truth, abs_tol=_ANCHOR_ROUNDING * pixel, rel_tol=_ANCHOR_SLACK
        )
    return Cause.WRONG_TRUTH if is_wrong else Cause.PERTURBATION


AUDITOR = Auditor(is_auditable=_is_auditable, read=_read, explain=_explain, least_readable=0.98)
