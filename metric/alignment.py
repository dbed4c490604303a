"""Places the table of a model that was told no names, such as DePlot, by the labels that it read itself.

Those labels come from the image, so they may be misspelt or wrapped.
"""

import re
from collections.abc import Iterator, Sequence

from .cells import has_number, read_cell, read_cells
from .labels import Pairing, pair_names
from .matrix import Matrix, Names, Status
from .parse import Reading
from .reasoning import split_reasoning
from .rms import Entry, entries_f1
from .tables import Table, spelling

_LINE_BREAK = re.compile(r"<0x0A>|\r?\n")

Lines = list[list[str]]  # a header, then a line for each category, which starts with its label


def read_labelled_table(
    text: str,
    series_names: Sequence[str],
    categories: Sequence[str],
    *,
    cut_off: bool | None = None,
    title: str | None = None,
) -> Reading:
    """Place a table's cells by their labels, whichever way it runs. A name it lacks is left unread."""
    layouts = list(_layouts(text, Names(series_names, categories), title, cut_off=cut_off))
    placed = max(
        (_place(lines, series_names, categories) for lines in layouts),
        key=lambda cells: sum(cell is not None for row in cells for cell in row),
    )
    values = read_cells(placed)
    if cut_off and any(None in row for row in placed):
        return Reading(Status.TRUNCATED)
    if has_number(values):
        return Reading(Status.OK, values)
    gave_numbers = has_number(read_cells([line[1:] for line in layouts[0][1:]]))
    return Reading(Status.WRONG_SHAPE if gave_numbers else Status.NO_ANSWER)


def table_f1(text: str, values: Matrix, names: Names, title: str | None = None) -> float:
    """The RMS-F1 of a table against a chart, without the penalties that a perfect reader could not avoid.

    The title does not count, nor does the header of a lone series. A variant of a name counts as the name.
    """
    true = [
        (f"{category} {series}".lower(), repr(value))
        for series, row in zip(names.series, values, strict=True)
        for category, value in zip(names.categories, row, strict=True)
        if value is not None
    ]
    return max(entries_f1(list(_entries(lines, names)), true) for lines in _layouts(text, names, title))


def _layouts(text: str, names: Names, title: str | None, *, cut_off: bool | None = None) -> Iterator[Lines]:
    """The reply's table without its title: as written, and then transposed."""
    text = _unwrapped(split_reasoning(text).text, [*names.series, *names.categories])
    if cut_off:  # the last line may end inside a number
        text = "\n".join(_LINE_BREAK.split(text)[:-1])
    table = Table.from_text(text)
    lines, header = table.lines, ["", *table.title.split(" | ")]
    if len(lines) > 1 and _is_title(lines[0], title):
        lines = lines[1:]
    elif len(header) > 2 and all(pair_names(header[1:], [*names.series, *names.categories])):
        lines = [header, *lines]  # the categories are titles, as of books, and the corner says so
    yield lines
    yield Table("", lines).transposed().lines


def _is_title(line: Sequence[str], title: str | None) -> bool:
    """A title with a comma in it looks like a line of a CSV table."""
    cells = dict.fromkeys(filter(None, line))
    return len(line) == 1 or bool(title and line[0] and spelling(",".join(cells)) == spelling(title))


def _unwrapped(text: str, names: Sequence[str]) -> str:
    """A chart may wrap a name, and DePlot then copies the line break: "Q1<0x0A>2019 | 870"."""
    for name in names:
        if len(words := name.split()) > 1:
            wrapped = rf"(?:\s|{_LINE_BREAK.pattern})++".join(map(re.escape, words))
            text = re.sub(wrapped, lambda found: _LINE_BREAK.sub(" ", found[0]), text)
    return text


def _place(lines: Lines, series_names: Sequence[str], categories: Sequence[str]) -> list[list[str | None]]:
    """Series x category, from a table with a line for each category."""
    header, *body = lines or [[""]]
    columns = pair_names(series_names, header[1:])
    if columns == [None]:
        return [_lone_series([*body, header], categories)]  # DePlot gives a pie no header
    rows = pair_names(categories, [line[0] for line in body])

    def cell(row: Pairing | None, column: Pairing | None) -> str | None:
        if row is None or column is None or column.label + 1 >= len(body[row.label]):
            return None
        return body[row.label][column.label + 1]

    return [[cell(row, column) for row in rows] for column in columns]


def _lone_series(lines: Lines, categories: Sequence[str]) -> list[str | None]:
    """A chart often leaves its only series unnamed, so a line's number counts in whichever column."""
    rows = pair_names(categories, [line[0] for line in lines])
    return [row and _only_number(lines[row.label][1:]) for row in rows]


def _only_number(cells: Sequence[str]) -> str | None:
    """Zeros beside it fill unused columns, as under a waterfall's "Increase" and "Decrease"."""
    numbers = {number: cell for cell in cells if (number := read_cell(cell)) is not None}
    candidates = [cell for number, cell in numbers.items() if number] or list(numbers.values())
    return candidates[0] if len(candidates) == 1 else None


def _entries(lines: Lines, names: Names) -> Iterator[Entry]:
    """Each number of a table with its labels, as RMS-F1 compares them."""
    header, *body = lines or [[""]]
    columns = _corrected(header[1:], names.series)
    if pair_names(names.series, header[1:]) == [None]:
        rows = pair_names(names.categories, [line[0] for line in (*body, header)])
        has_header = not any(row and row.label == len(body) for row in rows)
        body = [[line[0], _only_number(line[1:]) or ""] for line in (body if has_header else lines)]
        columns = list(names.series)
    labels = _corrected([line[0] for line in body], names.categories)
    for label, numbers in zip(labels, read_cells([line[1:] for line in body]), strict=True):
        for column, number in zip(columns, numbers, strict=False):
            if number is not None:
                yield f"{label} {column}".lower(), repr(number)


def _corrected(labels: Sequence[str], names: Sequence[str]) -> list[str]:
    """The labels, with the true name in place of each variant of it. A misspelling stays."""
    pairs = zip(names, pair_names(names, labels), strict=True)
    true = {pairing.label: name for name, pairing in pairs if pairing and pairing.correct}
    return [true.get(index, label) for index, label in enumerate(labels)]
