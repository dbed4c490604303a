"""Stacked bars, and plain or stacked areas. The answer is the size of each segment."""

from itertools import accumulate

from _chartbench.dataset.taxonomy import AxisCare
from _chartbench.generator.realistic.clues import MarkKind
from _chartbench.generator.realistic.figure import (
    Area,
    Axis,
    Bars,
    Cell,
    Direction,
    Figure,
    Numbers,
    Panel,
    Target,
)
from _chartbench.generator.realistic.figures.axes import category_axis, value_axis
from _chartbench.generator.realistic.figures.business.bars import (
    has_room_for_labels,
    value_labels,
)
from _chartbench.generator.realistic.figures.context import BusinessFigure, Context
from _chartbench.generator.realistic.figures.layout import bar_cell, business_figure, least_gap, require
from _chartbench.generator.realistic.subjects.business import Table

_THINNEST_SEGMENT = 14
_AREA_STRIP = 3  # the breadth over which an area is read


def _sample_bars(context: Context) -> Table:
    series = context.rng.randint(2, 4)
    return context.tables.over_time(series, min(9, 24 // series), lambda topic: topic.additive)


def _sample_area(context: Context) -> Table:
    series = context.rng.choice((1, 2, 2, 3, 3))
    return context.tables.over_time(series, min(12, 24 // series), lambda topic: topic.additive)


def _stack(
    table: Table, context: Context, *, sideways: bool = False, labelled: bool = False
) -> tuple[Axis, list[Numbers]]:
    """The value axis, and the edges of the segments from zero upwards."""
    require(min(map(min, table.values)) > 0, "a stack cannot show a value of zero or less")
    stacks = [tuple(accumulate(column, initial=0.0)) for column in zip(*table.values, strict=True)]
    axis = value_axis(
        context, [stack[-1] for stack in stacks], table.quantities[0], horizontal=sideways, labelled=labelled
    )
    length = context.width if sideways else context.height
    require(
        all(least_gap(axis, length, stack) >= _THINNEST_SEGMENT for stack in stacks),
        "a segment is too thin to see",
    )
    return axis, list(zip(*stacks, strict=True))


def _plot_bars(table: Table, context: Context) -> Figure:
    styling, columns = context.styling, range(len(table.categories))
    sideways = context.rng.random() < 0.3
    shows_totals = context.rng.random() < 0.5 and has_room_for_labels(table, context, 1, sideways=sideways)
    values, edges = _stack(table, context, sideways=sideways, labelled=shows_totals)
    layers = tuple(
        Bars(
            name=name,
            ink=styling.fill(row),
            positions=tuple(columns),
            starts=edges[row],
            ends=edges[row + 1],
            breadth=styling.style.bar_share,
            horizontal=sideways,
            outline=styling.outline,
        )
        for row, name in enumerate(table.series)
    )
    targets = [
        Target(
            kind=MarkKind.FILL,
            inks=tuple(bars.ink for bars in layers),
            cells=tuple(
                bar_cell(bars, column, row, column, table.values[row][column])
                for row, bars in enumerate(layers)
            ),
            breadth=styling.style.bar_share * (context.height if sideways else context.width) / len(columns),
        )
        for column in columns
    ]
    categories = category_axis(context, table.categories, sideways=sideways)
    x, y = (values, categories) if sideways else (categories, values)
    totals = (value_labels(layers[-1], max(edges[-1]), values, table, context),) if shows_totals else ()
    panel = Panel(width=context.width, height=context.height, x=x, y=y, layers=layers + totals)
    return business_figure(
        table, context, panel, targets, [Direction.X if sideways else Direction.Y] * len(layers)
    )


def _plot_area(table: Table, context: Context) -> Figure:
    styling, columns = context.styling, range(len(table.categories))
    require(table.is_sequence and len(columns) > 2, "an area needs three or more categories in a sequence")
    values, edges = _stack(table, context)
    layers = tuple(
        Area(
            name=name if len(table.series) > 1 else "",
            ink=styling.fill(row),
            xs=tuple(columns),
            lows=edges[row],
            highs=edges[row + 1],
            outline=styling.outline,
        )
        for row, name in enumerate(table.series)
    )
    targets = [
        Target(
            kind=MarkKind.FILL,
            inks=tuple(area.ink for area in layers),
            cells=tuple(
                Cell(row, column, table.values[row][column], column, area.highs[column])
                for row, area in enumerate(layers)
            ),
            breadth=_AREA_STRIP,
            inset={columns[0]: _AREA_STRIP, columns[-1]: -_AREA_STRIP}.get(column, 0),
        )
        for column in columns
    ]
    categories = category_axis(context, table.categories)
    panel = Panel(width=context.width, height=context.height, x=categories, y=values, layers=layers)
    return business_figure(table, context, panel, targets, [Direction.Y] * len(layers))


STACKED_BAR = BusinessFigure(sample=_sample_bars, plot=_plot_bars, cares=(AxisCare.AXIS_MULTIPLIER,))
AREA = BusinessFigure(sample=_sample_area, plot=_plot_area, cares=(AxisCare.AXIS_MULTIPLIER,))
