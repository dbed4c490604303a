"""The fonts. All come from Python packages, so that no chart depends on the machine's own."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.util import find_spec
from io import BytesIO
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from _chartbench.generator.realistic.figure import UnfairError

if TYPE_CHECKING:  # the styles name fonts, and scoring imports the styles
    from matplotlib.ft2font import FT2Font

_MEASURING_SIZE = 100
_SUPERSCRIPTS = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
_MATPLOTLIB = "matplotlib/mpl-data/fonts/ttf"


@dataclass(frozen=True, slots=True)
class Font:
    family: str
    file: str  # the package, then the path inside it
    bold: bool = False
    serif: bool = False

    @property
    def path(self) -> Path:
        package, _, inner = self.file.partition("/")
        spec = find_spec(package)
        assert spec is not None
        return Path(str(spec.origin)).parent / inner

    @property
    def with_fallbacks(self) -> tuple["Font", ...]:
        """Each character is drawn in the first of these that has it."""
        return (self, DEJAVU_SERIF, NOTO_SERIF_SC) if self.serif else (self, ARIMO, NOTO_SANS_SC)


ARIMO = Font("Arimo", "fontpkg_arimo/files/Arimo[wght].ttf")  # has the metrics of Arial
LATO = Font("Lato", "fontpkg_lato/files/Lato-Regular.ttf")
LATO_BOLD = Font("Lato", "fontpkg_lato/files/Lato-Bold.ttf", bold=True)
DEJAVU = Font("DejaVu Sans", f"{_MATPLOTLIB}/DejaVuSans.ttf")
DEJAVU_SERIF = Font("DejaVu Serif", f"{_MATPLOTLIB}/DejaVuSerif.ttf", serif=True)
STIX = Font("STIXGeneral", f"{_MATPLOTLIB}/STIXGeneral.ttf", serif=True)  # resembles Times
STIX_BOLD = Font("STIXGeneral", f"{_MATPLOTLIB}/STIXGeneralBol.ttf", bold=True, serif=True)
NOTO_SANS_SC = Font("Noto Sans CJK SC", "mplfonts/fonts/NotoSansCJKsc-Regular.otf")
NOTO_SERIF_SC = Font("Noto Serif CJK SC", "mplfonts/fonts/NotoSerifCJKsc-Regular.otf", serif=True)

FONTS = (ARIMO, LATO, LATO_BOLD, DEJAVU, DEJAVU_SERIF, STIX, STIX_BOLD, NOTO_SANS_SC, NOTO_SERIF_SC)


def superscript(number: int) -> str:
    return str(number).translate(str.maketrans("-0123456789", _SUPERSCRIPTS))


def split_exponents(text: str) -> list[str]:
    """Plain text and raised text in turn, if the text holds a power of ten.

    The fonts' own superscripts are too small for a digit on which every value depends.
    """
    if not re.search(f"10[{_SUPERSCRIPTS}]", text):
        return [text]
    parts = re.split(f"([{_SUPERSCRIPTS}]+)", text)
    return [part.translate(str.maketrans(_SUPERSCRIPTS, "−0123456789")) for part in parts]


def font_runs(text: str, font: Font) -> list[tuple[Font, str]]:
    """A line of text, cut wherever it needs another font."""
    return [(used, "".join(run)) for used, run in groupby(text, lambda char: _glyph(char, font)[0])]


def main_font(text: str, font: Font) -> Font:
    """The font itself, or its Chinese fallback for a text that needs it."""
    chinese = font.with_fallbacks[-1]
    return chinese if any(used == chinese for used, _ in font_runs(text.replace("\n", ""), font)) else font


def text_width(text: str, font: Font, size: float) -> float:
    """The width of the longest line, without kerning."""
    return size * max(sum(_glyph(char, font)[1] for char in line) for line in text.split("\n"))


@lru_cache(maxsize=16_384)
def _glyph(char: str, font: Font) -> tuple[Font, float]:
    """The font that draws a character, and its advance in ems."""
    for candidate in font.with_fallbacks:
        face = _face(candidate)
        if face.get_char_index(ord(char)):
            advance = face.load_char(ord(char)).linearHoriAdvance / 2**16
            return candidate, advance / _MEASURING_SIZE
    raise UnfairError(f"no font has the character {char!r} (U+{ord(char):04X})")


@cache
def _face(font: Font) -> "FT2Font":
    from matplotlib.ft2font import FT2Font

    # From memory: forked workers would share an open file's position.
    face = FT2Font(BytesIO(font.path.read_bytes()))
    face.set_size(_MEASURING_SIZE, 72)
    return face
