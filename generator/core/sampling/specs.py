"""Recipe, split and index -> spec."""

import math
from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from random import Random

from _chartbench.dataset.taxonomy import (
    AnnotationMode,
    ChallengeLevel,
    ChartType,
    Pattern,
    Split,
    TaskMode,
    Tier,
)
from _chartbench.generator.core import tags
from _chartbench.generator.core.charts.catalog import KINDS, Categories, Kind
from _chartbench.generator.core.fairness import READABLE_PIXELS, is_fair
from _chartbench.generator.core.recipe import TIERS, VERSION, CoreRecipe
from _chartbench.generator.core.sampling.factors import LEVELS, Features, Plan, plan_sampler
from _chartbench.generator.core.sampling.patterns import RULES
from _chartbench.generator.core.sampling.styles import sample_style
from _chartbench.generator.core.sampling.themes import GROUP_SIZE, MeasureKind, sample_subject
from _chartbench.generator.core.spec import AxisMode, ChartSpec
from _chartbench.generator.samples import seeded_random

_MOST_PLANS = 2_000
_TRIES_PER_PLAN = 4
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


def random_stream(recipe: CoreRecipe, split: Split, index: int | str) -> Random:
    """A sample's own random stream, independent of every other seed, split and index."""
    filters = (*recipe.chart_types, *recipe.tiers, *recipe.annotation_modes, recipe.require_tag, recipe.probe)
    return seeded_random(
        VERSION, recipe.seed, split, recipe.challenge_level, recipe.task_mode, *filters, index
    )


def sample_spec(recipe: CoreRecipe, split: Split, index: int) -> ChartSpec:
    rng = random_stream(recipe, split, index)
    chart_type, mode, tier = choose_factors(recipe, split, index, rng)
    plans = plan_sampler(chart_type, mode, recipe.challenge_level, recipe.require_tag)
    for _ in range(_MOST_PLANS):
        spec = realize(plans.sample(rng, tier), recipe.challenge_level, rng)
        if spec and tags.tier(spec) is tier:  # an event that arose by chance can raise it
            return spec
    raise RuntimeError(f"No fair {mode} {chart_type} chart of tier {tier} was found for {recipe}.")


def realize(plan: Plan, level: ChallengeLevel, rng: Random) -> ChartSpec | None:
    """A fair chart with the plan's factors, or None if a few tries find none.

    The plot is laid out first and the values are sampled to suit it. The check that follows catches what
    cannot be foreseen, such as two markers that meet.
    """
    kind, event = KINDS[plan.chart_type], RULES[plan.features.pattern].event
    for _ in range(_TRIES_PER_PLAN):
        blank = _blank_spec(plan, level, rng)
        if values := kind.sample_values(rng, blank, _least_share(blank)):
            spec = replace(blank, values=values)
            if (event is None or event in tags.events(spec)) and is_fair(spec):
                return spec
    return None


@cache
def choices_of(recipe: CoreRecipe) -> dict[ChartType, dict[AnnotationMode, list[Tier]]]:
    """The types, modes and tiers that can go together under a recipe's filters."""
    choices: dict[ChartType, dict[AnnotationMode, list[Tier]]] = {}
    for chart_type in recipe.chart_types:
        for mode in recipe.annotation_modes:
            plans = plan_sampler(chart_type, mode, recipe.challenge_level, recipe.require_tag)
            if tiers := [tier for tier in plans.tiers if tier in recipe.tiers]:
                choices.setdefault(chart_type, {})[mode] = tiers
    return choices


def choose_factors(
    recipe: CoreRecipe, split: Split, index: int, rng: Random
) -> tuple[ChartType, AnnotationMode, Tier]:
    choices = choices_of(recipe)
    if recipe.task_mode is TaskMode.RANDOM:
        chart_type = rng.choice(list(choices))
        mode, quantile = rng.choice(list(choices[chart_type])), rng.random()
    else:
        lap, position = divmod(index, len(choices))
        chart_type = list(choices)[position]
        modes = list(choices[chart_type])
        mode = modes[(lap + position) % len(modes)]
        # Steps of the golden ratio keep the tiers near their shares in every prefix.
        quantile = (random_stream(recipe, split, chart_type).random() + lap * _GOLDEN_RATIO) % 1
    return chart_type, mode, _tier_at(quantile, choices[chart_type][mode], recipe.challenge_level)


def _tier_at(quantile: float, tiers: Sequence[Tier], level: ChallengeLevel) -> Tier:
    """The tiers divide the range from 0 to 1 by their shares at this level."""
    shares = dict(zip(TIERS, LEVELS[level].tier_shares, strict=True))
    limits = list(accumulate(shares[tier] for tier in tiers))
    return tiers[bisect(limits[:-1], quantile * limits[-1])]


def _blank_spec(plan: Plan, level: ChallengeLevel, rng: Random) -> ChartSpec:
    """The chart with its subject and style, and every value at the subject's peak."""
    kind, features = KINDS[plan.chart_type], plan.features
    rows, columns = features.shape
    over_time = _runs_over_time(rng, kind, features)
    measures = _measures(rng, kind, features)
    subject = sample_subject(rng, features.shape, kind.framing, measures, over_time=over_time)
    peak, severity = subject.quantities[0].peak, rng.uniform(*LEVELS[level].severity)
    return ChartSpec(
        chart_type=plan.chart_type,
        pattern=features.pattern,
        subject=subject,
        values=((peak,) * columns,) * rows,
        annotation_mode=plan.annotation_mode,
        axis_mode=features.axis_mode,
        legend_confusion=features.legend_confusion,
        perturbations=plan.perturbations,
        style=sample_style(rng, magnitude=peak, cells=rows * columns, severity=severity),
        seed=rng.getrandbits(32),
    )


def _runs_over_time(rng: Random, kind: Kind, features: Features) -> bool:
    if kind.categories is not Categories.EITHER:
        return kind.categories is Categories.TIMES
    if RULES[features.pattern].needs_time or features.shape[1] > GROUP_SIZE:
        return True
    return features.pattern is not Pattern.LONG_TAIL and rng.random() < 0.25


def _measures(rng: Random, kind: Kind, features: Features) -> Sequence[MeasureKind]:
    """What the chart may measure. Of those that could show negative values, one in five does."""
    if features.axis_mode is AxisMode.LOG:
        return [MeasureKind.AMOUNT]
    positive = [measure for measure in kind.measures if measure is not MeasureKind.CHANGE]
    signed = (
        kind.can_be_negative
        and features.axis_mode is AxisMode.ZERO
        and RULES[features.pattern].can_cross_zero
    )
    return [MeasureKind.CHANGE] if signed and (not positive or rng.random() < 0.2) else positive


def _least_share(blank: ChartSpec) -> float:
    """The smallest share of the largest value that can be measured on this plot, or that suits a label."""
    drawing = KINDS[blank.chart_type].draw(replace(blank, axis_mode=AxisMode.ZERO))
    axis, resolution = drawing.axes[0], drawing.cells[0][0].resolution
    filled = 0.92 / blank.style.headroom  # of the axis, once its end is rounded up
    share = READABLE_PIXELS * resolution / (axis.high - axis.low) / filled
    return share / 2 if blank.annotation_mode is AnnotationMode.LABELED else share
