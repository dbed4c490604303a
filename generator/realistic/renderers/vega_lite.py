"""Translates a figure into a Vega-Lite specification."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any

from _chartbench.generator.drawing.colors import blend
from _chartbench.generator.realistic.clues import Ink
from _chartbench.generator.realistic.figure import (
    HOLE,
    MARKER_SIZE,
    Area,
    Axis,
    Bars,
    ErrorBars,
    Figure,
    Layer,
    LegendPlace,
    Line,
    Notes,
    Panel,
    Side,
    Slice,
)
from _chartbench.generator.realistic.renderers.page import (
    MAJOR_TICK,
    MINOR_TICK,
    NOTE_GAP,
    PANEL_GAP,
    label_gap,
)
from _chartbench.generator.realistic.styles.catalog import Frame, Ticks
from _chartbench.generator.realistic.styles.fonts import Font
from _chartbench.generator.realistic.styles.styling import (
    ERROR_BAR_WIDTH,
    LEGEND_BOX,
    LEGEND_INSET,
    LEGEND_LINE,
    MARKER_RIM,
    MARKERS,
    PADDING,
    WHITE,
    Styling,
)

Spec = dict[str, Any]

_NO_DATA: Spec = {"values": []}
_SAMPLE_REACH = LEGEND_LINE / MARKER_SIZE  # symbols are drawn in units of half a marker
_NOTE_PLACES: dict[Side, Spec] = {
    Side.ABOVE: {"dy": 2 - NOTE_GAP, "align": "center", "baseline": "bottom"},
    Side.RIGHT: {"dx": NOTE_GAP, "align": "left", "baseline": "middle"},
    Side.CENTER: {"align": "center", "baseline": "middle"},
}


def specification(figure: Figure, styling: Styling) -> Spec:
    style = styling.style
    panels: Spec = {
        "concat": [_panel(panel, f"panel{index}", styling) for index, panel in enumerate(figure.panels)],
        "columns": figure.columns,
        "spacing": PANEL_GAP,
        "resolve": {"scale": dict.fromkeys(("fill", "stroke", "shape"), "independent")},
    }
    if figure.footnote:
        footnote = _title(figure.footnote, style.font, styling.footnote_size, styling)
        panels["title"] = footnote | {"orient": "bottom", "anchor": "start"}
    spec = {"vconcat": [panels], "background": style.paper, "padding": PADDING, "config": _config(styling)}
    if figure.title:
        spec["title"] = _title(figure.title, style.title_font, styling.title_size, styling) | {
            "anchor": "start" if style.editorial else "middle",
            "subtitle": figure.subtitle.splitlines() or None,
            "subtitleFontSize": styling.axis_title_size,
            "subtitleColor": style.text,
            "subtitlePadding": 6,
        }
    return spec


def pattern_id(ink: Ink) -> str:
    """Vega has no hatches, so a hatched fill names an SVG pattern that is added afterwards."""
    return f"{ink.hatch}-{ink.color[1:]}"


def _weight(font: Font) -> str:
    return "bold" if font.bold else "normal"


def _title(text: str, font: Font, size: float, styling: Styling) -> Spec:
    return {
        "text": text.splitlines(),
        "font": font.family,
        "fontWeight": _weight(font),
        "fontSize": size,
        "lineHeight": 1.3 * size,
        "color": styling.style.text,
        "frame": "bounds",
        "offset": 10,
    }


def _config(styling: Styling) -> Spec:
    style = styling.style
    labels = {"labelFontSize": styling.font_size, "labelColor": style.text, "labelLimit": 0}
    return {
        "font": style.font.family,
        "aria": False,
        "text": {"fontSize": styling.font_size},
        "legend": labels
        | {"symbolOpacity": 1, "symbolSize": MARKER_SIZE**2, "symbolStrokeWidth": MARKER_RIM},
        "axis": labels
        | {
            "labelOverlap": False,
            "labelFlush": False,
            "labelPadding": label_gap(style),
            "maxExtent": 400,
            "titleFontSize": styling.axis_title_size,
            "titleFont": style.axis_title_font.family,
            "titleFontWeight": _weight(style.axis_title_font),
            "titleColor": style.text,
            "titlePadding": 8,
            "domainColor": style.frame_color,
            "domainWidth": style.frame_width,
            "domainCap": "square",
            "tickColor": style.frame_color,
            "tickWidth": style.frame_width,
            "tickRound": False,
            "translate": 0,
            "grid": False,
            "gridColor": style.grid or style.plot,
            "gridDash": list(style.grid_dash),
        },
    }


def _panel(panel: Panel, name: str, styling: Styling) -> Spec:
    layers = [spec for layer in panel.layers for spec in _layer(layer, panel)]
    if panel.framed:
        layers += _axes(panel, styling)
    if panel.legend:
        layers.append(_legend(panel, styling))
    spec = {
        "name": name,
        "width": panel.width,
        "height": panel.height,
        "view": {"fill": styling.style.plot if panel.framed else None, "stroke": None},
        "layer": layers,
        "resolve": {"scale": {"x": "independent", "y": "independent"}},
    }
    if panel.letter:
        letter = _title(panel.letter, styling.style.title_font, styling.title_size, styling)
        spec["title"] = letter | {
            "anchor": "start",
            "offset": 2,
            "frame": "group",
            "dx": -3.5 * styling.font_size,
        }
    return spec


def _position(field: str, axis: Axis) -> Spec:
    scale = {"type": axis.scale, "domain": [axis.low, axis.high], "reverse": axis.reversed, "nice": False}
    return {"field": field, "type": "quantitative", "scale": scale, "axis": None, "stack": None}


def _marks(mark: Spec, x: Axis, y: Axis, /, **columns: Sequence[Any]) -> Spec:
    """A layer whose columns are named after their encoding channels."""
    encoding = {name: {"field": name} for name in columns} | {"x": _position("x", x), "y": _position("y", y)}
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return {"data": {"values": rows}, "mark": mark, "encoding": encoding}


def _layer(layer: Layer, panel: Panel) -> Iterator[Spec]:
    x, y = panel.x, panel.y
    match layer:
        case Bars():
            near, far = ([at + side * layer.breadth / 2 for at in layer.positions] for side in (-1, 1))
            mark = {"type": "rect", **_fill(layer)}
            if layer.horizontal:
                yield _marks(mark, x, y, x=layer.starts, x2=layer.ends, y=near, y2=far)
            else:
                yield _marks(mark, x, y, x=near, x2=far, y=layer.starts, y2=layer.ends)
        case Area():
            mark = {"type": "area", "opacity": layer.opacity, "order": False, **_fill(layer)}
            yield _marks(mark, x, y, x=layer.xs, y=layer.highs, y2=layer.lows)
        case Line():
            yield from _line(layer, x, panel.right if layer.on_right_axis and panel.right else y)
        case ErrorBars():
            stroke = {"stroke": layer.color, "strokeWidth": ERROR_BAR_WIDTH, "opacity": 1}
            yield _marks({"type": "rule", **stroke}, x, y, x=layer.xs, y=layer.lows, y2=layer.highs)
            cap = {"type": "point", "shape": "M-1,0H1", "size": layer.cap**2, **stroke}
            yield _marks(cap, x, y, x=layer.xs * 2, y=layer.lows + layer.highs)
        case Slice():
            radius = panel.width / (x.high - x.low)
            angles = {"theta": math.tau * layer.start / 100, "theta2": math.tau * layer.end / 100}
            mark = {"type": "arc", "radius": radius, "radius2": HOLE * radius, **angles, **_fill(layer)}
            yield _marks(mark, x, y, x=[0], y=[0])
        case Notes():
            mark = {"type": "text", "color": layer.color, "lineBreak": "\n", **_NOTE_PLACES[layer.side]}
            yield _marks(mark, x, y, x=layer.xs, y=layer.ys, text=layer.texts)


def _fill(layer: Bars | Area | Slice) -> Spec:
    ink = layer.ink
    return {
        "fill": f"url(#{pattern_id(ink)})" if ink.hatch else ink.color,
        "stroke": layer.outline,
        "strokeWidth": 1,
    }


def _line(line: Line, x: Axis, y: Axis) -> Iterator[Spec]:
    ink = line.ink
    if line.width:
        stroke = {"stroke": ink.color, "strokeWidth": line.width, "strokeDash": list(ink.dash)}
        stroke |= {"strokeJoin": "round", "strokeCap": "butt" if ink.dash else "round"}
        yield _marks({"type": "line", "order": False, **stroke}, x, y, x=line.xs, y=line.ys)
    if ink.marker:
        shape = {"shape": _marker_path(ink), "size": MARKER_SIZE**2, "opacity": 1, "strokeJoin": "round"}
        colors = {"fill": WHITE if ink.hollow else ink.color, "stroke": ink.color, "strokeWidth": MARKER_RIM}
        yield _marks({"type": "point", **shape, **colors}, x, y, x=line.xs, y=line.ys)


def _marker_path(ink: Ink, centre: float = 0) -> str:
    return "M" + "L".join(f"{centre + x},{-y}" for x, y in MARKERS[ink.marker]) + "Z" if ink.marker else ""


def _axes(panel: Panel, styling: Styling) -> Iterator[Spec]:
    """Vega-Lite gives a layer one axis a side, so minor ticks and mirrored axes are empty layers."""
    style, sideways = styling.style, panel.y.categorical
    boxed, inward = style.frame is Frame.BOX, style.ticks is Ticks.INWARD
    sides = [("x", "bottom", panel.x, not sideways), ("y", "left", panel.y, sideways)]
    if panel.right:
        sides.append(("y", "right", panel.right, False))
    for channel, side, axis, is_baseline in sides:
        has_line = style.frame in (Frame.AXES, Frame.BOX) or (style.frame is Frame.BASELINE and is_baseline)
        labelled = _labels(axis) | {"domain": has_line, "zindex": 1}
        yield from _ticks(channel, side, axis, labelled, styling)
        if style.grid and side != "right" and (style.crossed_grid or not is_baseline):
            grid = {"values": axis.ticks, "grid": True, "ticks": False}
            yield _axis_layer(channel, side, axis, grid)
        if axis.corner_text:
            place = {"x": 0, "y": -9, "align": "left", "baseline": "bottom", "color": style.text}
            yield {"data": {"values": [{}]}, "mark": {"type": "text", "text": axis.corner_text, **place}}
    if boxed:
        mirrored = [("x", "top", panel.x), ("y", "right", panel.y)]
        for channel, side, axis in mirrored[:1] if panel.right else mirrored:
            bare = axis if inward else replace(axis, ticks=(), minor_ticks=())
            yield from _ticks(channel, side, bare, {"domain": True, "zindex": 1}, styling)


def _labels(axis: Axis) -> Spec:
    texts = json.dumps([label.split("\n") for label in axis.labels], ensure_ascii=False)
    labels = {
        "labels": True,
        "labelExpr": f"{texts}[indexof({json.dumps(axis.ticks)}, datum.value)]",
        "labelAngle": -axis.label_angle,
        "title": axis.title.splitlines() or None,
    }
    if axis.label_angle:
        return labels | {"labelAlign": "right", "labelBaseline": "middle", "labelPadding": 9}
    if axis.categorical and axis.reversed:  # down the side: centre a label of several lines on its bar
        return labels | {
            "labelLineHeight": 16,
            "labelOffset": {"expr": f"-8 * (length({labels['labelExpr']}) - 1)"},
        }
    return labels


def _ticks(channel: str, side: str, axis: Axis, extra: Spec, styling: Styling) -> Iterator[Spec]:
    sign = {Ticks.NONE: 0, Ticks.OUTWARD: 1, Ticks.INWARD: -1}[styling.style.ticks]
    if sign < 0 and "labels" in extra:  # Vega counts the padding from the tick's end
        extra = extra | {"labelPadding": label_gap(styling.style) + MAJOR_TICK}
    major = {"values": axis.ticks, "ticks": bool(sign), "tickSize": sign * MAJOR_TICK}
    yield _axis_layer(channel, side, axis, major | extra)
    if axis.minor_ticks and sign:
        minor = {"values": axis.minor_ticks, "tickSize": sign * MINOR_TICK, "zindex": 1}
        yield _axis_layer(channel, side, axis, minor | {"tickWidth": 0.8 * styling.style.frame_width})


def _axis_layer(channel: str, side: str, axis: Axis, settings: Spec) -> Spec:
    # Without a count, Vega thins the ticks of a short or a log axis.
    bare = {"orient": side, "labels": False, "title": None, "domain": False, "offset": 0, "tickCount": 1000}
    # Both channels need a scale, or Vega-Lite defines the panel's size once for every layer.
    encoding = {name: _position(name, axis) for name in "xy"}
    encoding[channel]["axis"] = bare | settings
    return {"data": _NO_DATA, "mark": "point", "encoding": encoding}


def _legend(panel: Panel, styling: Styling) -> Spec:
    """One legend for layers of every kind, with a symbol of our own for each."""
    entries, place = panel.legend_entries, str(panel.legend)
    has_lines = any(isinstance(entry, Line) and entry.width for entry in entries)
    legend: Spec = {
        "title": None,
        "orient": place.replace("upper_", "top-").replace("lower_", "bottom-"),
        "columns": panel.legend_columns,
        "direction": "horizontal",
        "labelOffset": 5 + LEGEND_LINE - MARKER_SIZE if has_lines else 8,
        "columnPadding": 16,
        "rowPadding": 4,
        "offset": 2.2 * styling.font_size if panel.y.corner_text and panel.legend is LegendPlace.TOP else 12,
    }
    if panel.legend not in (LegendPlace.TOP, LegendPlace.BOTTOM, LegendPlace.RIGHT):
        legend |= {"offset": LEGEND_INSET, "padding": 5, "fillColor": styling.style.plot}
        if styling.style.boxed_legend:
            legend["strokeColor"] = LEGEND_BOX
    names = [entry.name for entry in entries]
    # Vega leaves room for a marker, so a wider symbol extends to the right of that.
    symbols = [_symbol(entry, _SAMPLE_REACH - 1 if has_lines else 0, styling) for entry in entries]
    ranges = zip(("shape", "fill", "stroke"), zip(*symbols, strict=True), strict=True)
    encoding = {
        channel: {"field": "name", "scale": {"domain": names, "range": values}, "legend": legend}
        for channel, values in ranges
    }
    return {"data": _NO_DATA, "mark": "point", "encoding": encoding}


def _symbol(entry: Bars | Area | Line | Slice, centre: float, styling: Styling) -> tuple[str, str, str]:
    """Shape, fill and stroke."""
    ink = entry.ink
    if isinstance(entry, Line):
        line = _line_sample(ink, centre) if entry.width else ""
        return line + _marker_path(ink, centre), WHITE if ink.hollow else ink.color, ink.color
    swatch = f"M{centre - 1.5},-1.5h3v3h-3Z"
    if isinstance(entry, Area) and entry.opacity < 1:
        pale = blend(styling.style.plot, ink.color, entry.opacity)
        return swatch, pale, pale
    return swatch, _fill(entry)["fill"], entry.outline or ink.color


def _line_sample(ink: Ink, centre: float) -> str:
    at, end = centre - _SAMPLE_REACH, centre + _SAMPLE_REACH
    path = f"M{at},0"
    if ink.marker:
        return f"{path}H{centre - 0.7}M{centre + 0.7},0H{end}"
    for pen, length in zip(cycle("LM"), cycle(ink.dash or (LEGEND_LINE,))):
        at = min(at + 2 * length / MARKER_SIZE, end)
        path += f"{pen}{at},0"
        if at >= end:
            break
    return path
