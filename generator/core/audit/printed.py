"""Reads the number in a label's box, glyph by glyph. It is told the font, and never what to expect."""

import math
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from _chartbench.dataset.geometry import Rectangle
from _chartbench.errors import InputError
from _chartbench.generator.audit.tracks import Floats, Pixels, luma
from _chartbench.generator.drawing import fonts
from _chartbench.generator.drawing.glyphs import glyph

_DIGITS = "0123456789"
_CURRENCIES = "$€£"
_POWERS = {"k": 3, "M": 6}
# What may follow each character of a numeral.
_FOLLOWERS = {
    "−": _CURRENCIES + _DIGITS,
    **dict.fromkeys(_CURRENCIES + ".,", _DIGITS),
    **dict.fromkeys(_DIGITS, _DIGITS + ".,kM%"),
    **dict.fromkeys(_POWERS, "%"),
    "%": "",
}
_ALPHABET = list(_FOLLOWERS)
_CAN_START = np.array([character in "−" + _CURRENCIES + _DIGITS for character in _ALPHABET])
_CAN_END = np.array([character in _DIGITS + "kM%" for character in _ALPHABET])
_CAN_FOLLOW = np.array([[second in _FOLLOWERS[first] for second in _ALPHABET] for first in _ALPHABET])

_FONT_FILES = {font.regular for font in (fonts.SANS, fonts.SERIF, fonts.MONO, fonts.TIMES)}
_SIZES = range(6, 100)  # pixels
_BOX_ROUNDING = 0.01  # pixels
_BLURS = (0.2, 0.9, 1.25)  # pixels; each is tried, and the best fit wins
_INK = 0.92  # of the way from the ground to black or white
# Shares of the ink's energy that a numeral explains.
_LEAST_FIT = 0.6
_SURE_FIT = 0.98


@dataclass(frozen=True, slots=True)
class _Typeface:
    """A font's glyphs at one size and blur, as far as they lie inside a label's box."""

    shapes: Floats  # [glyph, y, x]
    advances: NDArray[np.intp]  # [spacing, glyph]: the pen is rounded, so each may be a pixel more or less
    overlaps: Floats  # [spacing, glyph, next glyph]: ink that both claim; infinite if not allowed


def read_number(pixels: Pixels, box: Rectangle, font: str, size: int) -> float | None:
    """None where the box holds nothing like a numeral. Raises InputError for a font that we lack."""
    if font not in _FONT_FILES or size not in _SIZES:
        raise InputError(f"no label is set in the font {font!r} at {size} pixels")
    (left, top, right, bottom), (height, width, _) = box, pixels.shape
    if not (0 <= left < right <= width and 0 <= top < bottom <= height):
        return None
    # The text is centred in its box, to the nearest pixel. The box's own rounding can leave two nearest.
    line = fonts.line_height(size)
    centred = (top + bottom - line) / 2
    line_tops = {round(centred - _BOX_ROUNDING), round(centred + _BOX_ROUNDING)}
    inside = pixels[:, math.ceil(left) : math.floor(right)]
    readings = [(_LEAST_FIT, "")]
    for blur, line_top in product(_BLURS, line_tops):
        first, end = max(math.ceil(top), line_top), min(math.floor(bottom), line_top + line)
        if min(end - first, inside.shape[1]) >= _SIZES.start:
            typeface = _typeface(font, size, blur, first - line_top, end - first)
            readings.append(_best_numeral(_ink(luma(inside[first:end])), typeface))
        if readings[-1][0] > _SURE_FIT:
            break
    return _value_of(max(readings)[1])


def _ink(levels: Floats) -> Floats:
    """From 0 on the label's ground to 1 in a stroke, be it dark on light or light on dark."""
    ground = float(np.median(levels[[0, 1, -2, -1]]))
    extreme = 255 if levels.mean() > ground else 0
    return (levels - ground) / (_INK * (extreme - ground) or 1)


def _best_numeral(ink: Floats, typeface: _Typeface) -> tuple[float, str]:
    """The numeral whose glyphs, set side by side, leave least ink unexplained, and the share explained."""
    shapes = typeface.shapes
    count, _, width = shapes.shape
    windows = sliding_window_view(np.pad(ink, ((0, 0), (width // 2, width))), width, axis=1)
    gains = 2 * np.tensordot(windows, shapes, ((0, 2), (1, 2))) - (shapes**2).sum(axis=(1, 2))
    # best[x, g]: the gain of the best numeral so far that ends with glyph g at x. A negative x wraps round
    # to the spare rows at the end.
    best = np.full((len(gains) + width, count), -np.inf)
    came_from = np.zeros(gains.shape, np.intp)
    glyphs, fresh = np.arange(count), np.where(_CAN_START, 0, -np.inf)
    for x, gain in enumerate(gains):
        ways = (best[x - typeface.advances, glyphs][..., None] - typeface.overlaps).reshape(-1, count)
        longest = ways.max(axis=0)
        came_from[x] = np.where(longest > fresh, ways.argmax(axis=0), -1)
        best[x] = gain + np.maximum(longest, fresh)
    x, last = divmod(int(np.where(_CAN_END, best, -np.inf).argmax()), count)
    fit, numeral = float(best[x, last]), _ALPHABET[last]
    while (way := came_from[x, last]) >= 0:
        x, last = x - int(typeface.advances.flat[way]), int(way % count)
        numeral = _ALPHABET[last] + numeral
    return fit / max(float((ink**2).sum()), 1), numeral


@lru_cache(maxsize=512)
def _typeface(font: str, size: int, blur: float, first_row: int, height: int) -> _Typeface:
    masks, widths = zip(*(glyph(character, font, size) for character in _ALPHABET), strict=True)
    width = max(mask.shape[1] for mask in masks)
    sharp = np.array([np.pad(mask, ((0, 0), (0, width - mask.shape[1]))) for mask in masks]) / 255
    shapes = (_blurring(sharp.shape[1], blur) @ sharp @ _blurring(width, blur))[:, first_row:][:, :height]
    advances = np.add.outer([-1, 0, 1], np.round(widths)).astype(np.intp)
    overlaps = [
        [
            2 * np.tensordot(shapes[..., : width - step], shape[:, step:])
            for shape, step in zip(shapes, steps, strict=True)
        ]
        for steps in advances
    ]
    return _Typeface(shapes, advances, np.where(_CAN_FOLLOW, overlaps, np.inf))


def _blurring(length: int, deviation: float) -> Floats:
    """The matrix of a Gaussian blur along one side."""
    places = np.arange(length)
    weights: Floats = np.exp(-0.5 * (np.subtract.outer(places, places) / deviation) ** 2)
    return weights / float(weights[length // 2].sum())


def _value_of(numeral: str) -> float | None:
    bare = numeral.replace("−", "-").translate(dict.fromkeys(map(ord, _CURRENCIES + ",%")))
    try:
        return float(Decimal(bare.rstrip("kM")).scaleb(_POWERS.get(bare[-1:], 0)))
    except InvalidOperation:  # nothing, or two decimal points
        return None
