"""Colour arithmetic, and the heatmaps' colour ramps. Colours are "#rrggbb"."""

import colorsys
import math
from bisect import bisect
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise

JUST_NOTICEABLE = 2.3  # CIE76

# Stops along well-known colour maps. Only those with a long path in Lab space can show a value to 5%.
RAMPS = {
    "viridis": "#440154 #472d7b #3b528b #2c728e #21918c #28ae80 #5ec962 #addc30 #fde725",
    "plasma": "#0d0887 #4c02a1 #7e03a8 #aa2395 #cc4778 #e66c5c #f89540 #fdc527 #f0f921",
    "inferno": "#000004 #210c4a #57106e #8a226a #bc3754 #e45a31 #f98e09 #f9cb35 #fcffa4",
    "turbo": "#30123b #466be3 #28bceb #32f298 #a4fc3c #eecf3a #fb7e21 #d02f05 #7a0403",
    "spectral": "#5e4fa2 #3f97b7 #89d0a4 #d8ef9b #ffffbe #fed27f #f88c51 #dc484c #9e0142",
}

_RGB_TO_XYZ = ((0.4339, 0.3762, 0.1899), (0.2126, 0.7152, 0.0722), (0.0177, 0.1095, 0.8728))  # over D65 white


@lru_cache(maxsize=4096)
def channels(color: str) -> tuple[float, float, float]:
    """Red, green and blue, from 0 to 1."""
    red, green, blue = bytes.fromhex(color[1:])
    return red / 255, green / 255, blue / 255


def blend(first: str, second: str, share: float) -> str:
    """The colour that lies `share` of the way from the first to the second."""
    return _hex([a + (b - a) * share for a, b in zip(channels(first), channels(second), strict=True)])


def distance(first: str, second: str) -> float:
    """CIE76."""
    return math.dist(_lab(first), _lab(second))


def ink_on(fill: str) -> str:
    return "#000000" if _lab(fill)[0] > 54 else "#ffffff"


@cache
def shades(color: str, count: int) -> tuple[str, ...]:
    """Colours of one hue from dark to light, drifting just enough in hue to stay apart when many."""
    hue, _, _ = colorsys.rgb_to_hls(*channels(color))
    reach = min(0.11 * (count - 1), 0.24)
    places = [2 * index / (count - 1) - 1 for index in range(count)]
    return tuple(
        _hex(colorsys.hls_to_rgb((hue + 0.012 * (count - 2) * place) % 1, 0.52 + reach * place, 0.66))
        for place in places
    )


def ramp_color(ramp: str, fraction: float) -> str:
    """The ramp's colour at `fraction`. Steps are perceptually equal, so the resolution is constant."""
    colors, lengths = _measured(ramp)
    return colors[min(bisect(lengths, fraction * lengths[-1]), len(colors) - 1)]


def ramp_steps(ramp: str) -> float:
    """How many just-noticeable steps the ramp has."""
    stops = RAMPS[ramp].split()
    return sum(distance(*pair) for pair in pairwise(stops)) / JUST_NOTICEABLE


@cache
def _measured(ramp: str) -> tuple[list[str], list[float]]:
    """Finely spaced colours, and the distance along the ramp to each."""
    segments = list(pairwise(RAMPS[ramp].split()))
    colors = [blend(start, end, step / 128) for start, end in segments for step in range(128)]
    # Measured over eight colours at a time, or the rounding to whole channels would add to the distance.
    strides = [distance(a, b) / 8 for a, b in pairwise([*colors[::8], segments[-1][1]])]
    return colors, list(accumulate(stride for stride in strides for _ in range(8)))


def _hex(rgb: Sequence[float]) -> str:
    return "#" + bytes(round(255 * channel) for channel in rgb).hex()


@lru_cache(maxsize=4096)
def _lab(color: str) -> tuple[float, float, float]:
    light = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels(color)]
    xyz = (sum(weight * part for weight, part in zip(row, light, strict=True)) for row in _RGB_TO_XYZ)
    x, y, z = (t ** (1 / 3) if t > 0.008856 else 7.787 * t + 16 / 116 for t in xyz)
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)
