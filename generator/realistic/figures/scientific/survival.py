"""Kaplan-Meier survival curves. They are asked at labelled times, where every curve is flat."""

import math
from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass, replace
from random import Random

from _chartbench.generator.realistic.clues import Ink, MarkKind
from _chartbench.generator.realistic.figure import (
    Area,
    Axis,
    Cell,
    ErrorBars,
    Figure,
    Layer,
    Line,
    Numbers,
    Panel,
    Series,
    Target,
)
from _chartbench.generator.realistic.figures.axes import axis_title, number_axis, numerals, steps
from _chartbench.generator.realistic.figures.context import Context, ScientificFigure
from _chartbench.generator.realistic.figures.layout import MARK_GAP, least_gap, require, scientific_figure
from _chartbench.generator.realistic.subjects.sampling import rounded

_FLAT = 9  # page units without an event, to each side of a tick
_CENSORED = 0.12  # the share of patients who leave the study
_CENSOR_MARK = 8  # its height, in page units
_FEWEST_ASKED = 4


@dataclass(frozen=True, slots=True)
class _Estimate:
    """From each time until the next."""

    patients: int
    times: Numbers
    shares: Numbers
    errors: Numbers  # Greenwood's standard errors
    censored: Numbers  # the times at which a patient left

    def at(self, time: float) -> float:
        return self.shares[bisect(self.times, time) - 1]


def _estimate(rng: Random, median: float, x: Axis, flat: float) -> _Estimate:
    patients, shape = rng.randint(50, 130), rng.uniform(0.9, 1.4)
    deaths = (rng.weibullvariate(median / math.pow(math.log(2), 1 / shape), shape) for _ in range(patients))
    times, shares, errors, censored, variance = [0.0], [1.0], [0.0], [], 0.0
    for index, time in enumerate(sorted(deaths)[:-1]):
        leaves = rng.random() < _CENSORED
        if time >= x.high or any(abs(time - tick) < flat for tick in x.ticks[1:]):
            continue
        if leaves:
            censored.append(round(time, 3))
        else:
            at_risk = patients - index
            variance += 1 / (at_risk * (at_risk - 1))
            times.append(round(time, 3))
            shares.append(shares[-1] * (1 - 1 / at_risk))
            errors.append(shares[-1] * math.sqrt(variance))
    return _Estimate(patients, tuple(times), tuple(shares), tuple(errors), tuple(censored))


def _censor_marks(curve: _Estimate, whole: float, half_height: float, ink: Ink) -> ErrorBars:
    ys = [whole * curve.at(time) for time in curve.censored]
    lows, highs = (tuple(y + side for y in ys) for side in (-half_height, half_height))
    return ErrorBars(color=ink.color, xs=curve.censored, lows=lows, highs=highs, cap=0)


def _plot(context: Context) -> Figure:
    rng, styling, locale = context.rng, context.styling, context.locale
    step = rng.choice((3, 6, 10, 12))
    ticks = steps(0, step * rng.randint(5, 6), step)
    x = replace(number_axis(context, ticks, locale.quantities["months"], 0.3), low=0)
    whole, key = rng.choice(((100, "survival"), (1, "survival_probability")))
    y_ticks = steps(0, whole, whole * rng.choice((0.2, 0.25)))
    quantity = locale.quantities[key]
    y = Axis(
        low=0, high=1.05 * whole, ticks=y_ticks, labels=numerals(y_ticks), title=axis_title(context, quantity)
    )
    names = locale.groups[rng.choice(("arms", "risks", "stages"))].members
    names = names[::2] if rng.random() < 0.6 else names
    shortest, ratio = x.high * rng.uniform(0.2, 0.5), rng.uniform(1.6, 2.4)
    flat = _FLAT * x.high / context.width
    curves = [_estimate(rng, shortest * ratio**index, x, flat) for index in range(len(names))]
    asked = [
        tick
        for tick in ticks[1:]
        if least_gap(y, context.height, [0, *(whole * curve.at(tick) for curve in curves)]) >= MARK_GAP
    ]
    require(len(asked) >= _FEWEST_ASKED, "the curves meet at too many ticks")

    banded = rng.random() < 0.5 and len(curves) == 2 and not styling.monochrome
    bands: list[Layer] = []
    lines: list[Layer] = []
    targets = []
    for row, (name, curve) in enumerate(zip(names, curves, strict=True)):
        xs, ink = (0.0, *_twice(curve.times[1:]), x.high), styling.stroke(row)
        lines.append(
            Line(name=name, ink=ink, xs=xs, ys=_twice(whole * share for share in curve.shares), width=1.8)
        )
        if curve.censored:
            lines.append(_censor_marks(curve, whole, _CENSOR_MARK / 2 * y.high / context.height, ink))
        if banded:
            lows, highs = (
                _twice(
                    whole * min(max(share + side * error, 0), 1)
                    for share, error in zip(curve.shares, curve.errors, strict=True)
                )
                for side in (-1.96, 1.96)
            )
            bands.append(Area(ink=Ink(color=ink.color), xs=xs, lows=lows, highs=highs, opacity=0.13))
        for column, tick in enumerate(asked):
            value = rounded(whole * curve.at(tick))
            targets.append(
                Target(kind=MarkKind.STEP, inks=(ink,), cells=(Cell(row, column, value, tick, value),))
            )
    return scientific_figure(
        context,
        Panel(width=context.width, height=context.height, x=x, y=y, layers=(*bands, *lines)),
        targets,
        domain="medicine",
        unit=quantity.unit,
        series=[Series(name=name) for name in names],
        categories=numerals(asked),
        remark=f"n = {sum(curve.patients for curve in curves)}",
    )


def _twice(values: Iterable[float]) -> Numbers:
    """Each corner of a staircase shares one coordinate with the next."""
    return tuple(value for value in values for _ in range(2))


SURVIVAL = ScientificFigure(plot=_plot)
