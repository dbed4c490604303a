"""Charts that show a value as a bar of its own: plain and grouped bars, the waterfall and the combo."""

from itertools import accumulate, pairwise

from _chartbench.generator.core.charts import lines
from _chartbench.generator.core.charts.page import series_colors, series_legend
from _chartbench.generator.core.charts.plane import Plane, sideways_plane, upright_plane
from _chartbench.generator.core.spec import ChartSpec
from _chartbench.generator.drawing.scene import Cell, Drawing, Line, Polygon, Shape, Spot

_LABEL_GAP = 5  # pixels


def upright_bars(spec: ChartSpec) -> Drawing:
    return _bars(spec, upright_plane(spec, series_legend(spec), spec.numbers))


def sideways_bars(spec: ChartSpec) -> Drawing:
    return _bars(spec, sideways_plane(spec, series_legend(spec), spec.numbers))


def waterfall(spec: ChartSpec) -> Drawing:
    totals = [0.0, *accumulate(spec.values[0])]
    rise, fall = spec.style.palette[:2]
    plane = upright_plane(spec, [("Increase", rise), ("Decrease", fall)], totals)
    breadth = plane.pitch * spec.style.bar_share
    marks: list[Shape] = [
        Line(
            [plane.point(x + breadth / 2, total), plane.point(to - breadth / 2, total)],
            spec.style.backdrop.ink,
        )
        for (x, to), total in zip(pairwise(plane.places), totals[1:], strict=False)
    ]
    cells = []
    for place, (start, end) in zip(plane.places, pairwise(totals), strict=True):
        color = rise if end >= start else fall
        marks.append(Polygon(plane.bar(place, breadth, start, end).corners, color))
        cells.append(_bar_cell(plane, place, start, end, color, breadth=breadth, lane=plane.pitch))
    return Drawing(
        frame=plane.frame,
        marks=marks,
        cells=[cells],
        colors=[rise],
        axes=plane.axes,
        mark_size=breadth,
        fall_color=fall,
        kept_clear=[plane.bar(x, 0, start, start) for x, start in zip(plane.places, totals, strict=False)],
    )


def combo(spec: ChartSpec) -> Drawing:
    colors = series_colors(spec, 2)
    names = [
        f"{name} ({side})" for name, side in zip(spec.subject.series_names, ("left", "right"), strict=True)
    ]
    plane = upright_plane(spec, list(zip(names, colors, strict=True)), *spec.values)
    breadth = plane.pitch * spec.style.bar_share
    marks: list[Shape] = []
    bars = []
    for place, value in zip(plane.places, spec.values[0], strict=True):
        bar = plane.bar(place, breadth, plane.base, value)
        marks.append(Polygon(bar.corners, colors[0]))
        # At the base of the bar, a label cannot be mistaken for the line's.
        foot = Spot((place, bar.bottom - _LABEL_GAP), (0, -1), bar, colors[0])
        cell = _bar_cell(plane, place, plane.base, value, colors[0], breadth=breadth, lane=plane.pitch)
        beyond, inside = cell.spots
        bars.append(cell._replace(spots=[foot, inside, beyond._replace(within=None)]))
    points = lines.point_cells(plane, spec.values[1], axis=1)
    marks.append(Line([cell.anchor for cell in points], colors[1], lines.LINE_WIDTH))
    return Drawing(
        frame=plane.frame,
        marks=marks + lines.markers(spec, [points], colors[1:]),
        cells=[bars, points],
        colors=colors,
        axes=plane.axes,
        axis_of=[0, 1],
        mark_size=breadth,
        clearance=lines.MARKER_CLEARANCE,
    )


def _bars(spec: ChartSpec, plane: Plane) -> Drawing:
    count = len(spec.values)
    colors = series_colors(spec, count)
    if count == 1:
        lane, breadth = plane.pitch, plane.pitch * spec.style.bar_share
    else:
        lane = plane.pitch / (count + 1.2 - spec.style.bar_share)
        breadth = lane - 2
    marks: list[Shape] = []
    cells: list[list[Cell]] = [[] for _ in colors]
    for row, color in enumerate(colors):
        for middle, value in zip(plane.places, spec.values[row], strict=True):
            place = middle + (row - (count - 1) / 2) * lane
            marks.append(Polygon(plane.bar(place, breadth, plane.base, value).corners, color))
            cells[row].append(
                _bar_cell(plane, place, plane.base, value, color, breadth=breadth, lane=lane + 2)
            )
    return Drawing(
        frame=plane.frame, marks=marks, cells=cells, colors=colors, axes=plane.axes, mark_size=breadth
    )


def _bar_cell(
    plane: Plane, place: float, start: float, end: float, color: str, *, breadth: float, lane: float
) -> Cell:
    """The label goes beyond the bar's end, in a strip as broad as `lane`, or else just inside the bar."""
    sign = 1 if end >= start else -1
    dx, dy = (sign, 0) if plane.horizontal else (0, -sign)
    x, y = plane.point(place, end)
    beyond = Spot((x + dx * _LABEL_GAP, y + dy * _LABEL_GAP), (dx, dy), plane.lane(place, lane))
    inner = (x - 2 * dx * _LABEL_GAP, y - 2 * dy * _LABEL_GAP)
    return plane.cell(
        place, end, [beyond, Spot(inner, (-dx, -dy), plane.bar(place, breadth, start, end), color)]
    )
