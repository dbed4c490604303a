"""Where on a chart's image a model's values would have been drawn."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from _chartbench.dataset.geometry import Axis, AxisKind, Geometry, Point
from _chartbench.dataset.taxonomy import Scale

_OVERSHOOT = 0.03  # a value off the axis is drawn this share of its length past the end
_LONGEST_ARC = 0.49  # turns: SVG draws the shorter way round


@dataclass(frozen=True, slots=True, kw_only=True)
class Mark:
    """A value and its reading. On a colour axis, both points lie on the colour bar."""

    kind: AxisKind
    anchor: Point
    true_at: Point
    read_at: Point | None  # None: the model left the cell out
    beyond: bool = False  # the reading is off the axis, and drawn at its end
    link: str = ""  # an SVG path from the one point to the other


def mark_of(geometry: Geometry, row: int, column: int, true: float, read: float | None) -> Mark | None:
    """The mark for one cell, or None if the axis cannot show the true value.

    A stacked segment, a waterfall's step and a pie's slice are drawn from their true start, so each mark
    shows only its own error, as it is scored.
    """
    axis, anchor = geometry.axes[geometry.axis_of[row]], geometry.anchors[row][column]
    try:
        shift = 0.0 if read is None else _fraction(axis, read) - axis.fraction_of(true)
        return _PLACERS[axis.kind](axis, anchor, true, None if read is None else shift)
    except (ValueError, ZeroDivisionError):  # a user's own geometry may have an axis of no length
        return None


def _fraction(axis: Axis, value: float) -> float:
    return -math.inf if axis.scale is Scale.LOG and value / axis.low <= 0 else axis.fraction_of(value)


def _along_axis(axis: Axis, anchor: Point, true: float, shift: float | None) -> Mark:
    run = complex(*axis.point_high) - complex(*axis.point_low)
    start = ((complex(*anchor) - complex(*axis.point_low)) / run).real
    if not -_OVERSHOOT <= start <= 1 + _OVERSHOOT:  # the mark is in another panel, on a copy of the axis
        start = axis.fraction_of(true)
    return _straight(axis, anchor, complex(*anchor), run, start, shift, _OVERSHOOT)


def _along_spoke(axis: Axis, anchor: Point, true: float, shift: float | None) -> Mark:
    radius, spoke = math.dist(axis.point_low, axis.point_high), complex(*anchor) - complex(*axis.point_low)
    return _straight(
        axis, anchor, complex(*anchor), spoke / abs(spoke) * radius, abs(spoke) / radius, shift, 0
    )


def _along_colour_bar(axis: Axis, anchor: Point, true: float, shift: float | None) -> Mark:
    run, start = complex(*axis.point_high) - complex(*axis.point_low), axis.fraction_of(true)
    return _straight(axis, anchor, complex(*axis.point_low) + start * run, run, start, shift, 0)


def _straight(
    axis: Axis, anchor: Point, true_at: complex, run: complex, start: float, shift: float | None, past: float
) -> Mark:
    """`run` is the whole axis as a vector, and `start` the fraction of it at which the truth lies."""
    if shift is None:
        return Mark(kind=axis.kind, anchor=anchor, true_at=_point(true_at), read_at=None)
    end = min(max(start + shift, -past), 1 + past)
    ends = _point(true_at), _point(true_at + (end - start) * run)
    return Mark(
        kind=axis.kind,
        anchor=anchor,
        true_at=ends[0],
        read_at=ends[1],
        beyond=end != start + shift,
        link="M{} {}L{} {}".format(*ends[0], *ends[1]),
    )


def _around_centre(axis: Axis, anchor: Point, true: float, shift: float | None) -> Mark:
    if shift is None:
        return Mark(kind=axis.kind, anchor=anchor, true_at=anchor, read_at=None)
    turn = min(max(shift, -_LONGEST_ARC), _LONGEST_ARC)
    centre = complex(*axis.point_low)
    arm = complex(*anchor) - centre
    x, y = _point(centre + arm * 1j ** (4 * turn))  # clockwise, since y points down
    return Mark(
        kind=axis.kind,
        anchor=anchor,
        true_at=anchor,
        read_at=(x, y),
        beyond=turn != shift,
        link=f"M{anchor[0]} {anchor[1]}A{abs(arm):.1f} {abs(arm):.1f} 0 0 {int(turn > 0)} {x} {y}",
    )


def _point(point: complex) -> Point:
    return round(point.real, 1), round(point.imag, 1)


_PLACERS: dict[AxisKind, Callable[[Axis, Point, float, float | None], Mark]] = {
    AxisKind.X: _along_axis,
    AxisKind.Y: _along_axis,
    AxisKind.RADIUS: _along_spoke,
    AxisKind.ANGLE: _around_centre,
    AxisKind.COLOUR: _along_colour_bar,
}
