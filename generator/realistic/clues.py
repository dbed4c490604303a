"""What the audit is told about a `realistic` chart: where to look and for what, but never a value.

Lengths are in page units: the pixels of the figure as laid out, before any zoom, skew or perspective.
"""

from dataclasses import dataclass
from enum import StrEnum, auto

from _chartbench.dataset.geometry import Point, Rectangle


class MarkKind(StrEnum):
    FILL = auto()  # a bar, or the segments of a stack or an area
    RING = auto()  # the slices of a donut
    MARKER = auto()
    LINE = auto()
    STEP = auto()  # a flat stretch of a line, which may be dashed
    ERROR_BAR = auto()  # the lower end, then the upper
    CLOUD = auto()  # every marker of a series: the x of each from left to right, then the y of each


@dataclass(frozen=True, slots=True, kw_only=True)
class Ink:
    """How one series is drawn."""

    color: str
    hatch: str | None = None
    dash: tuple[float, ...] = ()  # lengths on and off
    marker: str | None = None
    hollow: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Track:
    """A strip that holds the marks of some cells. It runs along the axis of their rows."""

    kind: MarkKind
    position: float  # across the axis; on a donut, the radius
    breadth: float
    inks: list[Ink]  # in order from the axis's low end
    cells: list[tuple[int, int]]  # row and column


@dataclass(frozen=True, slots=True, kw_only=True)
class AuditClues:
    transform: list[float]  # a 3 x 3 homography, row by row, from the page to the image
    page: Point  # width and height
    paper: str  # the colour of the page's margin
    legends: list[Rectangle]  # whatever lies under one counts as hidden
    tracks: list[Track]
