"""A style as one chart uses it: the size of the type, and the ink of each series."""

import math
import re
from dataclasses import dataclass

from _chartbench.generator.drawing.colors import blend
from _chartbench.generator.realistic.clues import Ink
from _chartbench.generator.realistic.figure import UnfairError
from _chartbench.generator.realistic.styles.catalog import Style
from _chartbench.generator.realistic.styles.fonts import text_width

BLACK, WHITE = "#000000", "#ffffff"
COLORS = 6
PADDING = 12  # round the figure
MARKER_RIM = 1.4
ERROR_BAR_WIDTH = 1.4
LEGEND_BOX = "#808080"
LEGEND_LINE = 28  # the length of a line's sample in the legend
LEGEND_INSET = 9  # from the plot's edges

# Outlines, within a square from -1 to 1, with y upwards.
MARKERS = {
    "circle": tuple(
        (round(0.94 * math.cos(math.tau * i / 24), 3), round(0.94 * math.sin(math.tau * i / 24), 3))
        for i in range(24)
    ),
    "square": ((-0.86, -0.86), (0.86, -0.86), (0.86, 0.86), (-0.86, 0.86)),
    "triangle": ((-1, -0.75), (1, -0.75), (0, 1)),
    "diamond": ((0, -1), (1, 0), (0, 1), (-1, 0)),
}

# In black and white, neighbours differ in tone as well as in pattern.
_HATCHED = (
    Ink(color="#404040"),
    Ink(color=WHITE, hatch="diagonal"),
    Ink(color="#b8b8b8", hatch="antidiagonal"),
    Ink(color="#e8e8e8", hatch="dots"),
    Ink(color="#d0d0d0", hatch="cross"),
    Ink(color="#e4e4e4", hatch="horizontal"),
)
_DASHES: tuple[tuple[float, ...], ...] = ((), (6, 3), (1.6, 2.6))
_SHAPES = ("square", "circle", "triangle", "diamond")


@dataclass(frozen=True, slots=True, kw_only=True)
class Styling:
    style: Style
    font_size: float
    reduced: bool  # to a thumbnail

    @property
    def monochrome(self) -> bool:
        return self.style.colors is None

    @property
    def title_size(self) -> float:
        return round(1.35 * self.font_size)

    @property
    def axis_title_size(self) -> float:
        return self.font_size + 1

    @property
    def footnote_size(self) -> float:
        return self.font_size - 2

    @property
    def outline(self) -> str | None:
        return BLACK if self.monochrome else None

    def width_of(self, text: str) -> float:
        return text_width(text, self.style.font, self.font_size)

    def wrap(self, text: str, most: float) -> str:
        """Breaks at spaces, and before a unit in brackets. A word that is too long stays whole."""
        lines: list[str] = []
        for word in re.split(r"(?=[ （])(?![^(（]*[)）])|(?=（)", text):
            if lines and self.width_of(lines[-1] + word) <= most:
                lines[-1] += word
            elif word.strip():
                lines.append(word.lstrip())
        return "\n".join(lines)

    def color(self, series: int) -> str:
        if series >= COLORS:
            raise UnfairError(f"a style has only {COLORS} colours")
        return self.style.colors.split()[series] if self.style.colors else BLACK

    def fill(self, series: int) -> Ink:
        color = self.color(series)
        return _HATCHED[series] if self.monochrome else Ink(color=color)

    def pale_fill(self, series: int = 0) -> Ink:
        """For bars that lines or error bars are drawn over."""
        color = self.color(series)
        return Ink(color="#b0b0b0" if color == BLACK else blend(color, WHITE, 0.45))

    def marker(self, series: int, *, hollow: bool = False) -> Ink:
        """In black and white, filled and hollow markers alternate."""
        if series >= len(_SHAPES):
            raise UnfairError(f"only {len(_SHAPES)} lines can be told apart in black and white")
        hollow = bool(series % 2) if self.monochrome else hollow
        return Ink(color=self.color(series), marker=_SHAPES[series], hollow=hollow)

    def stroke(self, series: int) -> Ink:
        """A line without markers."""
        return Ink(color=self.color(series), dash=_DASHES[series] if self.monochrome else ())
