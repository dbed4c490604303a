"""A chart as shapes and texts at fixed places. Points are (x, y), in pixels from the top left."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from _chartbench.dataset.geometry import Axis, Point


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def spanning(cls, first: Point, second: Point) -> "Box":
        (left, right), (top, bottom) = sorted((first[0], second[0])), sorted((first[1], second[1]))
        return cls(left, top, right, bottom)

    @classmethod
    def beside(cls, point: Point, width: float, height: float, side: Point = (0, 0)) -> "Box":
        """Centred on the point, or touching it from one side: (1, 0) is to its right, (0, -1) above."""
        left, top = point[0] + (side[0] - 1) * width / 2, point[1] + (side[1] - 1) * height / 2
        return cls(left, top, left + width, top + height)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def corners(self) -> list[Point]:
        left, top, right, bottom = self
        return [(left, top), (right, top), (right, bottom), (left, bottom)]

    def grown(self, margin: float) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def overlaps(self, other: "Box") -> bool:
        left, top, right, bottom = other
        return self.left < right and left < self.right and self.top < bottom and top < self.bottom

    def holds(self, other: "Box") -> bool:
        left, top, right, bottom = other
        return self.left <= left and right <= self.right and self.top <= top and bottom <= self.bottom

    def distance_to(self, point: Point) -> float:
        x, y = point
        return math.hypot(max(self.left - x, 0, x - self.right), max(self.top - y, 0, y - self.bottom))


class Polygon(NamedTuple):
    points: Sequence[Point]
    color: str


class Line(NamedTuple):
    points: Sequence[Point]
    color: str
    width: float = 1
    dashed: bool = False


class MarkerShape(StrEnum):
    CIRCLE = auto()
    SQUARE = auto()
    DIAMOND = auto()


class Marker(NamedTuple):
    centre: Point
    color: str
    size: float
    shape: MarkerShape


Shape = Polygon | Line | Marker


class Text(NamedTuple):
    """One line. Its box is computed without opening a font, and always contains its ink."""

    text: str
    box: Box
    size: int
    color: str
    side: float = 0  # as in `Box.beside`: 1 starts the text at the box's left edge, -1 ends it at its right
    bold: bool = False
    turned: bool = False  # reads upward
    plate: str | None = None  # fills the box first, so that no line runs through the text


class Spot(NamedTuple):
    """A place where a value's label may go, as `Box.beside` takes it."""

    point: Point
    side: Point
    within: Box | None = None  # the mark's own lane; without one, nearness must tell whose label it is
    fill: str | None = None  # the mark's colour, where the label lies on it


class Cell(NamedTuple):
    """How one value is shown."""

    anchor: Point  # the point that shows the value
    slot: Point  # the mark's place, whatever its value
    resolution: float  # value per pixel at the anchor
    spots: Sequence[Spot]  # the best first


@dataclass(frozen=True, slots=True, kw_only=True)
class Frame:
    """All that surrounds the marks: title, legend, axes and grid."""

    plot: Box
    shapes: list[Shape]
    texts: list[Text]


@dataclass(frozen=True, slots=True, kw_only=True)
class Drawing:
    """What a chart type's function returns."""

    frame: Frame
    marks: list[Shape]
    cells: list[list[Cell]]  # [row][column]
    colors: Sequence[str]  # for each row; in a pie, for each column
    axes: list[Axis]
    mark_size: float  # pixels: a bar's breadth, or a marker's diameter
    axis_of: list[int] | None = None  # None: every row is on the first axis
    fall_color: str | None = None  # of a waterfall's negative steps
    background: str | None = None  # None: the backdrop's colour for plots
    kept_clear: Sequence[Box] = ()  # what a reader needs besides the anchors, so no patch may cover it
    clearance: float = 0  # the pixels that must lie between the anchors of one category

    @property
    def anchors(self) -> list[Point]:
        return [cell.anchor for row in self.cells for cell in row]
