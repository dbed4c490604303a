"""`stack`: the sizes of named segments of stacked bars."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import RandomState
from PIL import Image

from _chartbench.dataset.geometry import AxisKind, Geometry
from _chartbench.dataset.taxonomy import ChartType
from _chartbench.generator.audit.marks import runs
from _chartbench.generator.audit.tracks import Pixels
from _chartbench.generator.capacity.axes import Floats, Slots, ValueScale
from _chartbench.generator.capacity.canvas import Canvas
from _chartbench.generator.capacity.chart import Clues, GridChart, Index, Shape, make_geometry, sample_asked
from _chartbench.generator.capacity.reading import crop, has_color, indexes_in, nth, value_at
from _chartbench.generator.capacity.subjects import Style, Subject, pick
from _chartbench.generator.drawing.scene import Box
from _chartbench.metric.matrix import Matrix

_PLOT = Box(96, 60, 920, 956)
_LEAST = 0.15  # of the range that sizes are drawn from, so that the thinnest segment has 6 pixels
_DEVIATIONS = 3.5  # the axis ends this far above the mean total, and a taller bar is sampled again
_LEGEND_PITCH = 24
_LEGEND_SIZE = 12

# Dark and light alternate, and neighbours differ in hue, also from the last to the first.
_PALETTE = (
    *("#1f77b4", "#ffbb78", "#2ca02c", "#f7b6d2", "#8c564b", "#9edae5", "#d62728", "#dbdb8d"),
    *("#6a3d9a", "#98df8a", "#e6550d", "#aec7e8", "#4d4d4d", "#ffd92f", "#0f8b8d", "#ff9896"),
    *("#393b79", "#e7ba52", "#c51b7d", "#5fd3bc", "#637939", "#c5b0d5", "#7f1d1d", "#b5b5b5"),
)


@dataclass(frozen=True, kw_only=True)
class Stack(GridChart):
    """`values[bar, segment]`."""

    chart_type = ChartType.STACKED_BAR_V
    title_format = "{measure} by {step} and {item}"
    height = 1024
    rungs = (
        *((2, 2), (4, 2), (5, 3), (7, 4), (11, 5), (17, 6)),
        *((25, 8), (39, 10), (58, 13), (90, 16), (136, 20), (205, 24)),
    )
    dimensions = (("bar", "left", "right"), ("segment", "down", "up"))

    colors: tuple[str, ...]  # for each segment, from the bottom

    @classmethod
    def sample(cls, rng: RandomState, shape: Shape, subject: Subject, style: Style) -> Self:
        span, first_color = pick(rng, subject.measure.spans), 2 * rng.randint(len(_PALETTE) // 2)
        segments = shape[1]
        total = min(segments, segments / 2 + _DEVIATIONS * math.sqrt(segments / 12))
        scale = ValueScale(
            0, round(span * (total + _LEAST * segments), 1), _LEAST * span, (1 + _LEAST) * span
        )
        values = scale.values(rng.random_sample(shape))
        while (too_tall := values.sum(axis=1) > scale.high).any():
            values[too_tall] = scale.values(rng.random_sample((too_tall.sum(), segments)))
        return cls(
            subject=subject,
            style=style,
            scale=scale,
            values=values,
            asked=sample_asked(rng, shape),
            colors=(_PALETTE * 2)[first_color : first_color + segments],
        )

    @property
    def _slots(self) -> Slots:
        return Slots.between(_PLOT.left + 2, _PLOT.right - 2, len(self.values))

    @property
    def _edges(self) -> Floats:
        """`[bar, segment]`: the y of each segment's bottom, and then of the bar's top."""
        return self.scale.ys(np.pad(self.values.cumsum(axis=1), ((0, 0), (1, 0))), _PLOT)

    def name_of(self, index: Index) -> str:
        return f"{self.subject.step} {index[0] + 1}, {self.subject.item} {index[1] + 1}"

    def geometry(self) -> Geometry:
        slots, edges = self._slots, self._edges
        return make_geometry(
            _PLOT,
            [self.scale.axis(AxisKind.Y, _PLOT)],
            [(slots.bar_centre(bar), edges[bar, segment + 1]) for bar, segment in self.asked],
            slots=[(slots.bar_centre(bar), edges[bar, segment]) for bar, segment in self.asked],
            color=self.colors[0],
            background=self.style.plot,
            mark_size=slots.bar_width,
        )

    def draw(self) -> Image.Image:
        canvas, slots, ticks = Canvas(self.style, self.height), self._slots, self.scale.ticks(16)
        canvas.titles(_PLOT, self.title, self.subject.step, self.subject.measure.caption)
        canvas.plot_area(_PLOT, self.scale, ticks)
        canvas.value_axis(_PLOT, self.scale, ticks)
        canvas.numbered_axis(slots, _PLOT.bottom)
        for bar, edges in enumerate(self._edges.tolist()):
            left = slots.bar_start(bar)
            right = left + slots.bar_width
            for color, bottom, top in zip(self.colors, edges[:-1], edges[1:], strict=True):
                canvas.fill(left, top, right, bottom, color)
        self._draw_legend(canvas)
        return canvas.image

    def _draw_legend(self, canvas: Canvas) -> None:
        """In the order of the stack, so the first segment is the lowest."""
        left = _PLOT.right + 7
        for segment, color in enumerate(self.colors):
            y = _PLOT.top + _LEGEND_PITCH * (len(self.colors) - segment - 0.5)
            canvas.fill(left, y - 7, left + 14, y + 7, color)
            canvas.text(f"{self.subject.item} {segment + 1}", (left + 19, y), (1, 0), _LEGEND_SIZE)

    @staticmethod
    def read(pixels: Pixels, clues: Clues) -> Matrix:
        """Counts the bars from the left, and a bar's changes of colour from the bottom."""
        plot = crop(pixels, clues.plot)
        bars = runs(has_color(plot[-1], clues.color))

        def size_of(bar_index: int, segment_index: int) -> float | None:
            if (bar := nth(bars, bar_index)) is None:
                return None
            upward = plot[::-1, sum(bar) // 2]
            edges = np.flatnonzero((upward[1:] != upward[:-1]).any(axis=1)) + 1
            heights = np.diff(edges, prepend=0, append=len(upward))[: clues.shape[1]]
            return nth([value_at(clues.axes[0], height) for height in heights.tolist()], segment_index)

        return [[size_of(*indexes_in(name, 2)) for name in clues.categories]]
