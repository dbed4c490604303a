"""Samples an image along the line on which a mark must lie.

Colours are luma and two chroma channels, in which JPEG does its damage and grey has no chroma.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from _chartbench.dataset.geometry import Axis, AxisKind, Point

Pixels = NDArray[np.uint8]  # [y, x, RGB]
Floats = NDArray[np.float64]

_TO_YCBCR = np.array([[0.299, 0.587, 0.114], [-0.1687, -0.3313, 0.5], [0.5, -0.4187, -0.0813]]).T
_OVERRUN = 8  # pixels beyond each end of an axis, for a marker that sits on it
_HUB = 8  # pixels round a radar's centre, where a marker lies on every spoke at once
_UNEVEN = 6  # levels of 255: this much spread beyond the noise halves a sample's weight


@dataclass(frozen=True)
class Track:
    """Sample i covers the positions from i to i + 1, each about a pixel long."""

    pixels: Pixels  # [across, sample, RGB]
    axis: Axis
    start: float  # the position of the axis's low end
    length: float  # of the axis

    @cached_property
    def colors(self) -> Floats:
        """[sample, channel]: the mean across the track."""
        return _mean_color(self.pixels)

    @property
    def evenness(self) -> Floats:
        """1 where the track is of one colour across, but for noise; near 0 where a label or line crosses it.

        White text on a dark bar would otherwise average to the colour of a paler series.
        """
        spread = self.pixels[..., 1].std(axis=0, dtype=np.float32)  # green carries most of the luma
        excess: Floats = np.maximum(spread - 1.5 * np.sort(spread)[len(spread) // 2], 0)
        return 1 / (1 + (excess / _UNEVEN) ** 2)

    def without_lines(self) -> "Track":
        """The median across the track, which no thin line that crosses it can tint."""
        middle = (len(self.pixels) - 1) // 2
        return replace(self, pixels=np.sort(self.pixels, axis=0)[middle : len(self.pixels) - middle])

    def value_at(self, position: float) -> float:
        return self.axis.value_at((position - self.start) / self.length)


def ycbcr(color: str) -> Floats:
    return np.asarray(np.frombuffer(bytes.fromhex(color[1:]), np.uint8) @ _TO_YCBCR)


def luma(pixels: Pixels) -> Floats:
    return np.asarray(pixels @ _TO_YCBCR[:, 0])


def band(reach: float, gap: float = 0) -> Floats:
    """Offsets to both sides of a line, a pixel apart, from `gap` out to `reach`."""
    side = np.arange(gap + 0.5, max(reach, gap + 1))
    return np.concatenate([-side[::-1], side])


def along_axis(pixels: Pixels, axis: Axis, slot: Point, offsets: Floats) -> Track:
    """Through the slot: parallel to an x or y axis or a colour bar, or out along a spoke."""
    if axis.kind is AxisKind.RADIUS:
        return _along_spoke(pixels, axis, slot, offsets)
    along = 0 if axis.kind is AxisKind.X else 1
    lines = pixels if axis.kind is AxisKind.X else pixels.swapaxes(0, 1)
    low, high = axis.point_low[along], axis.point_high[along]
    first, last = max(int(min(low, high)) - _OVERRUN, 0), int(max(low, high)) + _OVERRUN
    chosen = (slot[1 - along] + offsets).astype(np.intp).clip(0, len(lines) - 1)
    strip = lines[chosen, first:last]
    if low < high:
        return Track(strip, axis, low - first, high - low)
    return Track(np.ascontiguousarray(strip[:, ::-1]), axis, first + strip.shape[1] - low, low - high)


def round_centre(pixels: Pixels, axis: Axis, reach: float, offsets: Floats) -> Track:
    """Once round a pie, clockwise from twelve o'clock, at a share of its radius."""
    (x, y), radius = axis.point_low, reach * math.dist(axis.point_low, axis.point_high)
    count = math.ceil(math.tau * radius)
    angles = (np.arange(count) + 0.5) * math.tau / count
    xs, ys = x + np.outer(radius + offsets, np.sin(angles)), y - np.outer(radius + offsets, np.cos(angles))
    return Track(_pixels_at(pixels, xs, ys), axis, 0, count)


def color_around(pixels: Pixels, point: Point, reach_x: int, reach_y: int) -> Floats:
    x, y = int(point[0]), int(point[1])
    patch = pixels[max(y - reach_y, 0) : y + reach_y + 1, max(x - reach_x, 0) : x + reach_x + 1]
    return _mean_color(patch.reshape(-1, 3))


def _along_spoke(pixels: Pixels, axis: Axis, tip: Point, offsets: Floats) -> Track:
    (x, y), length = axis.point_low, math.dist(axis.point_low, axis.point_high)
    angle = math.atan2(tip[1] - y, tip[0] - x)
    dx, dy = math.cos(angle), math.sin(angle)
    steps = np.arange(_HUB, length + _OVERRUN) + 0.5
    xs, ys = np.add.outer(x - dy * offsets, dx * steps), np.add.outer(y + dx * offsets, dy * steps)
    return Track(_pixels_at(pixels, xs, ys), axis, -_HUB, length)


def _pixels_at(pixels: Pixels, xs: Floats, ys: Floats) -> Pixels:
    """A point outside the image gets the nearest pixel."""
    height, width, _ = pixels.shape
    places = ys.astype(np.intp).clip(0, height - 1) * width + xs.astype(np.intp).clip(0, width - 1)
    return np.asarray(pixels.reshape(-1, 3).take(places, axis=0))


def _mean_color(samples: Pixels) -> Floats:
    """Over the first dimension, which must be at most 257 long."""
    colors: Floats = samples.sum(axis=0, dtype=np.uint16).astype(float) @ (_TO_YCBCR / len(samples))
    return colors
