"""How numbers are rounded and printed. What is printed always equals the number exactly."""

import math
from collections.abc import Iterable
from decimal import Decimal
from enum import StrEnum, auto

_CURRENCY_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£"}
_MULTIPLES = ((6, "M"), (3, "k"))


class NumberFormat(StrEnum):
    PLAIN = auto()  # 12500
    GROUPED = auto()  # 12,500
    COMPACT = auto()  # 12.5k


def write_number(value: float, number_format: NumberFormat, unit: str = "", decimals: int = 0) -> str:
    """With the unit's sign, if it has one, and at least `decimals` decimals."""
    size, suffix = abs(Decimal(repr(value))), ""
    if number_format is NumberFormat.COMPACT:
        power, suffix = next((multiple for multiple in _MULTIPLES if size >= 10 ** multiple[0]), (0, ""))
        size = size.scaleb(-power)
    grouping = "," if number_format is NumberFormat.GROUPED else ""
    digits = f"{size:{grouping}.{max(_decimals(size), 0 if suffix else decimals)}f}"
    sign = "−" if value < 0 else ""
    return f"{sign}{_CURRENCY_SIGNS.get(unit, '')}{digits}{suffix}{'%' if unit == '%' else ''}"


def shared_decimals(values: Iterable[float]) -> int:
    """The decimals that the most exact of the values needs."""
    return max(_decimals(Decimal(repr(value))) for value in values)


def places_for(value: float, digits: int) -> int:
    """The second argument of `round` that keeps this many significant digits of the value."""
    return digits - 1 - math.floor(math.log10(abs(value)))


def _decimals(number: Decimal) -> int:
    return max(0, -int(number.normalize().as_tuple().exponent))
