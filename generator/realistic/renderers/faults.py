"""Finds clipped and colliding text on a page, from the boxes that the library reports."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from _chartbench.dataset.geometry import Point, Rectangle
from _chartbench.generator.realistic.renderers.page import Page, Role

_OVERLAP = 1  # page units: a text's box is a little larger than its ink


def text_faults(page: Page) -> Iterator[str]:
    width, height = (side / page.zoom for side in page.image.size)
    texts = page.texts()
    for text in texts:
        if not all(0 <= x <= width and 0 <= y <= height for x, y in text.corners):
            yield f"{text.text!r} is cut off"
        if text.role is not Role.LEGEND and any(
            overlap(text.corners, corners_of(box)) for box in page.legends
        ):
            yield f"the legend covers {text.text!r}"
    for first, second in combinations(texts, 2):
        if overlap(first.corners, second.corners):
            yield f"{first.text!r} collides with {second.text!r}"


def corners_of(box: Rectangle) -> list[Point]:
    left, top, right, bottom = box
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def overlap(first: Sequence[Point], second: Sequence[Point]) -> bool:
    """Whether two rectangles at any angle overlap: they do unless apart along one of their sides."""
    a, b = np.array(first), np.array(second)
    sides = np.concatenate([np.diff(a[:3], axis=0), np.diff(b[:3], axis=0)])
    directions = sides.T / np.linalg.norm(sides, axis=1)
    a, b = a @ directions, b @ directions
    return bool(
        (np.minimum(a.max(axis=0), b.max(axis=0)) - np.maximum(a.min(axis=0), b.min(axis=0)) > _OVERLAP).all()
    )
