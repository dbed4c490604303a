"""A scatter plot with free x. It asks for both coordinates of every point of one series."""

from collections.abc import Sequence
from random import Random

from _chartbench.dataset.geometry import Point
from _chartbench.dataset.taxonomy import AxisCare
from _chartbench.generator.realistic.clues import Ink, MarkKind
from _chartbench.generator.realistic.figure import Cell, Direction, Figure, Line, Panel, Series, Target
from _chartbench.generator.realistic.figures.axes import number_axis, steps, value_axis
from _chartbench.generator.realistic.figures.context import Context, ScientificFigure
from _chartbench.generator.realistic.figures.layout import MARK_GAP, least_gap, require, scientific_figure
from _chartbench.generator.realistic.subjects.sampling import choose_subject, rounded, sample_size
from _chartbench.generator.realistic.subjects.science import RESPONSES, Response

_LEAST_STEP = 22  # along x between asked points, so that their order is plain


def _cloud(rng: Random, subject: Response, size: float, count: int) -> tuple[list[Point], list[Point]]:
    """Points, and the curve that they scatter about."""
    (first, last, _), shape, level = subject.ticks, subject.shape(rng), rng.uniform(0.45, 0.85)

    def point(at: float, noise: float = 1) -> Point:
        y = subject.base + subject.sign * size * level * shape(at) * noise
        return rounded(first + at * (last - first)), rounded(y, size)

    points = [point((index + rng.uniform(0.1, 0.9)) / count, rng.uniform(0.8, 1.2)) for index in range(count)]
    return points, [point(index / 40) for index in range(1, 40)]


def _line(name: str, ink: Ink, points: Sequence[Point], width: float) -> Line:
    xs, ys = zip(*points, strict=True)
    return Line(name=name, ink=ink, xs=xs, ys=ys, width=width)


def _plot(context: Context) -> Figure:
    rng, locale, width, height = context.rng, context.locale, context.width, context.height
    subject = choose_subject(rng, RESPONSES, context.care)
    size = sample_size(rng, subject, context.care)
    counts = rng.randint(5, 7), *(rng.randint(10, 24) for _ in range(rng.randint(1, 2)))
    clouds, trends = map(list, zip(*(_cloud(rng, subject, size, count) for count in counts), strict=True))
    if rng.random() < 0.55:
        trends = []
    quantity = locale.quantities[subject.y]
    x = number_axis(context, steps(*subject.ticks), locale.quantities[subject.x], 0.2)
    y = value_axis(
        context,
        [y for cloud in clouds + trends for _, y in cloud],
        quantity,
        from_zero=False,
        headroom=0.05 if quantity.unit == "%" else rng.uniform(0.05, 0.3),
        scientific=True,
    )
    asked = clouds[0]
    require(least_gap(x, width, [at for at, _ in asked]) >= _LEAST_STEP, "two points are above one another")
    require(all(y.is_clear(value) for _, value in asked), "a point lies on the frame")

    def is_clear(point: Point) -> bool:
        return all(
            max(least_gap(x, width, (point[0], other[0])), least_gap(y, height, (point[1], other[1])))
            >= MARK_GAP + 2
            for other in asked
        )

    clouds[1:] = [list(filter(is_clear, cloud)) for cloud in clouds[1:]]
    require(all(clouds), "a series has no points left")
    order, hollow = rng.sample(range(len(clouds)), len(clouds)), rng.random() < 0.4
    styling, names = context.styling, locale.groups[subject.group].members
    layers = [
        _line(names[i], styling.marker(i, hollow=hollow), clouds[index], 0) for i, index in enumerate(order)
    ]
    fits = [
        _line("", Ink(color=styling.color(i), dash=(5, 3)), trends[index], 1)
        for i, index in enumerate(order)
        if trends
    ]
    layer = layers[order.index(0)]
    cells = tuple(
        Cell(row, column, point[row], *point) for row in (0, 1) for column, point in enumerate(asked)
    )
    return scientific_figure(
        context,
        Panel(width=width, height=height, x=x, y=y, layers=(*fits, *layers)),
        [Target(kind=MarkKind.CLOUD, inks=(layer.ink,), cells=cells)],
        domain=subject.domain,
        unit=quantity.unit,
        series=(Series(name="x", direction=Direction.X), Series(name="y")),
        categories=[f"{layer.name}, point {number}" for number in range(1, len(asked) + 1)],
        remark=subject.remark,
    )


SCATTER = ScientificFigure(
    plot=_plot, cares=(AxisCare.AXIS_MULTIPLIER, AxisCare.AXIS_OFFSET, AxisCare.REVERSED_AXIS)
)
