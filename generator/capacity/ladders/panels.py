"""`panels`: the heights of named bars in small multiples that share their axes."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from _chartbench.dataset.geometry import AxisKind, Geometry
from _chartbench.dataset.taxonomy import ChartType
from _chartbench.generator.audit.marks import runs
from _chartbench.generator.audit.tracks import Pixels
from _chartbench.generator.capacity.axes import Slots
from _chartbench.generator.capacity.canvas import LABEL_SIZE, Canvas
from _chartbench.generator.capacity.chart import Clues, GridChart, Index, make_geometry
from _chartbench.generator.capacity.reading import (
    bar_heights,
    crop,
    has_color,
    indexes_in,
    nth,
    value_at,
)
from _chartbench.generator.drawing.scene import Box
from _chartbench.metric.matrix import Matrix

_ROOM = Box(84, 42, 1018, 972)  # for the panels and their titles
_SMALLEST_TYPE = 10
_TICK = 2
_GRID_SPACING = 30  # pixels at least, unless a panel is lower than two of these


@dataclass(frozen=True, kw_only=True)
class Panels(GridChart):
    """`values[row, column, bar]`. Panels are numbered along each row in turn."""

    chart_type = ChartType.BAR_V
    title_format = "{measure} by {step} for each {item}"
    height = 1024
    rungs = (
        *((1, 2, 2), (2, 2, 2), (2, 2, 4), (2, 3, 5), (3, 3, 7), (4, 3, 10)),
        *((5, 4, 12), (6, 5, 15), (8, 6, 18), (10, 7, 24), (13, 8, 32), (15, 10, 42)),
    )
    dimensions = (("panel", "up", "down"), ("panel", "left", "right"), ("bar", "left", "right"))

    @property
    def _type_size(self) -> int:
        return min(LABEL_SIZE, _SMALLEST_TYPE + (15 - len(self.values)) // 2)

    def _panel(self, row: int, column: int) -> tuple[Box, Slots]:
        rows, columns, bars = self.values.shape
        height, width = int(_ROOM.height) // rows, int(_ROOM.width) // columns
        heading, gutter = min(max(17, height // 5), 44), min(max(7, width // 16), 24)
        left, top = _ROOM.left + column * width, _ROOM.top + row * height
        panel = Box(left, top + heading, left + width - gutter, top + height)
        return panel, Slots.between(panel.left + 1, panel.right - 1, bars)

    def _panel_name(self, row: int, column: int) -> str:
        return f"{self.subject.item} {row * self.values.shape[1] + column + 1}"

    def name_of(self, index: Index) -> str:
        row, column, bar = index
        return f"{self._panel_name(row, column)}, {self.subject.step} {bar + 1}"

    def geometry(self) -> Geometry:
        """The axis is the first panel's, and the plot spans them all."""
        tops, feet = [], []
        for row, column, bar in self.asked:
            panel, slots = self._panel(row, column)
            tops.append((slots.bar_centre(bar), float(self.scale.ys(self.values[row, column, bar], panel))))
            feet.append((slots.bar_centre(bar), panel.bottom))
        first, slots = self._panel(0, 0)
        last, _ = self._panel(self.values.shape[0] - 1, self.values.shape[1] - 1)
        return make_geometry(
            Box(first.left, first.top, last.right, last.bottom),
            [self.scale.axis(AxisKind.Y, first)],
            tops,
            slots=feet,
            color=self.style.color,
            background=self.style.plot,
            mark_size=slots.bar_width,
        )

    def draw(self) -> Image.Image:
        canvas, size = Canvas(self.style, self.height), self._type_size
        canvas.titles(_ROOM, self.title, self.subject.step, self.subject.measure.caption)
        ticks = self._ticks()
        for row, column in np.ndindex(self.values.shape[:2]):
            panel, slots = self._panel(row, column)
            canvas.plot_area(panel, self.scale, ticks)
            canvas.bars(slots, self.scale.ys(self.values[row, column], panel), panel.bottom)
            canvas.text(self._panel_name(row, column), (panel.centre[0], panel.top), (0, -1), size)
            if column == 0:
                canvas.value_axis(panel, self.scale, ticks, size)
            for bar in slots.labelled(2 * size):
                x = int(slots.bar_centre(bar))
                if row == len(self.values) - 1:
                    canvas.tick_below(str(bar + 1), (x, panel.bottom), size, _TICK)
                else:
                    canvas.fill(x, panel.bottom, x + 1, panel.bottom + 1 + _TICK, self.style.ink)
        return canvas.image

    def _ticks(self) -> list[float]:
        """Round numbers that end at the top of the axis, or failing that its ends and its middle."""
        panel, _ = self._panel(0, 0)
        ticks, top = self.scale.ticks(min(max(int(panel.height) // _GRID_SPACING, 2), 10)), self.scale.high
        return ticks if len(ticks) > 2 and ticks[-1] == top else [0, top / 2, top]

    @staticmethod
    def read(pixels: Pixels, clues: Clues) -> Matrix:
        """Counts the bars along each row of panels in turn."""
        is_bar, bars = has_color(crop(pixels, clues.plot), clues.color), clues.shape[2]
        rows = runs(is_bar.any(axis=1))
        heights = [height for top, bottom in rows for height in bar_heights(is_bar[top:bottom])]
        panels = [heights[start : start + bars] for start in range(0, len(heights), bars)]

        def value_of(panel_index: int, bar_index: int) -> float | None:
            height = nth(nth(panels, panel_index) or [], bar_index)
            return None if height is None else value_at(clues.axes[0], height)

        return [[value_of(*indexes_in(name, 2)) for name in clues.categories]]
