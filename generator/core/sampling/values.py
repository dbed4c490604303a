"""Samples a chart's values, each large enough to be read on a plot that is already laid out.

Each public function is one way in which a chart's rows relate. It gives None where a pattern cannot fit.
Until they are rounded, values are shares of the largest, and `least` is the smallest share that can be read.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from random import Random

from _chartbench.dataset.taxonomy import AnnotationMode, Pattern
from _chartbench.generator.core.sampling.patterns import RULES, sample_shape
from _chartbench.generator.core.sampling.themes import Quantity
from _chartbench.generator.core.spec import AxisMode, ChartSpec, Values
from _chartbench.generator.drawing.numerals import percentages, places_for

# Takes a spec whose values are still blank, and `least`.
ValueSampler = Callable[[Random, ChartSpec, float], Values | None]

_TRUNCATED_LEAST = 0.42  # any lower, and a truncated axis would reach zero


def side_by_side(rng: Random, blank: ChartSpec, least: float) -> Values | None:
    """Series that share an axis."""
    quantity = blank.subject.quantities[0]
    rows = _signed(rng, blank, least) if quantity.signed else _unsigned(rng, blank, least, blank.shape[0])
    return _rounded(blank, rows, quantity) if rows else None


def on_two_axes(rng: Random, blank: ChartSpec, least: float) -> Values | None:
    bars, line = (_unsigned(rng, blank, least, 1) for _ in range(2))
    left, right = blank.subject.quantities
    return _rounded(blank, bars, left) + _rounded(blank, line, right) if bars and line else None


def stacked(rng: Random, blank: ChartSpec, least: float) -> Values | None:
    """A segment is read against an axis that spans the whole stack, which grows with the number of series."""
    count = blank.shape[0]
    rows = _unsigned(rng, blank, 0.8 * least * count, count)
    if not rows:
        return None
    tallest = max(map(sum, zip(*rows, strict=True)))
    return _rounded(blank, [[value / tallest for value in row] for row in rows], blank.subject.quantities[0])


def shares(rng: Random, blank: ChartSpec, least: float) -> Values | None:
    """The slices of a pie, in whole percents or in tenths, which a near tie needs."""
    rows = _unsigned(rng, blank, 2 * least, 1)
    if not rows:
        return None
    parts = 1000 if blank.pattern is Pattern.NEAR_TIE else rng.choice((100, 1000, 1000))
    return (tuple(percentages(rows[0], parts)),)


def signed_steps(rng: Random, blank: ChartSpec, least: float) -> Values | None:
    """A step is read against an axis that spans the running totals, which grow with the number of steps."""
    return _rounded(blank, _signed(rng, blank, 1.5 * least), blank.subject.quantities[0])


def five_statistics(rng: Random, blank: ChartSpec, least: float) -> Values | None:
    """The pattern is that of the medians."""
    usual_gap = rng.uniform(0.08, 0.11) * (0.7 if blank.axis_mode is AxisMode.TRUNCATED else 1)
    room_below, room_above = 2.4 * usual_gap, 3 * usual_gap  # a median, for its quartile and whisker
    medians = _unsigned(rng, blank, _lowest_share(blank, least) + room_below, 1)
    if not medians:
        return None
    columns = []
    for median in medians[0]:
        gaps = [usual_gap * rng.uniform(0.85, 1.3 + whisker) for whisker in (0.3, 0, 0, 0.7)]
        columns.append(accumulate(gaps, initial=median - gaps[0] - gaps[1]))
    rows = [[value / (1 + room_above) for value in row] for row in zip(*columns, strict=True)]
    return _rounded(blank, rows, blank.subject.quantities[0])


def _lowest_share(blank: ChartSpec, least: float) -> float:
    """The smallest share of the largest value that this kind of axis should show."""
    if blank.axis_mode is AxisMode.LOG:
        return 0.003 if RULES[blank.pattern].geometric else 0.02
    return max(least, _TRUNCATED_LEAST) if blank.axis_mode is AxisMode.TRUNCATED else least


def _unsigned(rng: Random, blank: ChartSpec, least: float, count: int) -> list[list[float]]:
    """`count` rows; none if the pattern is too steep for the room above `least`."""
    rule, floor = RULES[blank.pattern], _lowest_share(blank, least)
    if floor * rule.spread > 1:
        return []
    most_low = min(1 / rule.spread, 0.1 if blank.axis_mode is AxisMode.LOG else 0.55)
    rows = []
    for index, top in enumerate(_tops(rng, blank, floor * rule.spread, count)):
        # `low` is the row's smallest value as a share of its `top`.
        deepest = floor / top
        shallowest = max(deepest, most_low)
        low = deepest * (shallowest / deepest) ** rng.random()
        shape = sample_shape(blank.pattern, rng, blank.shape[1])
        if blank.pattern is Pattern.CROSSOVER and index % 2:
            shape.reverse()
        if blank.pattern is Pattern.DIP and _may_show_zero(blank) and rng.random() < 0.6:
            low = 0
        rows.append([top * (low ** (1 - x) if rule.geometric else low + (1 - low) * x) for x in shape])
    return rows


def _tops(rng: Random, blank: ChartSpec, least_top: float, count: int) -> list[float]:
    """Each row's largest value. They lie at equal ratios, to keep the rows' marks apart."""
    lowest = max(least_top, 0.2 if blank.axis_mode is AxisMode.LOG else rng.uniform(0.4, 0.7))
    tops = [lowest ** (index / max(count - 1, 1)) for index in range(count)]
    if blank.pattern is Pattern.CROSSOVER:
        tops[1] = max(tops[1], rng.uniform(0.82, 0.95))  # high enough to cross the first
    else:
        rng.shuffle(tops)
    return tops


def _may_show_zero(blank: ChartSpec) -> bool:
    is_count = blank.subject.quantities[0].whole and blank.shape[0] == 1
    return is_count and blank.annotation_mode is AnnotationMode.LABELED and blank.axis_mode is AxisMode.ZERO


def _signed(rng: Random, blank: ChartSpec, least: float) -> list[list[float]]:
    """Rows that cross zero in a wide gap between their values, which is widened until all are readable."""
    rows = []
    for _ in range(blank.shape[0]):
        shape = sample_shape(blank.pattern, rng, blank.shape[1])
        gaps = [(low, high) for low, high in pairwise(sorted(shape)) if low < 0.55 and high > 0.2]
        low, high = max(gaps, key=lambda gap: (gap[1] - gap[0]) * rng.uniform(0.5, 1))
        zero = low + (high - low) * rng.uniform(0.35, 0.65)
        clear = 1.25 * least / (1 - 2 * least)  # of zero; widening the gap widens the axis too
        rise, fall = max(0, clear - (high - zero)), max(0, clear - (zero - low))
        size = rng.uniform(0.8, 1)
        rows.append([size * (x - zero + (rise if x > zero else -fall)) for x in shape])
    return rows


def _rounded(blank: ChartSpec, rows: Sequence[Sequence[float]], quantity: Quantity) -> Values:
    """In the quantity's units, to three digits of the largest value; on a log axis, of each value."""
    largest = quantity.peak * max(abs(share) for row in rows for share in row)

    def rounded(value: float) -> float:
        places = places_for(value if blank.axis_mode is AxisMode.LOG else largest, 3)
        return round(value, min(places, 0) if quantity.whole else places)

    return tuple(tuple(rounded(quantity.peak * share) for share in row) for row in rows)
