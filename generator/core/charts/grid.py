"""The heatmap, which shows a value as a colour."""

from _chartbench.dataset.geometry import AxisKind
from _chartbench.generator.core.charts.page import GAP, open_page, tick_room, write
from _chartbench.generator.core.charts.plane import TICK, names_below, spread, upright_scale
from _chartbench.generator.core.layout.axes import fit_ruler
from _chartbench.generator.core.spec import ChartSpec
from _chartbench.generator.drawing.colors import ramp_color, ramp_steps
from _chartbench.generator.drawing.fonts import line_height
from _chartbench.generator.drawing.scene import Box, Cell, Drawing, Frame, Polygon, Shape, Spot

_BAR_BREADTH = 26
_BAND = 2  # pixels of the colour bar that share a colour


def heatmap(spec: ChartSpec) -> Drawing:
    style, page, names = spec.style, open_page(spec), spec.subject.series_names
    room, line = page.plot, line_height(style.type_size)
    left = round(room.left + max(style.font.width(name, style.type_size) for name in names) + GAP)
    bar_right = round(room.right - line - GAP - tick_room(spec) - TICK)
    right = bar_right - _BAR_BREADTH - 2 * GAP
    bottom, texts = names_below(spec, left, right, room.bottom)
    plot = Box(left, round(room.top + line / 2 + 4), right, bottom)
    bar = plot._replace(left=bar_right - _BAR_BREADTH, right=bar_right)

    ruler = fit_ruler(spec, spec.numbers)
    axis = ruler.to_axis(AxisKind.COLOUR, (bar.centre[0], bar.bottom), (bar.centre[0], bar.top))
    ticks, scale = upright_scale(spec, axis, ruler, 0, side=1, offset=_BAR_BREADTH / 2)
    resolution = (axis.high - axis.low) / ramp_steps(style.ramp)
    columns, width = spread(left, right, spec.shape[1])
    rows, height = spread(plot.top, bottom, len(names))
    marks: list[Shape] = []
    cells: list[list[Cell]] = []
    for name, y, series in zip(names, rows, spec.values, strict=True):
        texts.append(write(style, name, (left - GAP, y), (-1, 0)))
        cells.append([])
        for x, value in zip(columns, series, strict=True):
            tile = Box(*map(round, Box.beside((x, y), width, height).grown(-1)))
            color = ramp_color(style.ramp, axis.fraction_of(value))
            marks.append(Polygon(tile.corners, color))
            anchor = (x, y - (height + line) / 4)  # midway between the label and the tile's top
            cells[-1].append(Cell(anchor, anchor, resolution, [Spot((x, y), (0, 0), tile, color)]))
    return Drawing(
        frame=Frame(plot=plot, shapes=_color_bar(bar, style.ramp) + ticks, texts=page.texts + texts + scale),
        marks=marks,
        cells=cells,
        colors=[ramp_color(style.ramp, 0.5)] * len(names),
        axes=[axis],
        mark_size=width - 2,
        background=style.backdrop.canvas,
    )


def _color_bar(bar: Box, ramp: str) -> list[Shape]:
    bands = (
        Box(bar.left, top, bar.right, min(top + _BAND, bar.bottom))
        for top in range(int(bar.top), int(bar.bottom), _BAND)
    )
    return [Polygon(b.corners, ramp_color(ramp, (bar.bottom - b.centre[1]) / bar.height)) for b in bands]
