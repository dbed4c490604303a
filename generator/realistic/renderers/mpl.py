"""Draws a figure with matplotlib's Figure API, and reads its layout back."""

import math
import os
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as MplFigure
from matplotlib.font_manager import FontEntry, FontProperties, fontManager
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from PIL import Image

from _chartbench.dataset.geometry import Rectangle
from _chartbench.generator.realistic.figure import (
    Figure,
    LegendPlace,
    Panel,
)
from _chartbench.generator.realistic.renderers.mpl_panel import POINTS_PER_INCH, draw_panel, from_mathtext
from _chartbench.generator.realistic.renderers.page import (
    MAJOR_TICK,
    MINOR_TICK,
    PANEL_GAP,
    Page,
    Role,
    TextBox,
    label_gap,
)
from _chartbench.generator.realistic.styles.catalog import Ticks
from _chartbench.generator.realistic.styles.fonts import FONTS, Font
from _chartbench.generator.realistic.styles.styling import (
    PADDING,
    Styling,
)

_GAP = 8  # between the title, the legend, the panels and the footnote


def render(figure: Figure, styling: Styling, zoom: float) -> Page:
    """The plots keep their size, and the canvas is fitted round whatever matplotlib adds to them."""
    _register_fonts()
    with matplotlib.rc_context(settings(styling)):
        canvas = FigureCanvasAgg(MplFigure((1, 1), POINTS_PER_INCH * zoom, facecolor=styling.style.paper))
        sheet = canvas.figure
        plots = [draw_panel(sheet, panel, styling) for panel in figure.panels]
        for axes in sheet.axes:
            for axis in (axes.xaxis, axes.yaxis):
                axis.label.set_fontfamily(_families(styling.style.axis_title_font))
        bounds = _arrange(plots, figure, styling)
        bounds = _add_headings(sheet, figure, styling, bounds)
        _fit_canvas(sheet, bounds.padded(PADDING * zoom))
        canvas.draw()
        height = sheet.bbox.height
        legends = [legend for axes in sheet.axes if (legend := axes.get_legend())]
        return Page(
            image=Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"),
            zoom=zoom,
            plots=[_rectangle(axes.bbox, height, zoom) for axes in plots],
            legends=[_rectangle(legend.legendPatch.get_window_extent(), height, zoom) for legend in legends],
            texts=partial(_text_boxes, sheet, styling, zoom),
        )


@cache
def _register_fonts() -> None:
    """Under names of our own, so that a system font of the same family cannot take their place."""
    fontManager.ttflist += [
        FontEntry(os.fspath(font.path), name=_alias(font), size="scalable") for font in FONTS
    ]


def _alias(font: Font) -> str:
    return f"chartbench {font.path.stem}"


def _families(font: Font) -> list[str]:
    return [_alias(each) for each in font.with_fallbacks]


def settings(styling: Styling) -> dict[Any, Any]:
    """All of matplotlib's defaults come first, so that a user's matplotlibrc changes nothing."""
    style = styling.style
    chosen: dict[Any, Any] = {
        **_changed_defaults(),
        "font.family": _families(style.font),
        "font.size": styling.font_size,
        "text.color": style.text,
        "text.parse_math": False,
        "path.snap": False,
        "lines.scale_dashes": False,
        "axes.facecolor": style.plot,
        "axes.edgecolor": style.frame_color,
        "axes.linewidth": style.frame_width,
        "axes.labelcolor": style.text,
        "axes.labelsize": styling.axis_title_size,
        "axes.labelpad": 6,
        "axes.axisbelow": True,
    }
    for axis in ("xtick", "ytick"):
        chosen |= {
            f"{axis}.color": style.frame_color,
            f"{axis}.labelcolor": style.text,
            f"{axis}.direction": "in" if style.ticks is Ticks.INWARD else "out",
            f"{axis}.major.size": 0 if style.ticks is Ticks.NONE else MAJOR_TICK,
            f"{axis}.minor.size": 0 if style.ticks is Ticks.NONE else MINOR_TICK,
            f"{axis}.major.width": style.frame_width,
            f"{axis}.minor.width": 0.8 * style.frame_width,
            f"{axis}.major.pad": label_gap(style),
        }
    return chosen


def _changed_defaults() -> dict[Any, Any]:
    current = dict(dict.items(matplotlib.rcParams))  # reading "backend" through `[]` would start pyplot
    defaults = dict.items(matplotlib.rcParamsDefault)
    return {key: value for key, value in defaults if key != "backend" and current[key] != value}


def _arrange(plots: Sequence[Axes], figure: Figure, styling: Styling) -> Bbox:
    """Moves the panels, which all start at the origin, into a grid. Returns its bounds in pixels."""
    extents = [_dress(axes, panel, styling) for axes, panel in zip(plots, figure.panels, strict=True)]
    cell, sheet = Bbox.union(extents), plots[0].get_figure(root=True)
    assert sheet is not None
    gap = PANEL_GAP * sheet.dpi / POINTS_PER_INCH
    placed = []
    for index, (axes, extent) in enumerate(zip(plots, extents, strict=True)):
        row, column = divmod(index, figure.columns)
        shift = round(column * (cell.width + gap)), -round(row * (cell.height + gap))
        axes.set_position(axes.get_position().translated(shift[0] / sheet.dpi, shift[1] / sheet.dpi))
        placed.append(extent.translated(*shift))
    return Bbox.union(placed)


def _dress(axes: Axes, panel: Panel, styling: Styling) -> Bbox:
    """Places a panel's outer legend and its letter. Returns the bounds of all that belongs to it."""
    twins = axes._twinned_axes.get_siblings(axes)  # type: ignore[attr-defined]
    plot, unit = axes.bbox, axes.bbox.width / panel.width
    bounds = Bbox.union([plot, *(each.get_tightbbox(bbox_extra_artists=list(each.texts)) for each in twins)])
    legend: Legend | None = next(filter(None, (each.get_legend() for each in twins)), None)
    if legend and panel.legend in (LegendPlace.TOP, LegendPlace.BOTTOM, LegendPlace.RIGHT):
        width, height = legend.get_window_extent().size
        centred = plot.x0 + (plot.width - width) / 2
        x, y = {
            LegendPlace.TOP: (bounds.x0 if styling.style.editorial else centred, bounds.y1 + _GAP * unit),
            LegendPlace.BOTTOM: (centred, bounds.y0 - _GAP * unit - height),
            LegendPlace.RIGHT: (bounds.x1 + 2 * _GAP * unit, plot.y0 + (plot.height - height) / 2),
        }[panel.legend]
        legend.set_bbox_to_anchor(((x - plot.x0) / plot.width, (y - plot.y0) / plot.height))
        bounds = Bbox.union([bounds, Bbox.from_bounds(x, y, width, height)])
    if panel.letter:
        x, y = axes.transAxes.inverted().transform((bounds.x0, bounds.y1 + 2 * unit))
        font = _font(styling.style.title_font, styling.title_size)
        letter = axes.text(x, y, panel.letter, font=font, va="bottom", transform=axes.transAxes)
        bounds = Bbox.union([bounds, letter.get_window_extent()])
    return bounds


def _add_headings(sheet: MplFigure, figure: Figure, styling: Styling, bounds: Bbox) -> Bbox:
    style, unit = styling.style, sheet.dpi / POINTS_PER_INCH
    left, middle = bounds.x0, (bounds.x0 + bounds.x1) / 2
    heading = (left, "left") if style.editorial else (middle, "center")
    for text, font, (x, across), down in (
        (figure.subtitle, _font(style.font, styling.axis_title_size), heading, "bottom"),
        (figure.title, _font(style.title_font, styling.title_size), heading, "bottom"),
        (figure.footnote, _font(style.font, styling.footnote_size), (left, "left"), "top"),
    ):
        if text:
            y = bounds.y1 + _GAP * unit if down == "bottom" else bounds.y0 - _GAP * unit
            artist = sheet.text(
                x / sheet.dpi, y / sheet.dpi, text, font=font, ha=across, va=down, linespacing=1.3
            )
            bounds = Bbox.union([bounds, artist.get_window_extent()])
    return bounds


def _font(font: Font, size: float) -> FontProperties:
    return FontProperties(family=_families(font), size=size)


def _fit_canvas(sheet: MplFigure, bounds: Bbox) -> None:
    """Until now the sheet was one inch square, so that its coordinates were inches."""
    dpi = sheet.dpi
    corner = np.floor(bounds.p0) / dpi
    size = (np.ceil(bounds.size) + 0.01) / dpi  # Agg rounds its size down
    boxes = [axes.get_position().get_points().copy() for axes in sheet.axes]
    sheet.set_size_inches(*size)
    for axes, box in zip(sheet.axes, boxes, strict=True):
        axes.set_position(Bbox((box - corner) / size))
    for text in sheet.texts:
        text.set_position((text.get_position() - corner) / size)


def _rectangle(box: Bbox, height: float, zoom: float) -> Rectangle:
    return (
        float(box.x0 / zoom),
        float((height - box.y1) / zoom),
        float(box.x1 / zoom),
        float((height - box.y0) / zoom),
    )


def _text_boxes(sheet: MplFigure, styling: Styling, zoom: float) -> list[TextBox]:
    with matplotlib.rc_context(settings(styling)):
        return [
            _text_box(text, role, sheet.bbox.height, zoom) for text, role in _texts(sheet) if text.get_text()
        ]


def _texts(sheet: MplFigure) -> Iterator[tuple[Text, Role]]:
    yield from ((text, Role.OTHER) for text in sheet.texts)
    for axes in sheet.axes:
        yield from ((text, Role.OTHER) for text in axes.texts)
        if legend := axes.get_legend():
            yield from ((text, Role.LEGEND) for text in legend.get_texts())
        for axis in (axes.xaxis, axes.yaxis):
            if axes.axison and axis.get_visible():
                yield from (
                    (text, Role.TICK) for text in (*axis.get_majorticklabels(), axis.get_offset_text())
                )
                yield axis.label, Role.OTHER


def _text_box(text: Text, role: Role, height: float, zoom: float) -> TextBox:
    angle, extent = text.get_rotation(), text.get_window_extent()
    text.set_rotation(0)
    across, up = (side / 2 for side in text.get_window_extent().size)
    text.set_rotation(angle)
    centre = complex((extent.x0 + extent.x1) / 2, height - (extent.y0 + extent.y1) / 2)
    turn = complex(math.cos(math.radians(angle)), -math.sin(math.radians(angle)))
    corners = (centre + turn * complex(x * across, y * up) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1)))
    return TextBox(
        from_mathtext(text.get_text()), role, tuple((z.real / zoom, z.imag / zoom) for z in corners)
    )
