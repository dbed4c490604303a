"""What the ladders' audit readers share: finding the mark that a name gives, and measuring it."""

import math
import re
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from _chartbench.dataset.geometry import Axis
from _chartbench.generator.audit.marks import runs
from _chartbench.generator.audit.tracks import Pixels
from _chartbench.generator.drawing.scene import Box

T = TypeVar("T")
Mask = NDArray[np.bool_]


def indexes_in(name: str, count: int) -> list[int]:
    """[2, 16] for "Store 3, Day 17". A name without `count` numbers gives indexes that no mark has."""
    numbers = re.findall(r"[0-9]{1,9}", name)
    return [int(number) - 1 for number in numbers] if len(numbers) == count else [-1] * count


def nth(items: Sequence[T], index: int) -> T | None:
    return items[index] if 0 <= index < len(items) else None


def crop(pixels: Pixels, box: Box) -> Pixels:
    return pixels[int(box.top) : int(box.bottom), int(box.left) : int(box.right)]


def rgb(color: str) -> Pixels:
    return np.frombuffer(bytes.fromhex(color[1:]), np.uint8)


def has_color(pixels: Pixels, color: str) -> Mask:
    red, green, blue = rgb(color)
    mask: Mask = (pixels[..., 0] == red) & (pixels[..., 1] == green) & (pixels[..., 2] == blue)
    return mask


def value_at(axis: Axis, pixels_along: float) -> float:
    return axis.value_at(pixels_along / math.dist(axis.point_low, axis.point_high))


def bar_heights(is_bar: Mask) -> list[int]:
    """From left to right, of the bars that stand on the bottom row."""
    return [int(is_bar[:, (start + end) // 2].sum()) for start, end in runs(is_bar[-1])]
