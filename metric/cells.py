"""One cell as a number. A spelling with one reading is read, and any other is left unread."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from numbers import Real

from .matrix import Matrix

# Not NFKC, which would turn 10⁴ into 104 and leave the minus sign and the Chinese list comma as they are.
_PLAIN_FORMS: dict[int, str] = {
    **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},  # full-width ASCII
    **dict.fromkeys(map(ord, "−–‐‑‒﹣"), "-"),
    **dict.fromkeys(map(ord, "“”„"), '"'),
    **dict.fromkeys(map(ord, "‘’"), "'"),
    **dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"), ""),
    **dict(zip(map(ord, "、【】\u3000"), ",[] ", strict=True)),
}
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-")
_RAISED_POWER = re.compile(r"(?<=10)[⁺⁻]?[⁰¹²³⁴-⁹]+")

_NUMBER_TYPES = (float, int, Real, Decimal)
_LONGEST_CELL = 80
_CURRENCY = r"(?:(?:US|[ACR])?\$|[¢£¥€₹₩₽₺₪₫฿]|USD|EUR|GBP|JPY|CNY|CHF|INR)"
_UNIT = r"(?:%|°[CF]?|percent|pp|pts?|[kmµ]?g|[kcm]m|km/h|mph|ms|min|h|hrs?|t|[kMGT]Wh?|[MGT]B|ppm|units)"
# A lone "m" may be metres or millions, and a "K" that stands apart kelvin or thousands: neither is read.
# A magnitude ends its word, so the "k" of "kg" is none.
_MAGNITUDES = {
    "k": 3,
    "K": 3,
    "thousand": 3,
    "M": 6,
    "mn": 6,
    "million": 6,
    "B": 9,
    "bn": 9,
    "billion": 9,
    "千": 3,
    "万": 4,
    "萬": 4,
    "百万": 6,
    "千万": 7,
    "亿": 8,
    "億": 8,
    "十亿": 9,
    "万亿": 12,
}
_CHINESE_UNIT = r"(?:[美欧]?元|人次?|[吨件台个辆户次])"
_CELL = re.compile(
    rf"""(?i:[~≈∼]|大?约|about|around|roughly|approx(?:\.|imately)?|ca\.)?\s*
    (?P<sign>[-+])?\s*{_CURRENCY}?\s*(?(sign)|(?P<late_sign>[-+])?)
    (?:
        (?P<digits>\.?\d(?:[\d.,'\s]*\d)?\.?)(?:[eE](?P<exponent>[-+]?\d+))?
      | (?:(?P<factor>\d+(?:\.\d+)?)\s*(?:[×xX*·]|\\times)\s*)?10(?:\^|\*\*)[{{(]?(?P<power>[-+]?\d+)[)}}]?
    )
    (?:\s*(?P<magnitude>{"|".join(_MAGNITUDES)})(?![A-Za-z])(?<!\sK))?
    \s*(?:{_UNIT}|{_CURRENCY}|{_CHINESE_UNIT})?
    \s*(?i:\((?:approx|est)[a-z.]*\))?""",
    re.VERBOSE,
)

_GROUPED = r"[1-9]\d{{0,2}}(?:[{0}]\d{{3}})+"
_POINT_DECIMAL = re.compile(
    rf"(?:\d*|{_GROUPED.format(',')}|{_GROUPED.format(chr(39) + ' ')}|[1-9]\d?(?:,\d\d)+,\d{{3}})(?:\.\d*)?"
)
_COMMA_DECIMAL = re.compile(rf"(?:\d+|{_GROUPED.format('.')}|{_GROUPED.format(chr(39) + ' ')})(?:,\d+)?")


def plain_characters(text: str) -> str:
    """The text with ASCII for its full-width and typographic digits, signs, quotes and separators."""
    return text if text.isascii() else text.translate(_PLAIN_FORMS)


def read_cell(cell: object) -> float | None:
    """A finite number, or None. "1,200" is 1200, as in English, and "12,5" can only be 12.5."""
    if type(cell) is float:  # nearly every cell, so it comes first
        return cell if math.isfinite(cell) else None
    if isinstance(cell, str):
        with_point, with_comma = readings(cell)
        return with_comma if with_point is None else with_point
    if not isinstance(cell, _NUMBER_TYPES) or isinstance(cell, bool):
        return None
    try:
        number = float(cell)
    except (OverflowError, ValueError):
        return None
    return number if math.isfinite(number) else None


def read_cells(rows: Sequence[Sequence[object]]) -> Matrix:
    """Every cell. Beside a decimal comma "1,200" has two readings, and is left unread."""
    texts = {cell for row in rows for cell in row if isinstance(cell, str)}
    if not texts or not any(point is None and comma is not None for point, comma in map(readings, texts)):
        return [[read_cell(cell) for cell in row] for row in rows]
    return [[None if _is_ambiguous(cell) else read_cell(cell) for cell in row] for row in rows]


def readings(text: str) -> tuple[float | None, float | None]:
    """The text's value if a point marks its decimals, and its value if a comma does."""
    text = " ".join(plain_characters(text).split())
    return _readings(text) if len(text) <= _LONGEST_CELL else (None, None)


@lru_cache(maxsize=4096)  # a model caught in a loop writes one cell thousands of times
def _readings(text: str) -> tuple[float | None, float | None]:
    text = _RAISED_POWER.sub(lambda power: "^" + power[0].translate(_SUPERSCRIPTS), text)
    if not (cell := _CELL.fullmatch(text)):
        return None, None
    digits = cell["digits"] or cell["factor"] or "1"
    sign = cell["sign"] or cell["late_sign"] or ""
    exponent = int(cell["exponent"] or cell["power"] or 0) + _MAGNITUDES.get(cell["magnitude"], 0)

    def value(spelling: re.Pattern[str], mark: str) -> float | None:
        if not spelling.fullmatch(digits):
            return None
        whole, _, fraction = digits.partition(mark)
        return read_cell(float(f"{sign}{''.join(filter(str.isdigit, whole))}.{fraction}e{exponent}"))

    return value(_POINT_DECIMAL, "."), value(_COMMA_DECIMAL, ",")


def _is_ambiguous(cell: object) -> bool:
    return isinstance(cell, str) and len(set(readings(cell)) - {None}) > 1


def as_list(value: object) -> list[object] | None:
    """The elements of a list, tuple, array or tensor."""
    if isinstance(value, list):
        return value
    if isinstance(value, tuple):
        return list(value)
    elements = value.tolist() if hasattr(value, "tolist") else None
    return elements if isinstance(elements, list) else None


def as_rows(value: object) -> list[list[object]] | None:
    """A list of lists as it is, a flat list as one row, and None for anything else."""
    if (elements := as_list(value)) is None:
        return None
    rows = [row for row in map(as_list, elements) if row is not None]
    if not rows:
        return [elements]
    return rows if len(rows) == len(elements) else None


def read_truth(values: object) -> Matrix:
    """A truth matrix, where null and NaN are gaps. Unlike a prediction, it may hold nothing unreadable."""
    rows = as_rows(values)
    if rows is None or len(set(map(len, rows))) != 1:
        raise ValueError("the true values must be a list of rows of one length, such as [[1, 2], [3, 4]]")
    truth = read_cells(rows)
    for row, (given, read) in enumerate(zip(rows, truth, strict=True), start=1):
        if None in read:
            _check_gaps(row, given, read)
    if not has_number(truth):
        raise ValueError("the true values hold no number, so nothing can be scored")
    return truth


def _check_gaps(row: int, given: Sequence[object], read: Sequence[float | None]) -> None:
    for column, (cell, number) in enumerate(zip(given, read, strict=True), start=1):
        is_gap = cell is None or (isinstance(cell, str | Real) and str(cell).strip().lower() in ("", "nan"))
        if number is None and not is_gap:
            raise ValueError(
                f"the true value {cell!r:.40} in row {row}, column {column} is neither a number nor null"
            )


def has_number(matrix: Matrix) -> bool:
    return any(row.count(None) < len(row) for row in matrix)
