"""Five charts that differ in one value, each with a caption that is true of it alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, product
from random import Random

from _chartbench.dataset.taxonomy import ChartType, Morphology, Split
from _chartbench.generator.core import tags
from _chartbench.generator.core.charts.catalog import KINDS
from _chartbench.generator.core.fairness import is_fair
from _chartbench.generator.core.recipe import CoreRecipe
from _chartbench.generator.core.sampling.specs import choices_of, random_stream, sample_spec
from _chartbench.generator.core.sampling.themes import Framing
from _chartbench.generator.core.spec import ChartSpec
from _chartbench.generator.drawing.numerals import NumberFormat, shared_decimals, shared_places, write_number

OPTIONS = 5
_LEAST_RATIO = 1.11  # between neighbouring options: no reading is within 5% of both

_RATIOS = (1.12, 1.25)
_TRIES_PER_CHART = 25
_MOST_CHARTS = 500
_STATISTICS = ("minimum", "lower quartile", "median", "upper quartile", "maximum")

_Place = tuple[int, int]  # a row and a column


@dataclass(frozen=True, slots=True)
class Captioned:
    spec: ChartSpec
    caption: str


def sample_family(recipe: CoreRecipe, split: Split, index: int) -> list[Captioned]:
    """Five fair charts with the same axes. The original is not marked, so any can be the answer."""
    rng = random_stream(recipe, split, f"family {index}")
    # Far beyond any build, and whole cycles of the types and of their one, two or three annotation modes.
    stride = len(choices_of(recipe)) * 6 * 10**9
    for attempt in range(_MOST_CHARTS):
        chart = sample_spec(recipe, split, index + attempt * stride)
        for cell, variants in _candidates(chart, rng):
            if _are_alike(variants, chart) and all(map(is_fair, variants)):
                decimals = shared_decimals(variant.values[cell[0]][cell[1]] for variant in variants)
                return [Captioned(variant, _caption(variant, cell, decimals)) for variant in variants]
    raise RuntimeError(f"No chart with room for {OPTIONS} values of one mark was found for {recipe}.")


def _candidates(chart: ChartSpec, rng: Random) -> Iterator[tuple[_Place, list[ChartSpec]]]:
    """Each candidate gives one cell five values at equal ratios, one of which is the chart's own."""
    rows, columns = chart.shape
    tries = list(product(range(rows), range(columns), range(OPTIONS)))
    rng.shuffle(tries)
    for row, column, rank in tries[:_TRIES_PER_CHART]:
        ratio, start = rng.uniform(*_RATIOS), chart.values[row][column]
        places = shared_places(chart.values[row])
        values = [round(start * ratio ** (step - rank), places) for step in range(OPTIONS)]
        if all(low and high / low >= _LEAST_RATIO for low, high in pairwise(values)):
            yield (row, column), [_with_value(chart, (row, column), value) for value in values]


def _with_value(chart: ChartSpec, cell: _Place, value: float) -> ChartSpec:
    row, column = cell
    values, old = [list(series) for series in chart.values], chart.values[row][column]
    framing = KINDS[chart.chart_type].framing
    if framing is Framing.SHARES:  # the other slices make room, and keep their proportions
        places, others = shared_places(values[0]), values[0][:column] + values[0][column + 1 :]
        edges = [
            round(edge * (100 - value) / (100 - old), places) for edge in accumulate(others, initial=0.0)
        ]
        values[0] = [round(end - start, places) for start, end in pairwise(edges)]
        values[0].insert(column, value)
    elif framing is Framing.STATISTICS:  # the whole box moves, or its statistics would cross
        for series in values:
            series[column] = round(series[column] * value / old, shared_places(series))
    values[row][column] = value
    return replace(chart, values=tuple(map(tuple, values)))


def _are_alike(variants: list[ChartSpec], chart: ChartSpec) -> bool:
    """With the same axes, no option can be ruled out without reading the mark."""
    if not all(
        _is_plausible(variant, chart) and tags.events(variant) == tags.events(chart) for variant in variants
    ):
        return False
    draw = KINDS[chart.chart_type].draw
    axes = draw(variants[0]).axes
    return all(draw(variant).axes == axes for variant in reversed(variants[1:]))


def _is_plausible(variant: ChartSpec, chart: ChartSpec) -> bool:
    if KINDS[chart.chart_type].framing is Framing.SHARES:
        return min(variant.numbers) > 0
    in_percent = any(quantity.unit == "%" for quantity in chart.subject.quantities)
    return not (in_percent and max(chart.numbers) <= 100 < max(variant.numbers))


def _caption(chart: ChartSpec, cell: _Place, decimals: int) -> str:
    (row, column), subject, framing = cell, chart.subject, KINDS[chart.chart_type].framing
    series, category = subject.series_names[row], subject.categories[column]
    unit = subject.quantities[row if framing is Framing.TWO_MEASURES else 0].unit
    number = write_number(chart.values[row][column], NumberFormat.GROUPED, decimals=decimals)
    amount = f"{number}%" if unit == "%" else f"{number} {unit}"
    if framing is Framing.SHARES:
        fact = f"The share of {category} is"
    elif framing is Framing.STATISTICS:
        fact = f"The {_STATISTICS[row]} for {category} is"
    elif chart.chart_type is ChartType.WATERFALL:
        fact = f"The step for {category} is"
    elif len(subject.series_names) == 1:
        fact = f"The value for {category} is"
    else:
        mark = "segment" if KINDS[chart.chart_type].morphology is Morphology.STACKED else "value"
        fact = f"For {category}, the {mark} of {series} is"
    return f"{subject.title}. {fact} about {amount}."
