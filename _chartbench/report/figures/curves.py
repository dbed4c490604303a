"""The figures that show scores along an axis: the tolerance curve, capacity curves and the trend."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.markers import CARETLEFTBASE, CARETRIGHTBASE
from matplotlib.ticker import LogLocator
from rich.cells import cell_len

from _chartbench.analysis.stats.threshold import Bound, reported_interval
from _chartbench.analysis.wording import Figures, percent
from _chartbench.report.axes import tolerance_axis
from _chartbench.report.figures import layout
from _chartbench.report.figures.style import (
    COLUMN_WIDTH,
    INK,
    LINE_HEIGHT,
    PAGE_WIDTH,
    REFERENCE,
    model_style,
)
from _chartbench.report.figures.text import CHARACTER_WIDTH, wrapped
from _chartbench.report.leaderboard import Leaderboard
from _chartbench.report.tables.comparison import COMPARISON_CAVEAT_NOTES

_BANDS_NOTE = "Bands are 95% intervals."
_LADDERS_ACROSS = 3
_LANE = 7  # points of score: the height of one model's interval under a ladder's curves
_LANE_HEIGHT = 0.09  # inches: about as much
_SCORE_AXIS_WIDTH = 0.6  # inches
_MAX_PRINTED_SCORES = 8  # on the trend


class _TrendLabels(NamedTuple):
    texts: dict[int, str]  # by the model's place
    figure_width: float
    height: float
    upright: bool


def tolerance_figure(board: Leaderboard) -> Figure:
    figure = layout.new_figure(COLUMN_WIDTH, 2.3)
    axes = figure.subplots()
    curves = [entry.report["tolerance_curve"] for entry in board.entries]
    for index, curve in enumerate(curves):
        _draw_curve(axes, board, index, curve, along="tolerance")
    axis = board.score_axis(point["interval"] for curve in curves for point in curve)
    layout.set_score_axis(axes, "y", board, axis)

    limits, widest = tolerance_axis(board.shared), curves[0][-1]["tolerance"]
    axes.set_xscale(
        "function", functions=(lambda x: np.sign(x) * np.sqrt(np.abs(x)), lambda x: x * np.abs(x))
    )
    ticks = [*limits.ticks, widest]
    axes.set_xticks(ticks, list(map(limits.text, ticks)))
    axes.set_xlim(0, widest)
    axes.set_xlabel(limits.title.removeprefix("the ").capitalize())
    used = axes.axvline(limits.used, **REFERENCE), f"Scored at {limits.text(limits.used)}"
    notes = [_BANDS_NOTE, "The horizontal axis has a square-root scale.", *layout.axis_notes(axis)]
    return layout.finish(figure, board, [*layout.model_keys(board, dashes=True), used], notes)


def capacity_figure(board: Leaderboard) -> Figure:
    ladders = list(board.shared["capacity"])
    across = 2 if len(ladders) == 4 else min(len(ladders), _LADDERS_ACROSS)
    down = math.ceil(len(ladders) / across)
    lanes = board.capacity_lanes
    height = (1.85 + _LANE_HEIGHT * len(lanes)) * down
    figure = layout.new_figure(COLUMN_WIDTH if across == 1 else PAGE_WIDTH, height)
    [breakdown] = (each for each in board.presentation.breakdowns if each.key == "capacity")
    for number, ladder in enumerate(ladders):
        axes = figure.add_subplot(down, across, number + 1)
        _draw_ladder(axes, board, ladder)
        axes.set_title(wrapped(breakdown.heading(ladder), 1.7))
        axes.set_xlabel("Size (log scale)")
        if number % across == 0:
            axes.set_ylabel(layout.score_title(board))
    crossing = Line2D(
        [], [], color=INK, marker="o", markersize=5.5, markerfacecolor="white", linestyle="none"
    )
    keys = [*layout.model_keys(board, dashes=True), (crossing, "Capacity")]
    notes = [_BANDS_NOTE, "Capacity is the size at which the fitted score falls through 50%."]
    if lanes:
        notes.append("Its 95% interval is under the curves. An arrow goes past the sizes that were tried.")
    return layout.finish(figure, board, keys, notes, COMPARISON_CAVEAT_NOTES)


def trend_figure(board: Leaderboard) -> Figure:
    """The models in the user's order, evenly spaced."""
    labels = _trend_labels(list(board.reports))
    figure = layout.new_figure(labels.figure_width, 1.9 + labels.height)
    axes = figure.subplots()
    scores = [math.nan if entry.score is None else 100 * entry.score for entry in board.entries]
    style = model_style(0)
    [line] = axes.plot(scores, clip_on=False, in_layout=False, **style)
    for place, entry in enumerate(board.entries):
        if entry.interval:
            low, high = entry.interval
            axes.vlines(place, 100 * low, 100 * high, color=style["color"], linewidth=0.8)
    axis = board.score_axis(entry.interval for entry in board.entries)
    layout.set_score_axis(axes, "y", board, axis)
    turn: dict[str, Any] = {"rotation": 90, "multialignment": "right"} if labels.upright else {}
    axes.set_xticks(list(labels.texts), list(labels.texts.values()), **turn)
    axes.set_xlim(-0.5, len(scores) - 0.5)
    if len(scores) <= _MAX_PRINTED_SCORES:
        above = axes.secondary_xaxis("top")
        above.set_ticks(range(len(scores)), [percent(entry.score) for entry in board.entries], weight="bold")
        above.tick_params(length=0)
        above.spines["top"].set_visible(False)
    keys = [(line, f"{board.headline.label}, 95% interval"), *layout.mark_floor(axes, "y", board, axis)]
    notes = [*layout.floor_notes(board, axis), *layout.axis_notes(axis)]
    if len(labels.texts) < len(scores):
        notes.append(f"Only {len(labels.texts)} of the {len(scores)} models are named.")
    return layout.finish(figure, board, keys, notes)


def _trend_labels(names: Sequence[str]) -> _TrendLabels:
    """The names level if they fit, else upright, else across the page. As a last resort, every nth."""
    room = (COLUMN_WIDTH - _SCORE_AXIS_WIDTH) / len(names)
    texts = [wrapped(name, room - CHARACTER_WIDTH) for name in names]
    if (lines := _most_lines(texts)) == 1 or (lines <= 3 and room > 0.8):
        return _TrendLabels(dict(enumerate(texts)), COLUMN_WIDTH, LINE_HEIGHT * lines, upright=False)
    for width, length in ((COLUMN_WIDTH, 1.3), (COLUMN_WIDTH, 2), (PAGE_WIDTH, 1.3), (PAGE_WIDTH, 2.4)):
        texts = [wrapped(name, length) for name in names]
        room = (width - _SCORE_AXIS_WIDTH) / len(names) / LINE_HEIGHT  # in lines
        if all(len(a.splitlines()) + len(b.splitlines()) <= 2 * room for a, b in pairwise(texts)):
            step = 1
            break
    else:
        step = math.ceil(_most_lines(texts) / room)
    kept = {place: texts[place] for place in range((len(names) - 1) % step, len(names), step)}
    longest = max(cell_len(line) for text in kept.values() for line in text.splitlines())
    return _TrendLabels(kept, width, CHARACTER_WIDTH * longest, upright=True)


def _most_lines(labels: Sequence[str]) -> int:
    return max(len(label.splitlines()) for label in labels)


def _draw_ladder(axes: Axes, board: Leaderboard, ladder: str) -> None:
    lanes = board.capacity_lanes
    axes.set(ylim=(-_LANE * (len(lanes) + 1) if lanes else 0, 100), yticks=range(0, 101, 25))
    axes.spines["left"].set_bounds(0, 100)
    sizes = [rung["size"] for entry in board.entries for rung in entry.report["capacity"][ladder]["rungs"]]
    if not sizes:
        axes.set_xticks([])
        axes.text(0.5, 0.5, "No replies", ha="center", transform=axes.transAxes)
        return
    for index, entry in enumerate(board.entries):
        own = entry.report["capacity"][ladder]
        _draw_curve(axes, board, index, own["rungs"], along="size")
        style = model_style(index)
        if reported_interval(own):
            _draw_interval(axes, own, -_LANE * (1 + lanes[entry.name]), style)
        if own["size"] is not None:
            style |= {"markersize": 1.6 * style["markersize"], "markerfacecolor": "white"}
            axes.plot(own["size"], 50, markeredgewidth=1, zorder=4, **style)
    axes.axhline(50, **REFERENCE)
    axes.set_xscale("log")
    low, high = axes.set_xlim(min(sizes) / 1.3, max(sizes) * 1.3)
    axes.xaxis.set_major_locator(LogLocator(subs=(1,) if high / low > 150 else (1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.minorticks_off()
    axes.grid()


def _draw_interval(axes: Axes, capacity: Figures, y: float, style: dict[str, Any]) -> None:
    interval = reported_interval(capacity)
    axes.plot(interval, (y, y), color=style["color"], linewidth=0.9)
    for end, bound, arrow in zip(interval, Bound, (CARETLEFTBASE, CARETRIGHTBASE), strict=True):
        marker: Any = arrow if bound in capacity["open_ends"] else "|"
        axes.plot(end, y, color=style["color"], marker=marker, markersize=4, markeredgewidth=0.9)
    if capacity["size"] is not None:
        axes.plot(capacity["size"], y, markerfacecolor="white", markeredgewidth=0.9, **style)


def _draw_curve(axes: Axes, board: Leaderboard, index: int, points: Sequence[Figures], along: str) -> None:
    """One model's line and band. Earlier models lie on top."""
    xs, style = [point[along] for point in points], model_style(index)
    lows, highs = ([100 * point["interval"][end] for point in points] for end in (0, 1))
    opacity = min(0.12, 0.7 / len(board.entries))
    axes.fill_between(xs, lows, highs, color=style["color"], alpha=opacity, linewidth=0)
    scores = [100 * point[board.shared["headline"]] for point in points]
    axes.plot(xs, scores, clip_on=False, in_layout=False, zorder=2.5 + 0.4 / (1 + index), **style)
