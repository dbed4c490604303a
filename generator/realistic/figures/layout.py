"""What the figure types share: room between marks, the legend's place, and the texts round the panels."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from _chartbench.dataset.geometry import Rectangle
from _chartbench.generator.realistic.clues import Ink, MarkKind
from _chartbench.generator.realistic.figure import (
    MARKER_SIZE,
    Area,
    Axis,
    Bars,
    Cell,
    Direction,
    ErrorBars,
    Figure,
    Layer,
    LegendPlace,
    Line,
    Notes,
    Panel,
    Series,
    Side,
    Target,
    UnfairError,
)
from _chartbench.generator.realistic.figures.context import Context
from _chartbench.generator.realistic.styles.styling import LEGEND_INSET, LEGEND_LINE, Styling
from _chartbench.generator.realistic.subjects.business import Table

MARK_GAP = MARKER_SIZE + 4  # between the centres of marks that are read on one line
_CLEARANCE = MARKER_SIZE / 2 + 3  # between the legend and a mark's centre
_CORNERS = (LegendPlace.UPPER_RIGHT, LegendPlace.UPPER_LEFT, LegendPlace.LOWER_RIGHT, LegendPlace.LOWER_LEFT)


def least_gap(axis: Axis, length: float, values: Iterable[float]) -> float:
    """The smallest distance between any two of the values on the page."""
    places = sorted(length * axis.fraction_of(value) for value in values)
    return min((b - a for a, b in pairwise(places)), default=math.inf)


def point_targets(kind: MarkKind, line: Line, row: int, indices: Iterable[int]) -> list[Target]:
    """Asks for some points of a line, as one row of the answer."""
    cells = (Cell(row, column, line.ys[i], line.xs[i], line.ys[i]) for column, i in enumerate(indices))
    return [Target(kind=kind, inks=(line.ink,), cells=(cell,)) for cell in cells]


def bar_targets(bars: Bars, panel: Panel, row: int, indices: Iterable[int]) -> list[Target]:
    """Asks for some bars that stand on zero, as one row of the answer."""
    across, length = (panel.y, panel.height) if bars.horizontal else (panel.x, panel.width)
    breadth = length * bars.breadth / (across.high - across.low)
    cells = (bar_cell(bars, index, row, column, bars.ends[index]) for column, index in enumerate(indices))
    return [Target(kind=MarkKind.FILL, inks=(bars.ink,), cells=(cell,), breadth=breadth) for cell in cells]


def bar_cell(bars: Bars, index: int, row: int, column: int, value: float) -> Cell:
    at, end = bars.positions[index], bars.ends[index]
    return Cell(row, column, value, *((end, at) if bars.horizontal else (at, end)))


def shaded_span(context: Context, x: Axis, y: Axis, name: str = "") -> Area:
    """A pale band over the plot's whole height, between two ticks."""
    first = context.rng.randrange(len(x.ticks) - 1)
    color = context.rng.choice(("#7fc4ee", "#f2cf66", "#b0b0b0"))
    return Area(
        name=name,
        ink=Ink(color="#b0b0b0" if context.styling.monochrome else color),
        xs=x.ticks[first : first + 2],
        lows=(y.low, y.low),
        highs=(y.high, y.high),
        opacity=0.28,
    )


def with_legend(panel: Panel, styling: Styling) -> Panel:
    """In the style's place, or in a corner that no mark reaches, or else above the plot."""
    names = [entry.name for entry in panel.legend_entries]
    if not names:
        return panel
    entry_width = max(map(styling.width_of, names)) + LEGEND_LINE + 0.6 * styling.font_size
    place = styling.style.legend or (LegendPlace.RIGHT if not panel.framed else None)
    if place is None:
        size = entry_width + 12, 1.5 * styling.font_size * len(names) + 10
        place = next(_free_corners(panel, size), LegendPlace.TOP)
    if place not in (LegendPlace.TOP, LegendPlace.BOTTOM):
        return replace(panel, legend=place)
    rows = math.ceil(len(names) / max(1, (panel.width + 110) // (entry_width + 10)))
    return replace(panel, legend=place, legend_columns=math.ceil(len(names) / rows))


def business_figure(
    table: Table,
    context: Context,
    panel: Panel,
    targets: Iterable[Target],
    directions: Sequence[Direction],
    *,
    prints_values: bool = False,
) -> Figure:
    """`directions` has the axis of each series."""
    styling, subtitle = context.styling, ""
    if styling.style.editorial and panel.framed and not panel.right:
        if panel.y.categorical:
            subtitle, panel = panel.x.title, replace(panel, x=replace(panel.x, title=""))
        else:
            subtitle, panel = panel.y.title, replace(panel, y=replace(panel.y, title=""))
    title_room = (context.width + 90) * styling.font_size / styling.title_size
    return Figure(
        title=styling.wrap(table.title, title_room),
        subtitle=subtitle,
        footnote=table.footnote,
        panels=(with_legend(panel, styling),),
        domain=table.domain,
        unit=table.quantities[0].unit,
        series=tuple(
            Series(name=name, direction=way) for name, way in zip(table.series, directions, strict=True)
        ),
        categories=table.categories,
        targets=tuple(targets),
        prints_values=prints_values,
    )


def scientific_figure(
    context: Context,
    panel: Panel,
    targets: Iterable[Target],
    *,
    domain: str,
    unit: str,
    series: Iterable[Series],
    categories: Iterable[str],
    footnote: str = "",
    remark: str = "",
) -> Figure:
    """One panel without a title, which often keeps the letter that it had in its paper."""
    letter = context.rng.choice(("(a)", "(b)", "(c)", "A", "B", "d")) if context.rng.random() < 0.4 else ""
    panel = with_legend(replace(panel, letter=letter), context.styling)
    if context.rng.random() < 0.6 and remark:
        panel = _with_remark(panel, remark, context.styling)
    return Figure(
        footnote=footnote,
        panels=(panel,),
        domain=domain,
        unit=unit,
        series=tuple(series),
        categories=tuple(categories),
        targets=tuple(targets),
    )


def require(condition: bool, reason: str) -> None:
    if not condition:
        raise UnfairError(reason)


def _with_remark(panel: Panel, remark: str, styling: Styling) -> Panel:
    """A note of the conditions, if a corner is free for it."""
    size = styling.width_of(remark) + 8, 1.5 * styling.font_size
    for corner in _free_corners(panel, size):
        if corner is not panel.legend:
            left, bottom, right, top = _corner(corner, size, panel)
            x, y = (
                panel.x.value_at((left + right) / 2 / panel.width),
                panel.y.value_at((bottom + top) / 2 / panel.height),
            )
            note = Notes(texts=(remark,), xs=(x,), ys=(y,), side=Side.CENTER, color=styling.style.text)
            return replace(panel, layers=(*panel.layers, note))
    return panel


def _free_corners(panel: Panel, size: tuple[float, float]) -> Iterator[LegendPlace]:
    marks = [box for layer in panel.layers for box in _boxes(layer, panel)]
    for place in _CORNERS:
        corner = _corner(place, size, panel)
        if not any(_meet(corner, box) for box in marks):
            yield place


def _corner(place: LegendPlace, size: tuple[float, float], panel: Panel) -> Rectangle:
    """With y upwards, as in `_boxes`."""
    width, height = (side + LEGEND_INSET + _CLEARANCE for side in size)
    left = 0 if place in (LegendPlace.UPPER_LEFT, LegendPlace.LOWER_LEFT) else panel.width - width
    bottom = 0 if place in (LegendPlace.LOWER_LEFT, LegendPlace.LOWER_RIGHT) else panel.height - height
    return left, bottom, left + width, bottom + height


def _boxes(layer: Layer, panel: Panel) -> Iterator[Rectangle]:
    """Rectangles that together cover a layer's marks. Translucent bands may lie under a legend."""
    y_axis = panel.right if panel.right and isinstance(layer, Line) and layer.on_right_axis else panel.y
    for xs, ys in _extents(layer):
        across = [panel.width * panel.x.fraction_of(x) for x in xs]
        up = [panel.height * y_axis.fraction_of(y) for y in ys]
        yield min(across), min(up), max(across), max(up)


def _extents(layer: Layer) -> Iterator[tuple[Sequence[float], Sequence[float]]]:
    match layer:
        case Bars():
            for at, *ends in zip(layer.positions, layer.starts, layer.ends, strict=True):
                sides = [at - layer.breadth / 2, at + layer.breadth / 2]
                yield (ends, sides) if layer.horizontal else (sides, ends)
        case Line() if layer.width:
            yield from zip(pairwise(layer.xs), pairwise(layer.ys), strict=True)
        case Line():
            yield from (([x], [y]) for x, y in zip(layer.xs, layer.ys, strict=True))
        case Area() if layer.opacity == 1:
            for xs, lows, highs in zip(*map(pairwise, (layer.xs, layer.lows, layer.highs)), strict=True):
                yield xs, lows + highs
        case ErrorBars():
            yield from (([x], ends) for x, *ends in zip(layer.xs, layer.lows, layer.highs, strict=True))


def _meet(first: Rectangle, second: Rectangle) -> bool:
    return all(first[i] <= second[i + 2] and second[i] <= first[i + 2] for i in (0, 1))
