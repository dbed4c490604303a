"""The plot of every chart that has a category axis and a straight value axis, whichever way they run."""

from collections.abc import Sequence
from dataclasses import dataclass

from _chartbench.dataset.geometry import Axis, AxisKind, Point
from _chartbench.generator.core.charts.page import (
    GAP,
    Legend,
    numerals,
    open_page,
    tick_room,
    write,
    write_upward,
)
from _chartbench.generator.core.layout.axes import MOST_STEPS, Ruler, fit_ruler, resolution_at
from _chartbench.generator.core.sampling.styles import Grid, Style
from _chartbench.generator.core.spec import ChartSpec
from _chartbench.generator.drawing.fonts import line_height
from _chartbench.generator.drawing.scene import Box, Cell, Frame, Line, Polygon, Shape, Spot, Text

TICK = 6  # pixels


@dataclass(frozen=True, slots=True)
class Plane:
    """Turns a place along the category axis, in pixels, and a value into a point."""

    frame: Frame
    axes: list[Axis]
    places: list[float]  # the middle of each category
    pitch: float  # from one category to the next

    @property
    def horizontal(self) -> bool:
        return self.axes[0].kind is AxisKind.X

    @property
    def base(self) -> float:
        """The value at which bars start."""
        return max(self.axes[0].low, 0)

    def point(self, place: float, value: float, axis: int = 0) -> Point:
        plot, fraction = self.frame.plot, self.axes[axis].fraction_of(value)
        if self.horizontal:
            return plot.left + fraction * plot.width, place
        return place, plot.bottom - fraction * plot.height

    def bar(self, place: float, breadth: float, start: float, end: float) -> Box:
        """A bar with its sides on whole pixels, for sharpness, and its ends at the exact values."""
        near, far = round(place - breadth / 2), round(place + breadth / 2)
        return Box.spanning(self.point(near, start), self.point(far, end))

    def lane(self, place: float, breadth: float) -> Box:
        """A strip along the whole value axis."""
        return self.bar(place, breadth, self.axes[0].low, self.axes[0].high)

    def cell(self, place: float, value: float, spots: Sequence[Spot], axis: int = 0) -> Cell:
        slot = self.point(place, self.axes[axis].low, axis)
        return Cell(self.point(place, value, axis), slot, resolution_at(self.axes[axis], value), spots)


def upright_plane(spec: ChartSpec, legend: Legend, *shown: Sequence[float]) -> Plane:
    """Categories along the bottom. `shown` holds the positions on the left axis, and on any right one."""
    style, page = spec.style, open_page(spec, legend)
    room, line = page.plot, line_height(style.type_size)
    left = round(room.left + line + GAP + tick_room(spec) + TICK)
    right = round(room.right - (line + GAP + tick_room(spec, 1) + TICK if len(shown) > 1 else GAP))
    bottom, names = names_below(spec, left, right, room.bottom)
    plot = Box(left, round(room.top + line / 2 + 4), right, bottom)
    places, pitch = spread(left, right, len(spec.subject.categories))

    rulers = [fit_ruler(spec, positions) for positions in shown]
    edges = (left, right)[: len(rulers)]
    axes = [r.to_axis(AxisKind.Y, (x, bottom), (x, plot.top)) for r, x in zip(rulers, edges, strict=True)]
    shapes = [*page.shapes, *_backing(style, plot, axes[0], rulers[0], both_sides=len(axes) > 1)]
    shapes += [_rule((x, bottom), (x, bottom + TICK), style.backdrop.ink) for x in places]
    texts = page.texts + names
    for index, (axis, ruler) in enumerate(zip(axes, rulers, strict=True)):
        ticks, captions = upright_scale(spec, axis, ruler, index, side=1 if index else -1)
        shapes += ticks
        texts += captions
    return Plane(Frame(plot=plot, shapes=shapes, texts=texts), axes, places, pitch)


def sideways_plane(spec: ChartSpec, legend: Legend, shown: Sequence[float]) -> Plane:
    """Categories down the left side."""
    style, page, categories = spec.style, open_page(spec, legend), spec.subject.categories
    room, line, ink = page.plot, line_height(style.type_size), style.backdrop.ink
    names_width = max(style.font.width(name, style.type_size) for name in categories)
    title_width = line + GAP if style.category_title else 0
    left = round(room.left + title_width + names_width + TICK + 4)
    bottom = round(room.bottom - 2 * line - GAP - TICK)
    plot = Box(left, round(room.top + 4), round(room.right - tick_room(spec) / 2), bottom)
    places, pitch = spread(plot.top, bottom, len(categories))

    numerals_across = int(plot.width / (tick_room(spec) + GAP))
    ruler = fit_ruler(spec, shown, most_steps=max(4, min(MOST_STEPS, numerals_across)))
    axis = ruler.to_axis(AxisKind.X, (left, bottom), (plot.right, bottom))
    shapes, texts = [*page.shapes, *_backing(style, plot, axis, ruler)], list(page.texts)
    for name, y in zip(categories, places, strict=True):
        shapes.append(_rule((left - TICK, y), (left, y), ink))
        texts.append(write(style, name, (left - TICK - 4, y), (-1, 0)))
    for tick, numeral in zip(ruler.ticks, numerals(spec, ruler.ticks), strict=True):
        x = left + axis.fraction_of(tick) * plot.width
        shapes.append(_rule((x, bottom), (x, bottom + TICK), ink))
        texts.append(write(style, numeral, (x, bottom + TICK + 2), (0, 1)))
    texts.append(write(style, spec.subject.quantities[0].caption, (plot.centre[0], room.bottom), (0, -1)))
    if style.category_title:
        middle = (room.left, plot.centre[1])
        texts.append(write_upward(style, spec.subject.category_title, middle, (1, 0), plot.height))
    return Plane(Frame(plot=plot, shapes=shapes, texts=texts), [axis], places, pitch)


def spread(start: float, end: float, count: int) -> tuple[list[float], float]:
    """The middles of `count` equal parts, and a part's length."""
    pitch = (end - start) / count
    return [start + pitch * (index + 0.5) for index in range(count)], pitch


def names_below(spec: ChartSpec, left: float, right: float, floor: float) -> tuple[int, list[Text]]:
    """The categories' names, wrapped and shrunk to fit, and where the plot above them must end."""
    style, categories = spec.style, spec.subject.categories
    places, pitch = spread(left, right, len(categories))
    texts = []
    if style.category_title:
        texts.append(write(style, spec.subject.category_title, ((left + right) / 2, floor), (0, -1)))
        floor = texts[0].box.top - 4
    wrap = any(style.font.width(name, style.type_size) > pitch - GAP for name in categories)
    lines = [name.split() if wrap else [name] for name in categories]
    size = style.font.size_to_fit([word for name in lines for word in name], pitch - GAP, style.type_size)
    top = round(floor - line_height(size) * max(map(len, lines)))
    for x, name in zip(places, lines, strict=True):
        texts += [write(style, w, (x, top + i * line_height(size)), (0, 1), size) for i, w in enumerate(name)]
    return top - TICK - 2, texts


def upright_scale(
    spec: ChartSpec, axis: Axis, ruler: Ruler, index: int, *, side: int, offset: float = 0
) -> tuple[list[Shape], list[Text]]:
    """The ticks, numerals and caption of the `index`th value axis, `offset` pixels to one side of it."""
    style = spec.style
    (x, bottom), (_, top) = axis.point_low, axis.point_high
    x += side * offset
    shapes: list[Shape] = []
    texts = []
    for tick, numeral in zip(ruler.ticks, numerals(spec, ruler.ticks, index), strict=True):
        y = bottom + axis.fraction_of(tick) * (top - bottom)
        shapes.append(_rule((x, y), (x + side * TICK, y), style.backdrop.ink))
        texts.append(write(style, numeral, (x + side * (TICK + 3), y), (side, 0)))
    beyond = x + side * (TICK + GAP + max(text.box.width for text in texts))
    caption = spec.subject.quantities[index].caption
    texts.append(write_upward(style, caption, (beyond, (top + bottom) / 2), (side, 0), bottom - top))
    return shapes, texts


def _backing(style: Style, plot: Box, axis: Axis, ruler: Ruler, *, both_sides: bool = False) -> list[Shape]:
    """The plot's background, grid, zero line and spines."""
    backdrop = style.backdrop
    shapes: list[Shape] = [Polygon(plot.corners, backdrop.plot)] if backdrop.plot != backdrop.canvas else []
    for tick in ruler.ticks[1:]:
        fraction = axis.fraction_of(tick)
        x, y = plot.left + fraction * plot.width, plot.bottom - fraction * plot.height
        upright = axis.kind is AxisKind.Y
        start, end = ((plot.left, y), (plot.right, y)) if upright else ((x, plot.top), (x, plot.bottom))
        if tick == 0:
            shapes.append(_rule(start, end, backdrop.ink))
        elif style.grid is not Grid.NONE:
            shapes.append(_rule(start, end, backdrop.grid, dashed=style.grid is Grid.DASHED))
    top_left, top_right, bottom_right, bottom_left = plot.grown(0.5).corners
    spines = [top_left, bottom_left, bottom_right]
    if style.boxed:
        spines += [top_right, top_left]
    elif both_sides:
        spines.append(top_right)
    return [*shapes, Line(spines, backdrop.ink)]


def _rule(start: Point, end: Point, color: str, *, dashed: bool = False) -> Line:
    """A line one pixel wide, moved to the middle of the pixels it runs through, to be sharp."""
    return Line([(int(x) + 0.5, int(y) + 0.5) for x, y in (start, end)], color, dashed=dashed)
