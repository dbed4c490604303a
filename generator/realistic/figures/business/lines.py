"""Lines over time, named in a legend or at their ends, and a line over bars on a second axis."""

from dataclasses import replace

from _chartbench.dataset.taxonomy import AxisCare
from _chartbench.generator.realistic.clues import Ink, MarkKind
from _chartbench.generator.realistic.figure import Bars, Direction, Figure, Layer, Line, Notes, Panel, Side
from _chartbench.generator.realistic.figures.axes import category_axis, value_axis
from _chartbench.generator.realistic.figures.context import BusinessFigure, Context
from _chartbench.generator.realistic.figures.layout import (
    MARK_GAP,
    bar_targets,
    business_figure,
    least_gap,
    point_targets,
    require,
)
from _chartbench.generator.realistic.styles.catalog import Frame
from _chartbench.generator.realistic.subjects.business import Table

_LABEL_HEIGHT = 21  # of a name at a line's end, in the largest type


def _sample_lines(context: Context) -> Table:
    series = context.rng.choice((1, 2, 2, 3, 3, 4))
    return context.tables.over_time(series, min(12, 28 // series), lambda topic: True)


def _plot_lines(table: Table, context: Context) -> Figure:
    rng, styling, columns = context.rng, context.styling, range(len(table.categories))
    require(table.is_sequence and len(columns) > 2, "a line needs three or more categories in a sequence")
    numbers = [value for row in table.values for value in row]
    from_zero = rng.random() < 0.6 and min(numbers) < 0.6 * max(numbers)
    y = value_axis(context, numbers, table.quantities[0], from_zero=from_zero)
    gaps = [least_gap(y, context.height, column) for column in zip(*table.values, strict=True)]
    require(min(gaps) >= MARK_GAP, "two lines meet at a category")

    is_several = len(table.series) > 1
    marked = rng.random() < 0.55 or styling.monochrome or not all(map(y.is_clear, numbers))
    named_at_end = (
        rng.random() < 0.6
        and is_several
        and gaps[-1] >= _LABEL_HEIGHT
        and styling.style.frame is not Frame.BOX
    )
    lines = [
        Line(
            name=name if is_several and not named_at_end else "",
            ink=styling.marker(row) if marked else Ink(color=styling.color(row)),
            xs=tuple(columns),
            ys=table.values[row],
            width=min(styling.style.line_width, 1.6) if styling.monochrome else styling.style.line_width,
        )
        for row, name in enumerate(table.series)
    ]
    layers: list[Layer] = [*lines]
    x = category_axis(context, table.categories)
    if named_at_end:
        x = replace(x, high=columns[-1] + 7 * len(columns) / context.width)
        layers += [
            Notes(texts=(name,), xs=(x.high,), ys=line.ys[-1:], side=Side.RIGHT, color=line.ink.color)
            for name, line in zip(table.series, lines, strict=True)
        ]
    panel = Panel(width=context.width, height=context.height, x=x, y=y, layers=tuple(layers))
    kind = MarkKind.MARKER if marked else MarkKind.LINE
    targets = [target for row, line in enumerate(lines) for target in point_targets(kind, line, row, columns)]
    return business_figure(table, context, panel, targets, [Direction.Y] * len(lines))


def _plot_dual_axis(table: Table, context: Context) -> Figure:
    styling, locale, columns = context.styling, context.locale, range(len(table.categories))
    require(
        len(table.series) == len(table.quantities) == 2,
        "dual axes need two series, each with its own quantity",
    )
    (amounts, rates), height = table.values, context.height
    require(min(amounts) > 0.05 * max(amounts), "a bar is too short to see")
    left = value_axis(context, amounts, table.quantities[0], headroom=0.15)
    from_zero = context.rng.random() < 0.5
    right = value_axis(
        replace(context, care=None), rates, table.quantities[1], from_zero=from_zero, beside=left
    )
    require(
        right.high <= 100 or table.quantities[1].unit != "%" or max(rates) > 95,
        "a percentage axis ends above 100",
    )
    gaps = (
        abs(left.fraction_of(a) - right.fraction_of(b)) * height for a, b in zip(amounts, rates, strict=True)
    )
    require(min(gaps) >= MARK_GAP, "a marker covers the end of a bar")
    bars = Bars(
        name=locale.left_axis.format(name=table.series[0]),
        ink=styling.pale_fill(),
        positions=tuple(columns),
        starts=(0,) * len(columns),
        ends=amounts,
        breadth=styling.style.bar_share,
        outline=styling.outline,
    )
    line = Line(
        name=locale.right_axis.format(name=table.series[1]),
        ink=replace(styling.marker(1), hollow=False),
        xs=tuple(columns),
        ys=rates,
        width=2,
        on_right_axis=True,
    )
    x = category_axis(context, table.categories)
    panel = Panel(width=context.width, height=height, x=x, y=left, right=right, layers=(bars, line))
    targets = bar_targets(bars, panel, 0, columns) + point_targets(MarkKind.MARKER, line, 1, columns)
    return business_figure(table, context, panel, targets, (Direction.Y, Direction.RIGHT))


LINE = BusinessFigure(
    sample=_sample_lines, plot=_plot_lines, cares=(AxisCare.AXIS_MULTIPLIER, AxisCare.REVERSED_AXIS)
)
DUAL_AXIS = BusinessFigure(
    sample=lambda context: context.tables.with_rate(10),
    plot=_plot_dual_axis,
    cares=(AxisCare.AXIS_MULTIPLIER,),
)
