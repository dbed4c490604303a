"""Tables with their own labels, as DePlot writes them: lines of cells split by `|`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Self

from rapidfuzz.distance import Levenshtein

from .cells import has_number, plain_characters, read_cell, read_cells
from .matrix import Matrix, Status
from .parse import Reading

_LINE_BREAK = re.compile(r"<0x0A>|\r?\n")
_MARKDOWN_RULE = re.compile(r"[\s|:]*+-{3}[-\s|:]*+")
_NUMBERS = re.compile(r"\d+")
_ADDITION = re.compile(r"\([^()]*\)$")
_LEAST_LIKENESS = 0.7  # of a misspelt name to the true one
_LIKENESS_WITH_ADDITION = 0.99  # second only to the name itself


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    lines: list[list[str]]  # the first is the header, and each starts with its label

    @classmethod
    def from_text(cls, text: str) -> Self:
        texts = [line.strip() for line in _LINE_BREAK.split(text) if "|" in line]
        is_markdown = any(map(_MARKDOWN_RULE.fullmatch, texts))
        lines = [
            [cell.strip() for cell in (_without_borders(line) if is_markdown else line).split("|")]
            for line in texts
            if not _MARKDOWN_RULE.fullmatch(line)
        ]
        if lines and lines[0][0].lower() == "title":
            return cls(" | ".join(lines[0][1:]), lines[1:])
        return cls("", lines)

    def transposed(self) -> Self:
        """With rows and columns exchanged. Cells beyond the header have no label, and are dropped."""
        width = len(self.lines[0]) if self.lines else 0
        columns = zip_longest(*(line[:width] for line in self.lines), fillvalue="")
        return type(self)(self.title, [list(column) for column in columns])


def _without_borders(line: str) -> str:
    return line[1:-1] if line.startswith("|") and line.endswith("|") else line


def table_text(
    values: Matrix, series_names: Sequence[str], categories: Sequence[str], title: str | None = None
) -> str:
    """A line for each category and a column for each series. A gap is an empty cell."""
    lines = [["title", title]] if title else []
    lines.append(["", *series_names])
    for category, column in zip(categories, zip(*values, strict=True), strict=True):
        lines.append([category, *("" if value is None else f"{value:.15g}" for value in column)])
    return "\n".join(" | ".join(" ".join(cell.replace("|", "/").split()) for cell in line) for line in lines)


def read_labelled_table(
    text: str, series_names: Sequence[str], categories: Sequence[str], *, cut_off: bool | None = None
) -> Reading:
    """Place a table's cells by their labels, whichever way it runs. A name it lacks is left unread."""
    text = _unwrapped(text, [*series_names, *categories])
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
    spellings = [_spelling(label) for label in labels]
    candidates = sorted(
        (-likeness, position, index)
        for position, name in enumerate(map(_spelling, names))
        for index, label in enumerate(spellings)
        if (likeness := _likeness(name, label)) >= _LEAST_LIKENESS
    )
    paired: list[int | None] = [None] * len(names)
    for _, position, index in candidates:
        if paired[position] is None and index not in paired:
            paired[position] = index
    return paired


def _likeness(name: str, label: str) -> float:
    """A chart may add a unit or an axis to a name, as in "Orders (left)"."""
    if label != name == _ADDITION.sub("", label):
        return _LIKENESS_WITH_ADDITION
    if _NUMBERS.findall(name) != _NUMBERS.findall(label):  # 2018 is no misspelling of 2019
        return 0.0
    return Levenshtein.normalized_similarity(name, label)


def _spelling(name: str) -> str:
    return "".join(plain_characters(name).casefold().split()).strip("*")
