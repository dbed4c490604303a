"""What every figure has: a fixed width, a legend above the plots, and the caveats and notes below them."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from _chartbench.analysis.wording import percent
from _chartbench.report.axes import STRETCHED_NOTE, ScoreAxis, stretch, unstretch
from _chartbench.report.figures.style import MUTED, REFERENCE, TYPE_SIZE, WARNING, model_style
from _chartbench.report.figures.text import set_fonts, wrapped
from _chartbench.report.leaderboard import Leaderboard
from _chartbench.report.tables.scorecard import CAVEAT_NOTES, title_of

Key = tuple[Artist, str]  # one item of a legend

_PAD = 0.04  # inches
_MAX_LEGEND_COLUMNS = 6
_LEGEND_TEXT_WIDTH = 1.7  # inches; a longer name is wrapped, so that it leaves room for other columns
_CROWDED_TICKS = (50, 90, 98)  # of a stretched axis: side by side, their labels would touch the others


def new_figure(width: float, plot_height: float) -> Figure:
    """`finish` adds the height of the legend and the notes."""
    figure = Figure(figsize=(width, plot_height))
    FigureCanvasAgg(figure)
    return figure


def set_score_axis(axes: Axes, side: Literal["x", "y"], board: Leaderboard, axis: ScoreAxis) -> None:
    if axis.stretched:
        (axes.set_xscale if side == "x" else axes.set_yscale)("function", functions=(stretch, unstretch))
    ruler = axes.xaxis if side == "x" else axes.yaxis
    crowded = _CROWDED_TICKS if axis.stretched and side == "x" and axis.ticks[0] < 80 else ()
    ticks = [axis.ticks[0], *(tick for tick in axis.ticks[1:] if tick not in crowded)]
    ruler.set_ticks(ticks, [f"{tick:g}" for tick in ticks])
    ruler.set_label_text(score_title(board))
    ruler.grid()
    axes.set(**{f"{side}lim": (axis.ticks[0], axis.ticks[-1])})


def score_title(board: Leaderboard) -> str:
    measure = board.headline
    return f"{measure.name.capitalize() or measure.label} (%)"


def axis_notes(axis: ScoreAxis) -> list[str]:
    return [STRETCHED_NOTE] if axis.stretched else []


def mark_floor(axes: Axes, side: Literal["x", "y"], board: Leaderboard, axis: ScoreAxis) -> list[Key]:
    """Draw the blind floor if the axis reaches it. Returns its item of the legend."""
    floor = board.shared["floor"]
    if floor is None or 100 * floor not in axis:
        return []
    line = (axes.axvline if side == "x" else axes.axhline)(100 * floor, **REFERENCE)
    return [(line, f"Blind floor ({percent(floor)})")]


def floor_notes(board: Leaderboard, axis: ScoreAxis) -> list[str]:
    floor = board.shared["floor"]
    return [] if floor is None or 100 * floor in axis else [f"The blind floor is {percent(floor)}%."]


def model_keys(board: Leaderboard, *, dashes: bool) -> list[Key]:
    solid: dict[str, Any] = {} if dashes else {"linestyle": "solid"}
    return [(Line2D([], [], **model_style(index) | solid), name) for index, name in enumerate(board.reports)]


def finish(
    figure: Figure,
    board: Leaderboard,
    keys: Sequence[Key],
    notes: Sequence[str],
    caveat_notes: Mapping[str, str] = CAVEAT_NOTES,
) -> Figure:
    """Add the legend and the notes, and lay the figure out."""
    width, plot_height = figure.get_size_inches()
    for label in figure.findobj(Text):
        set_fonts(label)
    legend_height = _extent(figure, _legend(figure, keys)).height + 2 * _PAD
    title = title_of(board.shared, board.presentation, ())
    notes_height = _note(figure, " ".join([f"{title}.", *notes, *board.condition_notes]), _PAD, MUTED)
    if board.caveats:
        warnings = " ".join(caveat_notes[caveat] for caveat in board.caveats)
        notes_height = _note(figure, warnings, notes_height, WARNING)

    height = round(legend_height + plot_height + notes_height, 2)
    figure.set_size_inches(width, height)
    ConstrainedLayoutEngine(rect=(0, notes_height / height, 1, plot_height / height)).execute(figure)
    for axes in figure.axes:  # the solver's last digits vary from run to run, and would reach the files
        axes.set_position(Bbox(axes.get_position().get_points().round(4)))
    return figure


def _legend(figure: Figure, keys: Sequence[Key]) -> Legend:
    """A legend with as many columns as fit."""
    width = figure.get_figwidth()
    handles, labels = [handle for handle, _ in keys], [wrapped(text, _LEGEND_TEXT_WIDTH) for _, text in keys]
    columns = min(len(keys), _MAX_LEGEND_COLUMNS)
    while True:
        legend = figure.legend(handles, labels, loc="upper center", ncols=columns)
        for label in legend.get_texts():
            set_fonts(label)
        if columns == 1 or _extent(figure, legend).width <= width:
            return legend
        legend.remove()
        columns -= 1


def _note(figure: Figure, text: str, bottom: float, colour: str) -> float:
    """Write a paragraph `bottom` inches above the figure's lower edge. Returns where the next may start."""
    size = TYPE_SIZE - 1
    lines = wrapped(text, figure.get_figwidth() * TYPE_SIZE / size)
    note = figure.text(_PAD, bottom, lines, size=size, color=colour, va="bottom")
    note.set_transform(figure.dpi_scale_trans)
    set_fonts(note)
    return bottom + _extent(figure, note).height + _PAD


def _extent(figure: Figure, artist: Artist) -> Bbox:
    """In inches."""
    return artist.get_window_extent().transformed(figure.dpi_scale_trans.inverted())
