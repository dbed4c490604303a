"""The fonts, and upper bounds on the size of a text. No font is opened, so layout is the same everywhere."""

import math
from dataclasses import dataclass
from functools import lru_cache

SMALLEST_TYPE = 14  # pixels

# In ems: at least the advance of each character in DejaVu Sans and DejaVu Serif.
_WIDTHS = {
    character: width
    for characters, width in [
        (" .,:'ijl/", 0.34),
        ("()-ftIJ", 0.41),
        ("rs°–", 0.52),
        ("aceovxyz", 0.61),
        ("ABCEFKLPRSTVXYZ", 0.76),
        ("DGHNOQU−w", 0.87),
        ("mMW%&", 1.03),
    ]
    for character in characters
}
_OTHER_WIDTH = 0.645
_MONOSPACE_WIDTH = 0.61
_BOLD = 1.13


@dataclass(frozen=True, slots=True)
class Font:
    """Files that ship with matplotlib."""

    regular: str
    bold: str
    breadth: float = 1.0  # against DejaVu
    monospace: bool = False

    def width(self, text: str, size: int, *, bold: bool = False) -> int:
        """Pixels that the text is sure to fit in."""
        if self.monospace:
            return math.ceil(len(text) * _MONOSPACE_WIDTH * size) + 2
        return math.ceil(_ems(text) * size * self.breadth * (_BOLD if bold else 1)) + 2

    def size_to_fit(self, texts: list[str], room: float, size: int, *, bold: bool = False) -> int:
        """The largest size up to `size` at which every text fits, or else the smallest we allow."""
        while size > SMALLEST_TYPE and any(self.width(text, size, bold=bold) > room for text in texts):
            size -= 1
        return size


SANS = Font("DejaVuSans.ttf", "DejaVuSans-Bold.ttf")
SERIF = Font("DejaVuSerif.ttf", "DejaVuSerif-Bold.ttf")
MONO = Font("DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf", monospace=True)
TIMES = Font("STIXGeneral.ttf", "STIXGeneralBol.ttf", breadth=0.86)


def line_height(size: int) -> int:
    return math.ceil(1.25 * size)


@lru_cache(maxsize=4096)
def _ems(text: str) -> float:
    return math.fsum(_WIDTHS.get(character, _OTHER_WIDTH) for character in text)
