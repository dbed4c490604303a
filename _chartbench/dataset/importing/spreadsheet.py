"""CSV files as spreadsheets save them: any separator, in Unicode or a Windows code page."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from _chartbench.errors import InputError
from _chartbench.io.text import read_text
from _chartbench.metric.cells import read_cell

MAX_TABLE_BYTES = 1_000_000  # the table of a dense chart has 2,000

_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Line:
    number: int  # in the file, from 1
    cells: list[str]


@dataclass(frozen=True, slots=True)
class Sheet:
    path: Path
    separator: str
    lines: list[Line]  # empty ones too

    def error(self, line: Line, column: int, message: str) -> InputError:
        """`column` counts from 0."""
        place = f"line {line.number}, column {column + 1} (cell {_letters(column)}{line.number})"
        return InputError(f"{self.path}, {place}: {message}")


def read_sheet(path: Path, encoding: str | None = None) -> Sheet:
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_TABLE_BYTES:,} bytes. Keep what is drawn.")
    text = read_text(path, encoding).lstrip("\ufeff").rstrip("\x1a")
    if "\0" in text:
        raise InputError(f"{path}: this is not a text file. Save the sheet as CSV.")
    if declared := _DECLARED_SEPARATOR.match(text):
        return _split(path, text[declared.end() :], declared[1])
    # The comma comes last, because it is also found inside the numbers of the other kinds.
    separator = next((mark for mark in "\t;|" if _separates(text, mark)), ",")
    return _split(path, text, separator)


def _separates(text: str, mark: str) -> bool:
    """Whether numbers stand alone between such marks, in lines that commas do not explain better."""
    lines = text.splitlines()
    cells = (cell.strip(" \"'()") for line in lines for cell in line.split(mark)[1:])
    with_mark, with_comma = (sum(each in line for line in lines) for each in (mark, ","))
    return with_mark >= max(2, with_comma / 2) and any(read_cell(cell) is not None for cell in cells)


def _split(path: Path, text: str, separator: str) -> Sheet:
    # Unless it is strict, the reader takes the lines after a stray quote for one cell.
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    lines, number = [], 1
    try:
        for cells in reader:
            lines.append(Line(number, [" ".join(cell.split()) for cell in cells]))
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {number}: {error}. Close each quote at the end of its cell."
        ) from None
    return Sheet(path, separator, lines)


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
