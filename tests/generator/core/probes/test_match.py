import re
from collections import Counter
from itertools import pairwise

import pytest

from _chartbench.dataset.taxonomy import ChartType, Probe, Split
from _chartbench.generator.core.probes.match_charts import sample_family
from _chartbench.generator.core.recipe import CoreRecipe
from _chartbench.generator.core.rows import make_row
from _chartbench.generator.samples import make_rows

RECIPE = CoreRecipe(probe=Probe.MATCH)


def number_in(caption):
    return float(re.search(r"about (−?[\d,]+(?:\.\d+)?)", caption)[1].replace(",", "").replace("−", "-"))


@pytest.mark.parametrize("index", range(len(ChartType)))
def test_a_family_differs_in_one_readable_fact_on_the_same_axes(index):
    family = sample_family(RECIPE, Split.TEST, index)
    rows = [make_row(each.spec, RECIPE, Split.TEST, "row") for each in family]
    numbers = [number_in(each.caption) for each in family]
    assert len({re.sub(r"about \S+", "", each.caption) for each in family}) == 1
    assert all(1.05 * abs(low) < 0.95 * abs(high) for low, high in pairwise(numbers))
    assert all(row.geometry.axes == rows[0].geometry.axes for row in rows)
    [(series, column)] = [
        (series, column)
        for series, values in enumerate(rows[0].values)
        for column in range(len(values))
        if [row.values[series][column] for row in rows] == numbers
    ]
    assert rows[0].categories[column] in family[0].caption
    for row, number in zip(rows, numbers, strict=True):
        assert (
            row.labeled[series][column] or 0.05 * abs(number) >= 2 * row.geometry.resolution[series][column]
        )


def test_a_filter_holds_for_every_chart_of_a_family():
    recipe = CoreRecipe(probe=Probe.MATCH, chart_types=(ChartType.PIE,), require_tag="near_tie")
    for each in sample_family(recipe, Split.TEST, 0):
        assert "near_tie" in make_row(each.spec, recipe, Split.TEST, "row").event_tags
        assert sum(each.spec.numbers) == pytest.approx(100)


def test_five_charts_put_the_truth_at_every_rank_and_letter():
    rows = [row for index in range(5) for row in make_rows(RECIPE, Split.TEST, index)]
    assert set(Counter((row.variant, row.direction, row.answer) for row in rows).values()) == {1}
    assert len({row.fingerprint for row in rows}) == 20
    ranks = []
    for row in rows:
        if row.direction == "chart_to_caption":
            true = row.options["ABCDE".index(row.answer)]
            assert any(number_in(true) in values for values in row.values)
            titled = [option for option in row.options if option.startswith(f"{row.title}. ")]
            assert titled == (row.options if row.variant == "adversarial" else [true])
            if row.variant == "adversarial":
                ranks.append(sorted(map(number_in, row.options), key=abs).index(number_in(true)))
    assert sorted(ranks) == [0, 1, 2, 3, 4]
