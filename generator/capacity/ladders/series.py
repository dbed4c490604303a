"""`series`: the heights of named bars of one series, under sparse ticks."""

from dataclasses import dataclass

from PIL import Image

from _chartbench.dataset.geometry import AxisKind, Geometry
from _chartbench.dataset.taxonomy import ChartType
from _chartbench.generator.audit.tracks import Pixels
from _chartbench.generator.capacity.axes import Slots
from _chartbench.generator.capacity.canvas import Canvas
from _chartbench.generator.capacity.chart import Clues, GridChart, Index, make_geometry
from _chartbench.generator.capacity.reading import bar_heights, crop, has_color, indexes_in, nth, value_at
from _chartbench.generator.drawing.scene import Box
from _chartbench.metric.matrix import Matrix

_PLOT = Box(92, 62, 1000, 572)


@dataclass(frozen=True, kw_only=True)
class Series(GridChart):
    chart_type = ChartType.BAR_V
    title_format = "{measure} by {step}"
    height = 640
    rungs = tuple((bars,) for bars in (4, 6, 9, 13, 20, 30, 45, 64, 100, 150, 225, 300))
    dimensions = (("bar", "left", "right"),)

    @property
    def _slots(self) -> Slots:
        return Slots.between(_PLOT.left + 4, _PLOT.right - 4, len(self.values))

    def name_of(self, index: Index) -> str:
        return f"{self.subject.step} {index[0] + 1}"

    def geometry(self) -> Geometry:
        slots, tops = self._slots, self.scale.ys(self.values, _PLOT)
        return make_geometry(
            _PLOT,
            [self.scale.axis(AxisKind.Y, _PLOT)],
            [(slots.bar_centre(bar), tops[bar]) for (bar,) in self.asked],
            slots=[(slots.bar_centre(bar), _PLOT.bottom) for (bar,) in self.asked],
            color=self.style.color,
            background=self.style.plot,
            mark_size=slots.bar_width,
        )

    def draw(self) -> Image.Image:
        canvas, slots, ticks = Canvas(self.style, self.height), self._slots, self.scale.ticks()
        canvas.titles(_PLOT, self.title, self.subject.step, self.subject.measure.caption)
        canvas.plot_area(_PLOT, self.scale, ticks)
        canvas.value_axis(_PLOT, self.scale, ticks)
        canvas.numbered_axis(slots, _PLOT.bottom)
        canvas.bars(slots, self.scale.ys(self.values, _PLOT), _PLOT.bottom)
        return canvas.image

    @staticmethod
    def read(pixels: Pixels, clues: Clues) -> Matrix:
        """Counts the bars from the left."""
        heights = bar_heights(has_color(crop(pixels, clues.plot), clues.color))
        values = [value_at(clues.axes[0], height) for height in heights]
        return [[nth(values, *indexes_in(name, 1)) for name in clues.categories]]
