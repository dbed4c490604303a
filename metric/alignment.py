"""Places the table of a model that was told no names, such as DePlot, by the labels that it read itself.

Those labels come from the image, so they may be misspelt or wrapped.
"""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from .cells import has_number, read_cell, read_cells
from .matrix import Status
from .parse import Reading
from .reasoning import split_reasoning
from .tables import Table, spelling, without_addition

_LINE_BREAK = re.compile(r"<0x0A>|\r?\n")
_NUMBERS = re.compile(r"\d+")
_LEAST_LIKENESS = 0.7  # of a misspelt name to the true one
_LIKENESS_WITH_ADDITION = 0.99  # second only to the name itself


def read_labelled_table(
    text: str, series_names: Sequence[str], categories: Sequence[str], *, cut_off: bool | None = None
) -> Reading:
    """Place a table's cells by their labels, whichever way it runs. A name it lacks is left unread."""
    text = _unwrapped(split_reasoning(text).text, [*series_names, *categories])
    if cut_off:  # the last line may end inside a number
        text = "\n".join(_LINE_BREAK.split(text)[:-1])
    table = Table.from_text(text)
    placed = max(
        (_place(layout.lines, series_names, categories) for layout in (table, table.transposed())),
        key=lambda cells: sum(cell is not None for row in cells for cell in row),
    )
    values = read_cells(placed)
    if cut_off and any(None in row for row in placed):
        return Reading(Status.TRUNCATED)
    if has_number(values):
        return Reading(Status.OK, values)
    gave_numbers = has_number(read_cells([line[1:] for line in table.lines[1:]]))
    return Reading(Status.WRONG_SHAPE if gave_numbers else Status.NO_ANSWER)


def _unwrapped(text: str, names: Sequence[str]) -> str:
    """A chart may wrap a name, and DePlot then copies the line break: "Q1<0x0A>2019 | 870"."""
    for name in names:
        if len(words := name.split()) > 1:
            wrapped = rf"(?:\s|{_LINE_BREAK.pattern})++".join(map(re.escape, words))
            text = re.sub(wrapped, lambda found: _LINE_BREAK.sub(" ", found[0]), text)
    return text


def _place(
    lines: list[list[str]], series_names: Sequence[str], categories: Sequence[str]
) -> list[list[str | None]]:
    """Series x category, from a table with a line for each category."""
    header, *body = lines or [[""]]
    columns = _pair_names(series_names, header[1:])
    if columns == [None]:
        return [_lone_series([*body, header], categories)]  # DePlot gives a pie no header
    rows = _pair_names(categories, [line[0] for line in body])

    def cell(row: int | None, column: int | None) -> str | None:
        if row is None or column is None or column + 1 >= len(body[row]):
            return None
        return body[row][column + 1]

    return [[cell(row, column) for row in rows] for column in columns]


def _lone_series(lines: list[list[str]], categories: Sequence[str]) -> list[str | None]:
    """A chart often leaves its only series unnamed, so a line's number counts in whichever column."""
    rows = _pair_names(categories, [line[0] for line in lines])
    return [None if row is None else _only_number(lines[row][1:]) for row in rows]


def _only_number(cells: Sequence[str]) -> str | None:
    """Zeros beside it fill unused columns, as under a waterfall's "Increase" and "Decrease"."""
    numbers = {number: cell for cell in cells if (number := read_cell(cell)) is not None}
    candidates = [cell for number, cell in numbers.items() if number] or list(numbers.values())
    return candidates[0] if len(candidates) == 1 else None


def _pair_names(names: Sequence[str], labels: Sequence[str]) -> list[int | None]:
    """For each name the index of its label, the most alike first, using no label twice."""
    spellings = [spelling(label) for label in labels]
    candidates = sorted(
        (-likeness, position, index)
        for position, name in enumerate(map(spelling, names))
        for index, label in enumerate(spellings)
        if (likeness := _likeness(name, label)) >= _LEAST_LIKENESS
    )
    paired: list[int | None] = [None] * len(names)
    for _, position, index in candidates:
        if paired[position] is None and index not in paired:
            paired[position] = index
    return paired


def _likeness(name: str, label: str) -> float:
    if label != name == without_addition(label):
        return _LIKENESS_WITH_ADDITION
    if _NUMBERS.findall(name) != _NUMBERS.findall(label):  # 2018 is no misspelling of 2019
        return 0.0
    return Levenshtein.normalized_similarity(name, label)
