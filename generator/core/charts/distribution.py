"""The box plot."""

from _chartbench.generator.core.charts.plane import upright_plane
from _chartbench.generator.core.spec import ChartSpec
from _chartbench.generator.drawing.scene import Cell, Drawing, Line, Polygon, Shape, Spot

_STROKE = 3
_CLEARANCE = 12  # between two statistics


def box_plot(spec: ChartSpec) -> Drawing:
    plane = upright_plane(spec, (), spec.numbers)
    color, ground = spec.style.palette[0], spec.style.backdrop.plot
    breadth = min(0.36 * plane.pitch, 64)  # the rest of the pitch is for labels
    marks: list[Shape] = []
    cells: list[list[Cell]] = [[] for _ in spec.values]
    for place, statistics in zip(plane.places, zip(*spec.values, strict=True), strict=True):
        least, lower, median, upper, most = statistics
        marks.append(Line([plane.point(place, least), plane.point(place, most)], color, _STROKE))
        marks.append(Polygon(plane.bar(place, breadth, lower, upper).corners, color))
        # The median stops short of the sides, so that the box stays one shape.
        for value, half, ink in (
            (least, breadth / 3, color),
            (most, breadth / 3, color),
            (median, breadth / 2 - 2, ground),
        ):
            marks.append(
                Line([plane.point(place - half, value), plane.point(place + half, value)], ink, _STROKE)
            )
        # Labels stay well away from the next box, so it is clear which box they belong to.
        lane = plane.lane(place + plane.pitch / 2 - 6, plane.pitch - breadth - 12)
        lane = lane._replace(right=min(lane.right, plane.frame.plot.right - 2))
        for row, value in zip(cells, statistics, strict=True):
            row.append(
                plane.cell(place, value, [Spot(plane.point(place + breadth / 2 + 3, value), (1, 0), lane)])
            )
    return Drawing(
        frame=plane.frame,
        marks=marks,
        cells=cells,
        colors=[color] * len(cells),
        axes=plane.axes,
        mark_size=breadth,
        clearance=_CLEARANCE,
    )
