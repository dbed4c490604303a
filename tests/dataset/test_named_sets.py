from dataclasses import replace

import pytest

from _chartbench.dataset.named_sets import set_name
from _chartbench.dataset.row import Row
from _chartbench.dataset.subset import draw_subset
from _chartbench.dataset.taxonomy import Split
from _chartbench.generator.core.sampling.specs import choose_factors, random_stream
from _chartbench.generator.recipe import Recipe
from _chartbench.generator.samples import make_rows, sample_id


def subset_of_the_official_build(per_task):
    """A subset depends on ids, types and tiers alone, which spares sampling the charts that it leaves out."""
    outlines = []
    for index in range(20_000):
        kind, _, tier = choose_factors(
            Recipe(), Split.TEST, index, random_stream(Recipe(), Split.TEST, index)
        )
        name = sample_id(Split.TEST, index)
        outlines.append(Row(sample_id=name, values=[[index]], chart_type=kind, difficulty_tier=tier))
    chosen = draw_subset(outlines, per_task).rows
    return [row for outline in chosen for row in make_rows(Recipe(), Split.TEST, outline.values[0][0])]


@pytest.mark.slow
def test_the_mini_set_is_known_in_any_order_and_by_nothing_less():
    first, *others = subset_of_the_official_build(20)
    assert set_name([first, *others]) == set_name([*others, first]) == "mini"
    assert set_name(others) == "custom"
    assert set_name([replace(first, values=[[1.0]]), *others]) == "custom"
