"""The table of figure types, by the name that rows give as `chart_type`.

It holds import paths, because scoring and `--help` need only the names.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _chartbench.generator.realistic.figures.context import FigureType

FIGURES = {
    "bar": "business.bars:BAR",
    "grouped_bar": "business.bars:GROUPED_BAR",
    "stacked_bar": "business.stacks:STACKED_BAR",
    "line": "business.lines:LINE",
    "area": "business.stacks:AREA",
    "donut": "business.donut:DONUT",
    "dual_axis": "business.lines:DUAL_AXIS",
    "error_bar": "scientific.experiments:ERROR_BAR",
    "scatter": "scientific.scatter:SCATTER",
    "curves": "scientific.curves:CURVES",
    "log_log": "scientific.curves:LOG_LOG",
    "histogram": "scientific.histogram:HISTOGRAM",
    "survival": "scientific.survival:SURVIVAL",
    "time_series": "scientific.time_series:TIME_SERIES",
    "panels": "scientific.experiments:PANELS",
}


def figure_type(name: str) -> "FigureType":
    entry: FigureType = resolve_name(f"{__package__}.{FIGURES[name]}")
    return entry
