"""Business tables: sampled topics, with values that move as such figures do."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import msgspec

from _chartbench.dataset.taxonomy import AxisCare
from _chartbench.generator.realistic.figure import UnfairError
from _chartbench.generator.realistic.subjects.locale import Locale, Quantity
from _chartbench.generator.realistic.subjects.sampling import (
    Range,
    choose_subject,
    rounded,
    sample_size,
    wander,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Table:
    """Data with their texts. A business figure is drawn from this alone."""

    title: str
    footnote: str = ""
    domain: str
    series: tuple[str, ...]
    categories: tuple[str, ...]
    values: tuple[tuple[float, ...], ...]  # [series][category]
    quantities: tuple[Quantity, ...]  # one for all the series, or one for each
    is_sequence: bool  # the categories follow one another, as years do
    may_round: bool = True  # a figure may round the values in order to print them
    may_hide: bool = False  # a bar may be too short to see, and is then read as zero


@dataclass(frozen=True, slots=True)
class Topic:
    """An entry of topics.json."""

    quantity: str  # this and `groups` are keys of the locale tables
    domain: str
    groups: tuple[str, ...]
    size: Range  # of the largest member of a group
    growth: Range = (-0.06, 0.16)  # a year
    noise: float = 0.05
    season: float = 0  # the amplitude within a year; 0 for figures that are published yearly
    spread: float = 0.22  # the smallest member over the largest, at least
    additive: bool = True
    whole: bool = False
    rate: tuple[str, Range] | None = None  # a percentage that is plotted beside it
    care: AxisCare | None = None
    signed: bool = False


_TOPICS = msgspec.json.decode(Path(__file__).with_name("topics.json").read_bytes(), type=tuple[Topic, ...])

TopicTest = Callable[[Topic], bool]


@dataclass(frozen=True, slots=True)
class _Periods:
    labels: tuple[str, ...]
    years: tuple[float, ...]  # since the first
    name: str


@dataclass(frozen=True, slots=True)
class TableSampler:
    rng: Random
    locale: Locale
    care: AxisCare | None

    def over_time(self, series: int, most_periods: int, suits: TopicTest) -> Table:
        """A few members of a group, period by period."""
        topic = self._topic(lambda topic: suits(topic) and not topic.signed)
        locale, quantity = self.locale, self.locale.quantities[topic.quantity]
        group, names = self._members(topic, series)
        periods = self._periods(topic, most_periods)
        title = locale.title_by if series > 1 else locale.title
        return Table(
            title=title.format(quantity=quantity.name, group=group, period=periods.name),
            values=tuple(self._course(topic, level, periods) for level in self._levels(topic, series)),
            footnote=self._footnote(),
            domain=topic.domain,
            series=names if series > 1 else (quantity.name,),
            categories=periods.labels,
            quantities=(quantity,),
            is_sequence=True,
        )

    def by_member(self, years: int, members: int, suits: TopicTest) -> Table:
        """The members of a group side by side, with a series for each year."""
        rng, topic = self.rng, self._topic(suits)
        group, names = self._members(topic, members)
        periods = self._years(years, rng.choice((1, 1, 2, 5)))
        columns = [self._course(topic, level, periods) for level in self._levels(topic, len(names))]
        if rng.random() < 0.7:
            columns.sort(key=lambda column: -column[-1])
        quantity = self.locale.quantities[topic.quantity]
        return Table(
            title=self.locale.title_by.format(quantity=quantity.name, group=group, period=periods.name),
            footnote=self._footnote(),
            domain=topic.domain,
            series=periods.labels if years > 1 else (quantity.name,),
            categories=names,
            values=tuple(zip(*columns, strict=True)),
            quantities=(quantity,),
            is_sequence=False,
        )

    def with_rate(self, most_periods: int) -> Table:
        """An amount and a percentage, period by period."""
        rng, topic = self.rng, self._topic(lambda topic: topic.rate is not None)
        assert topic.rate is not None
        periods, (key, size) = self._periods(topic, most_periods), topic.rate
        amounts = self._course(topic, sample_size(rng, topic, self.care), periods)
        level, swing = rng.uniform(*size), 0.2 * (size[1] - size[0])
        rates = tuple(rounded(level + swing * step) for step in wander(rng, len(amounts), 0.7))
        if not 0 < min(rates) <= max(rates) < 100:
            raise UnfairError("a percentage is out of range")
        first, second = self.locale.quantities[topic.quantity], self.locale.quantities[key]
        return Table(
            title=self.locale.title_pair.format(first=first.name, second=second.name, period=periods.name),
            footnote=self._footnote(),
            domain=topic.domain,
            series=(first.name, second.name),
            categories=periods.labels,
            values=(amounts, rates),
            quantities=(first, second),
            is_sequence=True,
        )

    def shares(self, members: int) -> Table:
        """The members of a group as percentages of their total."""
        table = self.by_member(1, members, lambda topic: topic.additive)
        weights = [value * self.rng.uniform(0.7, 1.3) for value in table.values[0]]
        weights = [weight**1.6 for weight in weights]
        shares = tuple(rounded(100 * weight / sum(weights)) for weight in weights)
        return replace(table, values=(shares,), quantities=(Quantity(table.series[0], "%"),))

    def _topic(self, suits: TopicTest) -> Topic:
        return choose_subject(self.rng, [topic for topic in _TOPICS if suits(topic)], self.care)

    def _members(self, topic: Topic, count: int) -> tuple[str, tuple[str, ...]]:
        group = self.locale.groups[self.rng.choice(topic.groups)]
        return group.name, tuple(self.rng.sample(group.members, min(count, len(group.members))))

    def _levels(self, topic: Topic, count: int) -> list[float]:
        top, least = sample_size(self.rng, topic, self.care), -0.6 if topic.signed else topic.spread
        levels = [top, *(top * self.rng.uniform(least, 1) for _ in range(count - 1))]
        return self.rng.sample(levels, count)

    def _course(self, topic: Topic, level: float, periods: _Periods) -> tuple[float, ...]:
        """Growth up to `level`, with seasons and noise. Within a year, the noise is smaller."""
        rng, last = self.rng, periods.years[-1]
        growth, peak = rng.uniform(*topic.growth), rng.uniform(0.45, 0.65)
        is_yearly = all(year % 1 == 0 for year in periods.years)
        season, noise = (0, topic.noise) if is_yearly else (topic.season, 0.6 * topic.noise)
        values = [
            level
            * math.exp(growth * (year - last) + season * math.cos(math.tau * (year - peak)) + noise * step)
            for year, step in zip(periods.years, wander(rng, len(periods.years), 0.5), strict=True)
        ]
        if self.locale.quantities[topic.quantity].unit == "%" and max(values) > 99:
            raise UnfairError("a percentage is out of range")
        return tuple(float(round(value)) if topic.whole else rounded(value) for value in values)

    def _periods(self, topic: Topic, most: int) -> _Periods:
        rng, locale = self.rng, self.locale
        count, year = rng.randint(min(5, most), most), rng.randint(2016, 2023)
        kind = rng.choice(("years", "years", "quarters", "months")) if topic.season else "years"
        if kind == "years":
            return self._years(count, 1)
        if kind == "months":
            return _Periods(locale.months[:count], _fractions(count, 12), locale.year.format(year=year))
        labels = tuple(locale.quarter.format(year=year + i // 4, quarter=i % 4 + 1) for i in range(count))
        return _Periods(labels, _fractions(count, 4), self._span(labels))

    def _years(self, count: int, step: int) -> _Periods:
        first = self.rng.randint(2018, 2025) - step * (count - 1)
        labels = tuple(self.locale.year.format(year=first + step * i) for i in range(count))
        return _Periods(labels, tuple(step * i for i in range(count)), self._span(labels))

    def _span(self, labels: Sequence[str]) -> str:
        return self.locale.span.format(first=labels[0], last=labels[-1]) if labels[1:] else labels[0]

    def _footnote(self) -> str:
        return self.rng.choice((*self.locale.footnotes, "", "", ""))


def _fractions(count: int, parts: int) -> tuple[float, ...]:
    return tuple(index / parts for index in range(count))
