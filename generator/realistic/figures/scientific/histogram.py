"""A histogram. It asks for the heights of some bins."""

import math
from itertools import pairwise

from _chartbench.dataset.taxonomy import AxisCare
from _chartbench.generator.realistic.figure import Bars, Figure, Panel, Series
from _chartbench.generator.realistic.figures.axes import number_axis, numerals, steps, value_axis
from _chartbench.generator.realistic.figures.context import Context, ScientificFigure
from _chartbench.generator.realistic.figures.layout import bar_targets, require, scientific_figure
from _chartbench.generator.realistic.styles.styling import BLACK
from _chartbench.generator.realistic.subjects.sampling import log_uniform, rounded

# Domain, quantity, the first edge, and a bin's width.
_REGISTERS = (  # these can have millions of records
    ("earth", "wind", 0, 1),
    ("medicine", "birth_weight", 1600, 200),
    ("medicine", "patient_age", 10, 5),
)
_EXPERIMENTS = (
    ("materials", "diameter", 10, 5),
    ("materials", "grain", 0, 2),
    ("psychology", "reaction", 200, 25),
)
_FEWEST_ASKED, _MOST_ASKED = 6, 8
_SHORTEST_ASKED = 0.04  # of the axis


def _plot(context: Context) -> Figure:
    rng, locale = context.rng, context.locale
    counted = context.care is not None or rng.random() < 0.3
    domain, key, first, step = rng.choice(_REGISTERS if counted else _EXPERIMENTS)
    bins = rng.choice((12, 14, 16))
    edges = steps(first, first + bins * step, step)
    centre, width, skew = rng.uniform(0.3, 0.55), rng.uniform(0.12, 0.2), rng.uniform(1, 1.7)
    second = rng.choice((0, 0, rng.uniform(0.3, 0.7)))  # the height of a second mode

    def density(at: float) -> float:
        main = (at - centre) / (width * (skew if at > centre else 1))
        return math.exp(-(main**2) / 2) + second * math.exp(-(((at - 0.8) / 0.08) ** 2) / 2)

    noise = 0.02 if counted else 0.12  # the counts are of far larger samples
    weights = [density((index + 0.5) / bins) * rng.uniform(1 - noise, 1 + noise) for index in range(bins)]
    require(weights[-1] < 0.2 * max(weights), "the distribution is cut off")
    if counted:
        total = log_uniform(rng, 2e5, 5e6 if context.care else 6e5)
        heights = tuple(float(round(total * weight / sum(weights))) for weight in weights)
    else:
        heights = tuple(rounded(100 * weight / sum(weights)) for weight in weights)
    quantity = locale.quantities["count" if counted else "share"]
    x = number_axis(context, edges[::2], locale.quantities[key], 0.25)
    y = value_axis(context, heights, quantity, scientific=True)
    visible = [index for index, height in enumerate(heights) if y.fraction_of(height) >= _SHORTEST_ASKED]
    require(len(visible) >= _FEWEST_ASKED, "too few bins are tall enough to read")
    asked = sorted(rng.sample(visible, min(len(visible), rng.randint(_FEWEST_ASKED, _MOST_ASKED))))
    bars = Bars(
        ink=context.styling.pale_fill(rng.randrange(3)),
        positions=tuple((left + right) / 2 for left, right in pairwise(edges)),
        starts=(0,) * bins,
        ends=heights,
        breadth=step,
        outline=BLACK,
    )
    panel = Panel(width=context.width, height=context.height, x=x, y=y, layers=(bars,))
    labels = numerals(edges)
    return scientific_figure(
        context,
        panel,
        bar_targets(bars, panel, 0, asked),
        domain=domain,
        unit=quantity.unit,
        series=[Series(name=quantity.name)],
        categories=[f"{labels[index]} to {labels[index + 1]}" for index in asked],
    )


HISTOGRAM = ScientificFigure(plot=_plot, cares=(AxisCare.AXIS_MULTIPLIER,))
