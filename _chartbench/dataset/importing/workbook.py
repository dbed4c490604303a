"""Excel workbooks as sheets of cells, with percentages and dates as Excel shows them."""

import re
import warnings
from collections.abc import Callable
from datetime import date, time
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from _chartbench.dataset.importing.sheet import Line, Number, Sheet
from _chartbench.dataset.importing.values import unit_in
from _chartbench.errors import InputError
from _chartbench.progress import notify

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")  # the last three are refused, with the remedy

MAX_WORKBOOK_BYTES = 50_000_000  # of its XML, unpacked; a sheet with a chart's table has 5,000
MAX_SHEET_CELLS = 1_000_000

_FORMAT_TEXT = re.compile(r'"[^"]*"|\\.|[_*].|\[[^]]*]')  # the parts of a number format that are no code
_SCALING_COMMA = re.compile(r"[0#],(?![0#?])")  # shows a thousandth of the value
_NEVER_CALCULATED = re.compile(rb'fullCalcOnLoad="(?:1|true)"')  # set by libraries that write formulas

Sheets = dict[str, Callable[[], Sheet]]  # title -> a function that reads the sheet


def open_workbook(path: Path) -> Sheets:
    """The sheets that are visible and not empty. A bad cell is an error only when its sheet is read."""
    formulas, values, is_calculated = _load(path)
    sheets: Sheets = {}
    for sheet in filter(_filled_cells, formulas.worksheets):
        if sheet.sheet_state == "visible":
            source = f"{path}, sheet {sheet.title!r}"
            sheets[sheet.title] = partial(_read_sheet, source, sheet, values[sheet.title], is_calculated)
        else:
            notify(f"{path}: leaving out the hidden sheet {sheet.title!r}.")
    if not sheets:
        raise InputError(f"{path}: every sheet is empty or hidden. Fill one in, or move this file away.")
    return sheets


def _load(path: Path) -> tuple[Any, Any, bool]:
    """The workbook with its formulas, the same with their stored results, and whether those are real."""
    from openpyxl import load_workbook
    from openpyxl.utils.exceptions import InvalidFileException

    try:
        with ZipFile(path) as archive:
            size = sum(part.file_size for part in archive.infolist() if part.filename.endswith(".xml"))
            if size > MAX_WORKBOOK_BYTES:
                raise InputError(
                    f"{path}: unpacked, it is larger than the limit of {MAX_WORKBOOK_BYTES:,} bytes. "
                    "Keep only what is drawn."
                )
            is_calculated = not _NEVER_CALCULATED.search(archive.read("xl/workbook.xml"))
        with warnings.catch_warnings(action="ignore"):  # about features that would be lost in saving
            return load_workbook(path), load_workbook(path, data_only=True), is_calculated
    except InputError:
        raise
    except (BadZipFile, InvalidFileException, LookupError, SyntaxError, TypeError, ValueError):
        raise InputError(
            f"{path}: damaged, protected by a password, or not an .xlsx workbook. Save it again as .xlsx."
        ) from None


def _filled_cells(sheet: Any) -> list[Any]:
    # `iter_rows` would create every cell up to the last one that has a style, which can be millions.
    return [cell for cell in sheet._cells.values() if cell.value is not None]


def _read_sheet(source: str, formulas: Any, values: Any, is_calculated: bool) -> Sheet:
    cells = _filled_cells(formulas)
    height, width = max(cell.row for cell in cells), max(cell.column for cell in cells)
    if height * width > MAX_SHEET_CELLS:
        raise InputError(f"{source}: larger than the limit of {MAX_SHEET_CELLS:,} cells. Keep what is drawn.")
    hidden_columns = [
        range(each.min, each.max + 1) for each in formulas.column_dimensions.values() if each.hidden
    ]
    grid: list[list[object]] = [[None] * width for _ in range(height)]
    for cell in cells:
        stored = values.cell(cell.row, cell.column)
        try:
            if formulas.row_dimensions[cell.row].hidden or any(
                cell.column in each for each in hidden_columns
            ):
                raise ValueError("it is hidden, so the chart may not show it. Unhide or delete it.")
            if cell.data_type == "f":
                _check_result(stored, is_calculated)
            grid[cell.row - 1][cell.column - 1] = _as_shown(stored.value, stored.number_format)
        except ValueError as error:
            raise InputError(f"{source}, cell {cell.coordinate}: {error}") from None
    merged = {
        (row, column - 1) for area in formulas.merged_cells.ranges for row, column in list(area.cells)[1:]
    }
    lines = [Line.of(number, row) for number, row in enumerate(grid, start=1)]
    return Sheet(source, lines, merged=frozenset(merged))


def _check_result(cell: Any, is_calculated: bool) -> None:
    """A library that writes a formula stores no result, or 0. The result "" is stored as empty text."""
    if (cell.value is None and cell.data_type != "str") or (cell.value == 0 and not is_calculated):
        raise ValueError("its formula has not been calculated. Open the workbook in Excel and save it again.")


def _as_shown(value: object, number_format: str) -> object:
    """The cell's value on the scale that its format shows, and not rounded."""
    positive = number_format.partition(";")[0]
    codes = _FORMAT_TEXT.sub("", positive).lower()
    if isinstance(value, date | time):
        return _date_text(value, codes)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    if "%" in codes:
        return Number(float(f"{value * 100:.15g}"), "%")
    if _SCALING_COMMA.search(codes):
        raise ValueError(
            f"its format {number_format} shows {value:.15g} in thousands or millions. "
            "Store the number on the chart's own scale, in a plain format."
        )
    texts = (text.strip('"\\') for text in _FORMAT_TEXT.findall(positive))
    return Number(float(value), next(filter(None, map(unit_in, texts)), ""))


def _date_text(value: date | time, codes: str) -> str:
    """The parts that the format shows, in an order that no locale can confuse."""
    day_codes, *clock = re.split("h+", codes, maxsplit=1)
    year, month, day = (letter in day_codes for letter in "ymd")
    if year and month and "mmm" not in day_codes:
        parts = ["%Y-%m-%d" if day else "%Y-%m"]
    elif not (year or month) and "ddd" in day_codes:
        parts = ["%a"]
    else:
        parts = [code for code, is_shown in (("%d", day), ("%b", month), ("%Y", year)) if is_shown]
    if isinstance(value, time) or "s" in day_codes:
        parts, clock = [], [codes]
    if clock:
        parts.append("%H:%M:%S" if "s" in codes else "%H:%M")
    return value.strftime(" ".join(parts) or "%Y-%m-%d")
