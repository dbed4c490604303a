"""Finds the numbers that a reply labels with the chart's names: in objects, tables, named lists and lines."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from .brackets import Form, Listing
from .cells import has_number, read_cell, read_cells
from .matrix import Matrix, Names
from .placing import Axes, Entry, entries_of, place
from .roles import Role, role_of, speaks_of_values
from .tables import find_tables

_LONGEST_OBJECT = 50_000  # characters
_LONGEST_LABEL = 200

_BRACKET = re.compile(r"[][{}]")
_VALUES_KEY = re.compile(r"""["']values["']\s*+:""")
_JSON_LITERAL = re.compile("null|true|false")
_LINE = re.compile(r"^[^\S\n]*+\S.*", re.MULTILINE)
_BULLET = re.compile(r"\s*+(?:[-*•#>]++\s++|\d{1,2}[.)]\s++)?")
_SEPARATOR = re.compile(r"\s*+(?::(?!\d\d(?::|\s+[-=→]))|[=→≈]|->)\s*+|\s++[-—]\s++")
_LIST_SEPARATOR = re.compile(r"[,;]\s++|,(?=\D)")
_REMARK = re.compile(r"\s*+\((?!actually|or )[^()]*+\)\Z")


class Block(NamedTuple):
    """A stretch of a reply that gives numbers by name."""

    start: int
    end: int
    cells: Matrix  # series x category
    complete: bool  # gives something for every cell
    keyed: bool = False  # holds a "values" key
    in_format: bool = False  # and that key holds the whole matrix


def find_blocks(text: str, listings: Iterable[Listing], names: Names) -> list[Block]:
    """Every labelled block of a text that has these lists. Names that repeat cannot place anything."""
    axes = Axes(names)
    if not axes.are_distinct():
        return []
    tables = (
        _block(start, end, entries_of(lines, (), axes), axes) for start, end, lines in find_tables(text)
    )
    blocks = [*_objects(text, axes), *tables, *_named_lists(text, listings, axes), *_lines(text, axes)]
    return [block for block in blocks if has_number(block.cells)]


def _block(start: int, end: int, entries: Iterable[Entry], axes: Axes) -> Block:
    return Block(start, end, *place(entries, axes))


def _objects(text: str, axes: Axes) -> Iterator[Block]:
    read = cache(partial(_object, axes=axes))  # a model caught in a loop writes one object many times
    for start, end in _outermost_brackets(text):
        if block := read(" ".join(text[start:end].split())):
            yield block._replace(start=start, end=end)


def _object(source: str, axes: Axes) -> Block | None:
    if len(source) > _LONGEST_OBJECT or not any(mark in source for mark in "{\"'"):
        return None
    try:
        value = _loaded(source)
        block = _block(0, len(source), entries_of(value, (), axes), axes)
    except RecursionError:
        return None
    matrix = value.get("values") if isinstance(value, dict) else None
    in_format = isinstance(matrix, list) and not any(isinstance(row, dict) for row in matrix)
    return block._replace(keyed=bool(_VALUES_KEY.search(source)), in_format=in_format)


def _loaded(source: str) -> object:
    """A JSON, Python or JavaScript object with every scalar as text, or None. All three are YAML."""
    if not _JSON_LITERAL.search(source):  # the JSON decoder is far faster, but cannot leave these as text
        with suppress(ValueError):
            return json.loads(source, parse_int=str, parse_float=str, parse_constant=str)
    import yaml  # slow to import, and most replies never need it

    try:
        return yaml.load(source, yaml.BaseLoader)
    except yaml.YAMLError:
        return None


def _outermost_brackets(text: str) -> list[tuple[int, int]]:
    opened: list[int] = []
    spans: list[tuple[int, int]] = []
    for bracket in _BRACKET.finditer(text):
        if bracket[0] in "[{":
            opened.append(bracket.start())
        elif opened and text[start := opened.pop()] + bracket[0] in ("[]", "{}"):
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, bracket.end()))
    return spans


def _named_lists(text: str, listings: Iterable[Listing], axes: Axes) -> Iterator[Block]:
    """Lists that each follow the name of a series or a category. A repeated name starts a new block."""
    record: dict[str, list[str]] = {}
    start = end = position = 0
    for listing in listings:
        before = text[max(position, listing.start - _LONGEST_LABEL) : listing.start]
        position = listing.end
        if listing.form not in (Form.FLAT, Form.NESTED) or len(listing.rows) > 1:
            continue
        line = before[before.rstrip().rfind("\n") + 1 :]
        cells = list(map(str, listing.rows[0]))
        label = _BULLET.sub("", line, count=1).strip(" \t\n,:={")
        if axes.is_name(label) or axes.listed_by(cells) == 1:
            name, begins = label, listing.start - len(line)
        elif (series := axes.series_in(line)) and _gives_values(line, series):
            name, begins = series, listing.start
        elif _is_other_series(line):
            name, begins = label, listing.start - len(line)  # a series that was not asked for
        else:
            continue
        if name in record or (not axes.is_name(name) and begins > end + 2):
            yield _block(start, end, entries_of(record, (), axes), axes)
            record = {}
        start, end = start if record else begins, listing.end
        record[name] = cells
    yield _block(start, end, entries_of(record, (), axes), axes)


def _is_other_series(introduction: str) -> bool:
    is_label = introduction.rstrip(" ").endswith(":") and not speaks_of_values(introduction)
    return is_label and role_of(introduction) is Role.PLAIN


def _gives_values(introduction: str, series: str) -> bool:
    """True of "The values for Imports are", and not of "The ticks for Imports are"."""
    words = re.sub(re.escape(series), "it", introduction, flags=re.IGNORECASE)
    return role_of(words) in (Role.PLAIN, Role.CONCLUSION, Role.ANSWER)


def _lines(text: str, axes: Axes) -> Iterator[Block]:
    """Runs of lines such as `Imports: 1, 2`, or `2019: 1` under the heading `Imports`."""
    entries: list[Entry] = []
    heading: tuple[str, ...] = ()
    start = end = None
    for line in _LINE.finditer(text):
        content = " ".join(_BULLET.sub("", line[0], count=1).split()).rstrip(",;.")
        found = list(_line_entries(content, heading, axes))
        if name := None if found else _heading(content, axes):
            heading = (name,)
        elif not found:
            if start is not None and end is not None:
                yield _block(start, end, entries, axes)
            entries, heading, start, end = [], (), None, None
            continue
        start = line.start() if start is None else start
        entries += found
        end = line.end() if found else end
    if start is not None and end is not None:
        yield _block(start, end, entries, axes)


def _heading(line: str, axes: Axes) -> str | None:
    """The name in "Imports", "Imports (blue):" or "For the Imports series:"."""
    if axes.is_name(name := line.rstrip(":")):
        return name
    return axes.series_in(line) if line.endswith(":") and len(axes.names.series) > 1 else None


def _line_entries(line: str, labels: tuple[str, ...], axes: Axes) -> Iterator[Entry]:
    """The entries of `label: cell`, `label: cells`, `label: label: cell, ...` or `label: cell, ...`."""
    splits = [(line[: mark.start()], line[mark.end() :]) for mark in islice(_SEPARATOR.finditer(line), 3)]
    if not splits or _BRACKET.search(line):
        return
    label, rest = next((split for split in splits if axes.is_name(split[0])), splits[0])
    if not rest:
        return
    pieces = _LIST_SEPARATOR.split(line)
    if len(pieces) > 1 and read_cell(_LIST_SEPARATOR.split(rest)[0]) is not None and _SEPARATOR.search(rest):
        for piece in pieces:
            yield from _labelled_cell(piece, labels)
        return
    labels = (*labels, label, *re.findall(r"\(([^()]*+)\)", label))
    cells = [_REMARK.sub("", cell) for cell in _LIST_SEPARATOR.split(_REMARK.sub("", rest))]
    if len(cells) == 1 and (read_cell(cells[0]) is not None or (axes.is_name(label) and " " not in cells[0])):
        yield Entry(labels, cells[0])
    elif has_number(read_cells([cells])):
        yield from entries_of(cells, labels, axes)
    else:
        for cell in cells:
            yield from _labelled_cell(cell, labels)


def _labelled_cell(text: str, labels: tuple[str, ...]) -> Iterator[Entry]:
    """The entry of `Imports: 12.5` or `Imports 12.5`."""
    marks = list(_SEPARATOR.finditer(text)) or list(re.finditer(" ", text))
    if marks and read_cell(cell := text[marks[-1].end() :]) is not None:
        yield Entry((*labels, text[: marks[-1].start()]), cell)
