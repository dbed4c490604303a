"""Writing the figures that apply to a leaderboard, each as PDF, SVG and PNG."""

import re
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from itertools import count
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

from _chartbench.analysis.wording import counted, listed
from _chartbench.errors import option
from _chartbench.io.writing import replacing
from _chartbench.progress import notify
from _chartbench.report.figures.curves import capacity_figure, tolerance_figure, trend_figure
from _chartbench.report.figures.dots import effects_figure, leaderboard_figure, slices_figure
from _chartbench.report.figures.style import SETTINGS
from _chartbench.report.figures.text import is_drawable
from _chartbench.report.leaderboard import Leaderboard

# Each format's metadata, without the date, so that the same scores give the same bytes.
_FORMATS: dict[str, dict[str, Any]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
_MAX_STEM = 60  # characters
_OPTIONAL_STEMS = re.compile(r"trend|tolerance|capacity|effects|slices_\w*")


def write_figures(board: Leaderboard, folder: Path) -> None:
    names = []
    with figure_style():
        for name, figure in draw_figures(board):
            names.append(name)
            for suffix, metadata in _FORMATS.items():
                with replacing(folder / f"{name}.{suffix}") as file:
                    figure.savefig(file, format=suffix, metadata=metadata)
    notify(f"Figures: {folder} ({counted(len(names), 'figure')}, each as PDF, SVG and PNG)")
    if stale := _stale_figures(folder, names):
        notify(
            f"Warning: {folder} also holds {listed(stale)}, which this report did not write. "
            "They may show other models or older scores: delete them, or choose an empty folder."
        )
    if undrawable := [text for text in _users_text(board) if not is_drawable(text)]:
        notify(
            f"No installed font has every character of {listed(list(map(repr, undrawable[:3])))}, so the "
            "figures show their codes. For Chinese, Japanese or Korean, run `pip install mplfonts`. "
            f"To rename a model, use {option('models', 'NAME=LABEL')}."
        )


def figure_style() -> AbstractContextManager[None]:
    """Our settings in place of the user's matplotlibrc. Figures are drawn and saved inside this."""
    return matplotlib.style.context(["default", SETTINGS])


def draw_figures(board: Leaderboard) -> Iterator[tuple[str, Figure]]:
    """Each figure that applies, with the stem of its files."""
    yield "leaderboard", leaderboard_figure(board)
    if board.has_trend:
        yield "trend", trend_figure(board)
    if "tolerance_curve" in board.shared:
        yield "tolerance", tolerance_figure(board)
    if "capacity" in board.shared:
        yield "capacity", capacity_figure(board)
    if any(board.presentation.contrasts(entry.report) for entry in board.entries):
        yield "effects", effects_figure(board)
    stems: list[str] = []
    for dimension, slices in board.shared["slices"].items():
        if [each["n"] for each in slices.values()] != [board.shared["n"]]:  # else it repeats the leaderboard
            stems.append(_stem(dimension, stems))
            yield stems[-1], slices_figure(board, dimension)


def _stem(dimension: str, taken: Collection[str]) -> str:
    """A dimension may be a user's own tag, with any characters."""
    stem = re.sub(r"\W+", "_", f"slices_{dimension.lower()}")[:_MAX_STEM]
    candidates = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    return next(each for each in candidates if each not in taken)


def _stale_figures(folder: Path, written: Collection[str]) -> list[str]:
    stems = {file.stem for suffix in _FORMATS for file in folder.glob(f"*.{suffix}")}
    return sorted(f"{stem}.*" for stem in stems if stem not in written and _OPTIONAL_STEMS.fullmatch(stem))


def _users_text(board: Leaderboard) -> Iterator[str]:
    yield from (entry.name for entry in board.entries)
    for dimension, slices in board.shared["slices"].items():
        yield from (dimension, *slices)
