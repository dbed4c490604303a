"""The values that a row's own anchors stand for. They explain a miss, and no reader sees them."""

import math

import numpy as np

from _chartbench.dataset.geometry import Axis, AxisKind, Geometry, Point
from _chartbench.dataset.taxonomy import ChartType

# Where a value is the difference of two anchors: the dimension along which the totals run.
_TOTALS_ALONG = {
    ChartType.STACKED_BAR_V: 0,
    ChartType.STACKED_BAR_H: 0,
    ChartType.STACKED_AREA: 0,
    ChartType.WATERFALL: 1,
    ChartType.PIE: 1,
}


def anchored_values(chart_type: ChartType, geometry: Geometry) -> list[list[float]]:
    """For any type but the heatmap, whose anchors do not move with its values."""
    axes = (geometry.axes[index] for index in geometry.axis_of)
    levels = [
        [axis.value_at(_fraction(axis, anchor)) for anchor in anchors]
        for axis, anchors in zip(axes, geometry.anchors, strict=True)
    ]
    if chart_type in _TOTALS_ALONG:
        levels = np.diff(levels, axis=_TOTALS_ALONG[chart_type], prepend=0).tolist()
    return levels


def _fraction(axis: Axis, point: Point) -> float:
    (x, y), (x_low, y_low), (x_high, y_high) = point, axis.point_low, axis.point_high
    match axis.kind:
        case AxisKind.ANGLE:  # a slice that ends at twelve o'clock ends a whole turn
            return math.atan2(x - x_low, y_low - y) / math.tau % 1 or 1
        case AxisKind.RADIUS:
            return math.dist(point, axis.point_low) / math.dist(axis.point_high, axis.point_low)
        case AxisKind.X:
            return (x - x_low) / (x_high - x_low)
        case _:
            return (y - y_low) / (y_high - y_low)
