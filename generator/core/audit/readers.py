"""Image and clues -> values, with a reader for each way in which a chart shows a number."""

from collections.abc import Callable, Sequence
from itertools import chain, pairwise

from _chartbench.dataset.geometry import Point
from _chartbench.dataset.taxonomy import ChartType
from _chartbench.generator.audit import marks
from _chartbench.generator.audit.tracks import (
    Pixels,
    Track,
    along_axis,
    band,
    color_around,
    round_centre,
    ycbcr,
)
from _chartbench.generator.core.audit.clues import Clues
from _chartbench.metric.matrix import Matrix

Series = list[float | None]
_Reader = Callable[[Pixels, Clues], Matrix]

# Pixels to each side of a centre line that are averaged, to remove noise.
_WIDEST_REACH = 10
_MARKER_BAND = band(3)
_AREA_BAND = band(2)  # further out, the edges of a stacked area slope
_PIE_BAND = band(6)
_WHISKER_GAP = 3  # left out in the middle, where the whisker runs
_TILE_REACHES = (12, 3)  # across, and up and down

_PIE_REACH = 0.85  # of the radius: near the rim, where a degree is longest


def read_values(pixels: Pixels, clues: Clues) -> Matrix:
    """None stands for a value whose mark is not there."""
    height, width, _ = pixels.shape
    ends = [point for axis in clues.axes for point in (axis.point_low, axis.point_high)]
    if not all(0 <= x < width and 0 <= y < height for x, y in chain(ends, *clues.slots)):
        return [[None] * len(slots) for slots in clues.slots]
    return _READERS[clues.chart_type](pixels, clues)


def _each_mark(read_mark: Callable[[Pixels, Clues, int, Point], float | None]) -> _Reader:
    """For marks that stand alone."""

    def read(pixels: Pixels, clues: Clues) -> Matrix:
        return [
            [read_mark(pixels, clues, row, slot) for slot in slots] for row, slots in enumerate(clues.slots)
        ]

    return read


def _marker(pixels: Pixels, clues: Clues, row: int, slot: Point) -> float | None:
    track = along_axis(pixels, clues.axes[row], slot, _MARKER_BAND)
    centre = marks.find_marker(track.colors, ycbcr(clues.colors[row]), ycbcr(clues.background))
    return None if centre is None else track.value_at(centre)


def _step(pixels: Pixels, clues: Clues, row: int, slot: Point) -> float | None:
    track = _through_mark(pixels, clues, row, slot)
    shares = marks.coverage(track.colors, ycbcr(clues.colors[row]), ycbcr(clues.background))
    if not marks.covered_runs(shares):
        return None
    return track.value_at(marks.line_centre(shares, int(shares.argmax())))


def _bar(pixels: Pixels, clues: Clues, row: int, slot: Point) -> float | None:
    return _far_end(_through_mark(pixels, clues, row, slot), clues.colors[row], clues.background)


def _bar_or_marker(pixels: Pixels, clues: Clues, row: int, slot: Point) -> float | None:
    """A combo's first row is bars, which its line may cross."""
    if row > 0:
        return _marker(pixels, clues, row, slot)
    track = _through_mark(pixels, clues, row, slot).without_lines()
    return _far_end(track, clues.colors[row], clues.background)


def _waterfall(pixels: Pixels, clues: Clues) -> Matrix:
    """A step is its bar's length, and its colour is its sign."""
    steps: Series = []
    for slot in clues.slots[0]:
        track = _through_mark(pixels, clues, 0, slot)
        found = [
            sign * (ends[1] - ends[0])
            for sign, color in ((1, clues.colors[0]), (-1, clues.fall_color))
            if color and (ends := _ends(track, color, clues.background))
        ]
        steps.append(max(found, key=abs, default=None))
    return [steps]


def _stacked_bars(pixels: Pixels, clues: Clues) -> Matrix:
    return _stacks([_through_mark(pixels, clues, 0, slot) for slot in clues.slots[0]], clues)


def _stacked_area(pixels: Pixels, clues: Clues) -> Matrix:
    return _stacks([along_axis(pixels, clues.axes[0], slot, _AREA_BAND) for slot in clues.slots[0]], clues)


def _stacks(tracks: Sequence[Track], clues: Clues) -> Matrix:
    colors = [*clues.colors, clues.background]
    return _transposed([_segments(track, colors, clues.background)[:-1] for track in tracks])


def _pie(pixels: Pixels, clues: Clues) -> Matrix:
    track = round_centre(pixels, clues.axes[0], _PIE_REACH, _PIE_BAND)
    return [_segments(track, clues.colors, clues.background)]


def _heatmap(pixels: Pixels, clues: Clues) -> Matrix:
    """Each tile's colour is looked up on the colour bar of the same image."""
    axis = clues.axes[0]
    bar = along_axis(pixels, axis, axis.point_low, band(_WIDEST_REACH))
    first = round(bar.start)
    scale = bar.colors[first : first + round(bar.length)]

    def look_up(slot: Point) -> float | None:
        position = marks.find_color(scale, color_around(pixels, slot, *_TILE_REACHES))
        return None if position is None else bar.value_at(first + position)

    return [[look_up(slot) for slot in slots] for slots in clues.slots]


def _boxes(pixels: Pixels, clues: Clues) -> Matrix:
    return _transposed([_box(pixels, clues, slot) for slot in clues.slots[0]])


def _box(pixels: Pixels, clues: Clues, slot: Point) -> Series:
    """Beside the whisker, a track meets a cap, the body with the median as a gap in it, and a cap."""
    offsets = band(min(clues.mark_size / 3 - 1, _WIDEST_REACH + _WHISKER_GAP), _WHISKER_GAP)
    track = along_axis(pixels, clues.axes[0], slot, offsets)
    color, ground = ycbcr(clues.colors[0]), ycbcr(clues.background)
    shares = marks.coverage(track.colors, color, ground)
    runs = marks.covered_runs(shares)
    if len(runs) < 3:
        return [None] * 5
    least, most = (marks.line_centre(shares, sum(run) // 2) for run in (runs[0], runs[-1]))
    start, end = runs[1][0], runs[-2][1]
    median = marks.find_gap(shares, start, end)
    lower = marks.refine_edge(track.colors, start, ground, color)
    upper = marks.refine_edge(track.colors, end, color, ground)
    return [None if at is None else track.value_at(at) for at in (least, lower, median, upper, most)]


def _through_mark(pixels: Pixels, clues: Clues, row: int, slot: Point) -> Track:
    return along_axis(pixels, clues.axes[row], slot, band(min(clues.mark_size / 2 - 2, _WIDEST_REACH)))


def _ends(track: Track, color: str, background: str) -> list[float]:
    """The values between which a bar of this colour runs; empty if there is none."""
    ground = ycbcr(background)
    edges = marks.find_edges(track, [ground, ycbcr(color), ground], ground)
    return [track.value_at(edge) for edge in edges or ()]


def _far_end(track: Track, color: str, background: str) -> float | None:
    """A bar starts at zero or at the axis's low end, so its value is the end that is further from zero."""
    return max(_ends(track, color, background), key=abs, default=None)


def _segments(track: Track, colors: Sequence[str], background: str) -> Series:
    """How much of the axis each colour takes up, from its low end on."""
    edges = marks.find_edges(track, [ycbcr(color) for color in colors], ycbcr(background))
    if edges is None:
        return [None] * len(colors)
    totals = [track.axis.low, *map(track.value_at, edges), track.axis.high]
    return [end - start for start, end in pairwise(totals)]


def _transposed(columns: Sequence[Series]) -> Matrix:
    return [list(row) for row in zip(*columns, strict=True)]


_READERS: dict[ChartType, _Reader] = {
    ChartType.LINE: _each_mark(_marker),
    ChartType.MULTI_LINE: _each_mark(_marker),
    ChartType.STEP: _each_mark(_step),
    ChartType.AREA: _each_mark(_marker),
    ChartType.SCATTER: _each_mark(_marker),
    ChartType.BAR_V: _each_mark(_bar),
    ChartType.GROUPED_BAR_V: _each_mark(_bar),
    ChartType.WATERFALL: _waterfall,
    ChartType.COMBO: _each_mark(_bar_or_marker),
    ChartType.BAR_H: _each_mark(_bar),
    ChartType.GROUPED_BAR_H: _each_mark(_bar),
    ChartType.STACKED_BAR_V: _stacked_bars,
    ChartType.STACKED_BAR_H: _stacked_bars,
    ChartType.STACKED_AREA: _stacked_area,
    ChartType.PIE: _pie,
    ChartType.RADAR: _each_mark(_marker),
    ChartType.HEATMAP: _heatmap,
    ChartType.BOX: _boxes,
}
