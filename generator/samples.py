"""Recipe, split and index -> rows and images."""

from _chartbench.dataset.row import Row, Sample
from _chartbench.dataset.taxonomy import TAGS, Split
from _chartbench.errors import InputError
from _chartbench.generator import tags
from _chartbench.generator.charts.catalog import KINDS
from _chartbench.generator.compose import compose, geometry_of
from _chartbench.generator.patterns import RULES
from _chartbench.generator.recipe import GENERATOR_VERSION, Recipe
from _chartbench.generator.render import render
from _chartbench.generator.sampling import choices_of, sample_spec
from _chartbench.generator.spec import AxisMode, ChartSpec
from _chartbench.prompts.builder import build_prompt


def make_samples(recipe: Recipe, split: Split, index: int) -> list[Sample]:
    spec = sample_spec(recipe, split, index)
    row = make_row(spec, recipe, split, sample_id(split, index))
    return [Sample(row, {name: render(spec) for name in row.image_names})]


def make_rows(recipe: Recipe, split: Split, index: int) -> list[Row]:
    """The rows of `make_samples`, without the cost of their images."""
    return [make_row(sample_spec(recipe, split, index), recipe, split, sample_id(split, index))]


def check_recipe(recipe: Recipe) -> None:
    if recipe.require_tag is not None and recipe.require_tag not in TAGS:
        raise InputError(f"Unknown tag {recipe.require_tag!r}. The known tags are {', '.join(TAGS)}.")
    if not choices_of(recipe):
        tag = f", with the tag {recipe.require_tag}" if recipe.require_tag else ""
        raise InputError(
            f"No chart meets all the filters: types {', '.join(recipe.chart_types)}; "
            f"tiers {', '.join(recipe.tiers)}; annotation modes {', '.join(recipe.annotation_modes)}{tag}. "
            "Loosen one of them; docs/data.md says which factors go together."
        )


def sample_id(split: Split, index: int) -> str:
    return f"cb_{index + 1:07d}" if split == Split.TEST else f"cb_{split}_{index + 1:07d}"


def make_row(spec: ChartSpec, recipe: Recipe, split: Split, sample_id: str) -> Row:
    scene, subject, (rows, columns) = compose(spec), spec.subject, spec.shape
    return Row(
        sample_id=sample_id,
        fingerprint=spec.fingerprint,
        image=f"images/{sample_id}.png",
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
        generator_version=GENERATOR_VERSION,
    )
