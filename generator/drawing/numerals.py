"""How numbers are rounded and printed. What is printed always equals the number exactly."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from enum import StrEnum, auto
from itertools import accumulate, pairwise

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
    digits = f"{size:{grouping}.{max(_last_place(size), 0 if suffix else decimals)}f}"
    sign = "−" if value < 0 else ""
    return f"{sign}{_CURRENCY_SIGNS.get(unit, '')}{digits}{suffix}{'%' if unit == '%' else ''}"


def shared_decimals(values: Iterable[float]) -> int:
    """The decimals that the most exact of the values needs."""
    return max(0, shared_places(values))


def shared_places(values: Iterable[float]) -> int:
    """The least second argument of `round` that changes none of the values: -2 if all are hundreds."""
    return max(_last_place(Decimal(repr(value))) for value in values)


def places_for(value: float, digits: int) -> int:
    """The second argument of `round` that keeps this many significant digits of the value."""
    return digits - 1 - math.floor(math.log10(abs(value)))


def percentages(weights: Sequence[float], parts: int) -> list[float]:
    """Multiples of 100 / `parts`. The running totals are rounded, so the result adds up to 100."""
    edges = [round(parts * total / sum(weights)) for total in accumulate(weights, initial=0.0)]
    return [(end - start) * 100 / parts for start, end in pairwise(edges)]


def _last_place(number: Decimal) -> int:
    return -int(number.normalize().as_tuple().exponent)
