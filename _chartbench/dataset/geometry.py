"""Where a chart shows its values. Points are [x, y], in pixels from the image's top left corner."""

import math
from dataclasses import dataclass
from enum import StrEnum, auto

from _chartbench.dataset.taxonomy import Scale

Point = tuple[float, float]


class AxisKind(StrEnum):
    X = auto()
    Y = auto()
    RADIUS = auto()
    ANGLE = auto()
    COLOUR = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Axis:
    """A value axis, which runs from `low` at `point_low` to `high` at `point_high`."""

    kind: AxisKind
    scale: Scale
    low: float
    high: float
    point_low: Point
    point_high: Point

    def value_at(self, fraction: float) -> float:
        """The value at a fraction of the axis's length."""
        if self.scale is Scale.LOG:
            return self.low * math.pow(self.high / self.low, fraction)
        return self.low + fraction * (self.high - self.low)

    def fraction_of(self, value: float) -> float:
        """The inverse of `value_at`. On a log axis the value must be positive."""
        if self.scale is Scale.LOG:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)


@dataclass(frozen=True, slots=True, kw_only=True)
class Geometry:
    anchors: list[list[Point]]  # [row][column]: the point that shows the value
    resolution: list[list[float]]  # [row][column]: value per pixel there
    colors: list[str]  # "#rrggbb" per row; for a pie, per column
    axes: list[Axis]
    axis_of: list[int]  # [row]: an index into `axes`
