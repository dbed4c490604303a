"""`trace`: successive values of one line among lines of one colour, named at their left ends."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from _chartbench.dataset.geometry import AxisKind
from _chartbench.dataset.row import OtherMarks
from _chartbench.dataset.taxonomy import ChartType
from _chartbench.generator.audit.marks import runs
from _chartbench.generator.audit.tracks import Pixels
from _chartbench.generator.capacity.axes import Floats, ValueScale, rounded
from _chartbench.generator.capacity.canvas import LABEL_SIZE, Canvas
from _chartbench.generator.capacity.chart import ASKED, Chart, Clues, Question, Shape, make_geometry
from _chartbench.generator.capacity.markers import Symbol, marker_mask
from _chartbench.generator.capacity.reading import has_color, indexes_in, nth, value_at
from _chartbench.generator.capacity.subjects import Style, Subject
from _chartbench.generator.drawing.colors import blend
from _chartbench.generator.drawing.scene import Box
from _chartbench.metric.matrix import Matrix

_PLOT = Box(88, 60, 1010, 956)
_NAME_ROOM = 110  # pixels, like the lengths below
_STRIDE = 100
_INSET = 0.025  # of the axis, at both ends
_REACH = (1 - 2 * _INSET) * _PLOT.height  # over which the values spread
_LINE_WIDTH = 1.4
_DOT = 7
_WIDEST_GAP = 60  # that is kept between the dots of one column, where there are few
_CLEARANCE = 5  # by which every other segment parts from an asked one, at one end at least
_FAINTEST = 3  # per cent of a segment


@dataclass(frozen=True, kw_only=True)
class Trace(Chart):
    """`values[line, column]`. Lines are numbered from the top of column 0, which is not asked."""

    chart_type = ChartType.MULTI_LINE
    title_format = "{measure} by {step} for each {item}"
    height = 1024
    rungs = tuple((lines,) for lines in (2, 3, 4, 5, 7, 10, 13, 18, 25, 34, 47, 64))

    asked: int

    @classmethod
    def sample(cls, rng: RandomState, shape: Shape, subject: Subject, style: Style) -> Self:
        scale = ValueScale.sample(rng, subject.measure, (_INSET, 1 - _INSET), zero=False)
        (lines,), asked = shape, int(rng.randint(shape[0]))
        columns = [_spread(rng, lines, _name_pitch(lines))[::-1]]
        while len(columns) <= ASKED:
            column = rng.permutation(_spread(rng, lines, min(0.7 * _REACH / lines, _WIDEST_GAP)))
            if _is_clear(columns[-1], column, asked):
                columns.append(column)
        values = scale.values(np.column_stack(columns) / _REACH)
        return cls(subject=subject, style=style, scale=scale, values=values, asked=asked)

    @property
    def _nodes(self) -> Floats:
        """`[line, column]`: a point, at the middle of a pixel so that the line meets its dot squarely."""
        ys = np.floor(self.scale.ys(self.values, _PLOT)) + 0.5
        return np.dstack(np.broadcast_arrays(_column_xs(_PLOT), ys))

    def _name_of(self, line: int) -> str:
        return f"{self.subject.item} {line + 1}"

    def _values_of(self, line: int) -> Matrix:
        return [[rounded(value) for value in self.values[line, 1:]]]

    def question(self) -> Question:
        others = sorted(range(len(self.values)), key=lambda line: abs(line - self.asked))[1:]
        anchors = list(zip(_column_xs(_PLOT), self.scale.ys(self.values[self.asked], _PLOT), strict=True))
        return Question(
            series_names=[self._name_of(self.asked)],
            categories=[f"{self.subject.step} {column + 1}" for column in range(ASKED)],
            values=self._values_of(self.asked),
            margins=[self.scale.margin],
            other_marks=[OtherMarks(f"line {self._name_of(line)}", self._values_of(line)) for line in others],
            geometry=make_geometry(
                _PLOT,
                [self.scale.axis(AxisKind.Y, _PLOT)],
                anchors[1:],
                slots=[(x, _PLOT.bottom) for x, _ in anchors[1:]],
                color=self.style.color,
                background=self.style.plot,
                mark_size=_DOT,
            ),
        )

    def draw(self) -> Image.Image:
        canvas, ticks, nodes = Canvas(self.style, self.height), self.scale.ticks(), self._nodes
        canvas.titles(_PLOT, self.title, self.subject.step, self.subject.measure.caption)
        canvas.plot_area(_PLOT, self.scale, ticks)
        canvas.fill(_PLOT.left, _PLOT.top, _PLOT.left + _NAME_ROOM, _PLOT.bottom, self.style.plot)
        canvas.value_axis(_PLOT, self.scale, ticks)
        for column, x in enumerate(_column_xs(_PLOT).astype(int)):
            canvas.fill(x, _PLOT.top, x + 1, _PLOT.bottom, self.style.grid)
            canvas.tick_below(str(column), (x, _PLOT.bottom))
        size = min(LABEL_SIZE, int(_name_pitch(len(nodes))) - 2)
        for line, (x, y) in enumerate(nodes[:, 0]):
            canvas.text(self._name_of(line), (x - _DOT - 1, y), (-1, 0), size)
        canvas.polylines(nodes, _LINE_WIDTH, self.style.color)
        canvas.stamp(marker_mask(Symbol.CIRCLE, _DOT), nodes.reshape(-1, 2), _dot_color(self.style.color))
        return canvas.image

    @staticmethod
    def read(pixels: Pixels, clues: Clues) -> Matrix:
        """Counts down to the line's first dot, then takes the segment whose faintest part is darkest."""
        xs = _column_xs(clues.plot)
        light = pixels[..., 1].astype(np.float32)  # green carries most of the luma
        is_dot = has_color(pixels[: int(clues.plot.bottom), xs.astype(int)], _dot_color(clues.color))
        dots = [[sum(run) / 2 for run in runs(column)] for column in is_dot.T]
        y = nth(dots[0], *indexes_in(clues.series_names[0], 1))
        values = []
        for x, following in zip(xs[:-1], dots[1:], strict=True):
            if y is None or not following:
                break
            y = following[int(_faintest_light(light, x, y, np.array(following)).argmin())]
            values.append(value_at(clues.axes[0], clues.plot.bottom - y))
        return [[nth(values, *indexes_in(name, 1)) for name in clues.categories]]


def _column_xs(plot: Box) -> Floats:
    return plot.left + _NAME_ROOM + _STRIDE * np.arange(ASKED + 1.0) + 0.5


def _name_pitch(lines: int) -> float:
    return min(0.98 * _REACH / lines, _WIDEST_GAP)


def _dot_color(line_color: str) -> str:
    return blend(line_color, "#000000", 0.45)


def _spread(rng: RandomState, count: int, gap: float) -> Floats:
    """Rising heights in pixels, uniform but for the gap that is kept between them."""
    return np.sort(rng.uniform(0, _REACH - gap * (count - 1), count)) + gap * np.arange(count)


def _is_clear(starts: Floats, ends: Floats, asked: int) -> bool:
    """Whether no segment runs along the asked one, as steep ones can although their dots are apart."""
    apart = np.maximum(abs(starts - starts[asked]), abs(ends - ends[asked]))
    across = apart * _STRIDE / np.hypot(_STRIDE, ends[asked] - starts[asked])
    return bool((np.delete(across, asked) >= _CLEARANCE).all())


def _faintest_light(light: NDArray[np.float32], x: float, y: float, ends: Floats) -> Floats:
    """For a straight segment from (x, y) to each end in the next column, how light its faintest part is."""
    way = np.linspace(0, 1, 4 * _STRIDE)
    points = np.broadcast_arrays(y + np.outer(ends - y, way) - 0.5, x + _STRIDE * way - 0.5)
    faintest: Floats = np.percentile(ndimage.map_coordinates(light, points, order=1), 100 - _FAINTEST, axis=1)
    return faintest
