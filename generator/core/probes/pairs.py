"""`--probe pairs`: a base chart, and twins that show the same values and differ from it in one field."""

from dataclasses import replace

from _chartbench.dataset.taxonomy import ChartType, Split, Trap, Version
from _chartbench.generator.core.charts.catalog import KINDS
from _chartbench.generator.core.probes.bases import labeled_twin, sample_base, twin_axes, variant_row
from _chartbench.generator.core.recipe import PERTURBATIONS, CoreRecipe
from _chartbench.generator.core.rows import chart_draft
from _chartbench.generator.core.sampling.themes import Framing
from _chartbench.generator.core.spec import ChartSpec
from _chartbench.generator.core.tags import AXIS_TRAPS
from _chartbench.generator.samples import Draft

_OTHER_TYPE = "chart_type"
_SIDEWAYS = {ChartType.BAR_V: ChartType.BAR_H, ChartType.GROUPED_BAR_V: ChartType.GROUPED_BAR_H}


def draft_pairs(recipe: CoreRecipe, split: Split, index: int) -> list[Draft]:
    base = sample_base(recipe, split, index, twins_of, truncatable=True)
    specs = {Version.BASE: base, **twins_of(base)}
    return [chart_draft(variant_row(spec, name, recipe, split, index), spec) for name, spec in specs.items()]


def twins_of(base: ChartSpec) -> dict[str, ChartSpec]:
    """The twins that a chart of this type and shape can have. One that adds a tag is named after it."""
    kind, twins = KINDS[base.chart_type], labeled_twin(base)
    for perturbation in PERTURBATIONS:
        twins[perturbation] = replace(base, perturbations=(perturbation,))
    for axis_mode in twin_axes(base.chart_type):
        twins[AXIS_TRAPS[axis_mode]] = replace(base, axis_mode=axis_mode)
    if kind.has_series_legend(base.shape[0]):
        twins[Trap.LEGEND_CONFUSION] = replace(base, legend_confusion=True)
    if chart_type := _as_plain_bars(base):
        twins[_OTHER_TYPE] = replace(base, chart_type=chart_type)
    return twins


def _as_plain_bars(base: ChartSpec) -> ChartType | None:
    """Upright bars, or sideways ones for a chart that has those already.

    Twins of any type would gain in one pair what they lose in another, and show no effect.
    """
    rows, columns = base.shape
    upright = ChartType.BAR_V if rows == 1 else ChartType.GROUPED_BAR_V
    chart_type = _SIDEWAYS.get(base.chart_type, upright)
    bars = KINDS[chart_type]
    has_room = rows <= bars.rows[1] and columns <= bars.columns[1] and rows * columns <= bars.most_cells
    suits = KINDS[base.chart_type].framing in (Framing.SERIES, Framing.SHARES)
    return chart_type if suits and has_room else None
