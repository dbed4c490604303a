"""The auditor of `realistic`: from the readers' places on the axes to values."""

import cmath
import math
from collections.abc import Callable, Sequence
from itertools import pairwise

from _chartbench.dataset.geometry import Axis, AxisKind, Point
from _chartbench.dataset.taxonomy import Medium, Scale
from _chartbench.generator.audit.check import margin_auditor
from _chartbench.generator.audit.tracks import Pixels
from _chartbench.generator.realistic.audit.readers import READERS, Site
from _chartbench.generator.realistic.audit.sheet import Sheet, on_page
from _chartbench.generator.realistic.clues import AuditClues, MarkKind, Track
from _chartbench.generator.realistic.suite import RealisticRow
from _chartbench.metric.matrix import Matrix

Locator = Callable[[Track, Sequence[Axis]], list[float] | None]  # the fraction of its axis for each cell


def read_values(row: RealisticRow, pixels: Pixels) -> Matrix:
    sheet = Sheet(
        pixels,
        row.audit_clues,
        is_grey=row.medium == Medium.SCAN,
        is_blurred=row.medium in (Medium.SCAN, Medium.PHOTO),
    )
    assert row.geometry is not None
    background = sheet.color(row.geometry.background or row.audit_clues.paper)

    def locate(track: Track, axes: Sequence[Axis]) -> list[float] | None:
        ends = [_ends(row.audit_clues, axis) for axis in dict.fromkeys(axes)]
        zero = axes[0].fraction_of(0) if axes[0].scale is Scale.LINEAR else 0
        found = READERS[track.kind](Site(sheet, track, ends, zero, background))
        # In a user's table a value can be zero, or nearly. Where no bar is seen, that is the reading.
        may_be_hidden = row.source_table and row.chart_type in ("bar", "grouped_bar")
        return found or ([zero] if may_be_hidden else None)

    return _values(row, locate)


def anchored_values(row: RealisticRow) -> Matrix:
    """The values that the row's anchors stand for."""
    assert row.geometry is not None
    anchors, clues = row.geometry.anchors, row.audit_clues
    return _values(
        row,
        lambda track, axes: [
            _fraction(clues, axis, anchors[i][j]) for (i, j), axis in zip(track.cells, axes, strict=True)
        ],
    )


def _values(row: RealisticRow, locate: Locator) -> Matrix:
    geometry = row.geometry
    assert geometry is not None
    values: Matrix = [[None] * len(series) for series in row.values]
    for track in row.audit_clues.tracks:
        axes = [geometry.axes[geometry.axis_of[i]] for i, _ in track.cells]
        if fractions := locate(track, axes):
            for (i, j), value in zip(track.cells, _track_values(track, axes, fractions), strict=True):
                values[i][j] = value
    return values


def _track_values(track: Track, axes: Sequence[Axis], fractions: Sequence[float]) -> list[float]:
    values = [axis.value_at(fraction) for axis, fraction in zip(axes, fractions, strict=True)]
    if track.kind in (MarkKind.FILL, MarkKind.RING):  # from edges to sizes
        return [end - start for start, end in pairwise([0, *values])]
    return values


def _ends(clues: AuditClues, axis: Axis) -> tuple[Point, Point]:
    return on_page(clues, axis.point_low), on_page(clues, axis.point_high)


def _fraction(clues: AuditClues, axis: Axis, anchor: Point) -> float:
    low, high, point = (complex(*each) for each in (*_ends(clues, axis), on_page(clues, anchor)))
    along = (point - low) / (high - low)
    if axis.kind is AxisKind.ANGLE:  # no slice ends just after twelve o'clock, but the last ends on it
        return (cmath.phase(along) / math.tau - 0.01) % 1 + 0.01
    return along.real


AUDITOR = margin_auditor(
    read_values,
    anchored_values,
    least_readable=0.99,
    least_by_group={("chart_type",): 0.97, ("renderer",): 0.97, ("medium",): 0.97},
)
