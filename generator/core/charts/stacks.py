"""Stacked charts, in which a value is the difference of two readings."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from _chartbench.generator.core.charts.page import series_colors, series_legend
from _chartbench.generator.core.charts.plane import Plane, sideways_plane, upright_plane
from _chartbench.generator.core.spec import ChartSpec
from _chartbench.generator.drawing.scene import Cell, Drawing, Polygon, Shape, Spot

_OVERHANG = 5  # pixels by which a band runs on past its first and last category, to be measurable there
_SHOULDER = 2  # pixels of flat edge on each side of a category, as a steep vertex would lose its tip


def upright_stacks(spec: ChartSpec) -> Drawing:
    return _stacked_bars(spec, upright_plane(spec, series_legend(spec), _edges(spec)[-1]))


def sideways_stacks(spec: ChartSpec) -> Drawing:
    return _stacked_bars(spec, sideways_plane(spec, series_legend(spec), _edges(spec)[-1]))


def stacked_area(spec: ChartSpec) -> Drawing:
    edges, colors = _edges(spec), series_colors(spec, len(spec.values))
    plane = upright_plane(spec, series_legend(spec), edges[-1])
    places = [place + reach for place in plane.places for reach in (-_SHOULDER, _SHOULDER)]
    places[0], places[-1] = plane.places[0] - _OVERHANG, plane.places[-1] + _OVERHANG
    feet = [plane.point(places[-1], 0), plane.point(places[0], 0)]
    marks: list[Shape] = []
    for edge, color in zip(edges[1:], colors, strict=True):
        heights = [height for total in edge for height in (total, total)]  # one for each shoulder
        marks.append(Polygon([*map(plane.point, places, heights), *feet], color))
    drawing = _piled(spec, plane, marks, plane.pitch)
    for cells, band, color in zip(drawing.cells, pairwise(edges), colors, strict=True):
        for end, inward in ((0, 1), (-1, -1)):
            spot = _inside_band(plane, band, end, inward, color)
            cells[end] = cells[end]._replace(spots=[spot, *cells[end].spots])
    return drawing


def _inside_band(plane: Plane, band: Sequence[Sequence[float]], end: int, inward: int, color: str) -> Spot:
    """A label's place at the first or last category, where a centred one would hang over the band's end."""
    place, reach = plane.places[end], 0.6 * plane.pitch
    # The heights of the band's two edges at the category, and `reach` further in.
    lower, upper = ((edge[end], 0.4 * edge[end] + 0.6 * edge[end + inward]) for edge in band)
    floor = max(lower)
    room = plane.bar(place + inward * reach / 2, reach + 2, floor, max(floor, min(upper)))
    return Spot((place, room.centre[1]), (inward, 0), room, color)


def _stacked_bars(spec: ChartSpec, plane: Plane) -> Drawing:
    breadth = plane.pitch * spec.style.bar_share
    marks: list[Shape] = [
        Polygon(plane.bar(place, breadth, 0, total).corners, color)
        for edge, color in zip(_edges(spec)[1:], series_colors(spec, len(spec.values)), strict=True)
        for place, total in zip(plane.places, edge, strict=True)
    ]
    return _piled(spec, plane, marks, breadth)


def _edges(spec: ChartSpec) -> list[tuple[float, ...]]:
    """Zeros, and then the running totals after each series."""
    stacks = (accumulate(column, initial=0.0) for column in zip(*spec.values, strict=True))
    return list(zip(*stacks, strict=True))


def _piled(spec: ChartSpec, plane: Plane, marks: list[Shape], breadth: float) -> Drawing:
    """Each mark reaches down to zero and the tallest is drawn first, so no seam shows between them."""
    edges, colors = _edges(spec), series_colors(spec, len(spec.values))
    cells: list[list[Cell]] = [[] for _ in colors]
    for row, color in enumerate(colors):
        for place, start, end in zip(plane.places, edges[row], edges[row + 1], strict=True):
            segment = plane.bar(place, breadth, start, end)
            cells[row].append(plane.cell(place, end, [Spot(segment.centre, (0, 0), segment, color)]))
    return Drawing(
        frame=plane.frame, marks=marks[::-1], cells=cells, colors=colors, axes=plane.axes, mark_size=breadth
    )
