"""Charts laid out round a centre: pie and radar. Turns are counted clockwise from twelve o'clock."""

import math
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from _chartbench.dataset.geometry import AxisKind, Point
from _chartbench.dataset.taxonomy import Scale
from _chartbench.generator.core.charts import lines
from _chartbench.generator.core.charts.page import (
    GAP,
    numerals,
    open_page,
    series_colors,
    series_legend,
    write,
)
from _chartbench.generator.core.layout.axes import Ruler, fit_ruler, resolution_at
from _chartbench.generator.core.spec import ChartSpec
from _chartbench.generator.drawing.colors import blend
from _chartbench.generator.drawing.fonts import SMALLEST_TYPE, line_height
from _chartbench.generator.drawing.scene import Box, Cell, Drawing, Frame, Line, Polygon, Shape, Spot

_ANCHOR_REACH = 0.85  # of a pie's radius
_LABEL_REACH = 0.62
_CHORDS = 120  # in a whole circle


@dataclass(frozen=True, slots=True)
class _Dial:
    centre: Point
    radius: float

    @classmethod
    def inside(cls, room: Box, beside: float, above: float) -> "_Dial":
        x, y = room.centre
        return cls((round(x), round(y)), int(min(room.width / 2 - beside, room.height / 2 - above)))

    @property
    def box(self) -> Box:
        return Box.beside(self.centre, 2 * self.radius, 2 * self.radius)

    def point(self, turn: float, reach: float = 1) -> Point:
        (x, y), length = self.centre, reach * self.radius
        return x + length * math.sin(math.tau * turn), y - length * math.cos(math.tau * turn)

    def arc(self, start: float, end: float, reach: float = 1) -> list[Point]:
        chords = math.ceil(_CHORDS * (end - start)) or 1
        return [self.point(start + (end - start) * index / chords, reach) for index in range(chords + 1)]

    def outside(self, turn: float, gap: float) -> tuple[Point, Point]:
        """The point and side at which a text clears the rim."""
        dx, dy = math.sin(math.tau * turn), -math.cos(math.tau * turn)
        side = (max(-1, min(1, 2.5 * dx)), max(-1, min(1, 1.5 * dy)))
        return self.point(turn, 1 + gap / self.radius), side


def pie(spec: ChartSpec) -> Drawing:
    style, shares = spec.style, spec.values[0]
    colors = series_colors(spec, len(shares))
    page = open_page(spec, list(zip(spec.subject.categories, colors, strict=True)))
    dial = _Dial.inside(page.plot, 4 * style.type_size, line_height(style.type_size) + GAP)
    turns = [total / 100 for total in accumulate(shares, initial=0.0)]
    resolution = 100 / (math.tau * _ANCHOR_REACH * dial.radius)
    marks: list[Shape] = []
    cells = []
    for (start, end), color in zip(pairwise(turns), colors, strict=True):
        marks.append(Polygon([dial.centre, *dial.arc(start, end)], color))
        middle = (start + end) / 2
        spots = [Spot(*dial.outside(middle, GAP), page.plot)]
        if math.tau * _LABEL_REACH * dial.radius * (end - start) > 5 * style.type_size:  # room on the slice
            spots.insert(0, Spot(dial.point(middle, _LABEL_REACH), (0, 0), dial.box, color))
        cells.append(Cell(dial.point(end, _ANCHOR_REACH), dial.centre, resolution, spots))
    marks += [Line([dial.centre, dial.point(turn, 1.01)], style.backdrop.canvas, 2) for turn in turns[1:]]
    axis = Ruler(Scale.LINEAR, (0.0, 100.0)).to_axis(AxisKind.ANGLE, dial.centre, dial.point(0))
    return Drawing(
        frame=replace(page, plot=dial.box),
        marks=marks,
        cells=[cells],
        colors=colors,
        axes=[axis],
        mark_size=2 * dial.radius,
        kept_clear=[Box(*dial.centre, *dial.centre)],
        background=style.backdrop.canvas,
    )


def radar(spec: ChartSpec) -> Drawing:
    style, categories = spec.style, spec.subject.categories
    page, line = open_page(spec, series_legend(spec)), line_height(style.type_size)
    caption = write(style, spec.subject.quantities[0].caption, (page.plot.left, page.plot.bottom), (1, -1))
    widest = max(style.font.width(name, style.type_size) for name in categories)
    dial = _Dial.inside(page.plot, widest + 2 * GAP, line + 2 * GAP)
    ruler = fit_ruler(spec, spec.numbers, most_steps=5)
    axis = ruler.to_axis(AxisKind.RADIUS, dial.centre, dial.point(0))
    turns = [index / len(categories) for index in range(len(categories))]

    web = blend(style.backdrop.plot, style.backdrop.ink, 0.28)  # the only scale, so it must not be faint
    shapes = [*page.shapes, Polygon(dial.arc(0, 1), style.backdrop.plot)]
    shapes += [Line([dial.centre, dial.point(turn)], web, 1.5) for turn in turns]
    texts = [*page.texts, caption]
    texts += [
        write(style, name, *dial.outside(t, GAP + 2)) for name, t in zip(categories, turns, strict=True)
    ]
    size = max(SMALLEST_TYPE, round(0.8 * style.type_size))
    for tick, numeral in zip(ruler.ticks[1:], numerals(spec, ruler.ticks[1:]), strict=True):
        reach = axis.fraction_of(tick)
        shapes.append(Line(dial.arc(0, 1, reach), web, 1.5))
        # Between two spokes, where no marker is; the lowest pair leaves the most room.
        between = (len(turns) // 2 + 0.5) / len(turns)
        texts.append(
            write(style, numeral, dial.point(between, reach), size=size)._replace(plate=style.backdrop.plot)
        )

    def cell(turn: float, value: float) -> Cell:
        anchor = dial.point(turn, axis.fraction_of(value))
        return Cell(anchor, dial.point(turn), resolution_at(axis, value), lines.spots_around(anchor))

    cells = [list(map(cell, turns, series)) for series in spec.values]
    colors = series_colors(spec, len(cells))
    outlines: list[Shape] = [
        Line([cell.anchor for cell in (*row, row[0])], color, lines.LINE_WIDTH)
        for row, color in zip(cells, colors, strict=True)
    ]
    return Drawing(
        frame=Frame(plot=dial.box, shapes=shapes, texts=texts),
        marks=outlines + lines.markers(spec, cells, colors),
        cells=cells,
        colors=colors,
        axes=[axis],
        mark_size=lines.MARKER_SIZE,
        clearance=lines.MARKER_CLEARANCE,
    )
