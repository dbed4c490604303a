"""What a chart is about: its title, names, units and magnitudes, drawn from the domains in themes.json."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache
from pathlib import Path
from random import Random

import msgspec

from _chartbench.generator.drawing.numerals import places_for

GROUP_SIZE = 8  # members of each group in themes.json

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_STATISTICS = ("Min", "Q1", "Median", "Q3", "Max")


class MeasureKind(StrEnum):
    AMOUNT = auto()  # can be added up, and can span decades
    RATE = auto()
    CHANGE = auto()  # can be negative


class Framing(StrEnum):
    """What a chart's rows are."""

    SERIES = auto()
    SHARES = auto()
    TWO_MEASURES = auto()
    STATISTICS = auto()


@dataclass(frozen=True, slots=True)
class Quantity:
    """What one value axis measures."""

    name: str
    unit: str
    peak: float  # about the largest value, or the largest total
    whole: bool = False  # a count
    signed: bool = False

    @property
    def caption(self) -> str:
        return self.name if self.unit in self.name.lower() else f"{self.name} ({self.unit})"


@dataclass(frozen=True, slots=True, kw_only=True)
class Subject:
    domain: str
    title: str
    quantities: tuple[Quantity, ...]  # one for each value axis
    series_names: tuple[str, ...]
    categories: tuple[str, ...]
    category_title: str


@dataclass(frozen=True, slots=True)
class _Measure:
    name: str
    unit: str
    kind: MeasureKind
    peaks: tuple[float, float]  # the range of plausible largest values
    whole: bool = False


@dataclass(frozen=True, slots=True)
class _Domain:
    measures: list[_Measure]
    groups: dict[str, list[str]]


@cache
def _domains() -> dict[str, _Domain]:
    return msgspec.json.decode(Path(__file__).with_name("themes.json").read_bytes(), type=dict[str, _Domain])


def sample_subject(
    rng: Random, shape: tuple[int, int], framing: Framing, kinds: Collection[MeasureKind], *, over_time: bool
) -> Subject:
    rows, columns = shape
    name, domain = rng.choice(list(_domains().items()))
    quantities = [_quantity(rng, domain, kinds)]
    topic = quantities[0].name
    series_group, category_group = rng.sample(list(domain.groups), 2)
    year = rng.randint(2016, 2025)
    if over_time:
        category_group, categories, period = _periods(rng, columns, year)
        breakdown = []
    else:
        categories, period = rng.sample(domain.groups[category_group], columns), str(year)
        breakdown = [category_group]

    series_names = [topic]
    if framing is Framing.SHARES:
        topic = f"Share of {topic.lower()}"
        quantities, series_names = [Quantity("Share", "%", 100)], [topic]
    elif framing is Framing.TWO_MEASURES:
        quantities.append(_quantity(rng, domain, [MeasureKind.RATE]))
        series_names.append(quantities[1].name)
        topic = f"{topic} and {quantities[1].name.lower()}"
    elif framing is Framing.STATISTICS:
        topic, series_names = f"Spread of {topic.lower()}", list(_STATISTICS)
    elif rows > 1:
        series_names = rng.sample(domain.groups[series_group], rows)
        breakdown.append(series_group)

    by = f" by {' and '.join(breakdown).lower()}" if breakdown else ""
    return Subject(
        domain=name,
        title=rng.choice((f"{topic}{by}, {period}", f"{topic}{by} ({period})")),
        quantities=tuple(quantities),
        series_names=tuple(series_names),
        categories=tuple(categories),
        category_title=category_group,
    )


def _quantity(rng: Random, domain: _Domain, kinds: Collection[MeasureKind]) -> Quantity:
    measure = rng.choice([measure for measure in domain.measures if measure.kind in kinds])
    least, most = measure.peaks
    peak = least * math.pow(most / least, rng.random() ** 1.5)  # favours short numerals
    signed = measure.kind is MeasureKind.CHANGE
    return Quantity(measure.name, measure.unit, round(peak, places_for(peak, 4)), measure.whole, signed)


def _periods(rng: Random, count: int, year: int) -> tuple[str, list[str], str]:
    """The name of the period, `count` of them that end in `year`, and their span as a title gives it."""
    periods = ["Year", "Year", "Quarter"]  # repeated for their odds
    if count <= len(_MONTHS):
        periods += ["Month", "Month"]
    period = rng.choice(periods)
    if period == "Month":
        start = rng.choice((0, rng.randint(0, len(_MONTHS) - count)))
        return period, list(_MONTHS[start : start + count]), str(year)
    if period == "Year":
        first = year - count + 1
        return period, [str(first + index) for index in range(count)], f"{first}–{year}"
    first = year - (count - 1) // 4
    quarters = [f"Q{index % 4 + 1} {first + index // 4}" for index in range(count)]
    return period, quarters, f"{first}–{year}" if first < year else str(year)
