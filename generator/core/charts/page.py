"""What every chart has: a title, series colours, perhaps a legend, and the room that these leave."""

from collections.abc import Sequence

from _chartbench.dataset.geometry import Point
from _chartbench.dataset.taxonomy import ChartType
from _chartbench.generator.core.sampling.styles import LegendPlace, Style
from _chartbench.generator.core.spec import AxisMode, ChartSpec
from _chartbench.generator.drawing.colors import shades
from _chartbench.generator.drawing.fonts import line_height
from _chartbench.generator.drawing.numerals import shared_decimals, write_number
from _chartbench.generator.drawing.scene import Box, Frame, Polygon, Shape, Text

MARGIN = 16
GAP = 8

Legend = Sequence[tuple[str, str]]  # names and their colours


def series_colors(spec: ChartSpec, count: int) -> Sequence[str]:
    return shades(spec.style.palette[0], count) if spec.legend_confusion else spec.style.palette[:count]


def series_legend(spec: ChartSpec) -> Legend:
    names = spec.subject.series_names
    return list(zip(names, series_colors(spec, len(names)), strict=True))


def write(
    style: Style,
    text: str,
    point: Point,
    side: Point = (0, 0),
    size: int | None = None,
    *,
    bold: bool = False,
) -> Text:
    """A text beside a point, as `Box.beside` puts it."""
    size = size or style.type_size
    box = Box.beside(point, style.font.width(text, size, bold=bold), line_height(size), side)
    return Text(text, box, size, style.backdrop.ink, side[0], bold)


def write_upward(style: Style, text: str, point: Point, side: Point, room: float) -> Text:
    size = style.font.size_to_fit([text], room, style.type_size)
    box = Box.beside(point, line_height(size), style.font.width(text, size), side)
    return Text(text, box, size, style.backdrop.ink, turned=True)


def numerals(spec: ChartSpec, numbers: Sequence[float], axis: int = 0) -> list[str]:
    """The numbers as this chart prints them. On a linear axis all have the same decimals."""
    signs = spec.style.unit_signs or spec.chart_type is ChartType.PIE  # which has no caption to give its unit
    unit = spec.subject.quantities[axis].unit if signs else ""
    decimals = 0 if spec.axis_mode is AxisMode.LOG else shared_decimals(numbers)
    return [write_number(number, spec.style.number_format, unit, decimals) for number in numbers]


def tick_room(spec: ChartSpec, axis: int = 0) -> int:
    """The width kept for an axis's numerals. It follows the subject, so that no value moves the plot."""
    style, quantity = spec.style, spec.subject.quantities[axis]
    exponent = int(f"{1.5 * quantity.peak:e}".partition("e")[2])  # of the highest tick there may be
    widest = [-float(f"1.5e{exponent}"), float(f"2.5e{exponent - 1}")]
    unit = quantity.unit if style.unit_signs else ""
    return max(style.font.width(write_number(n, style.number_format, unit), style.type_size) for n in widest)


def open_page(spec: ChartSpec, legend: Legend = ()) -> Frame:
    """The title and the legend, which lies outside the plot. `plot` is all the room that is left."""
    style, title = spec.style, spec.subject.title
    size = style.font.size_to_fit([title], style.width - 2 * MARGIN, round(1.25 * style.type_size), bold=True)
    x, side = (style.width / 2, 0) if style.centred_title else (MARGIN, 1)
    heading = write(style, title, (x, MARGIN), (side, 1), size, bold=True)
    room = Box(MARGIN, heading.box.bottom + GAP, style.width - MARGIN, style.height - MARGIN)
    if len(legend) < 2:
        return Frame(plot=room, shapes=[], texts=[heading])

    places, room = _place_legend(style, [name for name, _ in legend], room, spec.legend_confusion)
    swatch = _swatch_size(style)
    shapes: list[Shape] = []
    texts = [heading]
    for name, color in legend:
        x, y = places[name]
        shapes.append(Polygon(Box.beside((round(x), round(y)), swatch, swatch, (1, 0)).corners, color))
        texts.append(write(style, name, (x + swatch + 6, y), (1, 0)))
    return Frame(plot=room, shapes=shapes, texts=texts)


def _swatch_size(style: Style) -> int:
    return 2 * round(0.45 * style.type_size)


def _place_legend(style: Style, names: list[str], room: Box, confuse: bool) -> tuple[dict[str, Point], Box]:
    """The middle of each entry's left edge, and the room that remains."""
    if confuse:  # out of drawing order
        names = names[1::2] + names[::2]
    widths = {name: _swatch_size(style) + 6 + style.font.width(name, style.type_size) for name in names}
    pitch = line_height(style.type_size) + 6
    widest = max(widths.values())
    if style.legend_place is LegendPlace.RIGHT and widest < style.width / 5:
        left, top = room.right - widest, room.centre[1] - pitch * len(names) / 2
        places = {name: (left, top + pitch * index) for index, name in enumerate(names)}
        return places, room._replace(right=left - 2 * GAP)

    spacing = style.type_size
    half = (len(names) + 1) // 2
    fits = sum(widths.values()) + spacing * (len(names) - 1) <= room.width
    lines = [names] if fits else [names[:half], names[half:]]
    height = pitch * len(lines)
    below = style.legend_place is LegendPlace.BOTTOM
    top = room.bottom - height if below else room.top
    places = {}
    for index, line in enumerate(lines):
        length = sum(widths[name] + spacing for name in line) - spacing
        x = room.centre[0] - length / 2 if below or style.centred_title else room.left
        for name in line:
            places[name] = (x, top + pitch * (index + 0.5))
            x += widths[name] + spacing
    return places, room._replace(bottom=top - GAP) if below else room._replace(top=top + height)
