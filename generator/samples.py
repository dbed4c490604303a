"""Recipe, split and index -> rows and images."""

from collections.abc import Callable

from _chartbench.dataset.row import Row, Sample
from _chartbench.dataset.taxonomy import Probe, Split
from _chartbench.errors import InputError
from _chartbench.generator.core.probes.bases import check_filters
from _chartbench.generator.core.probes.match import draft_match
from _chartbench.generator.core.probes.pairs import draft_pairs
from _chartbench.generator.core.probes.versions import draft_versions
from _chartbench.generator.core.rows import Draft, chart_draft, make_row, sample_id
from _chartbench.generator.core.sampling.specs import choices_of, sample_spec
from _chartbench.generator.recipe import Recipe


def _draft_chart(recipe: Recipe, split: Split, index: int) -> list[Draft]:
    spec = sample_spec(recipe, split, index)
    return [chart_draft(make_row(spec, recipe, split, sample_id(split, index)), spec)]


_DRAFTERS: dict[Probe | None, Callable[[Recipe, Split, int], list[Draft]]] = {
    None: _draft_chart,
    Probe.PAIRS: draft_pairs,
    Probe.VERSIONS: draft_versions,
    Probe.MATCH: draft_match,
}


def make_samples(recipe: Recipe, split: Split, index: int) -> list[Sample]:
    """One chart, or the several samples that a probe makes of it."""
    drafts = _DRAFTERS[recipe.probe](recipe, split, index)
    return [Sample(draft.row, {name: draw() for name, draw in draft.images.items()}) for draft in drafts]


def make_rows(recipe: Recipe, split: Split, index: int) -> list[Row]:
    """The rows of `make_samples`, without the cost of their images."""
    return [draft.row for draft in _DRAFTERS[recipe.probe](recipe, split, index)]


def check_recipe(recipe: Recipe) -> None:
    """Raises InputError for filters that cannot go together. `make_recipe` has checked their names."""
    if recipe.probe in (Probe.PAIRS, Probe.VERSIONS):
        check_filters(recipe)
    if not choices_of(recipe):
        tag = f", with the tag {recipe.require_tag}" if recipe.require_tag else ""
        raise InputError(
            f"No chart meets all the filters: types {', '.join(recipe.chart_types)}; "
            f"tiers {', '.join(recipe.tiers)}; annotation modes {', '.join(recipe.annotation_modes)}{tag}. "
            "Loosen one of them; docs/data.md says which factors go together."
        )
