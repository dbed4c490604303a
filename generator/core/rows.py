"""Spec -> row."""

from functools import partial

from _chartbench.dataset.row import Row
from _chartbench.dataset.taxonomy import Split
from _chartbench.generator.core import tags
from _chartbench.generator.core.charts.catalog import KINDS
from _chartbench.generator.core.layout.compose import compose, geometry_of
from _chartbench.generator.core.recipe import VERSION, CoreRecipe
from _chartbench.generator.core.render import render
from _chartbench.generator.core.sampling.patterns import RULES
from _chartbench.generator.core.spec import AxisMode, ChartSpec
from _chartbench.generator.samples import Draft, sample_id
from _chartbench.prompts.builder import build_prompt


def chart_draft(row: Row, spec: ChartSpec) -> Draft:
    return Draft(row, {name: partial(render, spec) for name in row.image_names})


def chart_id(split: Split, index: int) -> str:
    return sample_id("cb", split, index)


def make_row(spec: ChartSpec, recipe: CoreRecipe, split: Split, name: str) -> Row:
    scene, subject, (rows, columns) = compose(spec), spec.subject, spec.shape
    return Row(
        sample_id=name,
        fingerprint=spec.fingerprint,
        image=f"images/{name}.png",
        prompt=build_prompt(spec.chart_type, subject.series_names, subject.categories),
        values=[list(series) for series in spec.values],
        series_names=list(subject.series_names),
        categories=list(subject.categories),
        labeled=[[(row, column) in scene.labels for column in range(columns)] for row in range(rows)],
        title=subject.title,
        unit=subject.quantities[0].unit,
        theme_domain=subject.domain,
        chart_type=str(spec.chart_type),
        morphology=str(KINDS[spec.chart_type].morphology),
        pattern=str(spec.pattern),
        pattern_family=str(RULES[spec.pattern].family),
        annotation_mode=str(spec.annotation_mode),
        difficulty_tier=str(tags.tier(spec)),
        axis_scale=str(scene.drawing.axes[0].scale),
        y_axis_truncated=spec.axis_mode is AxisMode.TRUNCATED,
        event_tags=list(map(str, tags.events(spec))),
        perceptual_tags=list(map(str, spec.perturbations)),
        semantic_risk_tags=list(map(str, tags.traps(spec))),
        geometry=geometry_of(scene),
        split=str(split),
        seed=recipe.seed,
        challenge_level=str(recipe.challenge_level),
        generator_version=VERSION,
    )
