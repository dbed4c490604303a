"""The layout of the page's plots. The templates draw them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from _chartbench.analysis.outcome import Facet
from _chartbench.report.leaderboard import Entry
from _chartbench.report.wording import Figures, spoken

MOST_SLICES = 40  # of one dimension: a user's own tags may have thousands of values

_BAND_WIDTH = 138  # characters of a column heading that fit across the page
_NARROWEST_COLUMN = 7  # characters: an interval
_SCORE_COLOURS = (
    (0.0, (158, 44, 40)),
    (0.3, (232, 141, 104)),
    (0.55, (247, 236, 208)),
    (0.8, (142, 196, 190)),
    (1.0, (30, 107, 120)),
)


@dataclass(frozen=True, slots=True)
class Curve:
    """Accuracy against tolerance, as SVG points in a box of 100 by 100."""

    entry: Entry
    line: str
    band: str


def tolerance_position(tolerance: float, widest: float) -> float:
    """A square-root scale, since most happens below 10%."""
    return 100 * math.sqrt(tolerance / widest)


def tolerance_curve(entry: Entry) -> Curve:
    curve = entry.report["tolerance_curve"]
    xs = [tolerance_position(point["tolerance"], curve[-1]["tolerance"]) for point in curve]

    def through(scores: Sequence[float]) -> list[str]:
        return [f"{x:.2f},{100 - 100 * score:.2f}" for x, score in zip(xs, scores, strict=True)]

    lows, highs = zip(*(point["interval"] for point in curve), strict=True)
    line = through([point["oa"] for point in curve])
    return Curve(entry, " ".join(line), " ".join([*through(lows), *reversed(through(highs))]))


def heat_bands(report: Figures) -> list[dict[str, list[Facet]]]:
    """The slices by dimension, in bands of the page's width. Only a dimension wider than that is split."""
    bands: list[dict[str, list[Facet]]] = []
    room = 0
    for facets in _shown_slices(report):
        if _width(facets) > room:
            bands.append({})
            room = _BAND_WIDTH
        bands[-1].setdefault(facets[0][0], []).extend(facets)
        room -= _width(facets)
    return bands


def _shown_slices(report: Figures) -> Iterator[list[Facet]]:
    for dimension, slices in report["slices"].items():
        largest = set(sorted(slices, key=lambda value: -slices[value]["n"])[:MOST_SLICES])
        facets = [(dimension, value) for value in slices if value in largest]
        step = math.ceil(len(facets) / math.ceil(_width(facets) / _BAND_WIDTH))
        yield from (facets[start : start + step] for start in range(0, len(facets), step))


def _width(facets: Sequence[Facet]) -> int:
    return sum(max([_NARROWEST_COLUMN, *map(len, spoken(value).split())]) for _, value in facets)


def heat_style(score: float) -> str:
    """A cell's colours, from red through cream to teal, which colour-blind readers can tell apart."""
    place = next(
        place for place in range(1, len(_SCORE_COLOURS)) if min(score, 1) <= _SCORE_COLOURS[place][0]
    )
    (start, first), (end, second) = _SCORE_COLOURS[place - 1 : place + 1]
    red, green, blue = (
        round(a + (b - a) * (score - start) / (end - start)) for a, b in zip(first, second, strict=True)
    )
    ink = "#fff" if 0.299 * red + 0.587 * green + 0.114 * blue < 130 else "#1c2127"
    return f"background:rgb({red} {green} {blue});color:{ink}"
