"""Users' text in a figure: wrapped, never cut, and drawn in a font that has its characters."""

import textwrap
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from matplotlib.font_manager import findfont, fontManager, get_font
from matplotlib.patheffects import Normal
from matplotlib.text import Text
from rich.cells import cell_len

from _chartbench.report.figures.style import FONT, TYPE_SIZE
from _chartbench.report.tables.table import printable

CHARACTER_WIDTH = 0.58 * TYPE_SIZE / 72  # inches, a little above the mean


def wrapped(text: str, inches: float) -> str:
    """The text in lines of about this width. A character that no font has becomes its escape."""
    text = "".join(char if _family_with(char) else ascii(char)[1:-1] for char in printable(text))
    characters = inches / CHARACTER_WIDTH * len(text) / max(cell_len(text), 1)
    return textwrap.fill(text, max(int(characters), 1))


def is_drawable(text: str) -> bool:
    return all(map(_family_with, printable(text)))


def set_fonts(label: Text) -> None:
    """Give a label the fonts that its characters need."""
    needed = filter(None, map(_family_with, label.get_text().replace("\n", "")))
    families = list(dict.fromkeys([FONT, *needed]))
    if len(families) > 1:
        label.set_fontfamily(families)
        # This draws outlines. Matplotlib embeds any font as TrueType, which most Chinese fonts are not.
        label.set_path_effects([Normal()])


@cache
def _family_with(character: str) -> str | None:
    return next((family for family, file in _fonts() if ord(character) in _characters_of(file)), None)


def _fonts() -> Iterator[tuple[str, str]]:
    """Each family with its file. The others are looked for only if the first lacks a character."""
    yield FONT, findfont(FONT)
    yield from _other_fonts().items()


@cache
def _other_fonts() -> dict[str, str]:
    """The machine's fonts and the Chinese one of the package mplfonts, sans-serif first."""
    if (package := find_spec("mplfonts")) and package.origin:
        for path in Path(package.origin).parent.glob("fonts/NotoSansCJKsc-Regular.otf"):
            fontManager.addfont(path)
    # Last Resort has a placeholder for every character. TeX's fonts hold symbols in the place of letters.
    unfit = ("Last Resort", ".LastResort", "cm")
    fonts = [
        font
        for font in fontManager.ttflist
        if font.style == "normal" and font.weight in (400, 500) and not font.name.startswith(unfit)
    ]
    fonts.sort(key=lambda font: ("CJK SC" not in font.name, "Sans" not in font.name, font.name, font.fname))
    return {font.name: font.fname for font in fonts}


@cache
def _characters_of(file: str) -> frozenset[int]:
    return frozenset(get_font(file).get_charmap())
