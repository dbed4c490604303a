"""Paints shapes and texts with matplotlib's Agg renderer directly: a Figure would cost most of the time."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from _chartbench.generator.drawing.colors import channels
from _chartbench.generator.drawing.fonts import Font
from _chartbench.generator.drawing.glyphs import text_mask
from _chartbench.generator.drawing.scene import Line, Marker, MarkerShape, Polygon, Shape, Text


class Canvas(NamedTuple):
    width: int
    height: int
    color: str
    font: Font


def _regular_polygon(corners: int, radius: float, first_angle: float = 0) -> NDArray[np.float64]:
    angles = np.arange(corners) * math.tau / corners + first_angle
    return np.array([(radius * math.cos(angle), radius * math.sin(angle)) for angle in angles])


# One pixel across. The square and the diamond are sized to look as heavy as the circle.
_MARKER_OUTLINES = {
    MarkerShape.CIRCLE: _regular_polygon(20, 0.5),
    MarkerShape.SQUARE: _regular_polygon(4, 0.64, math.tau / 8),
    MarkerShape.DIAMOND: _regular_polygon(4, 0.62),
}


def paint(canvas: Canvas, shapes: Sequence[Shape], texts: Sequence[Text]) -> Image.Image:
    """An RGB image of the shapes in order, with the texts on top."""
    plates = [Polygon(text.box.corners, text.plate) for text in texts if text.plate]
    image = _paint_shapes(canvas, [*shapes, *plates])
    for text in texts:
        _paint_text(image, canvas.font, text)
    return image


def _paint_shapes(canvas: Canvas, shapes: list[Shape]) -> Image.Image:
    renderer = RendererAgg(canvas.width, canvas.height, dpi=72)  # a point is then a pixel
    pixels = renderer.buffer_rgba()
    background = bytes.fromhex(canvas.color[1:] + "ff")
    np.asarray(pixels).view(np.uint32)[:] = np.frombuffer(background, np.uint32)  # faster than by channel
    downward = Affine2D().scale(1, -1).translate(0, canvas.height)
    brush, pen = renderer.new_gc(), renderer.new_gc()
    brush.set_linewidth(0)
    brush.set_snap(False)
    pen.set_snap(False)
    for shape in shapes:
        if isinstance(shape, Line):
            pen.set_foreground((*channels(shape.color), 1), isRGBA=True)
            pen.set_linewidth(shape.width)
            pen.set_dashes(0, [5, 4] if shape.dashed else None)
            renderer.draw_path(pen, _path(shape.points), downward)
        else:
            renderer.draw_path(brush, _path(_outline(shape)), downward, channels(shape.color))
    return Image.frombytes("RGB", (canvas.width, canvas.height), pixels, "raw", "RGBX")


def _outline(shape: Marker | Polygon) -> ArrayLike:
    if isinstance(shape, Marker):
        return _MARKER_OUTLINES[shape.shape] * shape.size + shape.centre
    return shape.points


def _path(points: ArrayLike) -> Path:
    path = Path(points)
    path.should_simplify = False  # it would follow the user's rcParams
    return path


def _paint_text(image: Image.Image, font: Font, text: Text) -> None:
    mask = text_mask(text.text, font.bold if text.bold else font.regular, text.size)
    if text.turned:
        mask = np.rot90(mask)
    height, width = mask.shape
    left = text.box.left + 1 + (text.box.width - 2 - width) * (1 - text.side) / 2
    image.paste(text.color, (round(left), round(text.box.centre[1] - height / 2)), Image.fromarray(mask))
