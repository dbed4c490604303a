"""Spec -> PNG. Shapes go straight to matplotlib's Agg renderer: a Figure would cost most of the time."""

import math

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from _chartbench.generator.core.layout.compose import compose
from _chartbench.generator.core.sampling.styles import MarkerShape, Style
from _chartbench.generator.core.spec import ChartSpec
from _chartbench.generator.drawing.colors import channels
from _chartbench.generator.drawing.glyphs import text_mask
from _chartbench.generator.drawing.perturb import perturb
from _chartbench.generator.drawing.png import encode_png
from _chartbench.generator.drawing.scene import Line, Marker, Polygon, Scene, Shape, Text


def _regular_polygon(corners: int, radius: float, first_angle: float = 0) -> NDArray[np.float64]:
    angles = np.arange(corners) * math.tau / corners + first_angle
    return np.array([(radius * math.cos(angle), radius * math.sin(angle)) for angle in angles])


# One pixel across. The square and the diamond are sized to look as heavy as the circle.
_MARKER_OUTLINES = {
    MarkerShape.CIRCLE: _regular_polygon(20, 0.5),
    MarkerShape.SQUARE: _regular_polygon(4, 0.64, math.tau / 8),
    MarkerShape.DIAMOND: _regular_polygon(4, 0.62),
}


def render(spec: ChartSpec) -> bytes:
    return encode_png(perturb(paint(compose(spec)), spec))


def paint(scene: Scene) -> Image.Image:
    """The scene in RGB, before noise, blur and JPEG."""
    style = scene.style
    patches = [Polygon(patch.corners, style.backdrop.patch) for patch in scene.patches]
    plates = [Polygon(text.box.corners, text.plate) for text in scene.texts if text.plate]
    image = _paint_shapes(style, [*scene.drawing.frame.shapes, *scene.drawing.marks, *patches, *plates])
    for text in scene.texts:
        _paint_text(image, style, text)
    return image


def _paint_shapes(style: Style, shapes: list[Shape]) -> Image.Image:
    renderer = RendererAgg(style.width, style.height, dpi=72)  # a point is then a pixel
    pixels = renderer.buffer_rgba()
    canvas = bytes.fromhex(style.backdrop.canvas[1:] + "ff")
    np.asarray(pixels).view(np.uint32)[:] = np.frombuffer(canvas, np.uint32)  # faster than by channel
    downward = Affine2D().scale(1, -1).translate(0, style.height)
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
    return Image.frombytes("RGB", (style.width, style.height), pixels, "raw", "RGBX")


def _outline(shape: Marker | Polygon) -> ArrayLike:
    if isinstance(shape, Marker):
        return _MARKER_OUTLINES[shape.shape] * shape.size + shape.centre
    return shape.points


def _path(points: ArrayLike) -> Path:
    path = Path(points)
    path.should_simplify = False  # it would follow the user's rcParams
    return path


def _paint_text(image: Image.Image, style: Style, text: Text) -> None:
    mask = text_mask(text.text, style.font.bold if text.bold else style.font.regular, text.size)
    if text.turned:
        mask = np.rot90(mask)
    height, width = mask.shape
    left = text.box.left + 1 + (text.box.width - 2 - width) * (1 - text.side) / 2
    image.paste(text.color, (round(left), round(text.box.centre[1] - height / 2)), Image.fromarray(mask))
