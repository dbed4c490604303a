"""Which figures suit a user's table, judged from its names and numbers."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

from _chartbench.dataset.importing.layout import is_year
from _chartbench.dataset.importing.tables import ChartTable
from _chartbench.dataset.taxonomy import Language
from _chartbench.generator.realistic.figures.layout import require
from _chartbench.generator.realistic.styles.styling import COLORS

_SMALLEST, _LARGEST = 1e-9, 1e15  # of a table's largest magnitude: tick labels are written in full
_ROUNDING = 2  # points by which rounded shares may miss 100
_OTHER_SCALE = 5  # a series this many times smaller than another gets an axis of its own
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_RANKS = {name: rank for names in (_MONTHS, _WEEKDAYS) for rank, name in enumerate(names)}
_PART = re.compile(
    rf"\d+(?:\.\d+)?|\b(?:{'|'.join(_RANKS)})(?:r?uary|ch|il|e|y|ust|t|t?[eo]m?ber|[a-z]*day)?\b"
)
_RANGE = re.compile(r"\d{1,3} ?[-\N{EN DASH}] ?\d{1,3}\b")  # a group, such as the ages 18-24
# What may stand beside the numbers of a time. "Store 1, Store 2" is no sequence.
_TIME_WORDS = re.compile(r"[\W_]|[qhw年月日第周]|fy|季度|year|quarter|month|week|day")


def check_table(table: ChartTable) -> None:
    """Raise UnfairError for what rules out every figure."""
    largest, count = max(map(abs, numbers_in(table))), len(table.series_names)
    require(largest > 0, "every value is zero, so there is no mark to read")
    require(
        _SMALLEST <= largest < _LARGEST,
        f"{largest:g} has too many digits for a tick label, so write the values in another unit",
    )
    require(
        count <= COLORS,
        f"it has {count} series and a style has {COLORS} colours, so split it or swap rows and columns",
    )
    for text in texts_in(table):
        require(
            not any(unicodedata.bidirectional(char) in ("R", "AL") for char in text),
            f"{text!r} is written from right to left, which the renderers cannot do",
        )
        require("Cc" not in map(unicodedata.category, text), f"{text!r} has a control character")


def possible_figures(table: ChartTable) -> dict[str, bool]:
    """The figures that can show a table, and whether each suits it.

    Nothing says whether a table's series may be added up, so a stack suits only shares of a whole.
    """
    count, is_sequence = len(table.series_names), in_sequence(table.categories)
    figures = {"bar" if count == 1 else "grouped_bar": True}
    values = [[value for value in series if value is not None] for series in table.values]
    if values != table.values:  # only a bar can be left out
        return figures
    are_shares = all(abs(sum(column) - 100) <= _ROUNDING for column in zip(*values, strict=True))
    if count > 1:
        figures["stacked_bar"] = are_shares
    if is_sequence:
        figures |= {"line": True, "area": count == 1 or are_shares}
    if is_sequence and count == 2:
        smaller, larger = sorted(max(map(abs, series)) for series in values)
        figures["dual_axis"] = larger >= _OTHER_SCALE * smaller
    has_distinct_slices = 1 < len(table.categories) == len(set(table.categories))
    if count == 1 and has_distinct_slices and abs(sum(values[0]) - 100) <= _ROUNDING:
        figures["donut"] = not is_sequence
    return figures


def in_sequence(categories: Sequence[str]) -> bool:
    """Whether the categories are three or more times or numbers, in rising or falling order."""
    names = [name.casefold() for name in categories]
    if len(names) < 3 or any(map(_RANGE.match, names)):
        return False
    if any(_TIME_WORDS.sub("", _PART.sub("", name)) for name in names):
        return False
    places = [tuple(_place(name)) for name in names]
    directions = {(a < b) - (a > b) for a, b in pairwise(places)}
    return all(places) and directions in ({1}, {-1})


def language_of(table: ChartTable) -> Language:
    """`zh` for a table with any Chinese character. It decides the font; no text is translated."""
    names = (unicodedata.name(char, "") for text in texts_in(table) for char in text)
    return Language.ZH if any(name.startswith("CJK") for name in names) else Language.EN


def numbers_in(table: ChartTable) -> list[float]:
    return [value for series in table.values for value in series if value is not None]


def texts_in(table: ChartTable) -> list[str]:
    return [table.title or "", *table.series_names, *table.categories]


def _place(name: str) -> Iterator[float]:
    """The numbers of a time, with the year first."""
    for part in sorted(_PART.findall(name), key=lambda part: not is_year(part)):
        yield _RANKS[part[:3]] if part.isalpha() else float(part)
