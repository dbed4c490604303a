"""Where a chart shows its values. Points are [x, y], in pixels from the image's top left corner."""

import math
from dataclasses import dataclass
from enum import StrEnum, auto

from _chartbench.dataset.taxonomy import Scale

Point = tuple[float, float]
Rectangle = tuple[float, float, float, float]  # left, top, right, bottom


class AxisKind(StrEnum):
    X = auto()
    Y = auto()
    RADIUS = auto()
    ANGLE = auto()
    COLOUR = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Axis:
    """A value axis, which runs from `low` at `point_low` to `high` at `point_high`.

    An angle axis runs once round `point_low`, clockwise from `point_high` on the rim. A radius axis
    is drawn for the first spoke; the others follow clockwise at equal angles.
    """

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
class PrintedLabel:
    row: int
    column: int
    box: Rectangle  # the text is centred in it


@dataclass(frozen=True, slots=True, kw_only=True)
class Geometry:
    anchors: list[list[Point]]  # [row][column]: the point that shows the value
    resolution: list[list[float]]  # [row][column]: value per pixel there
    colors: list[str]  # "#rrggbb" per row; for a pie, per column
    axes: list[Axis]
    axis_of: list[int]  # [row]: an index into `axes`

    # The rest helps to find the marks in the image, and a user's own truth file may leave it out.
    plot: Rectangle | None = None
    background: str | None = None  # of the plot
    slots: list[list[Point]] | None = None  # [row][column]: the mark's place, whatever its value
    mark_size: float | None = None  # pixels: a bar's or box's breadth, a marker's diameter, a step's width
    fall_color: str | None = None  # of a waterfall's negative steps
    labels: list[PrintedLabel] | None = None
    font: str | None = None  # of the labels: a file that ships with matplotlib
    font_size: int | None = None  # pixels
