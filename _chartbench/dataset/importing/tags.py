"""A table of the user's own tags: a line for each chart, and a column for each tag."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PureWindowsPath

from _chartbench.dataset.importing.sheet import Line, Sheet, read_csv
from _chartbench.dataset.importing.workbook import WORKBOOK_SUFFIXES, open_workbook
from _chartbench.errors import InputError
from _chartbench.progress import notify

MAX_VALUES_OF_TAG = 100  # each is a slice of every report

Tags = dict[str, str]  # name -> value


def read_tags(path: Path, charts: Collection[str], encoding: str | None = None) -> dict[str, Tags]:
    """The tags of each listed chart. One column names the charts, by their ids or their files' names."""
    sheet = _open(path, charts, encoding)
    lines = [line for line in sheet.lines if line.filled]
    matches = Counter(
        column for line in lines for column in line.filled if _chart(line.cells[column], charts)
    )
    if not matches:
        raise InputError(f"{path} names none of the charts, such as {min(charts)!r}. Add a column that does.")
    key = max(sorted(matches), key=lambda column: matches[column])
    header, *body = _from_header(sheet, lines, key, charts)
    tags: dict[str, Tags] = {}
    unknown = []
    for line in body:
        if chart := _chart(line.text(key), charts):
            found = _tags_in(sheet, header, line, key)
            if tags.setdefault(chart, found) != found:
                raise sheet.error(line, key, f"{chart!r} has other tags on an earlier line. Keep one line.")
        elif len(line.filled) > 1:  # a line of one cell is a note
            unknown.append(line)
    untagged = sorted(set(charts) - tags.keys())
    if unknown and untagged:
        cause = f"{unknown[0].text(key)!r} names no chart, while {untagged[0]!r} has no line."
        raise sheet.error(unknown[0], key, f"{cause} Fix the name, or delete this line.")
    if unknown:
        notify(f"{path}: {len(unknown):,} lines name no chart, such as line {unknown[0].number}.")
    if untagged:
        notify(f"{path} has no line for {len(untagged):,} of the charts, such as {untagged[0]!r}.")
    return tags


def check_tag_values(tags: Iterable[Mapping[str, str]]) -> None:
    distinct = {pair for each in tags for pair in each.items()}
    for name, count in Counter(name for name, _ in distinct).items():
        if count > MAX_VALUES_OF_TAG:
            raise InputError(
                f"The tag {name!r} has {count:,} values, and the limit is {MAX_VALUES_OF_TAG}, as each "
                "becomes a slice. Group its values, or leave the column out."
            )


def _open(path: Path, charts: Collection[str], encoding: str | None) -> Sheet:
    if not path.is_file():
        raise InputError(f"{path}: no such file. Give a CSV file or a workbook with the tags.")
    if path.suffix.lower() not in WORKBOOK_SUFFIXES:
        return read_csv(path, encoding, lambda cells: any(_chart(cell, charts) for cell in cells))
    read, *others = open_workbook(path).values()
    if others:
        raise InputError(f"{path} has several sheets. Hide all but the one with the tags.")
    return read()


def _chart(cell: str, charts: Collection[str]) -> str | None:
    text = unicodedata.normalize("NFC", cell)
    file = PureWindowsPath(text)  # takes both kinds of slash
    stem = file.stem if file.suffix[1:].isalpha() else None
    return next((name for name in (text, stem) if name in charts), None)


def _from_header(sheet: Sheet, lines: list[Line], key: int, charts: Collection[str]) -> list[Line]:
    """The header and the lines below it. The header is the first line above the charts that is widest."""
    first = next(index for index, line in enumerate(lines) if _chart(line.text(key), charts))
    widths = [len(set(line.filled) - {key}) for line in lines[:first]]
    if not any(widths):
        raise sheet.error(
            lines[first], key, "no header above this line names a tag. Add one, such as chart,source."
        )
    start = widths.index(max(widths))
    header = lines[start]
    for column in header.filled:
        if header.cells[column] in header.cells[:column]:
            raise sheet.error(header, column, f"two columns are named {header.cells[column]!r}. Rename one.")
    return lines[start:]


def _tags_in(sheet: Sheet, header: Line, line: Line, key: int) -> Tags:
    for column in header.filled:
        if (line.number, column) in sheet.merged:
            raise sheet.error(
                line, column, "this cell is merged with another. Unmerge them, and fill in each."
            )
    columns = [column for column in line.filled if column != key]
    for column in columns:
        if not header.text(column):
            remedy = "Name the column or delete it, and put text that contains the separator in quotes."
            raise sheet.error(line, column, f"{line.cells[column]!r} has no name in the header. {remedy}")
    return {header.cells[column]: line.cells[column] for column in columns}
