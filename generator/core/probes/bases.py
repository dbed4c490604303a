"""The base chart of a probe: unlabelled, clean, and on an axis from zero."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from _chartbench.dataset.row import Row
from _chartbench.dataset.taxonomy import AnnotationMode, ChartType, Split, TaskMode, Trap, Version
from _chartbench.generator.core.charts.catalog import KINDS
from _chartbench.generator.core.fairness import is_fair
from _chartbench.generator.core.recipe import CoreRecipe
from _chartbench.generator.core.rows import chart_id, make_row
from _chartbench.generator.core.sampling.factors import Plan, plan_sampler
from _chartbench.generator.core.sampling.specs import random_stream, realize
from _chartbench.generator.core.spec import AxisMode, ChartSpec

Variants = Callable[[ChartSpec], Mapping[str, ChartSpec]]  # a base's paired variants, by name

_MOST_PLANS = 2_000


def sample_base(
    recipe: CoreRecipe, split: Split, index: int, variants: Variants, *, truncatable: bool
) -> ChartSpec:
    """A base that is fair, as all its variants are. If `truncatable`, its values keep well clear of zero."""
    rng, types = random_stream(recipe, split, index), recipe.chart_types
    chart_type = rng.choice(types) if recipe.task_mode is TaskMode.RANDOM else types[index % len(types)]
    truncated = truncatable and AxisMode.TRUNCATED in variant_axes(chart_type)
    tag, axis_mode = (Trap.TRUNCATED_AXIS, AxisMode.TRUNCATED) if truncated else (None, AxisMode.ZERO)
    # Of a labelled chart's plans, whose sizes leave room for labels, only the shape and pattern are kept.
    plans = plan_sampler(chart_type, AnnotationMode.LABELED, recipe.challenge_level, tag)
    for _ in range(_MOST_PLANS):
        features = plans.sample(rng, rng.choice(plans.tiers)).features
        features = features._replace(axis_mode=axis_mode, legend_confusion=False)
        if spec := realize(Plan(chart_type, AnnotationMode.UNLABELED, features), recipe.challenge_level, rng):
            base = replace(spec, axis_mode=AxisMode.ZERO)
            if all(map(is_fair, [base, *variants(base).values()])):
                return base
    raise RuntimeError(f"No {chart_type} chart that is fair in every variant was found for {recipe}.")


def variant_axes(chart_type: ChartType) -> list[AxisMode]:
    """The other axes that can show a base's values."""
    if chart_type is ChartType.BOX:  # spread out enough for five labels, it reaches too near zero
        return []
    return [mode for mode in KINDS[chart_type].axis_modes if mode is not AxisMode.ZERO]


def labeled_variant(base: ChartSpec) -> dict[str, ChartSpec]:
    return {Version.LABELED: replace(base, annotation_mode=AnnotationMode.LABELED)}


def variant_row(spec: ChartSpec, variant: str, recipe: CoreRecipe, split: Split, index: int) -> Row:
    pair_id = chart_id(split, index)
    row = make_row(spec, recipe, split, f"{pair_id}_{variant}")
    return replace(row, probe=str(recipe.probe), pair_id=pair_id, variant=str(variant))
