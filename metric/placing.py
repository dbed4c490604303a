"""Places labelled cells in a chart's matrix.

The prompt gave the model the chart's names, so a label must match one, apart from case, spacing and a unit
in brackets. A label that is merely similar may be another series.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from .cells import read_cell, read_cells
from .matrix import Matrix, Names
from .tables import spelling, without_addition

_VALUE_KEYS = ("values", "value", "data", "y")
_MOST_ENTRIES = 20_000


class Entry(NamedTuple):
    labels: tuple[str, ...]  # from the outermost to the nearest
    cell: str


class Axes:
    """Finds the series or category that a label names."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self._indexes = [{spelling(name): index for index, name in enumerate(axis)} for axis in names]

    def index(self, axis: int, label: object) -> int | None:
        if not isinstance(label, str):
            return None
        indexes, spelt = self._indexes[axis], spelling(label)
        return indexes.get(spelt, indexes.get(without_addition(spelt)))

    def is_name(self, label: object) -> bool:
        return self.index(0, label) is not None or self.index(1, label) is not None

    def series_in(self, text: str) -> str | None:
        """The one series that a short text names, as in `For the "Imports" line`."""
        words = text.split()[-12:]
        spans = {
            (first, last): index
            for last in range(len(words) + 1)
            for first in range(last)
            if (index := self.index(0, " ".join(words[first:last]).strip(",:="))) is not None
        }
        # "North America" does not name the series "America" as well.
        named = {
            index
            for span, index in spans.items()
            if not any(other != span and other[0] <= span[0] and span[1] <= other[1] for other in spans)
        }
        return self.names.series[named.pop()] if len(named) == 1 else None

    def are_distinct(self) -> bool:
        return all(len(indexes) == len(axis) for indexes, axis in zip(self._indexes, self.names, strict=True))

    def listed_by(self, labels: object) -> int | None:
        """The axis of which a list holds every name."""
        if isinstance(labels, list):
            for axis in (1, 0):
                if len({self.index(axis, label) for label in labels} - {None}) == len(self.names[axis]):
                    return axis
        return None


def place(entries: Iterable[Entry], axes: Axes) -> tuple[Matrix, bool]:
    """The matrix, and whether every cell has an entry.

    Where entries compete for a cell, the best labelled counts. If those differ, the cell is unread.
    """
    offers: dict[tuple[int, int], dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for labels, cell in islice(entries, _MOST_ENTRIES):
        if position := _position(labels, axes):
            row, column, named = position
            is_value = axes.is_name(labels[-1]) or labels[-1].lower() in _VALUE_KEYS
            offers[row, column][2 * named + is_value].append(cell)

    def best(row: int, column: int) -> str | None:
        ranked = offers.get((row, column), {})
        numbers = {read_cell(cell): cell for cell in ranked[max(ranked)]} if ranked else {}
        numbers.pop(None, None)
        return next(iter(numbers.values())) if len(numbers) == 1 else None

    rows, columns = map(len, axes.names)
    cells = read_cells([[best(row, column) for column in range(columns)] for row in range(rows)])
    return cells, len(offers) == rows * columns


def _position(labels: Sequence[str], axes: Axes) -> tuple[int, int, int] | None:
    """The row and column that labels give, and how many of the two they name. A lone name may be left out."""
    rows, columns = (
        [(at, index) for at, label in enumerate(labels) if (index := axes.index(axis, label)) is not None]
        for axis in (0, 1)
    )
    for row_at, row in rows:
        for column_at, column in columns:
            if row_at != column_at:
                return row, column, 2
    if columns and len(axes.names.series) == 1:
        return 0, columns[0][1], 1
    if rows and len(axes.names.categories) == 1:
        return rows[0][1], 0, 1
    return None


def entries_of(value: object, labels: tuple[str, ...], axes: Axes) -> Iterator[Entry]:
    """The cells of nested dicts and lists, each with the labels that lead to it."""
    if isinstance(value, str) and labels:
        yield Entry(labels, value)
    elif isinstance(value, Mapping):
        yield from _record_entries(value, labels, axes)
    elif isinstance(value, list) and all(isinstance(each, str) for each in value):
        # A list under one name runs along the other axis, in the prompt's order.
        for axis in (0, 1):
            others = axes.names[1 - axis]
            if len(value) == len(others) and any(axes.index(axis, label) is not None for label in labels):
                yield from (Entry((*labels, name), cell) for name, cell in zip(others, value, strict=True))
                return
    elif isinstance(value, list) and all(isinstance(row, list) and row for row in value):
        if all(isinstance(cell, str) for row in value for cell in row):
            yield from _table_entries(value, labels, axes)
    elif isinstance(value, list):
        for each in value:
            yield from entries_of(each, labels, axes) if isinstance(each, Mapping) else ()


def _record_entries(record: Mapping[str, object], labels: tuple[str, ...], axes: Axes) -> Iterator[Entry]:
    """A field such as `"name": "Imports"` or `"years": [2019, 2020]` labels the other fields."""
    fields = dict(record)
    lists: dict[int, list[str]] = {}
    labelled_axes = set()
    for key, value in record.items():
        if axes.is_name(key) or key.lower() in _VALUE_KEYS:
            continue
        axis = next((a for a in (0, 1) if a not in labelled_axes and axes.index(a, value) is not None), None)
        if axis is not None and isinstance(value, str):
            labelled_axes.add(axis)
            labels = (*labels, value)
        elif (axis := axes.listed_by(value)) is not None and axis not in lists and isinstance(value, list):
            lists[axis] = value
        else:
            continue
        del fields[key]
    if "values" in fields:  # the other fields are remarks
        fields = {"values": fields["values"]}
    for key, value in fields.items():
        yield from entries_of(_keyed_by(value, lists, axes), (*labels, key), axes)


def _keyed_by(value: object, lists: Mapping[int, list[str]], axes: Axes) -> object:
    """Lists of cells as dicts, by the lists of names that stand beside them."""
    if not lists or not isinstance(value, list | Mapping):
        return value
    if isinstance(value, Mapping):
        return {key: _keyed_by(each, lists, axes) for key, each in value.items()}
    if any(isinstance(each, Mapping) for each in value):
        return [_keyed_by(each, lists, axes) for each in value]
    is_matrix = any(isinstance(each, list) for each in value)
    names = lists.get(0, axes.names.series) if is_matrix else lists.get(1, lists.get(0, ()))
    if len(names) != len(value) or not all(isinstance(name, str) for name in names):
        return value
    columns = {1: lists[1]} if 1 in lists else {}
    return {name: _keyed_by(each, columns, axes) for name, each in zip(names, value, strict=True)}


def _table_entries(lines: list[list[str]], labels: tuple[str, ...], axes: Axes) -> Iterator[Entry]:
    """Each line is a record whose keys are the header's cells. A header may be absent."""

    def is_header(line: list[str]) -> bool:
        return len(line) > 1 and all(axes.is_name(cell) or read_cell(cell) is None for cell in line[1:])

    while len(lines) > 1 and is_header(lines[1]) and not axes.is_name(lines[1][0]):
        lines = lines[1:]  # a title, or the upper line of a header
    header, *body = lines
    if axes.is_name(header[0]) and not is_header(header) and not (body and axes.is_name(header[-1])):
        for label, *cells in lines:
            yield from entries_of(cells[0] if len(cells) == 1 else cells, (*labels, label), axes)
        return
    if len(set(header)) == len(header):
        for line in body:
            if len(line) == len(header):
                yield from _record_entries(dict(zip(header, line, strict=True)), labels, axes)
