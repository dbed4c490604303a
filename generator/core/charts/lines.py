"""Charts that show a value as a point or a level: line, step, area and scatter."""

from collections.abc import Sequence

from _chartbench.dataset.geometry import Point
from _chartbench.generator.core.charts.page import series_colors, series_legend
from _chartbench.generator.core.charts.plane import Plane, upright_plane
from _chartbench.generator.core.spec import ChartSpec
from _chartbench.generator.drawing.colors import blend
from _chartbench.generator.drawing.scene import Cell, Drawing, Line, Marker, Polygon, Shape, Spot

MARKER_SIZE = 14
MARKER_CLEARANCE = MARKER_SIZE + 5  # between centres
LINE_WIDTH = 3

_HALO = 3
_STEP_WIDTH = 4
# Label positions around a marker, best first: above, below, the corners, right and left.
_SIDES = ((0, -1), (0, 1), (-1, -1), (1, -1), (1, 1), (-1, 1), (1, 0), (-1, 0))


def line(spec: ChartSpec) -> Drawing:
    plane, cells = _points(spec)
    return _marked(spec, plane, cells, _joined(spec, cells))


def scatter(spec: ChartSpec) -> Drawing:
    plane, cells = _points(spec)
    return _marked(spec, plane, cells, [])


def area(spec: ChartSpec) -> Drawing:
    plane, cells = _points(spec)
    feet = [plane.point(place, plane.base) for place in (plane.places[-1], plane.places[0])]
    tint = blend(spec.style.palette[0], spec.style.backdrop.plot, 0.6)
    fill = Polygon([*(cell.anchor for cell in cells[0]), *feet], tint)
    return _marked(spec, plane, cells, [fill, *_joined(spec, cells)])


def step(spec: ChartSpec) -> Drawing:
    plane, [points] = _points(spec)
    # Above or below only: with no marker to point at, a label to one side would look like the next step's.
    cells = [[cell._replace(spots=[spot for spot in cell.spots if spot.side[0] == 0]) for cell in points]]
    half = plane.pitch / 2
    stairs = [(x + reach, y) for x, y in (cell.anchor for cell in cells[0]) for reach in (-half, half)]
    colors = series_colors(spec, 1)
    marks: list[Shape] = [Line(stairs, colors[0], _STEP_WIDTH)]
    return Drawing(
        frame=plane.frame, marks=marks, cells=cells, colors=colors, axes=plane.axes, mark_size=plane.pitch
    )


def spots_around(point: Point) -> list[Spot]:
    x, y = point
    spots = []
    for dx, dy in _SIDES:
        reach = MARKER_SIZE / 2 + (1 if dx and dy else 3)  # a corner is already further away
        spots.append(Spot((x + dx * reach, y + dy * reach), (dx, dy)))
    return spots


def markers(spec: ChartSpec, cells: Sequence[Sequence[Cell]], colors: Sequence[str]) -> list[Shape]:
    """Markers, each with a halo that separates it from the lines behind it."""
    shape, ground = spec.style.marker, spec.style.backdrop.plot
    points = [(cell.anchor, color) for row, color in zip(cells, colors, strict=True) for cell in row]
    halos = [Marker(point, ground, MARKER_SIZE + _HALO, shape) for point, _ in points]
    return [*halos, *(Marker(point, color, MARKER_SIZE, shape) for point, color in points)]


def point_cells(plane: Plane, series: Sequence[float], axis: int = 0) -> list[Cell]:
    return [
        plane.cell(place, value, spots_around(plane.point(place, value, axis)), axis)
        for place, value in zip(plane.places, series, strict=True)
    ]


def _points(spec: ChartSpec) -> tuple[Plane, list[list[Cell]]]:
    plane = upright_plane(spec, series_legend(spec), spec.numbers)
    return plane, [point_cells(plane, series) for series in spec.values]


def _joined(spec: ChartSpec, cells: list[list[Cell]]) -> list[Shape]:
    rows = zip(cells, series_colors(spec, len(cells)), strict=True)
    return [Line([cell.anchor for cell in row], color, LINE_WIDTH) for row, color in rows]


def _marked(spec: ChartSpec, plane: Plane, cells: list[list[Cell]], beneath: list[Shape]) -> Drawing:
    colors = series_colors(spec, len(cells))
    return Drawing(
        frame=plane.frame,
        marks=beneath + markers(spec, cells, colors),
        cells=cells,
        colors=colors,
        axes=plane.axes,
        mark_size=MARKER_SIZE,
        clearance=MARKER_CLEARANCE,
    )
