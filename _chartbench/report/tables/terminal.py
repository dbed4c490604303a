"""Tables on stdout. No figure is ever cut short to fit the window."""

import sys

from rich import box
from rich.console import Console
from rich.measure import Measurement
from rich.table import Table as Grid
from rich.text import Text

from _chartbench.report.tables.scorecard import scorecard
from _chartbench.report.tables.table import Table
from _chartbench.report.wording import Figures, printable

_UNLIMITED = 10_000  # columns


def print_report(report: Figures) -> None:
    print_table(scorecard(report))


def print_table(table: Table) -> None:
    """Print the table whole, or in parts that repeat its first name column if the window is narrower."""
    console = Console(highlight=False)
    room = console.width if console.is_terminal else _UNLIMITED
    console.print(_text(table.title, "bold"), soft_wrap=True)
    for places in _parts(console, table, room):
        grid = _grid(table, places)
        grid.width = _width(console, grid)
        Console(width=grid.width).print(grid)
    for note in table.notes:
        console.print(_text(note, "dim"), soft_wrap=not console.is_terminal)


def _parts(console: Console, table: Table, room: int) -> list[list[int]]:
    name = next((place for place, column in enumerate(table.columns) if not column.numeric), 0)
    parts = [list(range(name + 1))]
    for place in range(name + 1, len(table.columns)):
        if parts[-1][-1] != name and _width(console, _grid(table, [*parts[-1], place])) > room:
            parts.append([name])
        parts[-1].append(place)
    return parts


def _grid(table: Table, places: list[int]) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in (table.columns[place] for place in places):
        grid.add_column(_text(column.title), justify="right" if column.numeric else "left", no_wrap=True)
    for row in table.rows:
        grid.add_row(*(_text(row[place]) for place in places))
    return grid


def _width(console: Console, grid: Grid) -> int:
    return Measurement.get(console, console.options.update_width(_UNLIMITED), grid).maximum


def _text(text: str, style: str = "") -> Text:
    """Text that rich takes for no markup, in characters that stdout can encode."""
    encoding = sys.stdout.encoding or "utf-8"
    if not encoding.lower().startswith("utf"):
        text = text.replace("–", "-").replace("−", "-").encode(encoding, "backslashreplace").decode(encoding)
    return Text(printable(text), style)
