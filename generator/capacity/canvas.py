"""Paints the parts of a chart. Rectangles lie on whole pixels, so that the thinnest bar is still sharp."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image, ImageDraw

from _chartbench.dataset.geometry import Point
from _chartbench.generator.capacity.axes import Floats, Slots, ValueScale
from _chartbench.generator.capacity.subjects import Style
from _chartbench.generator.drawing.glyphs import text_mask
from _chartbench.generator.drawing.numerals import NumberFormat, write_number
from _chartbench.generator.drawing.scene import Box

WIDTH = 1024
LABEL_SIZE = 15  # pixels, like every length here
TICK = 5

_TITLE_SIZE = 22
_CAPTION_SIZE = 17
_EDGE = 20  # from the canvas's edge to the middle of a caption
_LABEL_SPACING = 40


class Canvas:
    def __init__(self, style: Style, height: int) -> None:
        self.style = style
        self.image = Image.new("RGB", (WIDTH, height), style.canvas)
        self._draw = ImageDraw.Draw(self.image)

    def fill(self, left: float, top: float, right: float, bottom: float, color: str) -> None:
        self.image.paste(color, (round(left), round(top), round(right), round(bottom)))

    def bars(self, slots: Slots, tops: Floats, bottom: float) -> None:
        width = slots.bar_width
        for index, top in enumerate(tops.tolist()):
            left = slots.bar_start(index)
            self.fill(left, top, left + width, bottom, self.style.color)

    def stamp(self, mask: Image.Image, centres: Iterable[Sequence[float]], color: str) -> None:
        """Paints through a square mask of odd size, centred on the pixel that holds each point."""
        reach = mask.width // 2
        for x, y in centres:
            self._draw.bitmap((int(x) - reach, int(y) - reach), mask, color)

    def polylines(self, lines: Floats, width: float, color: str) -> None:
        """`lines[line, node]` is a point."""
        renderer = RendererAgg(*self.image.size, dpi=72)  # a point is then a pixel
        downward = Affine2D().scale(1, -1).translate(0, self.image.height)
        pen = renderer.new_gc()
        pen.set_snap(False)
        pen.set_linewidth(width)
        for line in lines:
            path = Path(line)
            path.should_simplify = False  # it would follow the user's rcParams
            renderer.draw_path(pen, path, downward)
        self._draw.bitmap((0, 0), Image.fromarray(np.asarray(renderer.buffer_rgba())[..., 3]), color)

    def text(
        self,
        text: str,
        point: Point,
        side: Point = (0, 0),
        size: int = LABEL_SIZE,
        *,
        bold: bool = False,
        turned: bool = False,
    ) -> Box:
        """Placed as by `Box.beside`. Turned text reads upward."""
        mask = text_mask(text, self.style.font.bold if bold else self.style.font.regular, size)
        ink = Image.fromarray(np.rot90(mask) if turned else mask)
        box = Box.beside(point, *ink.size, side)
        self._draw.bitmap((round(box.left), round(box.top)), ink, self.style.ink)
        return box

    def titles(self, plot: Box, title: str, x_caption: str, y_caption: str) -> None:
        (x, y), centred = plot.centre, self.style.centred_title
        self.text(title, (x if centred else plot.left, 26), (0 if centred else 1, 0), _TITLE_SIZE, bold=True)
        self.text(x_caption, (x, self.image.height - _EDGE), size=_CAPTION_SIZE)
        self.side_caption(y_caption, (_EDGE, y))

    def side_caption(self, caption: str, point: Point) -> None:
        self.text(caption, point, size=_CAPTION_SIZE, turned=True)

    def plot_area(self, plot: Box, scale: ValueScale, ticks: Sequence[float]) -> None:
        """The plot's background, a grid line at each tick, and the two axis lines."""
        self.fill(*plot, self.style.plot)
        for y in scale.ys(ticks, plot).round():
            self.fill(plot.left, y, plot.right, y + 1, self.style.grid)
        self.fill(plot.left - 1, plot.top, plot.left, plot.bottom, self.style.ink)
        self.fill(plot.left - 1, plot.bottom, plot.right, plot.bottom + 1, self.style.ink)

    def value_axis(
        self, plot: Box, scale: ValueScale, ticks: Sequence[float], size: int = LABEL_SIZE
    ) -> None:
        for tick, y in zip(ticks, scale.ys(ticks, plot).round(), strict=True):
            self.tick_beside(numeral(tick), (plot.left, y), -1, size)

    def numbered_axis(self, slots: Slots, bottom: float) -> None:
        """Numbers some of the bars that stand on `bottom`."""
        for index in slots.labelled(_LABEL_SPACING):
            self.tick_below(str(index + 1), (slots.bar_centre(index), bottom))

    def tick_below(self, label: str, point: Point, size: int = LABEL_SIZE, length: int = TICK) -> None:
        x, y = int(point[0]), point[1]
        self.fill(x, y, x + 1, y + 1 + length, self.style.ink)
        self.text(label, (x + 0.5, y + length + 2), (0, 1), size)

    def tick_beside(self, label: str, point: Point, side: int, size: int = LABEL_SIZE) -> None:
        """To the left of the point if `side` is -1, and to its right if it is 1."""
        x, y = point[0], int(point[1])
        self.fill(min(x, x + side * TICK), y, max(x, x + side * TICK), y + 1, self.style.ink)
        self.text(label, (x + side * (TICK + 4), y + 0.5), (side, 0), size)


def numeral(value: float) -> str:
    return write_number(round(value, 6), NumberFormat.GROUPED)
