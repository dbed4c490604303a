"""What a renderer returns: the image, and where the library put the plots and the texts."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum, auto

from PIL import Image

from _chartbench.dataset.geometry import Rectangle
from _chartbench.generator.realistic.styles.catalog import Style, Ticks

NOTE_GAP = 5  # between a note and its point
PANEL_GAP = 18
MAJOR_TICK, MINOR_TICK = 5, 2.8


def label_gap(style: Style) -> float:
    """Between a tick's label and the tick, or the axis."""
    return 4 if style.ticks is Ticks.OUTWARD else 9


class Role(StrEnum):
    TICK = auto()
    LEGEND = auto()
    OTHER = auto()


@dataclass(frozen=True, slots=True)
class TextBox:
    text: str
    role: Role
    corners: tuple[tuple[float, float], ...]  # clockwise from the top left of the text as it is read


@dataclass(frozen=True, slots=True, kw_only=True)
class Page:
    """Positions are in page units, from the top left corner. The image has `zoom` pixels to the unit."""

    image: Image.Image
    zoom: float
    plots: list[Rectangle]  # one for each panel
    legends: list[Rectangle]
    texts: Callable[[], list[TextBox]]  # measured on demand: only checks and benchmarks need them
