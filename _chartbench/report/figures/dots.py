"""The figures that show estimates as dots with intervals: the leaderboard, slices and effects."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from _chartbench.analysis.wording import percent, spoken
from _chartbench.report.figures import layout
from _chartbench.report.figures.style import (
    COLUMN_WIDTH,
    INK,
    LINE_HEIGHT,
    PAGE_WIDTH,
    REFERENCE,
    model_style,
)
from _chartbench.report.figures.text import wrapped
from _chartbench.report.leaderboard import Leaderboard
from _chartbench.report.tables.comparison import COMPARISON_CAVEAT_NOTES
from _chartbench.report.tables.slices import shown_slices, slice_notes

# In inches.
_DOT_PITCH = 0.062
_ROW_GAP = 0.07
_AXIS_HEIGHT = 0.45  # of the ticks and the title under a plot
_MAX_PANEL_HEIGHT = 5.5  # beyond it, rows continue in another panel
_MAX_PANELS = 3


class _Estimate(NamedTuple):
    value: float  # a fraction
    interval: Sequence[float]


class _Row(NamedTuple):
    label: str
    estimates: Mapping[int, _Estimate | None]  # by the model's index in the leaderboard

    @property
    def height(self) -> float:
        return _ROW_GAP + max(_DOT_PITCH * len(self.estimates), LINE_HEIGHT * len(self.label.splitlines()))


def leaderboard_figure(board: Leaderboard) -> Figure:
    rows = [
        _Row(wrapped(name, 1.35), {index: _estimate(entry.score, entry.interval)})
        for index, (name, entry) in enumerate(zip(board.reports, board.entries, strict=True))
    ]
    figure = layout.new_figure(COLUMN_WIDTH, _height(rows) + _AXIS_HEIGHT)
    axes = figure.subplots()
    _draw_rows(axes, rows, _height(rows))
    axis = board.score_axis(entry.interval for entry in board.entries)
    layout.set_score_axis(axes, "x", board, axis)
    for entry, middle in zip(board.entries, axes.get_yticks(), strict=True):
        place: dict[str, Any] = {
            "xycoords": ("axes fraction", "data"),
            "xytext": (26, 0),
            "textcoords": "offset points",
        }
        axes.annotate(percent(entry.score), (1, middle), ha="right", va="center", weight="bold", **place)
    key = Line2D([], [], color=INK, marker="o"), f"{board.headline.label}, 95% interval"
    keys = [key, *layout.mark_floor(axes, "x", board, axis)]
    return layout.finish(figure, board, keys, [*layout.floor_notes(board, axis), *layout.axis_notes(axis)])


def slices_figure(board: Leaderboard, dimension: str) -> Figure:
    headline, rows = board.shared["headline"], []
    for value, shared in shown_slices(board.shared, dimension).items():
        own = [entry.report["slices"].get(dimension, {}).get(value) for entry in board.entries]
        estimates = [each and _estimate(each[headline], each["intervals"][headline]) for each in own]
        rows.append(_Row(f"{spoken(value)} ({shared['n']:,})", dict(enumerate(estimates))))
    figure = _panels(rows, title=spoken(dimension))
    axis = board.score_axis(each.interval for row in rows for each in row.estimates.values() if each)
    for axes in figure.axes:
        layout.set_score_axis(axes, "x", board, axis)
    notes = [
        f"Lines are 95% intervals. In brackets is the number of {board.presentation.noun}s.",
        *slice_notes(board.shared, dimension),
        *layout.axis_notes(axis),
    ]
    return layout.finish(figure, board, layout.model_keys(board, dashes=False), notes)


def effects_figure(board: Leaderboard) -> Figure:
    contrasts = [board.presentation.contrasts(entry.report) for entry in board.entries]
    rows = []
    for name in dict.fromkeys(name for own in contrasts for name in own):
        effects = [own.get(name) for own in contrasts]
        estimates = [_estimate(each["difference"], each["interval"]) if each else None for each in effects]
        rows.append(_Row(name, dict(enumerate(estimates))))
    figure = _panels(rows, title="Paired differences")
    for axes in figure.axes:
        axes.axvline(0, **REFERENCE)
        axes.set_xlabel(f"Change in {board.headline.label} (points)")
        axes.locator_params(axis="x", nbins=5)
        axes.xaxis.grid()
    notes = ["Lines are paired 95% intervals, corrected for their number."]
    keys = layout.model_keys(board, dashes=False)
    return layout.finish(figure, board, keys, notes, COMPARISON_CAVEAT_NOTES)


def _estimate(value: float | None, interval: Sequence[float] | None) -> _Estimate | None:
    return None if value is None or interval is None else _Estimate(value, interval)


def _panels(rows: Sequence[_Row], title: str) -> Figure:
    """The rows in one panel of a column's width or, if that is too tall, in several across the page."""
    count = min(math.ceil(_height(rows) / _MAX_PANEL_HEIGHT), _MAX_PANELS)
    label_width = 0.75 if count == _MAX_PANELS else 1.3
    rows = [row._replace(label=wrapped(row.label, label_width)) for row in rows]
    step = math.ceil(len(rows) / count)
    parts = [rows[start : start + step] for start in range(0, len(rows), step)]
    width, height = COLUMN_WIDTH if len(parts) == 1 else PAGE_WIDTH, max(map(_height, parts))
    title = wrapped(title[:1].upper() + title[1:], 1.5)
    figure = layout.new_figure(width, height + _AXIS_HEIGHT + LINE_HEIGHT * (1 + len(title.splitlines())))
    panels = figure.subplots(1, len(parts), sharex=True, squeeze=False)[0]
    for axes, part in zip(panels, parts, strict=True):
        _draw_rows(axes, part, height)
    panels[0].set_title(title)
    return figure


def _height(rows: Sequence[_Row]) -> float:
    return sum(row.height for row in rows)


def _draw_rows(axes: Axes, rows: Sequence[_Row], height: float) -> None:
    """The vertical axis counts inches from the top."""
    bottoms = list(accumulate(row.height for row in rows))
    middles = [bottom - row.height / 2 for row, bottom in zip(rows, bottoms, strict=True)]
    dots: dict[int, list[tuple[float, ...]]] = {}
    for row, middle in zip(rows, middles, strict=True):
        for place, (index, estimate) in enumerate(row.estimates.items()):
            if estimate:
                y = middle + _DOT_PITCH * (place - (len(row.estimates) - 1) / 2)
                percents = (100 * each for each in (estimate.value, *estimate.interval))
                dots.setdefault(index, []).append((y, *percents))
    for index, own in dots.items():
        ys, values, lows, highs = zip(*own, strict=True)
        style = model_style(index)
        style["linestyle"] = "none"
        axes.hlines(ys, lows, highs, color=style["color"], linewidth=0.9)
        axes.plot(values, ys, clip_on=False, in_layout=False, **style)
    for row, bottom in list(zip(rows, bottoms, strict=True))[::2]:
        axes.axhspan(bottom - row.height, bottom, color="#f4f4f4", linewidth=0, zorder=0)
    axes.set_yticks(middles, [row.label for row in rows])
    axes.set_ylim(height, 0)
    axes.tick_params(axis="y", length=0, pad=5)
    axes.spines["left"].set_visible(False)
