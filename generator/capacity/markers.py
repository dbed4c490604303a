"""Marker shapes, as masks that say how much of each pixel they cover."""

from collections.abc import Callable
from enum import StrEnum, auto
from functools import cache

import numpy as np
from PIL import Image

from _chartbench.generator.capacity.axes import Floats
from _chartbench.generator.capacity.reading import Mask

_SAMPLES = 8  # along each side of a pixel


class Symbol(StrEnum):
    CIRCLE = auto()
    SQUARE = auto()
    TRIANGLE = auto()
    CROSS = auto()


# Whether a point is inside, where x runs rightward and y downward, both from -1 to 1.
_IS_INSIDE: dict[Symbol, Callable[[Floats, Floats], Mask]] = {
    Symbol.CIRCLE: lambda x, y: x * x + y * y <= 1,
    Symbol.SQUARE: lambda x, y: np.maximum(abs(x), abs(y)) <= 1,
    Symbol.TRIANGLE: lambda x, y: 2 * abs(x) <= y + 1.1,
    Symbol.CROSS: lambda x, y: abs(abs(x) - abs(y)) <= 0.32,
}


@cache
def marker_mask(symbol: Symbol, size: int) -> Image.Image:
    steps = (2 * np.arange(size * _SAMPLES) + 1) / (size * _SAMPLES) - 1
    is_inside = _IS_INSIDE[symbol](*np.meshgrid(steps, steps))
    coverage = is_inside.reshape(size, _SAMPLES, size, _SAMPLES).mean(axis=(1, 3))
    return Image.fromarray((255 * coverage).round().astype(np.uint8))
