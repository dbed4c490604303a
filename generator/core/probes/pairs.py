"""The `pairs` probe: a base chart, and variants that show the same values and differ in one factor."""

from dataclasses import replace

from _chartbench.dataset.taxonomy import ChartType, Split, Trap, Version
from _chartbench.generator.core.charts.catalog import KINDS
from _chartbench.generator.core.probes.bases import labeled_variant, sample_base, variant_axes, variant_row
from _chartbench.generator.core.recipe import PERTURBATIONS, CoreRecipe
from _chartbench.generator.core.rows import chart_draft
from _chartbench.generator.core.sampling.themes import Framing
from _chartbench.generator.core.spec import ChartSpec
from _chartbench.generator.core.tags import AXIS_TRAPS
from _chartbench.generator.samples import Draft

_OTHER_TYPE = "chart_type"
_SIDEWAYS = {ChartType.BAR_V: ChartType.BAR_H, ChartType.GROUPED_BAR_V: ChartType.GROUPED_BAR_H}


def draft_pairs(recipe: CoreRecipe, split: Split, index: int) -> list[Draft]:
    base = sample_base(recipe, split, index, variants_of, truncatable=True)
    specs = {Version.BASE: base, **variants_of(base)}
    return [chart_draft(variant_row(spec, name, recipe, split, index), spec) for name, spec in specs.items()]


def variants_of(base: ChartSpec) -> dict[str, ChartSpec]:
    """The variants that a chart of this type and shape can have. One that adds a tag is named after it."""
    kind, variants = KINDS[base.chart_type], labeled_variant(base)
    for perturbation in PERTURBATIONS:
        variants[perturbation] = replace(base, perturbations=(perturbation,))
    for axis_mode in variant_axes(base.chart_type):
        variants[AXIS_TRAPS[axis_mode]] = replace(base, axis_mode=axis_mode)
    if kind.has_series_legend(base.shape[0]):
        variants[Trap.LEGEND_CONFUSION] = replace(base, legend_confusion=True)
    if chart_type := _as_plain_bars(base):
        variants[_OTHER_TYPE] = replace(base, chart_type=chart_type)
    return variants


def _as_plain_bars(base: ChartSpec) -> ChartType | None:
    """Upright bars, or sideways ones for a chart that has those already.

    With a random type, the gains in some pairs would cancel the losses in others.
    """
    rows, columns = base.shape
    upright = ChartType.BAR_V if rows == 1 else ChartType.GROUPED_BAR_V
    chart_type = _SIDEWAYS.get(base.chart_type, upright)
    bars = KINDS[chart_type]
    has_room = rows <= bars.rows[1] and columns <= bars.columns[1] and rows * columns <= bars.most_cells
    suits = KINDS[base.chart_type].framing in (Framing.SERIES, Framing.SHARES)
    return chart_type if suits and has_room else None
