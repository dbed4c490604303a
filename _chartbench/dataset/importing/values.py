"""The numbers of a user's table: how they are spelled, their decimal mark and their units."""

import re
from dataclasses import dataclass
from enum import StrEnum, auto

from _chartbench.dataset.importing.sheet import Line, Sheet
from _chartbench.errors import InputError, option
from _chartbench.metric.cells import plain_characters, readings
from _chartbench.metric.matrix import Matrix

_GAP = re.compile(r"[$€£¥]? ?(?:-*|—|\.{2,3}|…|:|nan|#?n/?a|n\.a\.|<na>|null|none) ?[$€£¥]?", re.IGNORECASE)
_NEGATIVE = re.compile(r"([$€£¥]?) ?\((.+)\)|([^-]+)-")  # as accountants write it
_AS_TEXT = re.compile(r"""'(.+)|="(.*)\"""")  # Excel's two ways to keep a number from being converted
_MAGNITUDE = re.compile(r"[\d.]\s*(?:(?:[kKMB]|mn|bn|thousand|million|billion)\b|[百千万萬亿億])")
_WORD = re.compile(r"[^\d\s.,'()~+-]+")

# Two units of one quantity cannot share an axis. Two quantities can share a chart that has two axes.
_UNITS_OF = {
    "share": "% ppm",
    "mass": "µg mg g kg t",
    "length": "mm cm km",
    "speed": "km/h mph",
    "time": "ms min h",
    "power": "kW MW GW TW",
    "energy": "kWh MWh GWh TWh",
    "data": "MB GB TB",
    "temperature": "°C °F",
    "money": "$ A$ C$ R$ ¢ £ ¥ € ₹ ₩ ₽ ₺ ₪ ₫ ฿ CHF JPY CNY",
}
_QUANTITY = {unit: quantity for quantity, units in _UNITS_OF.items() for unit in units.split()}
_SYNONYMS = {"percent": "%", "hr": "h", "hrs": "h", "US$": "$", "USD": "$", "EUR": "€", "GBP": "£"}


class DecimalMark(StrEnum):
    POINT = auto()
    COMMA = auto()


@dataclass(frozen=True, slots=True)
class _Cell:
    line: Line
    column: int
    readings: dict[DecimalMark, float]  # empty for a gap

    def __str__(self) -> str:
        return repr(self.line.cells[self.column])

    @property
    def unit(self) -> str | None:
        return unit_in(self.line.cells[self.column]) if self.readings else None


def read_values(sheet: Sheet, body: list[Line], columns: list[int], given: DecimalMark | None) -> Matrix:
    """A row of values for each column, with None for gaps."""
    series = [[_read_cell(sheet, line, column) for line in body] for column in columns]
    cells = [cell for each in series for cell in each]
    mark = _decimal_mark(sheet, cells, given)
    _check_units(sheet, cells)
    for each in series:
        _check_percentages(sheet, each, mark)
    return [[cell.readings.get(mark) for cell in each] for each in series]


def is_number(text: str) -> bool:
    return bool(_readings(text))


def is_gap(text: str) -> bool:
    return bool(_GAP.fullmatch(plain_characters(text)))


def unit_in(text: str) -> str | None:
    units = (_SYNONYMS.get(word, word) for word in _WORD.findall(plain_characters(text)))
    return next((unit for unit in units if unit in _QUANTITY), None)


def _readings(text: str) -> dict[DecimalMark, float]:
    """The text's value under each decimal mark that makes it a number."""
    text = plain_characters(text)
    for pattern, plain in ((_AS_TEXT, r"\1\2"), (_NEGATIVE, r"-\1\2\3")):
        if spelling := pattern.fullmatch(text):
            text = spelling.expand(plain)
    return {mark: value for mark, value in zip(DecimalMark, readings(text), strict=True) if value is not None}


def _read_cell(sheet: Sheet, line: Line, column: int) -> _Cell:
    if column in line.numbers:
        return _Cell(line, column, dict.fromkeys(DecimalMark, line.numbers[column]))
    text = line.text(column)
    cell = _Cell(line, column, _readings(text))
    if not cell.readings and not is_gap(text):
        remedy = "Write one, or leave it empty for a gap. Names belong in the first column."
        raise _error(sheet, cell, f"is not a number. {remedy}")
    if _MAGNITUDE.search(plain_characters(text)):
        remedy = "Write the number on the chart's own scale: 12 for 12M on a chart in millions."
        raise _error(sheet, cell, f"may be meant with or without its magnitude. {remedy}")
    return cell


def _decimal_mark(sheet: Sheet, cells: list[_Cell], given: DecimalMark | None) -> DecimalMark:
    """The mark that a cell such as 2,5 shows; else the given one; else a point, unless that is a guess."""
    proofs = {mark: cell for cell in reversed(cells) if len(cell.readings) == 1 for mark in cell.readings}
    if len(proofs) > 1:
        earlier, later = sorted(proofs.values(), key=lambda cell: (cell.line.number, cell.column))
        cause = f"has another decimal mark than {earlier} on line {earlier.line.number}."
        raise _error(sheet, later, f"{cause} Use one throughout.")
    if mark := next(iter(proofs), given):
        return mark
    ambiguous = next((cell for cell in cells if len(set(cell.readings.values())) > 1), None)
    if ambiguous and sheet.separator != ",":  # locales with a decimal comma use another separator
        choices = " or ".join(f"{value:.15g}" for value in ambiguous.readings.values())
        remedy = f"Give {option('decimal', 'point')} or {option('decimal', 'comma')}."
        raise _error(sheet, ambiguous, f"is ambiguous: {choices}. {remedy}")
    return DecimalMark.POINT


def _check_units(sheet: Sheet, cells: list[_Cell]) -> None:
    first_of: dict[str, _Cell] = {}
    for cell in cells:
        if cell.unit and (first := first_of.setdefault(_QUANTITY[cell.unit], cell)).unit != cell.unit:
            cause = f"has another unit than {first} on line {first.line.number}."
            raise _error(sheet, cell, f"{cause} Write each number on its axis's scale, without a unit.")


def _check_percentages(sheet: Sheet, series: list[_Cell], mark: DecimalMark) -> None:
    if any(cell.unit == "%" for cell in series):
        for cell in series:
            if cell.unit is None and 0 < abs(value := cell.readings.get(mark, 0)) < 1:
                cause = f"is among percentages, and may mean {value:g}% or {100 * value:g}%."
                raise _error(sheet, cell, f"{cause} Write % in every cell of the column, or in none.")


def _error(sheet: Sheet, cell: _Cell, message: str) -> InputError:
    return sheet.error(cell.line, cell.column, f"{cell} {message}")
