"""Users' tables, one for each chart: finding them in files and workbooks, and reading their values."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from _chartbench.dataset.importing.checks import check_cells, check_meaning
from _chartbench.dataset.importing.layout import find_layout
from _chartbench.dataset.importing.sheet import Sheet, read_csv
from _chartbench.dataset.importing.values import DecimalMark, is_number, read_values
from _chartbench.dataset.importing.workbook import WORKBOOK_SUFFIXES, Sheets, open_workbook
from _chartbench.errors import InputError, option
from _chartbench.metric.cells import has_number
from _chartbench.metric.matrix import Matrix
from _chartbench.progress import notify

_CSV_SUFFIXES = (".csv", ".tsv")
_PROBLEMS_SHOWN = 10


@dataclass(frozen=True, slots=True)
class ChartTable:
    title: str | None
    series_names: list[str]
    categories: list[str]
    values: Matrix  # series x category


@dataclass(frozen=True, slots=True)
class TableSource:
    """A table that has been found, but not yet read."""

    place: str  # for messages
    read: Callable[[], Sheet]


@dataclass(slots=True)
class Problems:
    """Collects errors, so that one message can name every bad file."""

    messages: list[str] = field(default_factory=list)

    @contextmanager
    def collect(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.messages.append(str(error))

    def raise_any(self) -> None:
        if len(self.messages) == 1:
            raise InputError(self.messages[0])
        if self.messages:
            shown = "".join(f"\n  {message}" for message in self.messages[:_PROBLEMS_SHOWN])
            hidden = len(self.messages) - _PROBLEMS_SHOWN
            rest = f"\n  and {hidden} more" if hidden > 0 else ""
            raise InputError(f"Nothing was imported, because of {len(self.messages)} problems:{shown}{rest}")


def read_tables(
    source: Path, *, decimal_mark: DecimalMark | None = None, encoding: str | None = None
) -> dict[str, ChartTable]:
    """The tables of a folder or a workbook, sorted by name. One error lists all that cannot be read."""
    tables, problems = {}, Problems()
    for name, table in sorted(find_tables(source, encoding).items()):
        with problems.collect():
            tables[name] = read_chart_table(table.read(), decimal_mark)
    problems.raise_any()
    return tables


def read_chart_table(sheet: Sheet, decimal_mark: DecimalMark | None = None) -> ChartTable:
    """Read a sheet whose first column holds the categories, and each other column a series."""
    table = find_layout(sheet)
    check_cells(table)
    values = read_values(sheet, table.body, table.columns, decimal_mark)
    if not has_number(values):
        raise InputError(f"{sheet.source}: the table holds no number. Fill it in, or leave this chart out.")
    check_meaning(table)
    return ChartTable(table.title, [name or "Value" for name in table.names], table.categories, values)


def find_tables(
    source: Path, encoding: str | None, wanted: Collection[str] = (), *, skip: Path | None = None
) -> dict[str, TableSource]:
    """The tables of a folder or a workbook, by name. `wanted` holds the images' names, if there are any.

    A CSV file is preferred to a workbook's table of the same name, which is often where it came from.
    `skip` is a file in the folder that is not a chart's table.
    """
    if source.is_file():
        if source.suffix == ".parquet":
            raise InputError(f"{source} is a Parquet file. Give it as {option('data')}.")
        if source.suffix.lower() not in WORKBOOK_SUFFIXES:
            raise InputError(f"{source} is a single table. Give the folder that holds it.")
        return _in_workbooks({name_of(source): source}, wanted)
    files = files_by_name(source, _CSV_SUFFIXES, skip)
    tables = {name: TableSource(str(path), partial(read_csv, path, encoding)) for name, path in files.items()}
    if not wanted or not tables.keys() >= set(wanted):
        books = {
            name: path
            for name, path in files_by_name(source, WORKBOOK_SUFFIXES, skip).items()
            if name not in files
        }
        tables = _in_workbooks(books, wanted) | tables
    if not tables:
        raise InputError(f"{source} holds no file that ends in .csv, .tsv or .xlsx. Check the path.")
    return tables


def files_by_name(folder: Path, suffixes: Collection[str], skip: Path | None = None) -> dict[str, Path]:
    """The folder's files with these suffixes, by their names without the suffix."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder. Check the path.")
    files: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        is_hidden = path.name.startswith((".", "~$"))  # left beside real files by macOS and Excel
        is_wanted = path.suffix.lower() in suffixes and path.is_file() and not is_hidden
        is_skipped = skip is not None and path.resolve() == skip.resolve()
        if is_wanted and not is_skipped and (other := files.setdefault(name_of(path), path)) != path:
            raise InputError(f"{other} and {path} have the same name. Keep one of the two.")
    return files


def name_of(path: Path) -> str:
    if any(unicodedata.category(character) == "Cs" for character in path.stem):  # an undecodable byte
        raise InputError(f"{path.parent}: the file name {path.name!r} is not UTF-8 text. Rename the file.")
    return unicodedata.normalize("NFC", path.stem)


def _in_workbooks(books: Mapping[str, Path], wanted: Collection[str]) -> dict[str, TableSource]:
    tables: dict[str, TableSource] = {}
    for stem, path in books.items():
        sheets = _without_text_sheets(path, open_workbook(path))
        for name, title in _chart_names(path, stem, list(sheets), wanted):
            table = TableSource(f"{path}, sheet {title!r}", sheets[title])
            if (other := tables.setdefault(name, table)) is not table:
                raise InputError(f"{other.place} and {table.place} have the same name. Rename or hide one.")
    return tables


def _without_text_sheets(path: Path, sheets: Sheets) -> Sheets:
    """Leave out sheets such as "Read me", unless there are no others."""
    kept = dict(sheets)
    for title, read in sheets.items():
        with suppress(InputError):  # raised again when the table is read
            if len(kept) > 1 and not any(any(map(is_number, line.cells[1:])) for line in read().lines):
                notify(f"{path}: leaving out the sheet {title!r}, which holds no values.")
                del kept[title]
    return kept


def _chart_names(
    path: Path, stem: str, titles: list[str], wanted: Collection[str]
) -> Iterable[tuple[str, str]]:
    """(chart, sheet title) pairs. A workbook's only sheet takes the file's name, and others their own."""
    names = [unicodedata.normalize("NFC", title.strip()) for title in titles]
    has_wanted_sheet = any(name in wanted for name in names)
    if len(titles) == 1 and (stem in wanted or not has_wanted_sheet):
        return [(stem, titles[0])]
    if stem in wanted and not has_wanted_sheet:
        raise InputError(
            f"{path} has the sheets {', '.join(map(repr, titles))}. Hide all but the chart's table."
        )
    return zip(names, titles, strict=True)
