"""A donut of shares in percent."""

import math
from dataclasses import replace
from itertools import accumulate, pairwise

from _chartbench.generator.realistic.clues import MarkKind
from _chartbench.generator.realistic.figure import (
    HOLE,
    Axis,
    Cell,
    Direction,
    Figure,
    Layer,
    Notes,
    Panel,
    Side,
    Slice,
    Target,
)
from _chartbench.generator.realistic.figures.context import BusinessFigure, Context
from _chartbench.generator.realistic.figures.layout import business_figure, require
from _chartbench.generator.realistic.subjects.business import Table

_SMALLEST_SHARE = 5
_LABEL_RADIUS = 1.25  # in radii


def _plot(table: Table, context: Context) -> Figure:
    styling, shares = context.styling, table.values[0]
    require(
        len(table.series) == 1 and abs(sum(shares) - 100) < 0.01,
        "a donut needs one series that adds up to 100",
    )
    require(min(shares) >= _SMALLEST_SHARE, "a slice is too thin to see")
    prints = context.rng.random() < 0.4 and table.may_round
    if prints:
        shares = tuple(round(share, 1) for share in shares[:-1])
        shares += (round(100 - sum(shares), 1),)
        table = replace(table, values=(shares,))
    spans = list(pairwise(accumulate(shares, initial=0.0)))
    slices = [
        Slice(
            name=name,
            ink=styling.fill(index),
            start=start,
            end=end,
            outline=styling.outline or styling.style.paper,
        )
        for index, (name, (start, end)) in enumerate(zip(table.categories, spans, strict=True))
    ]
    layers: list[Layer] = [*slices]
    if prints:
        xs, ys = zip(*(_point((start + end) / 2, _LABEL_RADIUS) for start, end in spans), strict=True)
        texts = tuple(f"{share:.1f}%" for share in shares)
        layers.append(Notes(texts=texts, xs=xs, ys=ys, side=Side.CENTER, color=styling.style.text))
    reach, side = (1.42, context.height + 70) if prints else (1.05, context.height)
    axis = Axis(low=-reach, high=reach)
    panel = Panel(width=side, height=side, x=axis, y=axis, framed=False, layers=tuple(layers))
    cells = tuple(Cell(0, i, share, *_point(spans[i][1], (1 + HOLE) / 2)) for i, share in enumerate(shares))
    ring = Target(
        kind=MarkKind.RING,
        inks=tuple(part.ink for part in slices),
        cells=cells,
        breadth=(1 - HOLE) * side / (2 * reach),
    )
    return business_figure(table, context, panel, [ring], [Direction.ANGLE], prints_values=prints)


def _point(percent: float, radius: float) -> tuple[float, float]:
    return radius * math.sin(math.tau * percent / 100), radius * math.cos(math.tau * percent / 100)


DONUT = BusinessFigure(sample=lambda context: context.tables.shares(context.rng.randint(3, 6)), plot=_plot)
