"""Plain and grouped bars, upright or sideways."""

import math
from dataclasses import replace

from _chartbench.dataset.taxonomy import AxisCare
from _chartbench.generator.realistic.figure import (
    Axis,
    Bars,
    Direction,
    Figure,
    Layer,
    Notes,
    Numbers,
    Panel,
    Side,
)
from _chartbench.generator.realistic.figures.axes import category_axis, value_axis
from _chartbench.generator.realistic.figures.context import BusinessFigure, Context
from _chartbench.generator.realistic.figures.layout import bar_targets, business_figure, least_gap, require
from _chartbench.generator.realistic.styles.styling import COLORS, Styling
from _chartbench.generator.realistic.subjects.business import Table, Topic

_SHORTEST_BAR = 8
_NARROWEST_ROOM = 22  # for a bar with its share of the gaps
_LABEL_ROOM = 66  # that a value printed above a bar needs


def _varies_widely(topic: Topic) -> bool:
    """Bars stand on zero, so values that are all alike would show nothing."""
    return topic.spread < 0.5


def _sample_plain(context: Context) -> Table:
    rng = context.rng
    if rng.random() < 0.35:
        return context.tables.over_time(1, 12, _varies_widely)
    return context.tables.by_member(1, rng.randint(5, 10), _varies_widely)


def _sample_grouped(context: Context) -> Table:
    rng, series = context.rng, context.rng.choice((2, 2, 3, 3, 4))
    most = min(8, 18 // series)
    if rng.random() < 0.5:
        return context.tables.over_time(series, most, _varies_widely)
    return context.tables.by_member(min(series, 3), rng.randint(4, most), _varies_widely)


def _plot(table: Table, context: Context) -> Figure:
    rng, styling = context.rng, context.styling
    rows, columns = len(table.series), len(table.categories)
    fits_sideways = not table.is_sequence and context.height >= _NARROWEST_ROOM * rows * columns
    sideways = rng.random() < 0.5 and fits_sideways
    room = (context.height if sideways else context.width) / columns
    require(room >= _NARROWEST_ROOM * rows, f"there is no room for {rows * columns} bars")
    can_print = table.may_round and has_room_for_labels(table, context, rows, sideways=sideways)
    if prints := rng.random() < 0.45 and can_print:
        largest = max(map(max, table.values))
        table = replace(table, values=tuple(_as_printed(row, largest) for row in table.values))
    numbers = [value for row in table.values for value in row]
    values = value_axis(context, numbers, table.quantities[0], labelled=prints, horizontal=sideways)
    length = context.width if sideways else context.height
    require(
        table.may_hide or all(least_gap(values, length, (0, value)) >= _SHORTEST_BAR for value in numbers),
        "a bar is too short to see",
    )

    breadth = (styling.style.bar_share if rows == 1 else max(styling.style.bar_share, 0.76)) / rows
    bars = [
        Bars(
            name=name if rows > 1 else "",
            ink=styling.fill(row),
            positions=tuple(column + (row - (rows - 1) / 2) * breadth for column in range(columns)),
            starts=(0,) * columns,
            ends=table.values[row],
            breadth=breadth,
            horizontal=sideways,
            outline=styling.outline,
        )
        for row, name in enumerate(table.series)
    ]
    is_colored = styling.style.colored_bars and rows == 1 and not (table.is_sequence or styling.monochrome)
    layers: list[Layer] = [*(_in_own_colors(bars[0], styling) if is_colored else bars)]
    if prints:
        layers += [value_labels(layer, max(numbers), values, table, context) for layer in bars]
    categories = category_axis(context, table.categories, sideways=sideways)
    x, y = (values, categories) if sideways else (categories, values)
    panel = Panel(width=context.width, height=context.height, x=x, y=y, layers=tuple(layers))
    targets = [
        target for row, layer in enumerate(bars) for target in bar_targets(layer, panel, row, range(columns))
    ]
    if is_colored:
        targets = [
            replace(target, inks=(styling.fill(index % COLORS),)) for index, target in enumerate(targets)
        ]
    directions = [Direction.X if sideways else Direction.Y] * rows
    return business_figure(table, context, panel, targets, directions, prints_values=prints)


def _in_own_colors(bars: Bars, styling: Styling) -> list[Bars]:
    return [
        replace(bars, ink=styling.fill(index % COLORS), positions=(at,), starts=(0,), ends=(end,))
        for index, (at, end) in enumerate(zip(bars.positions, bars.ends, strict=True))
    ]


def has_room_for_labels(table: Table, context: Context, abreast: int, *, sideways: bool) -> bool:
    """Whether a value can be printed at the end of each bar, with `abreast` bars in each category."""
    if min(map(min, table.values)) <= 0:
        return False
    is_short = context.care is not None or max(map(sum, zip(*table.values, strict=True))) < 1e5
    needed = _LABEL_ROOM * (abreast + 0.3 * (abreast > 1)) * len(table.categories)
    return sideways or (is_short and context.width >= needed)


def _as_printed(values: Numbers, largest: float) -> Numbers:
    """To the same place as the third digit of the largest."""
    return tuple(round(value, 2 - math.floor(math.log10(largest))) for value in values)


def value_labels(bars: Bars, largest: float, axis: Axis, table: Table, context: Context) -> Notes:
    """`largest` is that of all the labels, which share their number of decimals."""
    decimals = max(0, 2 - math.floor(math.log10(largest / axis.multiplier)))
    numbers = (f"{end / axis.multiplier:,.{decimals}f}" for end in _as_printed(bars.ends, largest))
    texts = tuple(map(table.quantities[0].with_symbol, numbers))
    xs, ys = (bars.ends, bars.positions) if bars.horizontal else (bars.positions, bars.ends)
    side = Side.RIGHT if bars.horizontal else Side.ABOVE
    return Notes(texts=texts, xs=xs, ys=ys, side=side, color=context.styling.style.text)


BAR = BusinessFigure(sample=_sample_plain, plot=_plot, cares=(AxisCare.AXIS_MULTIPLIER,))
GROUPED_BAR = BusinessFigure(sample=_sample_grouped, plot=_plot, cares=(AxisCare.AXIS_MULTIPLIER,))
