"""Means with error bars, as one plot or as lettered panels of mixed types."""

from dataclasses import dataclass, replace
from enum import StrEnum, auto

from _chartbench.dataset.taxonomy import AxisCare
from _chartbench.generator.realistic.clues import Ink, MarkKind
from _chartbench.generator.realistic.figure import (
    Area,
    Bars,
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
from _chartbench.generator.realistic.figures.axes import category_axis, value_axis
from _chartbench.generator.realistic.figures.context import Context, ScientificFigure
from _chartbench.generator.realistic.figures.layout import (
    bar_targets,
    least_gap,
    point_targets,
    require,
    scientific_figure,
)
from _chartbench.generator.realistic.styles.styling import BLACK
from _chartbench.generator.realistic.subjects.sampling import choose_subject, rounded, sample_size
from _chartbench.generator.realistic.subjects.science import EXPERIMENTS, Measurement

_ORDERED = ("doses", "timepoints")  # conditions along which a measurement rises or falls
_SHORTEST_WHISKER = 12  # from the mean


class _Form(StrEnum):
    BARS = auto()
    POINTS = auto()
    LINE = auto()  # in a shaded band


@dataclass(frozen=True, slots=True)
class _Means:
    panel: Panel
    targets: list[Target]
    means: Numbers
    lows: Numbers
    highs: Numbers


def _plot_means(
    context: Context, subject: Measurement, group: str, count: int, form: _Form, row: int
) -> _Means:
    """A panel that asks for its means as one row of the answer."""
    rng, styling, places = context.rng, context.styling, tuple(range(count))
    size = sample_size(rng, subject, context.care)
    levels = [rng.uniform(0.2, 0.9) for _ in places]
    if group in _ORDERED:
        levels.sort(reverse=rng.random() < 0.35 or subject.falls)
    errors, skew = [rng.uniform(0.055, 0.07 + 0.11 * level) for level in levels], rng.choice((1, 1, 1.4))
    means, lows, highs = (
        tuple(rounded(size * (level + side * error)) for level, error in zip(levels, errors, strict=True))
        for side in (0, -1, skew)
    )
    quantity, from_zero = (
        context.locale.quantities[subject.quantity],
        form is _Form.BARS or rng.random() < 0.4,
    )
    intervals = (6, 9) if context.height > 240 else (5, 7)
    y = value_axis(context, lows + highs, quantity, from_zero=from_zero, intervals=intervals, scientific=True)
    x = category_axis(context, context.locale.groups[group].members[:count])
    panel = Panel(width=context.width, height=context.height, x=x, y=y, layers=())
    color = styling.color(row)
    if form is _Form.BARS:
        bars = Bars(
            ink=styling.pale_fill(row),
            positions=places,
            starts=(0,) * len(places),
            ends=means,
            breadth=0.66,
            outline=BLACK,
        )
        layers: tuple[Layer, ...] = bars, ErrorBars(color=BLACK, xs=places, lows=lows, highs=highs)
        return _Means(
            replace(panel, layers=layers), bar_targets(bars, panel, row, places), means, lows, highs
        )
    ink = replace(styling.marker(row), hollow=form is _Form.LINE)
    line = Line(ink=ink, xs=places, ys=means, width=1.5 if form is _Form.LINE else 0)
    if form is _Form.LINE:
        layers = Area(ink=Ink(color=color), xs=places, lows=lows, highs=highs, opacity=0.14), line
    else:
        layers = ErrorBars(color=color, xs=places, lows=lows, highs=highs), line
    return _Means(
        replace(panel, layers=layers), point_targets(MarkKind.MARKER, line, row, places), means, lows, highs
    )


def _plot_error_bars(context: Context) -> Figure:
    rng, locale = context.rng, context.locale
    experiment = rng.choice(EXPERIMENTS)
    subject = choose_subject(rng, experiment.measurements, context.care)
    group = rng.choice(experiment.conditions)
    names = locale.groups[group].members[: rng.randint(4, 6)]
    plot = _plot_means(context, subject, group, len(names), rng.choice((_Form.BARS, _Form.POINTS)), 0)
    ends = list(zip(plot.lows, plot.means, plot.highs, strict=True))
    room = min(least_gap(plot.panel.y, context.height, (plot.panel.y.low, *each)) for each in ends)
    require(room >= _SHORTEST_WHISKER, "an error bar is too short to see")
    color = next(layer.color for layer in plot.panel.layers if isinstance(layer, ErrorBars))
    whiskers = [
        Target(
            kind=MarkKind.ERROR_BAR,
            inks=(Ink(color=color),),
            cells=(Cell(1, at, low, at, low), Cell(2, at, high, at, high)),
        )
        for at, (low, _, high) in enumerate(ends)
    ]
    return scientific_figure(
        context,
        plot.panel,
        plot.targets + whiskers,
        domain=experiment.domain,
        unit=locale.quantities[subject.quantity].unit,
        series=[
            Series(name=name) for name in ("mean", "lower end of the error bar", "upper end of the error bar")
        ],
        categories=names,
        footnote=rng.choice((*locale.error_bars, "")),
    )


def _plot_panels(context: Context) -> Figure:
    rng, locale = context.rng, context.locale
    experiment, count = rng.choice(EXPERIMENTS), rng.choice((2, 3, 4, 4))
    group = rng.choice(experiment.conditions)
    names = locale.groups[group].members[: rng.randint(4, 5)]
    subjects = rng.sample([each for each in experiment.measurements if each.size[1] < 1e4], count)
    forms = [
        _Form.BARS,
        _Form.POINTS,
        _Form.LINE if group in _ORDERED else _Form.BARS,
        _Form.BARS,
    ]
    small = replace(
        context,
        width=rng.randint(230, 260) if count == 3 else rng.randint(270, 310),
        height=rng.randint(190, 230),
    )
    plots = [
        _plot_means(small, subject, group, len(names), form, row)
        for row, (subject, form) in enumerate(zip(subjects, rng.sample(forms[:count], count), strict=True))
    ]
    letters = rng.choice((("(a)", "(b)", "(c)", "(d)"), ("A", "B", "C", "D"), ("a", "b", "c", "d")))
    return Figure(
        panels=tuple(
            replace(plot.panel, letter=letter) for plot, letter in zip(plots, letters, strict=False)
        ),
        columns=3 if count == 3 else 2,
        domain=experiment.domain,
        unit=locale.quantities[subjects[0].quantity].unit,
        series=tuple(Series(name=f"panel {letters[index]}", panel=index) for index in range(count)),
        categories=names,
        targets=tuple(target for plot in plots for target in plot.targets),
    )


ERROR_BAR = ScientificFigure(plot=_plot_error_bars, cares=(AxisCare.AXIS_MULTIPLIER,))
PANELS = ScientificFigure(plot=_plot_panels, has_thumbnail=False)
