"""Checks that a table has one header, categories in its first column, and a series in each other column.

A table of another shape often consists of valid numbers too, and would give a wrong truth without an error.
"""

import re
from itertools import pairwise

from _chartbench.dataset.importing.layout import Layout, is_year
from _chartbench.dataset.importing.sheet import Line
from _chartbench.dataset.importing.values import is_gap, is_number
from _chartbench.metric.cells import read_cell
from _chartbench.progress import notify

_YEAR_WORDS = (
    r"(?:fiscal|financial|calendar|survey)?[ _]?(?:years?|yr|fy)|jahr|année|año|anno|ano|год|年[份度]?"
)
_TIME_HEADER = re.compile(rf"{_YEAR_WORDS}|date|time|period|season", re.IGNORECASE)
_LABEL_HEADER = re.compile(rf"{_TIME_HEADER.pattern}|category|characteristic|entity|label", re.IGNORECASE)
_INDEX_HEADER = re.compile(r"|#|id|idx|index|level_0|no\.?|nr\.?|row|unnamed: 0|\.\.\.1", re.IGNORECASE)
_MONTH = re.compile(
    r"\b(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sept?|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|[eo]m?ber)?\b",
    re.IGNORECASE,
)
_WEEKDAY = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)(?:[a-z]*day)?\b", re.IGNORECASE)
_TOTAL = re.compile(r"(?:grand )?total|sum|summe|gesamt", re.IGNORECASE)


def check_cells(table: Layout) -> None:
    """Refuse a table whose cells cannot each be given a category and a series."""
    _check_merged(table)
    _check_header_exists(table)
    _check_series_names(table)
    for line in table.body:
        _check_line(table, line)


def check_meaning(table: Layout) -> None:
    """Refuse a table whose numbers are not all values of a chart, or whose categories may be values."""
    _check_one_table(table)
    _check_row_numbers(table)
    _check_categories_exist(table)
    _check_repeated_categories(table)
    for column in table.columns:
        _check_not_labels(table, column)
    if _TOTAL.fullmatch(last := table.categories[-1]):
        _note(table, f"{last!r} is scored as a category. Delete its line if it is not in the chart.")
    numbers = _numbers(table.categories)
    if numbers and not _is_sorted(numbers) and not all(map(is_year, table.categories)):
        _note(table, "the first column is read as categories. If it holds values, add a column before it.")


def _check_merged(table: Layout) -> None:
    for line in [table.header, *table.body]:
        for column in table.columns if line is table.header else [table.first, *table.columns]:
            if (line.number, column) in table.sheet.merged:
                remedy = "Unmerge them, and give each cell its own name or value."
                raise table.sheet.error(line, column, f"this cell is merged with another. {remedy}")


def _check_header_exists(table: Layout) -> None:
    names = table.names
    could_be_values = any(names) and all(is_number(name) or is_gap(name) for name in names)
    if table.corner and could_be_values and not _are_years_names(table):
        column = next(column for column in table.columns if table.header.text(column))
        cause = f"{table.header.text(column)!r} may be a value or a series name."
        remedy = "Add a line of series names above it, or empty its first cell if it is the header."
        raise table.sheet.error(table.header, column, f"{cause} {remedy}")


def _are_years_names(table: Layout) -> bool:
    """Years name the series, unless their line looks like the lines below it."""
    values = [cell for line in table.body for cell in table.values_in(line) if not is_gap(cell)]
    is_like_body = _are_alike([table.corner, *table.categories]) or (values and all(map(is_year, values)))
    return all(map(is_year, table.names)) and not is_like_body


def _check_series_names(table: Layout) -> None:
    sheet, names = table.sheet, table.names
    for index, (column, name) in enumerate(zip(table.columns, names, strict=True)):
        if not name and len(names) > 1:
            line = next(line for line in table.body if line.text(column))
            quotes = f", or put numbers that contain {sheet.separator!r} in quotes" if sheet.separator else ""
            cause = f"{line.cells[column]!r} has no name in the header."
            raise sheet.error(line, column, f"{cause} Name the series{quotes}.")
        if name in names[:index]:
            raise sheet.error(table.header, column, f"two series are named {name!r}. Rename one.")


def _check_line(table: Layout, line: Line) -> None:
    if not line.text(table.first):
        remedy = "Give it the one that the chart shows."
        raise table.sheet.error(line, table.first, f"the category has no name. {remedy}")
    if table.first + 1 < len(line.cells) <= table.columns[-1]:
        cause = f"the line has {len(line.cells)} cells and the header {len(table.header.cells)}."
        raise table.sheet.error(line, len(line.cells), f"{cause} Write an empty cell for each gap.")


def _check_one_table(table: Layout) -> None:
    """Refuse a second header of numbers, such as years. One of words has failed as "not a number"."""
    sheet = table.sheet
    for column, name in zip(table.columns, table.names, strict=True):
        if name and name == table.corner:
            raise sheet.error(table.header, column, "a second table seems to start here. Keep one in a file.")
    breaks = _after_breaks(table)
    values = [cell for line in table.body for cell in table.values_in(line) if is_number(cell)]
    years_stand_out = sum(map(is_year, values)) < len(values) - len(table.columns) + 1
    for index, (above, line) in enumerate(pairwise(table.body[:-1]), start=1):
        category, cells = line.text(table.first), list(filter(None, table.values_in(line)))
        is_new_kind = all(map(is_number, table.categories[:index])) and not is_number(category)
        is_after_break = line.number in breaks
        has_years = bool(cells) and all(map(is_year, cells)) and years_stand_out
        is_after_title = not any(table.values_in(above)) and above.number in breaks
        is_run = len(cells) > 1 and _step(_numbers(cells)) in (1, -1)
        if (
            category == table.corner
            or (is_after_break and (is_new_kind or category in table.categories[:index]))
            or (has_years and (is_after_break or is_after_title or is_new_kind or is_run))
        ):
            remedy = "Keep one table in a file, with no empty line inside it."
            raise sheet.error(line, table.first, f"a second table seems to start here. {remedy}")


def _after_breaks(table: Layout) -> set[int]:
    """The numbers of the body's lines that follow an empty line. None do in a double-spaced file."""
    later = {line.number for line in table.body[1:]}
    found = {line.number for above, line in pairwise(table.sheet.lines) if not above.filled} & later
    return set() if found == later else found


def _check_row_numbers(table: Layout) -> None:
    categories = table.categories
    are_counts = all(map(str.isdecimal, categories)) and not all(map(is_year, categories))
    # A header of numbers needs its empty first cell, so there only a count from 0 is refused.
    is_grid = all(is_number(name) and not is_year(name) for name in table.names)
    if is_grid and categories != list(map(str, range(len(categories)))):
        return
    if are_counts and len(table.columns) > 1 and _INDEX_HEADER.fullmatch(table.corner):
        cause = "the first column looks like row numbers."
        remedy = "Delete the column, or give it a descriptive name if these are the categories."
        raise table.sheet.error(table.header, table.first, f"{cause} {remedy}")


def _check_categories_exist(table: Layout) -> None:
    """In `Jan,Feb,Mar` above `10,20,30`, the first column is one more column of values."""
    categories = table.categories
    if not table.corner or not all(is_number(name) or is_gap(name) for name in categories):
        return
    is_lone_value = len(categories) == 1 and not _LABEL_HEADER.fullmatch(table.corner)
    if is_lone_value or _are_alike([table.corner, *table.names]):
        remedy = "Add a first column of categories or, if this is one, write Category above it."
        raise table.sheet.error(
            table.body[0], table.first, f"{categories[0]!r} may be a value or a category. {remedy}"
        )


def _check_repeated_categories(table: Layout) -> None:
    """In long format a category has a line for each series, and a column such as `year` tells them apart."""
    seen: set[str] = set()
    for line, category in zip(table.body, table.categories, strict=True):
        if category in seen:
            if len(table.columns) == 1:
                return _note(table, f"{category!r} is on several lines, and each is scored as a category.")
            cause = f"{category!r} is on several lines, as in a table in long format."
            remedy = "Give each series its own column (pivot the table), or each category its own name."
            raise table.sheet.error(line, table.first, f"{cause} {remedy}")
        seen.add(category)
    return None


def _check_not_labels(table: Layout, column: int) -> None:
    """Refuse years, or a count such as 1, 2, 3, where a series belongs."""
    cells = [cell for cell in table.column(column) if not is_gap(cell)]
    numbers, step = _numbers(cells), _step(_numbers(cells)) if len(cells) > 2 else None
    in_first = _numbers(table.categories)
    are_values_first = in_first and _step(in_first) is None and not all(map(is_year, table.categories))
    if cells and all(map(is_year, cells)):
        is_named = _TIME_HEADER.fullmatch(table.header.text(column))
        are_labels = is_named or (step and abs(step) <= 10) or (are_values_first and _is_sorted(numbers))
    else:
        are_labels = are_values_first and step in (1, -1) and all(map(str.isdecimal, cells))
    if are_labels:
        cause = "this column looks like categories, such as years, and would be scored as values."
        remedy = f"Make it the first column, or delete it. If they are values, write {numbers[0]:.2f}."
        raise table.sheet.error(table.header, column, f"{cause} {remedy}")


def _are_alike(names: list[str]) -> bool:
    """Whether the names differ only in a number, month or weekday, as `Q1` and `Q2` do."""
    forms = {re.sub(r"\d+", "0", _WEEKDAY.sub("<day>", _MONTH.sub("<month>", name))) for name in names}
    return len(forms) == 1


def _numbers(cells: list[str]) -> list[float]:
    """The cells' values, or an empty list unless all are numbers."""
    numbers = [number for number in map(read_cell, cells) if number is not None]
    return numbers if len(numbers) == len(cells) else []


def _step(numbers: list[float]) -> float | None:
    """The constant difference between successive whole numbers, if there is one."""
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    return steps.pop() if len(steps) == 1 and all(map(float.is_integer, numbers)) else None


def _is_sorted(numbers: list[float]) -> bool:
    return numbers in (sorted(numbers), sorted(numbers, reverse=True))


def _note(table: Layout, message: str) -> None:
    notify(f"{table.sheet.source}: {message}")
