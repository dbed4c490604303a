"""Finding the table in a sheet: the title above it, its header, its lines, and the notes below it."""

import re
from dataclasses import dataclass
from itertools import pairwise

from _chartbench.dataset.importing.sheet import Line, Sheet
from _chartbench.dataset.importing.values import is_gap, is_number
from _chartbench.errors import InputError
from _chartbench.metric.cells import read_cell

_CREDIT = re.compile(r"(?:sources?|notes?|quelle)\s*:|©", re.IGNORECASE)
_FOOTNOTE = re.compile(r"[*#]+ \D")  # but with numbers beside it, "# of users" is a category
_YEAR = re.compile(r"(?:1[5-9]|2[01])\d\d(?:\.0)?")  # a data frame with gaps writes 2019.0


@dataclass(frozen=True, slots=True)
class Layout:
    sheet: Sheet
    title: str | None
    header: Line
    body: list[Line]  # without empty lines
    first: int  # the column of the categories
    columns: list[int]  # of the series

    @property
    def corner(self) -> str:
        """The header of the categories."""
        return self.header.text(self.first)

    @property
    def names(self) -> list[str]:
        return self.values_in(self.header)

    @property
    def categories(self) -> list[str]:
        return self.column(self.first)

    def column(self, column: int) -> list[str]:
        return [line.text(column) for line in self.body]

    def values_in(self, line: Line) -> list[str]:
        return [line.text(column) for column in self.columns]


def find_layout(sheet: Sheet) -> Layout:
    lines = [line for line in sheet.lines[: _start_of_notes(sheet)] if line.filled]
    if len(lines) < 2 or len({column for line in lines for column in line.filled}) < 2:
        raise InputError(f"{sheet.source}: no table found. It needs a header, and a line for each category.")
    start = _find_header(lines)
    first, *columns = sorted({column for line in lines[start:] for column in line.filled})
    if not columns:
        raise InputError(f"{sheet.source}: the table has one column. Add one for each series.")
    title = ", ".join(filter(None, lines[0].cells)) if start else None
    return Layout(sheet, title, lines[start], lines[start + 1 :], first, columns)


def is_year(text: str) -> bool:
    return bool(_YEAR.fullmatch(text))


def _start_of_notes(sheet: Sheet) -> int:
    lines = sheet.lines
    end = len(lines)
    for index in reversed(range(1, len(lines))):
        line, above = lines[index], lines[:index]
        if not line.filled:
            continue
        label = line.text(line.filled[0])
        if _CREDIT.match(label):
            if _is_category(sheet, line, above):
                break
            end = index
        elif any(map(is_number, line.cells[1:])):
            break
        elif _FOOTNOTE.match(line.cells[0]) or (
            len(line.filled) == 1 and (len(line.cells) == 1 or not above[-1].filled)
        ):
            end = index
    return end


def _is_category(sheet: Sheet, line: Line, above: list[Line]) -> bool:
    """Tell `Source: Search,9`, a category, from `Source: a survey, 2020`, a note split at its comma."""
    label, *cells = (line.cells[column] for column in line.filled)
    if not all(is_number(cell) or is_gap(cell) for cell in cells):
        return False
    rows = [each for each in above if len(each.filled) > 1][1:]  # without the header
    credits = [each for each in rows if _CREDIT.match(each.text(line.filled[0]))]
    has_siblings = any(is_number(cell) and not is_year(cell) for cell in _value_cells(credits))
    is_apart = not above[-1].filled
    if not any(map(is_number, cells)):
        return not is_apart and (bool(cells) or (has_siblings and len(line.cells) > 1))
    is_dated = all(map(is_year, cells))
    values = map(read_cell, _value_cells([each for each in rows if each not in credits]))
    could_be_value = any(abs(value or 0) >= 200 for value in values)  # within a factor of ten of a year
    if is_dated and not has_siblings and (is_apart or not could_be_value):
        return False
    if has_siblings or not (is_dated or is_apart or label[-1].isdigit()):
        return True
    remedy = "Delete it if it is a note, or else rename it."
    raise sheet.error(line, line.filled[0], f"{label!r} may be a note or a category. {remedy}")


def _value_cells(lines: list[Line]) -> list[str]:
    return [line.cells[column] for line in lines for column in line.filled[1:]]


def _find_header(lines: list[Line]) -> int:
    """A line above the header has one cell, or is narrower than the table and has names beneath it."""
    first = min(line.filled[0] for line in lines[1:])
    last = max(line.filled[-1] for line in lines)
    for index, (line, below) in enumerate(pairwise(lines[:-1])):
        names = [cell for cell in below.cells[1:] if not is_gap(cell)]
        has_names_below = bool(names) and not any(map(is_number, names))
        if line.filled[-1] > first and not (has_names_below and line.filled[-1] < last):
            return index
    return len(lines) - 2
