"""Tables in a reply: Markdown, DePlot's lines of cells split by `|`, HTML, CSV and TSV."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from html import unescape
from itertools import groupby, zip_longest
from typing import NamedTuple, Self

from .cells import read_cell
from .markup import plain_text
from .matrix import Matrix

_HTML_TABLE = re.compile(r"<table\b(?:[^<]|<(?!/?table\b))*+(?:</table>)?", re.IGNORECASE)
_HTML_ROW = re.compile(r"<tr\b", re.IGNORECASE)
_HTML_CELL = re.compile(r"<t[dh]\b([^<>]*+)>((?:[^<]|<(?!/?t(?:[dhr]|able)\b))*+)(?=<)", re.IGNORECASE)
_HTML_TAG = re.compile(r"<[^<>]*+>")
_WIDEST_SPAN = 99

_DELIMITERS = "|\t;,"  # in order of preference
_LINE = re.compile(r"^.*", re.MULTILINE)
_MARKDOWN_RULE = re.compile(r"\|?(?:\s*+:?-++:?\s*+(?:\||\Z))++")
_QUOTE_MARK = re.compile(r"^> ?(?=\|)", re.MULTILINE)
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_EMPHASIS = re.compile(r"""([*_`$]++)(.+?)\1""")
_ADDITION = re.compile(r"\([^()]*+\)\Z")
_LONGEST_LINE = 100_000  # characters; the csv module refuses a longer field


class FoundTable(NamedTuple):
    start: int
    end: int
    lines: list[list[str]]


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    lines: list[list[str]]  # the first is the header, and each starts with its label

    @classmethod
    def from_text(cls, text: str) -> Self:
        """The largest table in a text; of equals, the last. Lines split by `|` need not be adjacent."""
        text = _QUOTE_MARK.sub("", plain_text(text))
        texts = [line.strip() for line in text.split("\n") if "|" in line]
        rules = list(filter(_MARKDOWN_RULE.fullmatch, texts))
        if rules and all(line.startswith("|") for line in texts[texts.index(rules[0]) :][:2]):
            while not texts[-1].startswith("|"):  # a remark under a bordered table
                texts.pop()
        piped = _piped(texts)
        tables = [found.lines for found in find_tables(text)]
        if len(piped) > 1 and len(rules) < 2:
            tables = [piped]
        lines = max(reversed(tables), key=lambda table: sum(map(len, table)), default=piped)
        if lines and lines[0][0].lower() == "title":
            return cls(" | ".join(lines[0][1:]), lines[1:])
        if len(lines) > 1 and is_title(lines[0]):
            return cls(lines[0][0], lines[1:])
        return cls("", lines)

    def transposed(self) -> Self:
        """With rows and columns exchanged. Cells beyond the header have no label, and are dropped."""
        width = len(self.lines[0]) if self.lines else 0
        columns = zip_longest(*(line[:width] for line in self.lines), fillvalue="")
        return type(self)(self.title, [list(column) for column in columns])


def is_title(line: Sequence[str]) -> bool:
    """Whether a line is one text across a table's width, and not a label with an empty or equal cell."""
    return len(line) > 2 and bool(line[0]) and set(line[1:]) <= {"", line[0]}


def find_tables(text: str) -> Iterator[FoundTable]:
    """The HTML tables of a plain text, and then its runs of two or more lines with one delimiter."""
    for table in _HTML_TABLE.finditer(text):
        if lines := _html(table[0]):
            yield FoundTable(table.start(), table.end(), lines)
    every_line = list(_LINE.finditer(text))
    runs = [
        (mark, run, _cells(run, mark))
        for mark in _DELIMITERS
        if mark in text
        for run in _runs(every_line, mark)
    ]
    # A name may hold another delimiter. The true one is `|`, or else the one that gives the most numbers.
    runs.sort(key=lambda each: (each[0] != "|", -_count_numbers(each[2])))
    taken: set[int] = set()
    for _, run, cells in runs:
        if taken.isdisjoint(starts := [line.start() for line in run]):
            taken.update(starts)
            yield FoundTable(run[0].start(), run[-1].end(), cells)


def _runs(lines: Sequence[re.Match[str]], delimiter: str) -> Iterator[list[re.Match[str]]]:
    """Adjacent lines that hold the delimiter. As prose has commas too, lines of CSV must be equally wide."""

    def width(line: re.Match[str]) -> int:
        if delimiter not in line[0]:
            return 1
        if delimiter == "|":
            return 2
        return 1 if line[0].rstrip().endswith(":") else len(_delimited(line[0], delimiter))

    runs = (list(run) for cells, run in groupby(lines, width) if cells > 1)
    return (run for run in runs if len(run) > 1)


def _cells(run: Sequence[re.Match[str]], delimiter: str) -> list[list[str]]:
    texts = [line[0] for line in run]
    return _piped(texts) if delimiter == "|" else [_delimited(text, delimiter) for text in texts]


def _count_numbers(lines: Sequence[Sequence[str]]) -> int:
    return sum(read_cell(cell) is not None for line in lines for cell in line)


def _piped(texts: Sequence[str]) -> list[list[str]]:
    texts = [text.strip() for text in texts]
    rules = {text for text in texts[1:] if _MARKDOWN_RULE.fullmatch(text)}
    # DePlot starts a header with "|" too, for its empty corner, and a gap in the last column ends a line so.
    bordered = bool(rules) or all(text.startswith("|") for text in texts)
    lines = []
    for text in (text for text in texts if text not in rules):
        if bordered and text.startswith("|") and (text.endswith("|") or texts[-1].startswith("|")):
            text = text[1:].removesuffix("|")
        lines.append([_cell(cell.replace("\\|", "|")) for cell in _CELL_BORDER.split(text)])
    return lines


def _delimited(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line[:_LONGEST_LINE]], delimiter=delimiter, skipinitialspace=True))
    return list(map(_cell, cells))


def _html(table: str) -> list[list[str]]:
    """A cell that spans several rows or columns is repeated in each."""
    grid: dict[int, dict[int, str]] = {}
    rows = _HTML_ROW.split(table)[1:]
    for row, source in enumerate(rows):
        for attributes, content in _HTML_CELL.findall(source if row == len(rows) - 1 else f"{source}</tr>"):
            taken = grid.setdefault(row, {})
            column = next(column for column in range(len(taken) + 1) if column not in taken)
            text = _cell(" ".join(unescape(_HTML_TAG.sub(" ", content)).split()))
            for below in range(row, min(row + _span("rowspan", attributes), len(rows))):
                spanned = range(column, column + _span("colspan", attributes))
                grid.setdefault(below, {}).update(dict.fromkeys(spanned, text))
    return [[cells.get(column, "") for column in range(max(cells) + 1)] for _, cells in sorted(grid.items())]


def _span(name: str, attributes: str) -> int:
    span = re.search(rf"{name}\W{{1,4}}(\d{{1,4}})", attributes, re.IGNORECASE)
    return min(max(int(span[1]), 1), _WIDEST_SPAN) if span else 1


def _cell(text: str) -> str:
    text = text.strip()
    return emphasised[2].strip() if len(text) < 200 and (emphasised := _EMPHASIS.fullmatch(text)) else text


@lru_cache(maxsize=4096)
def spelling(name: str) -> str:
    """A name without what may vary between its mentions: case, spacing, emphasis, quotes and a star."""
    return "".join(_cell(plain_text(name)).casefold().split()).strip("*`\"'")


def without_addition(spelt: str) -> str:
    """A chart may add a unit or an axis to a name, as in "Orders (left)"."""
    return _ADDITION.sub("", spelt)


def table_text(
    values: Matrix, series_names: Sequence[str], categories: Sequence[str], title: str | None = None
) -> str:
    """A line for each category and a column for each series. A gap is an empty cell."""
    lines = [["title", title]] if title else []
    lines.append(["", *series_names])
    for category, column in zip(categories, zip(*values, strict=True), strict=True):
        lines.append([category, *("" if value is None else f"{value:.15g}" for value in column)])
    escaped = ([" ".join(cell.replace("|", r"\|").split()) for cell in line] for line in lines)
    return "\n".join(map(" | ".join, escaped))
