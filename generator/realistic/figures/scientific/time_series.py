"""A dense time series of several hundred points. It is asked at labelled times."""

import math
from dataclasses import dataclass

from _chartbench.dataset.taxonomy import AxisCare
from _chartbench.generator.realistic.clues import Ink, MarkKind
from _chartbench.generator.realistic.figure import MARGIN, Area, Figure, Layer, Line, Panel, Series
from _chartbench.generator.realistic.figures.axes import number_axis, numerals, steps, value_axis
from _chartbench.generator.realistic.figures.context import Context, ScientificFigure
from _chartbench.generator.realistic.figures.layout import (
    point_targets,
    require,
    scientific_figure,
    shaded_span,
)
from _chartbench.generator.realistic.subjects.sampling import (
    Range,
    choose_subject,
    rounded,
    sample_size,
    wander,
)

_POINTS_PER_TICK = 60
_CALM = 2  # points to each side of a tick, over which the series barely moves
_FEWEST_ASKED = 4


@dataclass(frozen=True, slots=True)
class _Signal:
    domain: str
    x: str
    ticks: tuple[float, float, float]  # first, last and step
    y: str
    size: Range  # of its swing
    base: float | None = None  # its lowest value; None for a fraction of the swing
    cycles: float = 0  # over the whole axis
    trend: float = 0
    care: AxisCare | None = None


_OFFSET, _REVERSED = AxisCare.AXIS_OFFSET, AxisCare.REVERSED_AXIS
_SIGNALS = (
    _Signal("earth", "hours", (0, 12, 2), "pressure", (40, 85), 101_305, care=_OFFSET),
    _Signal("energy", "minutes", (0, 60, 10), "mains", (0.04, 0.07), 49.96, care=_OFFSET),
    _Signal("earth", "days", (0, 350, 50), "flow", (150, 9e3), cycles=1),
    _Signal("environment", "days", (0, 30, 5), "particles", (40, 160)),
    _Signal("energy", "hours", (0, 120, 20), "load", (8e3, 9e6), cycles=5),
    _Signal("earth", "age", (0, 350, 50), "isotope", (1.2, 1.9), 3.1, cycles=3.5, care=_REVERSED),
    _Signal("astronomy", "days", (0, 70, 10), "magnitude", (0.6, 1.8), 11.2, cycles=2.7, care=_REVERSED),
    _Signal("earth", "year", (1900, 2020, 20), "anomaly", (1.2, 1.8), -0.5, trend=5),
    _Signal("computing", "minutes", (0, 120, 20), "requests", (900, 8e5), trend=1.5),
)


def _plot(context: Context) -> Figure:
    rng, styling, locale = context.rng, context.styling, context.locale
    # Magnitudes and isotope ratios are always drawn downwards.
    signals = [each for each in _SIGNALS if (each.care is _REVERSED) == (context.care is _REVERSED)]
    subject = choose_subject(rng, signals, context.care)
    first, last, step = subject.ticks
    xs, size = steps(first, last, step / _POINTS_PER_TICK), sample_size(rng, subject, context.care)
    base = size * rng.uniform(0.1, 0.6) if subject.base is None else subject.base
    ys = tuple(rounded(base + size * level, size) for level in _levels(context, subject, len(xs)))
    quantity, decoration = locale.quantities[subject.y], rng.choice(("none", "span", "band"))
    error = 0.09 * size * (decoration == "band")
    x = number_axis(context, steps(first, last, step), locale.quantities[subject.x])
    extremes = min(ys) - error, max(ys) + error
    y = value_axis(
        context, extremes, quantity, from_zero=False, headroom=rng.uniform(0.05, 0.25), scientific=True
    )
    asked = [
        index
        for index in range(_POINTS_PER_TICK, len(xs) - 1, _POINTS_PER_TICK)
        if y.is_clear(ys[index])
        and all(
            abs(y.fraction_of(near) - y.fraction_of(ys[index])) < MARGIN / 2
            for near in ys[index - _CALM : index + _CALM + 1]
        )
    ]
    require(len(asked) >= _FEWEST_ASKED, "the series is too steep at its ticks")
    ink = Ink(color=styling.color(rng.randrange(2)))
    line = Line(ink=ink, xs=xs, ys=ys, width=1.5)
    layers: list[Layer] = [line]
    if decoration == "span":
        layers.insert(0, shaded_span(context, x, y, locale.shaded))
    elif decoration == "band":
        lows, highs = (tuple(value + side * error for value in ys) for side in (-1, 1))
        layers.insert(0, Area(name=locale.confidence, ink=ink, xs=xs, lows=lows, highs=highs, opacity=0.16))
    return scientific_figure(
        context,
        Panel(width=context.width, height=context.height, x=x, y=y, layers=tuple(layers)),
        point_targets(MarkKind.LINE, line, 0, asked),
        domain=subject.domain,
        unit=quantity.unit,
        series=[Series(name=quantity.name)],
        categories=numerals([xs[index] for index in asked]),
    )


def _levels(context: Context, subject: _Signal, count: int) -> list[float]:
    """From 0 to 1: drift, jitter, a cycle and a trend. It is calm at ticks, so one value is right."""
    rng = context.rng
    phase, drift, jitter = rng.random(), wander(rng, count, 0.99), wander(rng, count, 0.4)
    levels = [
        drift[i]
        + 0.13 * jitter[i]
        + subject.trend * i / count
        + 1.5 * bool(subject.cycles) * math.sin(math.tau * (phase + subject.cycles * i / count))
        for i in range(count)
    ]
    for tick in range(_POINTS_PER_TICK, count - 1, _POINTS_PER_TICK):
        for i in range(tick - 2 * _CALM, tick + 2 * _CALM + 1):
            levels[i] += 0.8 * math.exp(-(((i - tick) / (1.4 * _CALM)) ** 4)) * (levels[tick] - levels[i])
    low, high = min(levels), max(levels)
    return [(level - low) / (high - low) for level in levels]


TIME_SERIES = ScientificFigure(plot=_plot, cares=(AxisCare.AXIS_MULTIPLIER, _OFFSET, _REVERSED))
