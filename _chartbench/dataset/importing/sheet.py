"""`Sheet`: a grid of cells from any source, and how CSV text is split into one."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from math import isnan
from pathlib import Path
from typing import Self

from _chartbench.errors import InputError
from _chartbench.io.text import read_text
from _chartbench.metric.cells import read_cell

MAX_TABLE_BYTES = 1_000_000  # the table of a dense chart has 2,000

_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_MARKDOWN_RULE = re.compile(r"(?::?-{3,}:?|:-+:?|-+:)")


@dataclass(frozen=True, slots=True)
class Number:
    """A cell that its source stores as a number, so that no decimal mark has to be worked out."""

    value: float
    unit: str = ""

    def __str__(self) -> str:
        return f"{self.value:.15g}{self.unit}"


@dataclass(frozen=True, slots=True)
class Line:
    number: int  # in the source, from 1
    cells: list[str]
    numbers: dict[int, float] = field(default_factory=dict)  # by column: the cells that were a `Number`

    @classmethod
    def of(cls, number: int, values: Iterable[object]) -> Self:
        """A line of stored values. None and NaN are empty cells."""
        cells = [_as_cell(value) for value in values]
        numbers = {column: cell.value for column, cell in enumerate(cells) if isinstance(cell, Number)}
        return cls(number, [" ".join(str(cell).split()) for cell in cells], numbers)

    def text(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[int]:
        """The columns of the cells that are not empty."""
        return [column for column, cell in enumerate(self.cells) if cell]


@dataclass(frozen=True, slots=True)
class Sheet:
    source: str  # for messages
    lines: list[Line]  # empty ones too
    separator: str | None = None  # of a text file
    merged: frozenset[tuple[int, int]] = frozenset()  # (line number, column) of cells that another covers

    def error(self, line: Line, column: int, message: str) -> InputError:
        """An error that names a cell. `column` counts from 0."""
        place = f"line {line.number}, column {column + 1} (cell {_letters(column)}{line.number})"
        return InputError(f"{self.source}, {place}: {message}")


def has_values(cells: list[str]) -> bool:
    return any(read_cell(cell) is not None for cell in cells[1:])


def read_csv(
    path: Path, encoding: str | None = None, is_data: Callable[[list[str]], bool] = has_values
) -> Sheet:
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_TABLE_BYTES:,} bytes. Keep what is drawn.")
    return split_text(str(path), read_text(path, encoding), is_data)


def split_text(source: str, text: str, is_data: Callable[[list[str]], bool] = has_values) -> Sheet:
    """Split CSV with any separator, or Markdown. `is_data` recognises a line that was split correctly."""
    text = text.lstrip("\ufeff").rstrip("\x1a")
    if "\0" in text:
        raise InputError(f"{source}: this is not a text file. Save the sheet as CSV.")
    if declared := _DECLARED_SEPARATOR.match(text):
        return _split(source, text[declared.end() :], declared[1])
    # The comma comes last, because files with other separators have commas inside their numbers.
    separator = next((mark for mark in "\t;|" if _separates(text, mark, is_data)), ",")
    return _split(source, text, separator)


def _separates(text: str, mark: str, is_data: Callable[[list[str]], bool]) -> bool:
    """Whether the mark splits a line into data, and is not much rarer than commas."""
    lines = text.splitlines()
    rows = ([cell.strip(" \"'()") for cell in line.split(mark)] for line in lines if mark in line)
    with_mark, with_comma = (sum(each in line for line in lines) for each in (mark, ","))
    return with_mark >= max(2, with_comma / 2) and any(map(is_data, rows))


def _split(source: str, text: str, separator: str) -> Sheet:
    # Unless it is strict, the reader takes the lines after a stray quote for one cell.
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    lines, number = [], 1
    try:
        for cells in reader:
            line = Line.of(number, cells)
            if not (separator == "|" and _is_markdown_rule(line)):
                lines.append(line)
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{source}, line {number}: {error}. Close each quote at the end of its cell."
        ) from None
    return Sheet(source, lines, separator)


def _is_markdown_rule(line: Line) -> bool:
    return any(line.cells) and all(map(_MARKDOWN_RULE.fullmatch, filter(None, line.cells)))


def _as_cell(value: object) -> Number | str:
    if value is None or (isinstance(value, float) and isnan(value)):
        return ""
    if isinstance(value, Number | str):
        return value
    number = read_cell(value)
    return str(value) if number is None else Number(number)


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
