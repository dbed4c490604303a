"""What a reader is told about a chart: what its axes and legend say, and nothing about its marks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from _chartbench.dataset.geometry import Axis, AxisKind, Geometry, Point
from _chartbench.dataset.taxonomy import ChartType
from _chartbench.errors import InputError

_AXIS_KINDS = {  # any other type has a y axis
    ChartType.BAR_H: AxisKind.X,
    ChartType.GROUPED_BAR_H: AxisKind.X,
    ChartType.STACKED_BAR_H: AxisKind.X,
    ChartType.PIE: AxisKind.ANGLE,
    ChartType.RADAR: AxisKind.RADIUS,
    ChartType.HEATMAP: AxisKind.COLOUR,
}
_FIXED_ROWS = {ChartType.WATERFALL: 1, ChartType.PIE: 1, ChartType.BOX: 5}
_SHORTEST_AXIS = 40  # pixels: on a shorter one, no value is large enough to measure


@dataclass(frozen=True, slots=True, kw_only=True)
class Clues:
    """No field tells where a mark ends, so a reading can only have come from the pixels."""

    chart_type: ChartType
    axes: list[Axis]  # for each series
    slots: list[list[Point]]  # [row][column]: the category's place, whatever its value
    colors: list[str]
    fall_color: str | None
    background: str
    mark_size: float


def clues_of(chart_type: ChartType, geometry: Geometry) -> Clues:
    """Raises InputError where the geometry does not say enough to look for the marks."""
    if geometry.slots is None or geometry.background is None or geometry.mark_size is None:
        raise InputError("`geometry` lacks `slots`, `background` or `mark_size`")
    axes = [geometry.axes[index] for index in geometry.axis_of]
    if list(map(len, geometry.slots)) != list(map(len, geometry.anchors)):
        raise InputError("`geometry.slots` and `values` differ in shape")
    clues = Clues(
        chart_type=chart_type,
        axes=axes,
        slots=[[_foot(axis, slot) for slot in row] for axis, row in zip(axes, geometry.slots, strict=True)],
        colors=geometry.colors,
        fall_color=geometry.fall_color,
        background=geometry.background,
        mark_size=geometry.mark_size,
    )
    if fault := next(_faults(clues), None):
        raise InputError(fault)
    return clues


def _faults(clues: Clues) -> Iterator[str]:
    rows, columns = len(clues.slots), len(clues.slots[0])
    if rows != _FIXED_ROWS.get(clues.chart_type, rows):
        yield f"a {clues.chart_type} chart cannot have {rows} rows of `values`"
    if len(clues.colors) != (columns if clues.chart_type is ChartType.PIE else rows):
        yield "`geometry.colors` must give a colour for each series, or for each slice of a pie"
    for color in (*clues.colors, clues.background, clues.fall_color or clues.background):
        if not re.fullmatch("#[0-9a-fA-F]{6}", color):
            yield f"the colour {color!r} is not written as #rrggbb"
    if not clues.mark_size > 0:
        yield "`geometry.mark_size` is not positive"
    for axis in clues.axes:
        if axis.kind is not _AXIS_KINDS.get(clues.chart_type, AxisKind.Y):
            yield f"a {clues.chart_type} chart has no axis of the kind {axis.kind}"
        along = 0 if axis.kind is AxisKind.X else 1
        if not abs(axis.point_high[along] - axis.point_low[along]) >= _SHORTEST_AXIS:
            yield f"an axis is shorter than {_SHORTEST_AXIS} pixels"


def _foot(axis: Axis, slot: Point) -> Point:
    """Drops the coordinate along the value axis, whatever the row put there."""
    if axis.kind is AxisKind.X:
        return axis.point_low[0], slot[1]
    if axis.kind is AxisKind.Y:
        return slot[0], axis.point_low[1]
    return slot
