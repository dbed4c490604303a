"""The sampler of `core`: a plain chart, or the samples of a probe."""

from collections.abc import Sequence

from _chartbench.dataset.row import Row
from _chartbench.dataset.taxonomy import Probe, Split
from _chartbench.generator.core.probes.match import draft_match
from _chartbench.generator.core.probes.pairs import draft_pairs
from _chartbench.generator.core.probes.versions import draft_versions
from _chartbench.generator.core.recipe import CoreRecipe
from _chartbench.generator.core.rows import chart_draft, chart_id, make_row
from _chartbench.generator.core.sampling.specs import choose_factors, random_stream, sample_spec
from _chartbench.generator.samples import Draft, Sampler

_PROBES: dict[str, Sampler] = {
    Probe.PAIRS: draft_pairs,
    Probe.VERSIONS: draft_versions,
    Probe.MATCH: draft_match,
}


def draft_samples(recipe: CoreRecipe, split: Split, index: int) -> Sequence[Draft]:
    if recipe.probe:
        return _PROBES[recipe.probe](recipe, split, index)
    spec = sample_spec(recipe, split, index)
    return [chart_draft(make_row(spec, recipe, split, chart_id(split, index)), spec)]


def outline(recipe: CoreRecipe, split: Split, index: int) -> Row:
    """A plain chart's id, type and tier, which are chosen before anything costly is sampled."""
    chart_type, _, tier = choose_factors(recipe, split, index, random_stream(recipe, split, index))
    return Row(sample_id=chart_id(split, index), values=[], chart_type=chart_type, difficulty_tier=tier)
