"""A user's table for one chart. Where it has two readings, the user is asked, with the cell."""

import re
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import pairwise

from _chartbench.dataset.importing.spreadsheet import Line, Sheet
from _chartbench.errors import InputError, option
from _chartbench.metric.cells import has_number, plain_characters, readings
from _chartbench.metric.matrix import Matrix
from _chartbench.progress import notify

_GAP = re.compile(r"[$€£¥]? ?(?:-*|—|\.{2,3}|…|:|nan|#?n/?a|n\.a\.|<na>|null|none) ?[$€£¥]?", re.IGNORECASE)
_NEGATIVE = re.compile(r"([$€£¥]?) ?\((.+)\)|([^-]+)-")  # as accountants write it
_AS_TEXT = re.compile(r"""'(.+)|="(.*)\"""")  # Excel's two ways to keep a number from being converted
_MAGNITUDE = re.compile(r"[\d.]\s*(?:[kKMB]|mn|bn|thousand|million|billion)\b")
_CREDIT = re.compile(r"(?:sources?|notes?|quelle)\s*:|©", re.IGNORECASE)
_FOOTNOTE = re.compile(r"[*#]+ \D")  # but with numbers beside it, "# of users" is a category
_TOTAL = re.compile(r"(?:grand )?total|sum|summe|gesamt", re.IGNORECASE)
_YEAR = re.compile(r"(?:1[5-9]|2[01])\d\d")


class DecimalMark(StrEnum):
    POINT = auto()
    COMMA = auto()


@dataclass(frozen=True, slots=True)
class ChartTable:
    title: str | None
    series_names: list[str]
    categories: list[str]
    values: Matrix  # series x category


@dataclass(frozen=True, slots=True)
class _Cell:
    line: Line
    column: int
    readings: dict[DecimalMark, float]  # empty for a gap

    def __str__(self) -> str:
        return repr(self.line.cells[self.column])


def read_chart_table(sheet: Sheet, decimal_mark: DecimalMark | None = None) -> ChartTable:
    """The first column holds the categories, and each other column a series."""
    lines = _without_notes(sheet.lines)
    used = sorted({column for line in lines for column, cell in enumerate(line.cells) if cell})
    if len(lines) < 2 or len(used) < 2:
        raise InputError(f"{sheet.path}: no table found. It needs a header, and a line for each category.")
    start = _find_header(lines)
    header, body = lines[start], lines[start + 1 :]
    first, *columns = sorted({column for line in lines[start:] for column in _filled(line)})
    _check_header(sheet, header, body, first, columns)
    for line in body:
        _check_line(sheet, header, line, first, columns)
    cells = [[_read(sheet, line, column) for line in body] for column in columns]
    mark = _settle_mark(sheet, [cell for series in cells for cell in series], decimal_mark)
    values = [[cell.readings.get(mark) for cell in series] for series in cells]
    if not has_number(values):
        raise InputError(f"{sheet.path}: the table holds no number. Fill it in, or leave this chart out.")
    if _TOTAL.fullmatch(last := body[-1].cells[first]):
        notify(f"{sheet.path}: {last!r} is scored as a category. Delete its line if it is not in the chart.")
    title = ", ".join(filter(None, lines[0].cells)) if start else None
    names = [_text(header, column) or "Value" for column in columns]
    return ChartTable(title, names, [line.cells[first] for line in body], values)


def _filled(line: Line) -> list[int]:
    return [column for column, cell in enumerate(line.cells) if cell]


def _text(line: Line, column: int) -> str:
    return line.cells[column] if column < len(line.cells) else ""


def _without_notes(lines: list[Line]) -> list[Line]:
    """The lines that hold something, up to the notes below the table."""
    end = len(lines)
    for index in reversed(range(1, len(lines))):
        line = lines[index]
        is_credit = _CREDIT.match(_text(line, 0))
        if not is_credit and any(map(_readings, line.cells[1:])):
            break
        stands_apart = len(line.cells) == 1 or not any(lines[index - 1].cells)
        if is_credit or _FOOTNOTE.match(_text(line, 0)) or (stands_apart and len(_filled(line)) == 1):
            end = index
    return [line for line in lines[:end] if any(line.cells)]


def _find_header(lines: list[Line]) -> int:
    """A line above the header has one cell, or is narrower than the table and has names beneath it."""
    first = min(_filled(line)[0] for line in lines[1:])
    last = max(_filled(line)[-1] for line in lines)
    for index, (line, below) in enumerate(pairwise(lines[:-1])):
        names = [cell for cell in below.cells[1:] if not _GAP.fullmatch(cell)]
        has_names_below = bool(names) and not any(map(_readings, names))
        if _filled(line)[-1] > first and not (has_names_below and _filled(line)[-1] < last):
            return index
    return len(lines) - 2


def _check_header(sheet: Sheet, header: Line, body: list[Line], first: int, columns: list[int]) -> None:
    if not columns:
        raise InputError(f"{sheet.path}: the table has one column. Add one for each series.")
    names = [_text(header, column) for column in columns]
    corner = _text(header, first)
    if corner and all(map(_readings, names)) and not all(map(_YEAR.fullmatch, names)):
        remedy = "Add a line of series names above it, or empty its first cell if it is the header."
        raise sheet.error(header, columns[0], f"{names[0]!r} may be a value or a series name. {remedy}")
    if not corner and len(columns) > 1 and all(_text(line, first) == str(n) for n, line in enumerate(body)):
        remedy = "Delete the column, or give it a name if these are the categories."
        raise sheet.error(header, first, f"the first column looks like row numbers. {remedy}")
    for column, name in zip(columns, names, strict=True):
        if not name and len(columns) > 1:
            line = next(line for line in body if _text(line, column))
            remedy = f"Name the series, or put numbers that contain {sheet.separator!r} in quotes."
            raise sheet.error(line, column, f"{line.cells[column]!r} has no name in the header. {remedy}")
        if names.index(name) < columns.index(column):
            raise sheet.error(header, column, f"two series are named {name!r}. Rename one.")


def _check_line(sheet: Sheet, header: Line, line: Line, first: int, columns: list[int]) -> None:
    if not _text(line, first):
        raise sheet.error(line, first, "the category has no name. Give it the one that the chart shows.")
    if first + 1 < len(line.cells) <= columns[-1]:
        cause = f"the line has {len(line.cells)} cells and the header {len(header.cells)}."
        raise sheet.error(line, len(line.cells), f"{cause} Write an empty cell for each gap.")


def _readings(text: str) -> dict[DecimalMark, float]:
    text = plain_characters(text)
    for pattern, plain in ((_AS_TEXT, r"\1\2"), (_NEGATIVE, r"-\1\2\3")):
        if spelling := pattern.fullmatch(text):
            text = spelling.expand(plain)
    return {mark: value for mark, value in zip(DecimalMark, readings(text), strict=True) if value is not None}


def _read(sheet: Sheet, line: Line, column: int) -> _Cell:
    text = _text(line, column)
    cell = _Cell(line, column, _readings(text))
    if not cell.readings and not _GAP.fullmatch(plain_characters(text)):
        raise sheet.error(line, column, f"{cell} is not a number. Write one, or leave it empty for a gap.")
    if _MAGNITUDE.search(plain_characters(text)):
        remedy = "Write the number on the chart's own scale: 12 for 12M on a chart in millions."
        raise sheet.error(line, column, f"{cell} may be meant with or without its magnitude. {remedy}")
    return cell


def _settle_mark(sheet: Sheet, cells: list[_Cell], given: DecimalMark | None) -> DecimalMark:
    """What a cell such as 2,5 proves; else what the user said; else a point, unless that is a guess."""
    proofs = {mark: cell for cell in reversed(cells) if len(cell.readings) == 1 for mark in cell.readings}
    if len(proofs) > 1:
        earlier, later = sorted(proofs.values(), key=lambda cell: (cell.line.number, cell.column))
        cause = f"{later} has another decimal mark than {earlier} on line {earlier.line.number}."
        raise sheet.error(later.line, later.column, f"{cause} Use one throughout.")
    if mark := next(iter(proofs), given):
        return mark
    doubtful = next((cell for cell in cells if len(set(cell.readings.values())) > 1), None)
    if doubtful and sheet.separator != ",":  # where decimals take a comma, spreadsheets separate otherwise
        choices = " or ".join(f"{value:.15g}" for value in doubtful.readings.values())
        remedy = f"Give {option('decimal', 'point')} or {option('decimal', 'comma')}."
        raise sheet.error(doubtful.line, doubtful.column, f"{doubtful} is ambiguous: {choices}. {remedy}")
    return DecimalMark.POINT
