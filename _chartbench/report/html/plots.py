"""The layout of the page's plots. The templates draw them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from _chartbench.analysis.outcome import Facet
from _chartbench.analysis.stats.threshold import Bound, reported_interval
from _chartbench.analysis.wording import Figures, spoken
from _chartbench.report.leaderboard import Entry, Leaderboard
from _chartbench.report.tables.slices import shown_slices

_LADDER_TICKS = 5
_LANE = 8  # the height of one model's interval under a ladder's box
_BAND_WIDTH = 112  # characters of column headings that fit across a sheet of A4
_NARROWEST_COLUMN = 8  # characters: an interval


@dataclass(frozen=True, slots=True)
class Curve:
    """Accuracy against tolerance, as SVG points in a box of 100 by 100."""

    entry: Entry
    line: str
    band: str


@dataclass(frozen=True, slots=True)
class LadderCurve:
    """One model's score against log size, in a box of 100 by 100."""

    entry: Entry
    line: str  # SVG points
    dots: str  # an SVG path
    crossing: float | None = None  # the x of the capacity, if there is one
    lane: float = 0  # the y of its interval, under the box
    whisker: str = ""  # an SVG path


@dataclass(frozen=True, slots=True)
class LadderPlot:
    figures: dict[str, Figures]  # by model
    curves: list[LadderCurve]
    ticks: dict[int, float]  # the x of some of the sizes
    lanes_height: float  # under the box


def tolerance_position(tolerance: float, widest: float) -> float:
    """A square-root scale, since most happens below 10%."""
    return 100 * math.sqrt(tolerance / widest)


def tolerance_curve(entry: Entry) -> Curve:
    curve = entry.report["tolerance_curve"]
    xs = [tolerance_position(point["tolerance"], curve[-1]["tolerance"]) for point in curve]

    def through(scores: Sequence[float]) -> list[str]:
        return [f"{x:.2f},{100 - 100 * score:.2f}" for x, score in zip(xs, scores, strict=True)]

    lows, highs = zip(*(point["interval"] for point in curve), strict=True)
    line = through([point[entry.report["headline"]] for point in curve])
    return Curve(entry, " ".join(line), " ".join([*through(lows), *reversed(through(highs))]))


def ladder_plot(board: Leaderboard, ladder: str) -> LadderPlot:
    entries, lanes = board.entries, board.capacity_lanes
    figures = {entry.name: entry.report["capacity"][ladder] for entry in entries}
    sizes = sorted({rung["size"] for own in figures.values() for rung in own["rungs"]})

    def x_of(size: float) -> float:
        span = math.log(sizes[-1] / sizes[0])
        return round(100 * math.log(size / sizes[0]) / span, 2) if span else 50

    def curve(entry: Entry) -> LadderCurve:
        own, headline = figures[entry.name], entry.report["headline"]
        points = [f"{x_of(rung['size'])},{100 - 100 * rung[headline]:.2f}" for rung in own["rungs"]]
        line, dots = " ".join(points), "".join(f"M{point}h0" for point in points)
        if not (interval := reported_interval(own)):
            return LadderCurve(entry, line, dots)
        (low, high), y = map(x_of, interval), 100 + _LANE * (1 + lanes[entry.name])
        left = "m2 -3l-2 3l2 3" if Bound.BELOW in own["open_ends"] else "m0 -3v6"
        right = "m-2 -3l2 3l-2 3" if Bound.ABOVE in own["open_ends"] else "m0 -3v6"
        crossing = None if own["size"] is None else x_of(own["size"])
        return LadderCurve(entry, line, dots, crossing, y, f"M{low} {y}{left}M{low} {y}H{high}{right}")

    steps = range(_LADDER_TICKS if sizes else 0)
    ticks = [sizes[round(step * (len(sizes) - 1) / (_LADDER_TICKS - 1))] for step in steps]
    return LadderPlot(
        figures, list(map(curve, entries)), {size: x_of(size) for size in ticks}, _LANE * len(lanes)
    )


def heat_bands(report: Figures) -> list[dict[str, list[Facet]]]:
    """The slices by dimension, in bands of the page's width. Only a dimension wider than that is split."""
    bands: list[dict[str, list[Facet]]] = []
    for facets in _shown_slices(report):
        with_room = (band for band in bands if _width(chain(facets, *band.values())) <= _BAND_WIDTH)
        if (band := next(with_room, None)) is None:
            bands.append(band := {})
        band.setdefault(facets[0][0], []).extend(facets)
    return bands


def figures_in(facet: Facet, report: Figures) -> Figures:
    """Empty where this model's report lacks the slice."""
    dimension, value = facet
    figures: Figures = report["slices"].get(dimension, {}).get(value, {})
    return figures


def _shown_slices(report: Figures) -> Iterator[list[Facet]]:
    for dimension in report["slices"]:
        facets = [(dimension, value) for value in shown_slices(report, dimension)]
        step = math.ceil(len(facets) / math.ceil(_width(facets) / _BAND_WIDTH))
        yield from (facets[start : start + step] for start in range(0, len(facets), step))


def _width(facets: Iterable[Facet]) -> int:
    return sum(max([_NARROWEST_COLUMN, *map(len, spoken(value).split())]) for _, value in facets)
