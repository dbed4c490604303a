"""Tables on stdout. A table that is wider than the window is split, never truncated."""

import sys
from io import StringIO

from rich import box
from rich.console import Console
from rich.measure import Measurement
from rich.table import Table as Grid
from rich.text import Text

from _chartbench.analysis.presentation import Presentation
from _chartbench.analysis.wording import Figures
from _chartbench.report.tables.breakdown import breakdown_tables
from _chartbench.report.tables.scorecard import scorecard
from _chartbench.report.tables.table import Table, printable

_UNLIMITED = 10_000  # columns


def print_report(report: Figures, presentation: Presentation) -> None:
    for table in (scorecard(report, presentation), *breakdown_tables({"": report}, presentation)):
        print_table(table)


def print_table(table: Table) -> None:
    """Print the table whole, or in parts that repeat its first name column if the window is narrower."""
    console = Console(highlight=False)
    max_width = console.width if console.is_terminal else _UNLIMITED
    console.print(_text(table.title, "bold"), soft_wrap=True)
    for indices in _parts(console, table, max_width):
        grid = _grid(table, indices)
        grid.width = _width(console, grid)
        Console(width=grid.width).print(grid)
    for note in table.notes:
        console.print(_text(note, "dim"), soft_wrap=not console.is_terminal)


def as_text(table: Table) -> str:
    """The whole table, without colours."""
    console = Console(file=(text := StringIO()), width=_UNLIMITED, color_system=None, force_jupyter=False)
    console.print(
        _text(table.title), _grid(table, list(range(len(table.columns)))), *map(_text, table.notes), sep="\n"
    )
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def _parts(console: Console, table: Table, max_width: int) -> list[list[int]]:
    name = next((index for index, column in enumerate(table.columns) if not column.numeric), 0)
    parts = [list(range(name + 1))]
    for index in range(name + 1, len(table.columns)):
        if parts[-1][-1] != name and _width(console, _grid(table, [*parts[-1], index])) > max_width:
            parts.append([name])
        parts[-1].append(index)
    return parts


def _grid(table: Table, indices: list[int]) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in (table.columns[index] for index in indices):
        grid.add_column(_text(column.title), justify="right" if column.numeric else "left", no_wrap=True)
    for row in table.rows:
        grid.add_row(*(_text(row[index]) for index in indices))
    return grid


def _width(console: Console, grid: Grid) -> int:
    return Measurement.get(console, console.options.update_width(_UNLIMITED), grid).maximum


def _text(text: str, style: str = "") -> Text:
    """Literal text, not rich's markup, in characters that stdout can encode."""
    encoding = sys.stdout.encoding or "utf-8"
    if not encoding.lower().startswith("utf"):
        text = (
            text.replace("–", "-")
            .replace("−", "-")
            .replace("×", "x")
            .encode(encoding, "backslashreplace")
            .decode(encoding)
        )
    return Text(printable(text), style)
