"""Undoes a medium: samples the final image in page units, with the lighting evened out."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import map_coordinates

from _chartbench.dataset.geometry import Point
from _chartbench.generator.audit.tracks import Floats, Pixels
from _chartbench.generator.realistic.clues import AuditClues

_MARGIN = 5  # page units in from the page's edge, where there is only paper
_LUMA = (0.299, 0.587, 0.114)
_SCANNED = (21, 260)  # the typical levels of black and white in a scan, before white is clipped


def on_page(clues: AuditClues, point: Point) -> Point:
    """Where a point of the image was on the page."""
    x, y, depth = np.linalg.solve(np.reshape(clues.transform, (3, 3)), (*point, 1))
    return float(x / depth), float(y / depth)


@dataclass(frozen=True)
class Sheet:
    pixels: Pixels
    clues: AuditClues
    is_grey: bool
    is_blurred: bool  # by a scanner or a lens

    def color(self, color: str) -> Floats:
        """As the image can show it."""
        rgb = np.array(list(bytes.fromhex(color[1:])), float)
        if not self.is_grey:
            return rgb
        return np.full(3, min(np.interp(rgb @ _LUMA, (0, 255), _SCANNED), 255), float)

    @cached_property
    def pixel_size(self) -> float:
        """In page units."""
        x, y = self.pixels.shape[1] / 2, self.pixels.shape[0] / 2
        return math.dist(on_page(self.clues, (x, y)), on_page(self.clues, (x + 1, y)))

    def sample(self, xs: Floats, ys: Floats) -> Floats:
        """[..., RGB] at points of the page."""
        xs, ys = np.broadcast_arrays(xs, ys)
        light = np.maximum(self._terms(xs, ys) @ self._light, 0.05)
        return np.asarray(self._raw(xs, ys) / light)

    def is_covered(self, xs: Floats, ys: Floats) -> NDArray[np.bool_]:
        covered = np.zeros(np.broadcast_shapes(xs.shape, ys.shape), bool)
        for left, top, right, bottom in self.clues.legends:
            covered |= (left - 2 < xs) & (xs < right + 2) & (top - 2 < ys) & (ys < bottom + 2)
        return covered

    @cached_property
    def _transform(self) -> Floats:
        return np.reshape(self.clues.transform, (3, 3))

    @cached_property
    def _light(self) -> Floats:
        """A quadratic surface, fitted to the brightness of the page's margin."""
        (width, height), along = self.clues.page, np.linspace(0, 1, 100)
        xs = _MARGIN + (width - 2 * _MARGIN) * np.concatenate([along, along, 0 * along, 0 * along + 1])
        ys = _MARGIN + (height - 2 * _MARGIN) * np.concatenate([0 * along, 0 * along + 1, along, along])
        brightness = self._raw(xs, ys) / self.color(self.clues.paper)
        return np.asarray(np.linalg.lstsq(self._terms(xs, ys), brightness)[0])

    def _terms(self, xs: Floats, ys: Floats) -> Floats:
        x, y = xs / self.clues.page[0], ys / self.clues.page[1]
        return np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=-1)

    def _raw(self, xs: Floats, ys: Floats) -> Floats:
        x, y, depth = (a * xs + b * ys + c for a, b, c in self._transform)
        places = [y / depth - 0.5, x / depth - 0.5]
        channels = [
            map_coordinates(self.pixels[..., i], places, float, order=1, mode="nearest") for i in range(3)
        ]
        return np.stack(channels, axis=-1)
