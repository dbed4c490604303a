"""A user's table and a spec -> a figure that shows exactly its numbers, or UnfairError.

Sampled data are made to fit a figure. These cannot be changed, so the plot grows with the table,
and the finished figure is checked for what sampled data never do.
"""

import math
from dataclasses import replace
from itertools import pairwise

from _chartbench.dataset.importing.tables import ChartTable
from _chartbench.dataset.taxonomy import Renderer
from _chartbench.generator.realistic.clues import MarkKind
from _chartbench.generator.realistic.figure import Area, Axis, Bars, Figure, Line, Notes, Panel, Side
from _chartbench.generator.realistic.figures.catalog import figure_type
from _chartbench.generator.realistic.figures.context import BusinessFigure, Context
from _chartbench.generator.realistic.figures.layout import require
from _chartbench.generator.realistic.specs import Spec
from _chartbench.generator.realistic.styles.fonts import text_width
from _chartbench.generator.realistic.styles.styling import Styling
from _chartbench.generator.realistic.subjects.business import Table
from _chartbench.generator.realistic.subjects.locale import Quantity
from _chartbench.generator.realistic.tables.suitable import in_sequence, numbers_in, texts_in

_WIDEST_PLOT, _TALLEST_PLOT = 1200, 800
_ROOM = 26  # for a bar, or for a category's label
_ROOMS_FOR_LABEL = (1, 1, 1.7, 2.5, 3.3)  # beside a sideways bar, for a label of more and more lines
_WIDEST_LABEL, _WIDEST_SLANTED_LABEL, _WIDEST_TITLE, _MOST_TITLE_LINES = 380, 320, 1000, 4
_STEEPEST_AREA, _STEEPEST_BARE_LINE = 0.7, 2  # on the page; a steeper edge has no clear height at a category
_MOST_HATCHES = 5  # the sixth has level lines, any of which could be a bar's end
_GAP_TEXT = "n/a"
# Vega parses these strings as code: its keyword, and the properties of every JavaScript object.
_VEGA_WORDS = frozenset(
    (
        *("if", "constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString"),
        *("toString", "valueOf", "__proto__", "__defineGetter__", "__defineSetter__"),
        *("__lookupGetter__", "__lookupSetter__"),
    )
)


def plot_table(table: ChartTable, spec: Spec) -> Figure:
    kind, context = figure_type(spec.chart_type), spec.context(spec.random("data"))
    assert isinstance(kind, BusinessFigure)
    data = _as_business_table(table, spec.chart_type)
    for text in texts_in(table):
        context.styling.width_of(text)  # raises for a character that no font has
    sized = _sized(context, data, spec.chart_type)
    require(
        len(data.series) <= _MOST_HATCHES or not context.styling.monochrome,
        f"only {_MOST_HATCHES} series can be told apart in black and white, as in a scan",
    )
    figure = kind.plot(data, sized)
    [panel] = figure.panels
    require(panel.y.categorical or sized.height == context.height, "there is no room for its labels")
    drawn = tuple(tuple(cell.value for cell in cells) for cells in figure.cells)
    require(drawn == data.values, "its values have too many digits to print")
    _check_texts(figure, panel, context.styling)
    if spec.renderer is Renderer.VEGA:
        _check_vega_words(figure, panel)
    _check_marks(table, figure, panel)
    return replace(figure, panels=(_with_gaps(panel, table, context.styling),))


def _as_business_table(table: ChartTable, chart_type: str) -> Table:
    """A gap is a bar of no length. A single series is named by the title, or else on its axis."""
    names, is_single = table.series_names, len(table.series_names) == 1
    on_axis = names if chart_type == "dual_axis" or (is_single and table.title) else [""]
    return Table(
        title=table.title or (names[0] if is_single else ""),
        footnote=names[0] if chart_type == "donut" and table.title else "",
        domain="",
        series=tuple(names),
        categories=tuple(table.categories),
        values=tuple(tuple(value or 0.0 for value in series) for series in table.values),
        quantities=tuple(map(Quantity, on_axis)),
        is_sequence=in_sequence(table.categories),
        may_round=0.1 <= max(numbers_in(table)) < 1e5,  # short labels; any real rounding is refused later
        may_hide=True,
    )


def _sized(context: Context, table: Table, chart_type: str) -> Context:
    """Wide enough for upright marks or, at random, tall enough for sideways bars."""
    count = len(table.categories)
    room = _ROOM * (len(table.series) if chart_type == "grouped_bar" else 1)
    if chart_type == "donut":
        return context
    if chart_type.endswith("bar") and not table.is_sequence and context.rng.random() < 0.6:
        height = math.ceil(count * max(room, _ROOM * context.rng.choice(_ROOMS_FOR_LABEL)))
        if height <= _TALLEST_PLOT:
            return replace(context, height=max(context.height, height))
    marks = f"{count} categories" + f" of {len(table.series)} bars" * (room > _ROOM)
    require(count * room <= _WIDEST_PLOT, f"there is no room for {marks}")
    return replace(context, width=max(context.width, count * room))


def _check_texts(figure: Figure, panel: Panel, styling: Styling) -> None:
    """No text is ever shortened, so one that is too long rules the figure out."""
    axes = [axis for axis in (panel.x, panel.y, panel.right) if axis]
    names = [entry.name for entry in panel.legend_entries]
    names += [text for layer in panel.layers if isinstance(layer, Notes) for text in layer.texts]
    limits = [(name, _WIDEST_LABEL) for name in names]
    limits += [(text, _WIDEST_TITLE) for text in (figure.subtitle, figure.footnote)]
    for axis in axes:
        widest = _WIDEST_SLANTED_LABEL if axis.label_angle else _WIDEST_LABEL
        limits += [(label, widest) for label in axis.labels]
        limits.append((axis.title, panel.width if axis is panel.x else panel.height))
    for text, widest in limits:
        require(styling.width_of(text) <= widest and text.count("\n") < _MOST_TITLE_LINES, _too_long(text))
    title_width = text_width(figure.title, styling.style.title_font, styling.title_size)
    require(
        title_width <= _WIDEST_TITLE and figure.title.count("\n") < _MOST_TITLE_LINES, _too_long(figure.title)
    )
    for axis in axes:
        require(
            axis.categorical or not panel.framed or _has_true_labels(axis), "its ticks cannot be labelled"
        )


def _check_vega_words(figure: Figure, panel: Panel) -> None:
    """With such a line of text, which wrapping can also make, Vega stops or draws a blank page."""
    texts = [figure.title, figure.subtitle, figure.footnote]
    texts += [text for axis in (panel.x, panel.y, panel.right) if axis for text in (axis.title, *axis.labels)]
    for line in "\n".join(texts).splitlines():
        require(line not in _VEGA_WORDS, f"the renderer vega cannot draw the word {line!r} on its own")


def _too_long(text: str) -> str:
    text = " ".join(text.split())
    return f"the text {text[:40] + '…' * (len(text) > 40)!r} is too long"


def _has_true_labels(axis: Axis) -> bool:
    """Labels are rounded, which fails where the ticks differ only in a late digit."""
    labelled = [(tick, label) for tick, label in zip(axis.ticks, axis.labels, strict=True) if label]
    errors = (abs(float(label.replace(",", "").replace("−", "-")) - tick) for tick, label in labelled)
    return len(labelled) > 1 and max(errors) < axis.margin_at(axis.high) / 100


def _check_marks(table: ChartTable, figure: Figure, panel: Panel) -> None:
    if not panel.framed:
        return
    # A bar of no visible length is rightly read as zero, but a chart of such bars would test nothing.
    shown = [
        abs(value) > figure.value_axis(series).margin_at(value)
        for series, values in zip(figure.series, table.values, strict=True)
        for value in values
        if value
    ]
    require(2 * sum(shown) >= len(shown), "most values are too small to see beside the largest")
    for target in figure.targets:
        if target.kind is MarkKind.MARKER:
            [cell] = target.cells
            axis = figure.value_axis(figure.series[cell.row])
            require(0.015 < axis.fraction_of(cell.value) < 0.985, "a marker lies on the frame")
    for layer in panel.layers:
        if isinstance(layer, Area):
            require(_steepest(layer.highs, panel) <= _STEEPEST_AREA, "an area's edge is too steep to read")
        elif isinstance(layer, Line) and not layer.ink.marker:
            require(_steepest(layer.ys, panel) <= _STEEPEST_BARE_LINE, "a line is too steep to read")


def _steepest(values: tuple[float, ...], panel: Panel) -> float:
    rise = max(abs(a - b) for a, b in pairwise(map(panel.y.fraction_of, values)))
    return rise * panel.height * len(values) / panel.width


def _with_gaps(panel: Panel, table: ChartTable, styling: Styling) -> Panel:
    """Writes "n/a" in the place of each missing bar, so that a gap differs from a zero."""
    if all(None not in series for series in table.values):
        return panel
    positions = (at for layer in panel.layers if isinstance(layer, Bars) for at in layer.positions)
    values = (value for series in table.values for value in series)
    gaps = tuple(at for at, value in zip(positions, values, strict=True) if value is None)
    zeros, sideways = (0,) * len(gaps), panel.y.categorical
    if not sideways:
        room = min(layer.breadth for layer in panel.layers if isinstance(layer, Bars))
        room *= panel.width / len(table.categories)
        require(room >= styling.width_of(_GAP_TEXT), "there is no room to mark a gap")
    axis = panel.x if sideways else panel.y
    require(axis.fraction_of(0) < 0.92, "there is no room to mark a gap")
    notes = Notes(
        texts=(_GAP_TEXT,) * len(gaps),
        xs=zeros if sideways else gaps,
        ys=gaps if sideways else zeros,
        side=Side.RIGHT if sideways else Side.ABOVE,
        color=styling.style.text,
    )
    return replace(panel, layers=(*panel.layers, notes))
