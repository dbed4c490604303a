"""The library-neutral description of a figure: panels, axes and layers, and the values that are asked.

A figure type builds it, a renderer translates it, and the audit reads its marks by their kind.
Lengths are in page units, which are pixels at a zoom of 1.
"""

import math
from dataclasses import dataclass
from enum import StrEnum, auto

from _chartbench.dataset.taxonomy import Scale
from _chartbench.generator.realistic.clues import Ink, MarkKind

Numbers = tuple[float, ...]

MARGIN = 0.02  # of the value axis's length
MARKER_SIZE = 9
CAP_SIZE = 9  # of an error bar
HOLE = 0.55  # of a donut's radius


@dataclass(frozen=True, slots=True, kw_only=True)
class Axis:
    """Limits and ticks are numbers in full. A tick's label shows `(value - offset) / multiplier`."""

    low: float
    high: float
    scale: Scale = Scale.LINEAR
    reversed: bool = False
    categorical: bool = False  # category i lies at i
    ticks: Numbers = ()
    labels: tuple[str, ...] = ()
    minor_ticks: Numbers = ()
    label_angle: int = 0
    title: str = ""
    multiplier: float = 1
    offset: float = 0
    corner_text: str = ""  # such as "1e6", above a vertical axis

    def fraction_of(self, value: float) -> float:
        """How far a value lies from the plot's left or bottom edge, as a share of the axis."""
        if self.scale is Scale.LOG:
            fraction = math.log(value / self.low) / math.log(self.high / self.low)
        else:
            fraction = (value - self.low) / (self.high - self.low)
        return 1 - fraction if self.reversed else fraction

    def value_at(self, fraction: float) -> float:
        """The inverse of `fraction_of`."""
        fraction = 1 - fraction if self.reversed else fraction
        if self.scale is Scale.LOG:
            return self.low * math.pow(self.high / self.low, fraction)
        return self.low + fraction * (self.high - self.low)

    def is_clear(self, value: float) -> bool:
        """Whether a mark at this value keeps clear of the frame and its inward ticks."""
        return 0.035 < self.fraction_of(value) < 0.965

    def margin_at(self, value: float) -> float:
        if self.scale is Scale.LOG:
            return value * (1 - math.pow(self.low / self.high, MARGIN))
        return MARGIN * (self.high - self.low)


@dataclass(frozen=True, slots=True, kw_only=True)
class Bars:
    name: str = ""  # a layer with a name is in the legend
    ink: Ink
    positions: Numbers
    starts: Numbers
    ends: Numbers
    breadth: float  # in the units of `positions`
    horizontal: bool = False
    outline: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Area:
    name: str = ""
    ink: Ink
    xs: Numbers
    lows: Numbers
    highs: Numbers
    opacity: float = 1
    outline: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    """A line, its markers, or both."""

    name: str = ""
    ink: Ink
    xs: Numbers
    ys: Numbers
    width: float  # 0 for markers alone
    on_right_axis: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class ErrorBars:
    color: str
    xs: Numbers
    lows: Numbers
    highs: Numbers
    cap: float = CAP_SIZE  # 0 for plain strokes


@dataclass(frozen=True, slots=True, kw_only=True)
class Slice:
    """Part of a donut that fills its panel. Its ends are in percent, clockwise from twelve o'clock."""

    name: str = ""
    ink: Ink
    start: float
    end: float
    outline: str


class Side(StrEnum):
    ABOVE = auto()
    RIGHT = auto()
    CENTER = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Notes:
    """Texts beside points of the data."""

    texts: tuple[str, ...]
    xs: Numbers
    ys: Numbers
    side: Side
    color: str


Layer = Bars | Area | Line | ErrorBars | Slice | Notes


class LegendPlace(StrEnum):
    TOP = auto()
    BOTTOM = auto()
    RIGHT = auto()
    UPPER_LEFT = auto()  # this and the rest lie inside the plot
    UPPER_RIGHT = auto()
    LOWER_LEFT = auto()
    LOWER_RIGHT = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Panel:
    width: int  # of the plot, without its axes' labels
    height: int
    x: Axis
    y: Axis
    right: Axis | None = None
    framed: bool = True  # False: no axes are drawn
    layers: tuple[Layer, ...]
    legend: LegendPlace | None = None
    legend_columns: int = 1
    letter: str = ""

    @property
    def legend_entries(self) -> list[Bars | Area | Line | Slice]:
        return [layer for layer in self.layers if not isinstance(layer, ErrorBars | Notes) and layer.name]


class Direction(StrEnum):
    """The axis of a panel on which a value is read."""

    X = auto()
    Y = auto()
    RIGHT = auto()
    ANGLE = auto()


@dataclass(frozen=True, slots=True)
class Cell:
    """An asked value, and the point that shows it, in the units of its panel's axes."""

    row: int
    column: int
    value: float
    x: float
    y: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Target:
    """Marks that lie along one line of a panel, with the cells that they show."""

    kind: MarkKind
    inks: tuple[Ink, ...]
    cells: tuple[Cell, ...]
    breadth: float = 0  # of a bar, in page units
    inset: float = 0  # page units to the right: the end of an area is read just inside it


@dataclass(frozen=True, slots=True, kw_only=True)
class Series:
    """A row of the answer."""

    name: str
    panel: int = 0
    direction: Direction = Direction.Y


@dataclass(frozen=True, slots=True, kw_only=True)
class Figure:
    title: str = ""
    subtitle: str = ""
    footnote: str = ""
    panels: tuple[Panel, ...]
    columns: int = 1  # of panels

    domain: str
    unit: str
    series: tuple[Series, ...]
    categories: tuple[str, ...]
    targets: tuple[Target, ...]
    prints_values: bool = False

    @property
    def cells(self) -> list[list[Cell]]:
        """The answer's matrix."""
        by_place = {(cell.row, cell.column): cell for target in self.targets for cell in target.cells}
        columns = range(len(self.categories))
        return [[by_place[row, column] for column in columns] for row in range(len(self.series))]

    def value_axis(self, series: Series) -> Axis:
        panel = self.panels[series.panel]
        axes = {Direction.X: panel.x, Direction.Y: panel.y, Direction.RIGHT: panel.right}
        return axes.get(series.direction) or Axis(low=0, high=100)


class UnfairError(ValueError):
    """These data cannot be drawn so that every asked value can be read. The message gives the reason."""
