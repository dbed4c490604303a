"""`search`: x and y of the only marker of a named colour and shape.

A chart has four colours and four shapes. Four of the sixteen combinations occur once each, and the other
twelve share the remaining markers equally, so neither colour nor shape alone finds an asked marker.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from _chartbench.dataset.geometry import AxisKind, Point
from _chartbench.dataset.row import OtherMarks
from _chartbench.dataset.taxonomy import ChartType
from _chartbench.generator.audit.tracks import Pixels
from _chartbench.generator.capacity.axes import Floats, ValueScale, rounded
from _chartbench.generator.capacity.canvas import Canvas, numeral
from _chartbench.generator.capacity.chart import Chart, Clues, Question, Shape, make_geometry
from _chartbench.generator.capacity.markers import Symbol, marker_mask
from _chartbench.generator.capacity.reading import Mask, crop, rgb, value_at
from _chartbench.generator.capacity.subjects import Style, Subject, shuffled
from _chartbench.generator.drawing.scene import Box
from _chartbench.metric.matrix import Matrix

Indexes = NDArray[np.intp]

COLORS = {"red": "#d7191c", "blue": "#1565d8", "green": "#1a9641", "orange": "#ff9900", "purple": "#8e2fb5"}

_PLOT = Box(88, 80, 996, 956)
_INSET = 0.012  # of each axis, at both ends: room for the largest marker
_SYMBOLS = (Symbol.CIRCLE, Symbol.SQUARE, Symbol.TRIANGLE, Symbol.CROSS)
_REGIONS = ("North", "South", "East", "West")
_TARGETS = 4
_MARKER_SIZES = (7, 15)  # pixels: the least and the most
_COVERED = 0.6  # of the distance between markers on a square grid: the marker size, within those limits
_OFF_COLOR = 30  # levels of 255, from every blend of a colour with the background


@dataclass(frozen=True, kw_only=True)
class Search(Chart):
    """`values[marker]` is x and y. The first four markers are the asked ones."""

    chart_type = ChartType.SCATTER
    title_format = "{measure} against {covariate}, by {item}"
    height = 1024
    rungs = tuple((markers,) for markers in (8, 15, 27, 50, 90, 160, 300, 540, 1000, 1800, 3300, 6000))

    x_scale: ValueScale
    colors: list[str]  # by name; the nth asked marker has the nth colour and the nth symbol
    symbols: list[Symbol]

    @classmethod
    def sample(cls, rng: RandomState, shape: Shape, subject: Subject, style: Style) -> Self:
        x_scale, y_scale = (
            ValueScale.sample(rng, measure, (_INSET, 1 - _INSET), zero=False)
            for measure in (subject.covariate, subject.measure)
        )
        colors, symbols = shuffled(rng, list(COLORS))[:_TARGETS], shuffled(rng, _SYMBOLS)
        xs, ys = _scatter(rng, shape[0]).T
        values = np.column_stack(
            [
                x_scale.low + xs / _PLOT.width * (x_scale.high - x_scale.low),
                y_scale.high - ys / _PLOT.height * (y_scale.high - y_scale.low),
            ]
        )
        return cls(
            subject=subject,
            style=style,
            scale=y_scale,
            x_scale=x_scale,
            values=values,
            colors=colors,
            symbols=symbols,
        )

    @property
    def kinds(self) -> tuple[Indexes, Indexes]:
        """Each marker's index in `colors` and in `symbols`. The two are equal only for an asked marker."""
        turn, color = np.divmod(np.arange(len(self.values)), _TARGETS)
        shift = np.where(turn == 0, 0, 1 + (turn - 1) % (_TARGETS - 1))
        return color, (color + shift) % _TARGETS

    @property
    def _centres(self) -> Floats:
        xs, ys = self.values.T
        return np.column_stack([self.x_scale.xs(xs, _PLOT), self.scale.ys(ys, _PLOT)])

    def question(self) -> Question:
        color, symbol = self.kinds
        return Question(
            series_names=["x", "y"],
            categories=[f"{color} {symbol}" for color, symbol in zip(self.colors, self.symbols, strict=True)],
            values=self._coordinates(list(range(_TARGETS))),
            margins=[self.x_scale.margin, self.scale.margin],
            other_marks=[
                OtherMarks("another marker of the same colour", self._coordinates(_sharing(color))),
                OtherMarks("another marker of the same shape", self._coordinates(_sharing(symbol))),
            ],
            geometry=make_geometry(
                _PLOT,
                [self.x_scale.axis(AxisKind.X, _PLOT), self.scale.axis(AxisKind.Y, _PLOT)],
                self._centres[:_TARGETS].tolist(),
                color=COLORS[self.colors[0]],
                background=self.style.plot,
                mark_size=marker_size(len(self.values)),
            ),
        )

    def _coordinates(self, markers: list[int]) -> Matrix:
        return [[rounded(value) for value in row] for row in self.values[markers].T]

    def draw(self) -> Image.Image:
        canvas, y_ticks, x_ticks = Canvas(self.style, self.height), self.scale.ticks(), self.x_scale.ticks()
        canvas.titles(_PLOT, self.title, self.subject.covariate.caption, self.subject.measure.caption)
        canvas.plot_area(_PLOT, self.scale, y_ticks)
        canvas.value_axis(_PLOT, self.scale, y_ticks)
        for tick, x in zip(x_ticks, self.x_scale.xs(x_ticks, _PLOT).round() - 1, strict=True):
            if tick > self.x_scale.low:
                canvas.fill(x, _PLOT.top, x + 1, _PLOT.bottom, self.style.grid)
            canvas.tick_below(numeral(tick), (x, _PLOT.bottom))
        centres, (colors, symbols), size = self._centres, self.kinds, marker_size(len(self.values))
        for color, symbol in np.ndindex(_TARGETS, _TARGETS):
            chosen = centres[(colors == color) & (symbols == symbol)]
            canvas.stamp(marker_mask(self.symbols[symbol], size), chosen.tolist(), COLORS[self.colors[color]])
        self._draw_legend(canvas)
        return canvas.image

    def _draw_legend(self, canvas: Canvas) -> None:
        """Colours are keyed by wide bars and shapes in black, so no key can pass for a marker."""
        x, y = _PLOT.left, _PLOT.top - 18
        for region, color in zip(_REGIONS, sorted(self.colors), strict=True):
            canvas.fill(x, y - 3, x + 24, y + 3, COLORS[color])
            x = canvas.text(region, (x + 30, y), (1, 0)).right + 18
        x += 30
        for kind, symbol in zip(self.subject.kinds.split(), _SYMBOLS, strict=True):
            canvas.stamp(marker_mask(symbol, 13), [(x + 6, y)], self.style.ink)
            x = canvas.text(kind, (x + 19, y), (1, 0)).right + 18

    @staticmethod
    def read(pixels: Pixels, clues: Clues) -> Matrix:
        """Looks at every patch of the colour, and answers only if exactly one has the shape."""
        plot = crop(pixels, clues.plot)
        found = [_find(plot, clues.background, *name.partition(" ")[::2]) for name in clues.categories]
        return [
            [point and value_at(clues.axes[0], point[0]) for point in found],
            [point and value_at(clues.axes[1], len(plot) - point[1]) for point in found],
        ]


def marker_size(count: int) -> int:
    """Odd, so that a marker is centred on a pixel."""
    size = _COVERED * math.sqrt(_PLOT.width * _PLOT.height / count)
    return min(max(2 * int(size / 2) + 1, _MARKER_SIZES[0]), _MARKER_SIZES[1])


def _sharing(feature: Indexes) -> list[int]:
    """For each asked marker, the first other one with the same feature. Its place is independent."""
    return [int(np.flatnonzero(feature == feature[target])[1]) for target in range(_TARGETS)]


def _scatter(rng: RandomState, count: int) -> Floats:
    """Points in the plot, in pixels from its corner. One is rejected if its marker would touch another."""
    width, height, reach = int(_PLOT.width), int(_PLOT.height), marker_size(count)
    is_taken = np.zeros((height, width), bool)
    points: list[Point] = []
    while len(points) < count:
        tries = rng.uniform(_INSET, 1 - _INSET, (count, 2)) * (width, height)
        columns, rows = tries.astype(int).T
        for x, y in tries[~is_taken[rows, columns]].tolist():
            column, row = int(x), int(y)
            if len(points) < count and not is_taken[row, column]:
                top, left = max(row - reach, 0), max(column - reach, 0)
                is_taken[top : row + reach + 1, left : column + reach + 1] = True
                points.append((x, y))
    return rng.permutation(np.array(points))  # the first to be placed would have had the most room


def _find(plot: Pixels, background: str, color: str, symbol: str) -> Point | None:
    if color not in COLORS:
        return None
    is_ink = _is_mostly(plot, COLORS[color], background)
    patches = ndimage.find_objects(ndimage.label(is_ink, np.ones((3, 3)))[0])
    matches = [patch for patch in patches if _symbol_of(is_ink[patch]) == symbol]
    if len(matches) != 1:
        return None
    ((rows, columns),) = matches
    return (columns.start + columns.stop) / 2, (rows.start + rows.stop) / 2


def _is_mostly(plot: Pixels, color: str, background: str) -> Mask:
    """The pixels that are a blend of the background with at least half of the colour."""
    change, full = plot.astype(np.float32) - rgb(background), rgb(color).astype(np.float32) - rgb(background)
    share = change @ full / (full @ full)
    is_mostly: Mask = share >= 0.5
    misfit = change[is_mostly] - share[is_mostly, None] * full
    is_mostly[is_mostly] = np.linalg.norm(misfit, axis=1) < _OFF_COLOR
    return is_mostly


def _symbol_of(patch: Mask) -> Symbol:
    """Told by the outline alone, without the masks that drew it."""
    if patch.all():
        return Symbol.SQUARE
    if patch[0, 0] and patch[0, -1]:
        return Symbol.CROSS
    return Symbol.TRIANGLE if patch[-1, 0] and patch[-1, -1] else Symbol.CIRCLE
