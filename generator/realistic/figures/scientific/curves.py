"""Curves of markers, on linear or on log-log axes. They are asked at ticks, and may cross elsewhere."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

from _chartbench.dataset.taxonomy import AxisCare
from _chartbench.generator.realistic.clues import MarkKind
from _chartbench.generator.realistic.figure import Axis, Figure, Layer, Line, Numbers, Panel, Series
from _chartbench.generator.realistic.figures.axes import log_axis, number_axis, numerals, steps, value_axis
from _chartbench.generator.realistic.figures.context import Context, ScientificFigure
from _chartbench.generator.realistic.figures.layout import (
    MARK_GAP,
    least_gap,
    point_targets,
    require,
    scientific_figure,
    shaded_span,
)
from _chartbench.generator.realistic.subjects.sampling import Range, choose_subject, rounded, sample_size
from _chartbench.generator.realistic.subjects.science import RESPONSES, Response

_FEWEST_ASKED, _MOST_ASKED = 3, 5
_LEAST_SPACING = 9  # between the markers of a curve


@dataclass(frozen=True, slots=True)
class _PowerLaw:
    domain: str
    x: str
    first_decades: tuple[int, ...]
    y: str
    start: Range  # log10 of y at the first x
    slope: Range
    group: str
    remark: str = ""


_POWER_LAWS = (
    _PowerLaw("chemistry", "frequency", (-1, 0, 1), "impedance", (3.5, 6), (-0.85, -0.4), "samples"),
    _PowerLaw("materials", "shear", (-2, -1), "viscosity", (1, 3.5), (-0.8, -0.3), "samples"),
    _PowerLaw("computing", "problem", (1, 2, 3), "runtime", (-3.5, -1.5), (0.6, 1.2), "methods"),
    _PowerLaw("computing", "step", (-5, -4), "error", (-7, -5), (0.6, 1.2), "methods"),
    _PowerLaw("materials", "frequency", (-2, -1), "modulus", (0.5, 3), (0.3, 0.9), "samples"),
)


def _plot_curves(context: Context) -> Figure:
    rng, locale = context.rng, context.locale
    subject = choose_subject(rng, RESPONSES, context.care)
    first, last, step = subject.ticks
    x = number_axis(context, steps(first, last, step), locale.quantities[subject.x], rng.choice((0.25, 0.5)))
    most = int(least_gap(x, context.width, x.ticks) // _LEAST_SPACING)
    xs = steps(first, last, step / rng.choice([parts for parts in (1, 2, 4, 5, 6, 8) if parts <= most]))
    size, count = sample_size(rng, subject, context.care), rng.randint(2, 4)
    curves = []
    for level in rng.sample(
        [1 - 0.75 * (i + rng.uniform(0, 0.6) * (i > 0)) / count for i in range(count)], count
    ):
        shape = subject.shape(rng)
        heights = (level * shape((at - first) / (last - first)) * rng.gauss(1, 0.007) for at in xs)
        curves.append(tuple(rounded(subject.base + subject.sign * size * height, size) for height in heights))
    y = value_axis(
        context,
        [value for curve in curves for value in curve],
        locale.quantities[subject.y],
        from_zero=rng.random() < 0.6 and not subject.base,
        headroom=0.04 if locale.quantities[subject.y].unit == "%" else rng.uniform(0.05, 0.3),
        scientific=True,
    )
    return _figure(context, subject, (x, y), xs, curves)


def _plot_log_log(context: Context) -> Figure:
    rng, quantities = context.rng, context.locale.quantities
    subject = rng.choice(_POWER_LAWS)
    first, decades, parts = rng.choice(subject.first_decades), rng.randint(3, 4), rng.randint(2, 7)
    powers = steps(0, decades, 1 / parts)
    curves = []
    for _ in range(rng.randint(2, 3)):
        start, slope, bend = (
            rng.uniform(*subject.start),
            rng.uniform(*subject.slope),
            rng.uniform(-0.04, 0.04),
        )
        logs = (start + slope * power + bend * power**2 + rng.gauss(0, 0.025) for power in powers)
        curves.append(tuple(rounded(10**log) for log in logs))
    lowest, highest = math.log10(min(map(min, curves))), math.log10(max(map(max, curves)))
    x = log_axis(context, first, first + decades, quantities[subject.x], padding=0.25)
    y = log_axis(context, math.floor(lowest - 0.15), math.ceil(highest + 0.15), quantities[subject.y])
    require(len(y.ticks) <= 7, "the values span too many decades")
    return _figure(
        context, subject, (x, y), tuple(rounded(10 ** (first + power)) for power in powers), curves
    )


def _figure(
    context: Context,
    subject: Response | _PowerLaw,
    axes: tuple[Axis, Axis],
    xs: Numbers,
    curves: Sequence[Numbers],
) -> Figure:
    rng, styling, locale, (x, y) = context.rng, context.styling, context.locale, axes

    def are_apart(index: int) -> bool:
        """No marker of another curve touches those at this x."""
        near = [
            i
            for i in range(len(xs))[max(index - 1, 0) : index + 2]
            if least_gap(x, context.width, (xs[i], xs[index])) < MARK_GAP
        ]
        pairs = ((mine[index], other[i]) for mine, other in permutations(curves, 2) for i in near)
        return all(least_gap(y, context.height, pair) >= MARK_GAP for pair in pairs)

    clear = [
        index
        for index, at in enumerate(xs)
        if at in x.ticks and are_apart(index) and all(y.is_clear(curve[index]) for curve in curves)
    ]
    require(len(clear) >= _FEWEST_ASKED, "the curves meet at too many ticks")
    asked = sorted(rng.sample(clear, min(len(clear), _MOST_ASKED)))
    names = locale.groups[subject.group].members[: len(curves)]
    hollow, joined = rng.random() < 0.55, rng.random() < 0.8
    width = min(styling.style.line_width, 1.5) if joined else 0
    lines = [
        Line(name=name, ink=styling.marker(row, hollow=hollow), xs=xs, ys=curve, width=width)
        for row, (name, curve) in enumerate(zip(names, curves, strict=True))
    ]
    layers: list[Layer] = [*lines]
    if rng.random() < 0.25:
        layers.insert(0, shaded_span(context, x, y))
    quantity = locale.quantities[subject.y]
    caption = locale.caption.format(
        number=rng.randint(2, 9), y=quantity.name, x=locale.quantities[subject.x].name
    )
    return scientific_figure(
        context,
        Panel(width=context.width, height=context.height, x=x, y=y, layers=tuple(layers)),
        [
            target
            for row, line in enumerate(lines)
            for target in point_targets(MarkKind.MARKER, line, row, asked)
        ],
        domain=subject.domain,
        unit=quantity.unit,
        series=[Series(name=name) for name in names],
        categories=[numerals([xs[index]])[0] for index in asked],
        footnote=caption if rng.random() < 0.3 else "",
        remark=subject.remark,
    )


CURVES = ScientificFigure(
    plot=_plot_curves, cares=(AxisCare.AXIS_MULTIPLIER, AxisCare.AXIS_OFFSET, AxisCare.REVERSED_AXIS)
)
LOG_LOG = ScientificFigure(plot=_plot_log_log, has_thumbnail=False)  # its exponents would be too small
