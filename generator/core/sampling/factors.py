"""Chooses a chart's factors: its type and annotation mode, then its tier, then features of that tier."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, product
from random import Random
from typing import NamedTuple

from _chartbench.dataset.taxonomy import (
    AnnotationMode,
    ChallengeLevel,
    ChartType,
    Pattern,
    Perturbation,
    Tier,
)
from _chartbench.generator.core.charts.catalog import KINDS, Categories, Kind
from _chartbench.generator.core.recipe import PERTURBATIONS
from _chartbench.generator.core.sampling.patterns import RULES
from _chartbench.generator.core.sampling.themes import GROUP_SIZE, Framing
from _chartbench.generator.core.spec import AxisMode
from _chartbench.generator.core.tags import count_added_traps, size_points, tier_of, traps_of


@dataclass(frozen=True, slots=True)
class Level:
    tier_shares: tuple[float, float, float, float]  # L1 to L4
    size_odds: tuple[float, float, float]  # by size points
    trap_odds: float  # within a tier, the odds of having each trap
    perturbation_odds: float  # and each perturbation
    severity: tuple[float, float]  # the range of `Style.severity`


LEVELS = {
    ChallengeLevel.STANDARD: Level((0.42, 0.33, 0.16, 0.09), (1, 0.8, 0.6), 0.3, 0.05, (0, 0.5)),
    ChallengeLevel.ADVANCED: Level((0.22, 0.28, 0.28, 0.22), (1, 2.5, 4), 0.4, 0.2, (0.2, 0.75)),
    ChallengeLevel.EXTREME: Level((0.12, 0.15, 0.25, 0.48), (1, 8, 30), 0.6, 0.6, (0.5, 1)),
}


class Features(NamedTuple):
    shape: tuple[int, int]
    pattern: Pattern
    axis_mode: AxisMode
    legend_confusion: bool


@dataclass(frozen=True, slots=True)
class Plan:
    """All of a chart's factors. What is left to sample is its subject, style and values."""

    chart_type: ChartType
    annotation_mode: AnnotationMode
    features: Features
    perturbations: tuple[Perturbation, ...] = ()


class _Cost(NamedTuple):
    """What features add to the tier. Grouping them by it keeps the choice small."""

    cells: int
    events: int
    added_traps: int


class PlanSampler:
    """Samples a plan of a given tier, for one chart type, annotation mode and required tag."""

    def __init__(self, chart_type: ChartType, mode: AnnotationMode, level: Level, tag: str | None) -> None:
        self._chart_type, self._mode = chart_type, mode
        self._forced = [perturbation for perturbation in PERTURBATIONS if perturbation == tag]
        self._free = [perturbation for perturbation in PERTURBATIONS if perturbation != tag]
        self._groups = _features_by_cost(chart_type, mode, None if self._forced else tag)
        self._running_odds = {
            cost: list(accumulate(map(_odds, group))) for cost, group in self._groups.items()
        }
        # The odds of each cost with each number of extra perturbations.
        self._by_tier: dict[Tier, dict[tuple[_Cost, int], float]] = defaultdict(dict)
        for cost, extra in product(self._groups, range(len(self._free) + 1)):
            cells, events, added_traps = cost
            group_odds = self._running_odds[cost][-1]
            odds = group_odds * level.size_odds[size_points(cells)] * level.trap_odds**added_traps
            odds *= math.comb(len(self._free), extra) * level.perturbation_odds**extra
            tier = tier_of(cells, mode, events, added_traps, len(self._forced) + extra)
            self._by_tier[tier][cost, extra] = odds

    @property
    def tiers(self) -> list[Tier]:
        return sorted(self._by_tier)

    def sample(self, rng: Random, tier: Tier) -> Plan:
        options = self._by_tier[tier]
        cost, extra = rng.choices(list(options), list(options.values()))[0]
        features = rng.choices(self._groups[cost], cum_weights=self._running_odds[cost])[0]
        chosen = self._forced + rng.sample(self._free, extra)
        return Plan(self._chart_type, self._mode, features, tuple(p for p in PERTURBATIONS if p in chosen))


@cache
def plan_sampler(
    chart_type: ChartType, mode: AnnotationMode, level: ChallengeLevel, tag: str | None
) -> PlanSampler:
    return PlanSampler(chart_type, mode, LEVELS[level], tag)


def _features_by_cost(
    chart_type: ChartType, mode: AnnotationMode, tag: str | None
) -> dict[_Cost, list[Features]]:
    """The features that always give the tag, which is an event or a trap."""
    groups = defaultdict(list)
    for features in _possible_features(chart_type, mode):
        event = RULES[features.pattern].event
        if tag is None or tag in (
            event,
            *traps_of(chart_type, features.axis_mode, features.legend_confusion),
        ):
            added_traps = count_added_traps(features.axis_mode, features.legend_confusion)
            groups[_Cost(math.prod(features.shape), int(event is not None), added_traps)].append(features)
    return groups


def _possible_features(chart_type: ChartType, mode: AnnotationMode) -> Iterator[Features]:
    kind = KINDS[chart_type]
    most = kind.most_cells if mode is AnnotationMode.UNLABELED else kind.most_labeled
    row_counts, column_counts = (range(least, greatest + 1) for least, greatest in (kind.rows, kind.columns))
    for shape in product(row_counts, column_counts):
        if math.prod(shape) > most:
            continue
        confusions = (False, True) if kind.has_series_legend(shape[0]) else (False,)
        for pattern in RULES:
            if _suits(kind, shape, pattern):
                # A steep pattern comes too near zero for a truncated axis.
                modes = [m for m in kind.axis_modes if not (m is AxisMode.TRUNCATED and RULES[pattern].steep)]
                yield from (Features(shape, pattern, *rest) for rest in product(modes, confusions))


def _suits(kind: Kind, shape: tuple[int, int], pattern: Pattern) -> bool:
    rule, (rows, columns) = RULES[pattern], shape
    if pattern not in kind.patterns or columns < rule.least_points:
        return False
    if pattern is Pattern.CROSSOVER and (rows < 2 or kind.framing is not Framing.SERIES):
        return False
    if pattern is Pattern.LONG_TAIL:  # a ranking
        return kind.categories is not Categories.TIMES and columns <= GROUP_SIZE
    return not (rule.needs_time and kind.categories is Categories.NAMES)


def _odds(features: Features) -> float:
    """Small charts are more common, so large charts favour the patterns that need many points."""
    rule, columns = RULES[features.pattern], features.shape[1]
    suits_axis = 3 if rule.geometric and features.axis_mode is AxisMode.LOG else 1
    return suits_axis * (rule.least_points / columns) ** 2
