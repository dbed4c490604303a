"""`heatmap`: the values of named cells, by the colour bar."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.random import RandomState
from PIL import Image

from _chartbench.dataset.geometry import AxisKind, Geometry
from _chartbench.dataset.taxonomy import ChartType
from _chartbench.generator.audit.marks import runs
from _chartbench.generator.audit.tracks import Pixels
from _chartbench.generator.capacity.axes import Floats, Slots, ValueScale
from _chartbench.generator.capacity.canvas import WIDTH, Canvas, numeral
from _chartbench.generator.capacity.chart import Clues, GridChart, Index, Shape, make_geometry, sample_asked
from _chartbench.generator.capacity.reading import crop, has_color, indexes_in, nth, rgb, value_at
from _chartbench.generator.capacity.subjects import Style, Subject, pick
from _chartbench.generator.drawing.colors import ramp_color, ramp_steps
from _chartbench.generator.drawing.scene import Box
from _chartbench.metric.matrix import Matrix

_ROOM = Box(76, 60, 904, 900)  # for the cells
_COLOR_BAR = Box(916, 60, 938, 900)
_RAMPS = ("viridis", "plasma", "inferno", "turbo", "spectral")
_SHADES = 1024
_LABEL_SPACING = (28, 40)  # between the numbers of rows, and of columns
_SAME_COLOR = 6  # levels of 255, summed over the channels


@dataclass(frozen=True, kw_only=True)
class Heatmap(GridChart):
    """`values[row, column]`."""

    chart_type = ChartType.HEATMAP
    title_format = "{measure} by {item} and {step}"
    height = 968
    rungs = (
        *((2, 2), (3, 3), (4, 5), (6, 7), (8, 10), (12, 14)),
        *((18, 20), (28, 28), (40, 41), (60, 58), (84, 91), (120, 138)),
    )
    dimensions = (("row", "up", "down"), ("column", "left", "right"))

    ramp: str

    @classmethod
    def sample(cls, rng: RandomState, shape: Shape, subject: Subject, style: Style) -> Self:
        scale, ramp = ValueScale.sample(rng, subject.measure, (0, 1), zero=False), pick(rng, _RAMPS)
        values, asked = scale.values(rng.random_sample(shape)), sample_asked(rng, shape)
        return cls(subject=subject, style=style, scale=scale, values=values, asked=asked, ramp=ramp)

    def _layout(self) -> tuple[Slots, Slots, Box]:
        rows = Slots.between(_ROOM.top, _ROOM.bottom, self.values.shape[0])
        columns = Slots.between(_ROOM.left, _ROOM.right, self.values.shape[1])
        return rows, columns, Box(columns.start, rows.start, columns.end, rows.end)

    def name_of(self, index: Index) -> str:
        return f"{self.subject.item} {index[0] + 1}, {self.subject.step} {index[1] + 1}"

    def geometry(self) -> Geometry:
        rows, columns, plot = self._layout()
        centres = [(_centre(columns, column), _centre(rows, row)) for row, column in self.asked]
        return make_geometry(
            plot,
            [self.scale.axis(AxisKind.COLOUR, _COLOR_BAR._replace(left=_COLOR_BAR.centre[0]))],
            centres,
            slots=centres,
            color=ramp_color(self.ramp, 0.5),
            background=self.style.canvas,
            mark_size=columns.pitch - 1,
            steps=ramp_steps(self.ramp),
        )

    def draw(self) -> Image.Image:
        canvas, (rows, columns, plot) = Canvas(self.style, self.height), self._layout()
        canvas.titles(plot, self.title, self.subject.step, self.subject.item)
        self._paint(canvas, plot, self.scale.fractions(self.values))
        for y in range(rows.start + rows.pitch, rows.end + 1, rows.pitch):
            canvas.fill(plot.left, y - 1, plot.right, y, self.style.canvas)
        for x in range(columns.start + columns.pitch, columns.end + 1, columns.pitch):
            canvas.fill(x - 1, plot.top, x, plot.bottom, self.style.canvas)
        for row in rows.labelled(_LABEL_SPACING[0]):
            canvas.tick_beside(str(row + 1), (plot.left, _centre(rows, row)), -1)
        for column in columns.labelled(_LABEL_SPACING[1]):
            canvas.tick_below(str(column + 1), (_centre(columns, column), plot.bottom))
        self._draw_color_bar(canvas)
        return canvas.image

    def _draw_color_bar(self, canvas: Canvas) -> None:
        height, ticks = int(_COLOR_BAR.height), self.scale.ticks()
        self._paint(canvas, _COLOR_BAR, (np.arange(height, 0, -1)[:, None] - 0.5) / height)
        for tick, y in zip(ticks, self.scale.ys(ticks, _COLOR_BAR).round(), strict=True):
            canvas.tick_beside(numeral(tick), (_COLOR_BAR.right, min(y, _COLOR_BAR.bottom - 1)), 1)
        canvas.side_caption(self.subject.measure.caption, (WIDTH - 16, _COLOR_BAR.centre[1]))

    def _paint(self, canvas: Canvas, box: Box, fractions: Floats) -> None:
        """Stretches a matrix of fractions of the ramp over the box."""
        colors = _shades(self.ramp)[np.minimum(fractions * _SHADES, _SHADES - 1).astype(int)]
        tiles = Image.fromarray(colors).resize((int(box.width), int(box.height)), Image.Resampling.NEAREST)
        canvas.image.paste(tiles, (int(box.left), int(box.top)))

    @staticmethod
    def read(pixels: Pixels, clues: Clues) -> Matrix:
        """Counts rows and columns by the gaps between them, and looks a cell's colour up on the bar."""
        cells, axis = crop(pixels, clues.plot), clues.axes[0]
        is_cell = ~has_color(cells, clues.background)
        rows, columns = runs(is_cell.any(axis=1)), runs(is_cell.any(axis=0))
        (x, bottom), (_, top) = axis.point_low, axis.point_high
        color_bar = pixels[int(top) : int(bottom), int(x)][::-1].astype(int)

        def value_of(row_index: int, column_index: int) -> float | None:
            row, column = nth(rows, row_index), nth(columns, column_index)
            if row is None or column is None:
                return None
            misfits = np.abs(color_bar - cells[sum(row) // 2, sum(column) // 2]).sum(axis=1)
            return value_at(axis, int(misfits.argmin()) + 0.5) if misfits.min() <= _SAME_COLOR else None

        return [[value_of(*indexes_in(name, 2)) for name in clues.categories]]


def _centre(slots: Slots, index: int) -> float:
    """A cell leaves its slot's last pixel as a gap."""
    return slots.start + index * slots.pitch + (slots.pitch - 1) / 2


@cache
def _shades(ramp: str) -> Pixels:
    return np.array([rgb(ramp_color(ramp, (shade + 0.5) / _SHADES)) for shade in range(_SHADES)])
