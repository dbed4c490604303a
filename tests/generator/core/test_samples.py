import pytest

from _chartbench.dataset.taxonomy import ChartType, Split, Tier
from _chartbench.errors import InputError
from _chartbench.generator.core.recipe import CoreRecipe
from _chartbench.generator.samples import check_recipe, make_rows, make_samples


@pytest.mark.parametrize(
    ("split", "name"),
    [
        (Split.TEST, "cb_0000003"),
        (Split.TRAIN, "cb_train_0000003"),
        (Split.VALIDATION, "cb_validation_0000003"),
    ],
)
def test_a_sample_is_named_by_its_split_and_place(split, name):
    [sample] = make_samples(CoreRecipe(), split, 2)
    assert (sample.row.sample_id, list(sample.images)) == (name, [f"images/{name}.png"])
    assert make_rows(CoreRecipe(), split, 2) == [sample.row]


def test_a_row_s_names_and_geometry_have_the_shape_of_its_values(rows):
    for row in rows:
        geometry, shape = row.geometry, [len(set(row.categories))] * len(set(row.series_names))
        for matrix in (row.values, row.labeled, geometry.anchors, geometry.resolution, geometry.slots):
            assert list(map(len, matrix)) == shape
        assert len(geometry.colors) == (shape[0] if row.chart_type == "pie" else len(shape))
        assert all(name in row.prompt for name in row.series_names + row.categories)


def test_a_pie_s_shares_add_up_to_a_hundred(rows):
    assert {round(sum(row.values[0]), 9) for row in rows if row.chart_type == "pie"} == {100}


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        (CoreRecipe(chart_types=(ChartType.PIE,), require_tag="log_scale"), "No chart meets.*pie.*log_scale"),
        (CoreRecipe(tiers=(Tier.L1,), require_tag="noise"), "No chart meets.*L1.*noise"),
    ],
)
def test_filters_that_no_chart_meets_are_refused(recipe, message):
    with pytest.raises(InputError, match=message):
        check_recipe(recipe)
