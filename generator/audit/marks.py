"""Finds edges, markers and lines among the colours of a track, to a fraction of a pixel."""

import math
from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np
from numpy.typing import ArrayLike

from _chartbench.generator.audit.tracks import Floats, Track

# Distances between colours, in levels of 255.
_GREY_COST = 15  # of taking a grey for a patch, text or grid line that hides whatever lies beneath
_FOREIGN_COST = 60  # the same for any other colour
_COLOR_SLACK = 3  # a row of a colour bar this much further off than the nearest still counts
_OFF_THE_SCALE = 25  # a colour this far from every row is not on the bar
_BACKGROUND_BIAS = 0.1  # for pixels that match neither the background nor a mark

_EDGE_REACH = 3  # pixels over which blur and JPEG spread an edge
_MARKER_CORE = 8  # pixels that the smallest marker fills along any line through its middle
_MARKER_REACH = 11  # pixels from its core to beyond its rim
_SCALE_REACH = 20  # pixels of a colour bar
_LINE_REACH = 4  # pixels from the middle of a blurred line to beyond its side
_THINNEST_LINE = 3  # pixels

# Shares of the contrast between a mark and the background.
_MOST_MARKER_MISFIT = 0.6
_HAZE = 0.15  # what noise and JPEG leave beside a line
_LEAST_COVERAGE = 0.3  # that blur and JPEG leave of the thinnest line
_CHROMA_LEFT = 0.4  # of its chroma, after JPEG


def find_edges(track: Track, colors: Sequence[Floats], background: Floats) -> list[float] | None:
    """Where each colour gives way to the next. None unless all but the background are there, in order."""
    # A sample's gain for a colour: how much better that explains it than something lying on top would.
    hidden = np.minimum(_distances(track.colors[:, 1:], 0) + _GREY_COST, _FOREIGN_COST)
    gains = np.maximum(hidden - np.array([_distances(track.colors, color) for color in colors]), 0)
    gains *= track.evenness
    is_mark = [not np.array_equal(color, background) for color in colors]
    gains[is_mark] -= _BACKGROUND_BIAS
    cuts = best_cuts(gains)
    stretches = [gain[start:end] for gain, start, end in zip(gains, [0, *cuts], [*cuts, None], strict=True)]
    if not all((run > 0).any() for run in compress(stretches, is_mark)):
        return None
    return [refine_edge(track.colors, cut, *pair) for cut, pair in zip(cuts, pairwise(colors), strict=True)]


def refine_edge(track: Floats, cut: int, before: Floats, after: Floats) -> float:
    """Adds up how much of each pixel near the cut belongs to the colour before it."""
    start = max(cut - 2 * _EDGE_REACH, 0)
    near, contrast = track[start : cut + 2 * _EDGE_REACH], max(math.dist(before, after), 1)
    # A pixel like neither, as in the gap between two slices, counts half to each.
    lean = np.minimum(_distances(near, after), contrast) - np.minimum(_distances(near, before), contrast)
    shares, edge = ((1 + lean / contrast) / 2).tolist(), float(cut - start)
    for _ in range(2):  # the second time round, the window is centred on the edge
        first = max(round(edge) - _EDGE_REACH, 0)
        edge = first + sum(shares[first : first + 2 * _EDGE_REACH])
    return start + edge


def find_marker(track: Floats, color: Floats, background: Floats) -> float | None:
    """The centre of the solid stretch that is most like the colour."""
    unlikeness, contrast = _distances(track, color), math.dist(color, background)
    misfits = np.convolve(unlikeness**2, np.full(_MARKER_CORE, 1 / _MARKER_CORE), "valid")
    if misfits.min() >= (_MOST_MARKER_MISFIT * contrast) ** 2:
        return None
    # The middle between its rims, as the lines that meet a marker would pull its centre of mass aside.
    likeness = np.maximum(1 - unlikeness / contrast, 0)
    inside = int(misfits.argmin()) + _MARKER_CORE // 2
    return inside + (_distance_to_edge(likeness[inside:]) - _distance_to_edge(likeness[inside - 1 :: -1])) / 2


def coverage(track: Floats, color: Floats, background: Floats) -> Floats:
    """The share of each pixel that the colour covers. Greys count for nothing, however dark."""
    change, full = track - background, color - background
    shares = change @ full / max(float(full @ full), 1)
    hue = color[1:] / max(float(color[1:] @ color[1:]), 1)
    chroma = np.minimum(change[:, 1:] @ hue, track[:, 1:] @ hue)
    return np.asarray(np.minimum(shares, chroma / _CHROMA_LEFT))


def covered_runs(shares: Floats) -> list[tuple[int, int]]:
    """The start and end of each stretch that a mark covers. A spine or grid line is too thin to count."""
    covered = np.convolve(shares, np.full(_THINNEST_LINE, 1 / _THINNEST_LINE), "same") > _LEAST_COVERAGE
    return runs(covered)


def runs(mask: ArrayLike) -> list[tuple[int, int]]:
    """The start and end of each stretch of true values."""
    changes = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(changes[::2], changes[1::2], strict=True))


def line_centre(shares: Floats, near: int) -> float:
    return _centre_of(shares - _HAZE, near, _LINE_REACH)


def find_gap(shares: Floats, start: int, end: int) -> float | None:
    """The centre of the thin, uncovered line across a mark. A patch is too wide to match."""
    body = shares[start:end]
    dips = np.minimum(body[: -2 * _LINE_REACH], body[2 * _LINE_REACH :]) - body[_LINE_REACH:-_LINE_REACH]
    if dips.max(initial=0) < _LEAST_COVERAGE:
        return None
    return line_centre(1 - shares, start + _LINE_REACH + int(dips.argmax()))


def find_color(scale: Floats, color: Floats) -> float | None:
    """Where on a colour bar a colour lies. Rows differ by less than the noise, so all that fit count."""
    misfits = _distances(scale, color)
    if not misfits.min() < _OFF_THE_SCALE < misfits.max():  # on a blank, every row would fit
        return None
    return _centre_of(misfits.min() + _COLOR_SLACK - misfits, int(misfits.argmin()), _SCALE_REACH)


def _centre_of(weights: Floats, near: int, reach: int) -> float:
    """The centre of mass of the positive weights within reach of a position."""
    start = max(near - reach, 0)
    mass = np.maximum(weights[start : near + reach], 1e-9)
    return start + 0.5 + float(mass @ np.arange(len(mass)) / mass.sum())


def _distances(track: Floats, color: Floats | float) -> Floats:
    lengths: Floats = np.sqrt(np.square(track - color) @ np.ones(track.shape[1]))
    return lengths


def _distance_to_edge(likeness: Floats) -> float:
    """The distance to the marker's edge. A match beyond the first drop belongs to another shape."""
    falling = np.minimum.accumulate(likeness[:_MARKER_REACH])
    return float((falling - falling[-1]).sum() / max(falling[0] - falling[-1], 1e-9))


def best_cuts(gains: Floats) -> list[int]:
    """Cuts a track into one run for each row of gains, in order, for the greatest total."""
    totals = np.zeros((len(gains), gains.shape[1] + 1))
    np.cumsum(gains, axis=1, out=totals[:, 1:])
    best, entries = totals[0], []  # best[i]: the gain of the first i samples, ending in the latest run
    for total in totals[1:]:
        entries.append(best - total)
        best = np.maximum.accumulate(entries[-1]) + total
    cuts = [len(best) - 1]  # traced back from the track's end, which is no cut itself
    for entry in reversed(entries):
        cuts.append(int(entry[: cuts[-1] + 1].argmax()))
    return cuts[1:][::-1]
