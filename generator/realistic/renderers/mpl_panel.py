"""Translates one panel into matplotlib's axes and artists."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis as MplAxis
from matplotlib.figure import Figure as MplFigure
from matplotlib.patches import Wedge
from matplotlib.path import Path
from matplotlib.ticker import FixedFormatter, FixedLocator, NullFormatter

from _chartbench.dataset.taxonomy import Scale
from _chartbench.generator.realistic.clues import Ink
from _chartbench.generator.realistic.figure import (
    HOLE,
    MARKER_SIZE,
    Area,
    Axis,
    Bars,
    ErrorBars,
    Layer,
    LegendPlace,
    Line,
    Notes,
    Panel,
    Side,
    Slice,
)
from _chartbench.generator.realistic.renderers.page import (
    NOTE_GAP,
)
from _chartbench.generator.realistic.styles.catalog import Frame, Ticks
from _chartbench.generator.realistic.styles.fonts import split_exponents, superscript
from _chartbench.generator.realistic.styles.styling import (
    BLACK,
    ERROR_BAR_WIDTH,
    LEGEND_BOX,
    LEGEND_INSET,
    LEGEND_LINE,
    MARKER_RIM,
    MARKERS,
    WHITE,
    Styling,
)

POINTS_PER_INCH = 72  # a page unit is one point
_HATCHES = {"diagonal": "////", "antidiagonal": "\\" * 4, "cross": "xxxx", "dots": "...", "horizontal": "--"}
_SPINES = {
    Frame.NONE: (),
    Frame.AXES: ("left", "bottom"),
    Frame.BOX: ("left", "bottom", "right", "top"),
}
_NOTE_PLACES = {
    Side.ABOVE: ((0, NOTE_GAP - 2), "center", "bottom"),
    Side.RIGHT: ((NOTE_GAP, 0), "left", "center_baseline"),
    Side.CENTER: ((0, 0), "center", "center_baseline"),
}


def draw_panel(sheet: MplFigure, panel: Panel, styling: Styling) -> Axes:
    box = (0, 0, panel.width / POINTS_PER_INCH, panel.height / POINTS_PER_INCH)
    axes = sheet.add_axes(box)
    right = axes.twinx() if panel.right else axes
    handles = []
    for order, layer in enumerate(panel.layers):
        on_right = isinstance(layer, Line) and layer.on_right_axis
        artist = _draw_layer(right if on_right else axes, layer, 1 + order / len(panel.layers))
        if getattr(layer, "name", ""):
            handles.append(artist)
    _set_axis(axes.xaxis, panel.x)
    _set_axis(axes.yaxis, panel.y)
    if panel.right:
        _set_axis(right.yaxis, panel.right)
        right.spines[:].set_visible(False)
    _set_frame(axes, panel, styling)
    if panel.legend:
        _add_legend(right, panel, handles, styling)
    return axes


def _draw_layer(axes: Axes, layer: Layer, zorder: float) -> Any:
    """Returns what stands for the layer in a legend."""
    match layer:
        case Bars():
            lengths = np.subtract(layer.ends, layer.starts)
            draw = axes.barh if layer.horizontal else axes.bar
            fill = _fill(layer.ink, layer.outline)
            return draw(layer.positions, lengths, layer.breadth, layer.starts, zorder=zorder, **fill)
        case Area():
            fill = _fill(layer.ink, layer.outline)
            return axes.fill_between(
                layer.xs, layer.lows, layer.highs, alpha=layer.opacity, zorder=zorder, **fill
            )
        case Line():
            return axes.plot(layer.xs, layer.ys, zorder=zorder, **_stroke(layer))[0]
        case ErrorBars():
            spans = [np.zeros(len(layer.xs)), np.subtract(layer.highs, layer.lows)]
            widths: dict[str, Any] = {"elinewidth": ERROR_BAR_WIDTH, "capthick": ERROR_BAR_WIDTH}
            return axes.errorbar(
                layer.xs,
                layer.lows,
                spans,
                fmt="none",
                ecolor=layer.color,
                capsize=layer.cap / 2,
                zorder=zorder,
                **widths,
            )
        case Slice():
            angles = 90 - 3.6 * layer.end, 90 - 3.6 * layer.start
            return axes.add_patch(
                Wedge((0, 0), 1, *angles, width=1 - HOLE, clip_on=False, **_fill(layer.ink, layer.outline))
            )
        case Notes():
            shift, across, down = _NOTE_PLACES[layer.side]
            for text, x, y in zip(layer.texts, layer.xs, layer.ys, strict=True):
                place: dict[str, Any] = {"textcoords": "offset points", "ha": across, "va": down}
                axes.annotate(text, (x, y), shift, color=layer.color, annotation_clip=False, **place)
            return None


def _fill(ink: Ink, outline: str | None) -> dict[str, Any]:
    """A hatch is drawn in the colour of the outline."""
    return {
        "facecolor": ink.color,
        "edgecolor": outline or BLACK,
        "linewidth": 1 if outline else 0,
        "hatch": _HATCHES[ink.hatch] if ink.hatch else None,
    }


def _stroke(line: Line) -> dict[str, Any]:
    ink = line.ink
    dashes = (0, ink.dash) if ink.dash else "solid"
    stroke = {"color": ink.color, "linewidth": line.width, "linestyle": dashes if line.width else "none"}
    if not ink.marker:
        return stroke | {"solid_capstyle": "round"}
    outline = MARKERS[ink.marker]
    return stroke | {
        "marker": Path([*outline, outline[0]], closed=True),
        "markersize": MARKER_SIZE * np.abs(outline).max(),  # matplotlib stretches a path to fill this
        "markeredgewidth": MARKER_RIM,
        "markerfacecolor": WHITE if ink.hollow else ink.color,
    }


def _set_axis(target: MplAxis, axis: Axis) -> None:
    name = target.axis_name  # type: ignore[attr-defined]
    limits = (axis.high, axis.low) if axis.reversed else (axis.low, axis.high)
    target.axes.set(**{f"{name}scale": str(axis.scale), f"{name}lim": limits})
    target.set_label_text(axis.title)
    if (title := _as_mathtext(axis.title)) != axis.title:
        target.label.set(text=title, parse_math=True)
    formatter = FixedFormatter(
        list(map(_as_mathtext, axis.labels)) if axis.scale is Scale.LOG else axis.labels
    )
    formatter.set_offset_string(axis.corner_text)
    target.set_major_locator(FixedLocator(axis.ticks))
    target.set_major_formatter(formatter)
    target.set_minor_locator(FixedLocator(axis.minor_ticks))
    target.set_minor_formatter(NullFormatter())
    if axis.corner_text:
        target.OFFSETTEXTPAD = 9  # clear of the top tick's label
    if axis.scale is Scale.LOG:
        for label in target.get_majorticklabels():
            label.set_parse_math(True)
    if axis.label_angle:
        for label in target.get_majorticklabels():
            label.set(rotation=axis.label_angle, ha="right", va="center_baseline", rotation_mode="anchor")
        target.set_tick_params(pad=9)


def _as_mathtext(text: str) -> str:
    parts = split_exponents(text)
    if len(parts) == 1:
        return text
    return "".join(
        rf"$\mathregular{{^{{{part}}}}}$" if i % 2 else part.replace("$", r"\$")
        for i, part in enumerate(parts)
    )


def from_mathtext(text: str) -> str:
    """The inverse of `_as_mathtext`."""
    return re.sub(
        r"\$\\mathregular\{\^\{(.+?)\}\}\$", lambda match: superscript(int(match[1].replace("−", "-"))), text
    )


def _set_frame(axes: Axes, panel: Panel, styling: Styling) -> None:
    style = styling.style
    if not panel.framed:
        axes.set_axis_off()
        return
    baseline = ("left",) if panel.y.categorical else ("bottom",)
    shown = _SPINES.get(style.frame, baseline)
    for side, spine in axes.spines.items():
        spine.set_visible(side in shown or (side == "right" and "left" in shown and panel.right is not None))
    if style.ticks is Ticks.INWARD:
        axes.tick_params(which="both", top=True, right=panel.right is None)
    if style.grid:
        dashes = (0, style.grid_dash) if style.grid_dash else "solid"
        for target, is_read in ((axes.xaxis, panel.y.categorical), (axes.yaxis, not panel.y.categorical)):
            if is_read or style.crossed_grid:
                target.grid(color=style.grid, linewidth=1, linestyle=dashes, clip_on=False)


def _add_legend(axes: Axes, panel: Panel, handles: Sequence[Artist], styling: Styling) -> None:
    """A legend outside the plot is moved into place later, when the labels have been measured."""
    entries, size = panel.legend_entries, styling.font_size
    in_row = panel.legend in (LegendPlace.TOP, LegendPlace.BOTTOM)
    outside = in_row or panel.legend is LegendPlace.RIGHT
    place: Any = "lower left" if outside else str(panel.legend).replace("_", " ")
    has_lines = any(isinstance(entry, Line) and entry.width for entry in entries)
    axes.legend(
        handles,
        [entry.name for entry in entries],
        loc=place,
        ncols=panel.legend_columns,
        frameon=not outside,
        fancybox=False,
        framealpha=1,
        edgecolor=LEGEND_BOX if styling.style.boxed_legend else "none",
        handlelength=LEGEND_LINE / size if has_lines else 1.1,
        handleheight=1.1,
        handletextpad=0.45,
        columnspacing=1.2,
        labelspacing=0.25,
        borderpad=0 if outside else 0.35,
        borderaxespad=0 if outside else LEGEND_INSET / size,
    )
