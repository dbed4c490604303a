"""Every text of a chart, from one table for each language in locales/."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec

from _chartbench.dataset.taxonomy import Language

_SYMBOLS = {"%": "{}%", "US$": "${}", "euros": "€{}"}


@dataclass(frozen=True, slots=True)
class Quantity:
    name: str
    unit: str = ""

    def with_symbol(self, numeral: str) -> str:
        """A number as a business chart prints it."""
        return _SYMBOLS.get(self.unit, "{}").format(numeral)


@dataclass(frozen=True, slots=True)
class Group:
    """Things that a chart compares, such as countries."""

    name: str
    members: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Locale:
    """The tables have the same keys, and lists of the same lengths, so a language changes no value."""

    multipliers: dict[str, int]  # by their words, from the smallest
    months: tuple[str, ...]
    footnotes: tuple[str, ...]
    error_bars: tuple[str, ...]
    confidence: str
    shaded: str
    quantities: dict[str, Quantity]
    groups: dict[str, Group]

    # Format strings.
    year: str
    quarter: str
    span: str
    with_unit: str
    multiplied: str
    multiplied_unit: str
    title: str
    title_by: str
    title_pair: str
    left_axis: str
    right_axis: str
    caption: str


@cache
def load_locale(language: Language) -> Locale:
    path = Path(__file__).with_name("locales") / f"{language}.json"
    return msgspec.json.decode(path.read_bytes(), type=Locale)
