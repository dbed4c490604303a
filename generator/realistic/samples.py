"""Spec -> image and row. A row's geometry is read back from the library, so it takes the drawing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import msgspec
import numpy as np
from PIL import Image

from _chartbench.dataset.taxonomy import AnnotationMode, Renderer, Scale, Split, Trap, Version
from _chartbench.generator.drawing.png import encode_png
from _chartbench.generator.realistic.clues import MarkKind
from _chartbench.generator.realistic.figure import Figure
from _chartbench.generator.realistic.figures.catalog import figure_type
from _chartbench.generator.realistic.placement import Placement
from _chartbench.generator.realistic.renderers import mpl, vega
from _chartbench.generator.realistic.renderers.page import Page
from _chartbench.generator.realistic.specs import Spec, make_figure, paired_variants, sample_spec
from _chartbench.generator.realistic.styles.catalog import Family
from _chartbench.generator.realistic.styles.media import Original, reproduce
from _chartbench.generator.realistic.styles.styling import Styling
from _chartbench.generator.realistic.suite import ID_PREFIX, TEMPLATES, VERSION, RealisticRecipe, RealisticRow
from _chartbench.generator.realistic.tables.charts import Variants, sample_variants, table_at, with_table
from _chartbench.generator.samples import Draft, fingerprint_of, sample_id
from _chartbench.metric.matrix import Matrix
from _chartbench.prompts.builder import build_prompt

RENDER: dict[Renderer, Callable[[Figure, Styling, float], Page]] = {
    Renderer.MATPLOTLIB: mpl.render,
    Renderer.VEGA: vega.render,
}


@dataclass(frozen=True, slots=True)
class Chart:
    spec: Spec
    image: Image.Image
    placement: Placement


def draft_samples(recipe: RealisticRecipe, split: Split, index: int) -> list[Draft]:
    if recipe.tables:
        name, table = table_at(recipe, split, index)
        drafts = _drafts(recipe, sample_variants(recipe, table, split, index), split, index)
        return [replace(each, row=with_table(each.row, name, table)) for each in drafts]
    base = sample_spec(recipe, split, index)
    specs = paired_variants(recipe, base) if recipe.probe else {str(Version.BASE): base}
    return _drafts(recipe, {name: (spec, make_figure(spec)) for name, spec in specs.items()}, split, index)


def _drafts(recipe: RealisticRecipe, variants: Variants, split: Split, index: int) -> list[Draft]:
    name = sample_id(ID_PREFIX, split, index)
    if not recipe.probe:
        return [draft(draw(*variants[Version.BASE]), name, split, recipe.seed)]
    drafts = []
    for variant, (spec, figure) in variants.items():
        plain = draft(draw(spec, figure), f"{name}_{variant}", split, recipe.seed)
        drafts.append(
            replace(plain, row=replace(plain.row, probe=str(recipe.probe), pair_id=name, variant=variant))
        )
    return drafts


def draw(spec: Spec, figure: Figure) -> Chart:
    styling, zoom = spec.styling, spec.zoom
    page = RENDER[spec.renderer](figure, styling, zoom)
    copy = reproduce(
        Original(page.image, styling.style.paper, styling.font_size * zoom),
        spec.medium,
        spec.random("medium"),
    )
    return Chart(
        spec, copy.image, Placement(figure, styling, page, copy.transform @ np.diag([zoom, zoom, 1]))
    )


def draft(chart: Chart, name: str, split: Split, seed: int) -> Draft:
    spec, placement, figure = chart.spec, chart.placement, chart.placement.figure
    values: Matrix = [[cell.value for cell in cells] for cells in figure.cells]
    series_names, categories = [series.name for series in figure.series], list(figure.categories)
    image, tags = f"images/{name}.png", [str(tag) for tag in (*_traps(figure), spec.care) if tag]
    row = RealisticRow(
        sample_id=name,
        fingerprint=fingerprint(spec, figure),
        image=image,
        prompt=build_prompt(spec.chart_type, series_names, categories, directory=TEMPLATES),
        values=values,
        margins=margins_of(figure),
        series_names=series_names,
        categories=categories,
        labeled=[[figure.prints_values] * len(categories) for _ in values],
        title=figure.title.replace("\n", " ") or None,
        unit=figure.unit,
        theme_domain=figure.domain,
        chart_type=spec.chart_type,
        annotation_mode=str(AnnotationMode.LABELED if figure.prints_values else AnnotationMode.UNLABELED),
        axis_scale=str(placement.axes[0].scale),
        y_axis_truncated=Trap.TRUNCATED_AXIS in tags,
        semantic_risk_tags=tags,
        geometry=placement.geometry(),
        split=str(split),
        seed=seed,
        generator_version=VERSION,
        renderer=str(spec.renderer),
        style=spec.style,
        language=str(spec.language),
        medium=str(spec.medium),
        asked_in_full=figure_type(spec.chart_type).family is Family.BUSINESS,
        axis_multipliers=[float(axis.multiplier) for axis in placement.axes],
        axis_offsets=[float(axis.offset) for axis in placement.axes],
        audit_clues=placement.audit_clues(),
    )
    return Draft(row, {image: partial(encode_png, chart.image)})


def fingerprint(spec: Spec, figure: Figure) -> str:
    """Of what is asked, and of the spec. The names and the order of its fields count too."""
    values = [[cell.value for cell in cells] for cells in figure.cells]
    names = [series.name for series in figure.series]
    return fingerprint_of(msgspec.json.encode((spec, names, figure.categories, values)))


def margins_of(figure: Figure) -> list[list[float]]:
    return [
        [float(f"{figure.value_axis(series).margin_at(cell.value):.6g}") for cell in cells]
        for series, cells in zip(figure.series, figure.cells, strict=True)
    ]


def _traps(figure: Figure) -> Iterator[Trap]:
    axes = [figure.value_axis(series) for series in figure.series]
    if any(axis.scale is Scale.LINEAR and axis.low * axis.high > 0 for axis in axes):
        yield Trap.TRUNCATED_AXIS
    if any(axis.scale is Scale.LOG for axis in axes):
        yield Trap.LOG_SCALE
    if any(panel.right for panel in figure.panels):
        yield Trap.DUAL_AXIS
    if any(target.kind is MarkKind.FILL and len(target.inks) > 1 for target in figure.targets):
        yield Trap.COMPOSITIONAL_REASONING
