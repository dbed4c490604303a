"""The charts of awkward tables, and the reasons for which a table has none."""

import csv
from dataclasses import replace

import numpy as np
import pytest

from _chartbench.dataset.taxonomy import Split
from _chartbench.errors import InputError
from _chartbench.generator.options import make_recipe
from _chartbench.generator.realistic.audit.auditor import AUDITOR
from _chartbench.generator.realistic.renderers.faults import text_faults
from _chartbench.generator.realistic.samples import draft, draw
from _chartbench.generator.realistic.tables.charts import sample_variants, table_at, with_table

CITIES, YEARS = ["Oslo", "Rome", "Lima", "Kyiv"], ["2018", "2019", "2020", "2021"]


@pytest.fixture
def recipe_of(tmp_path):
    def recipe(categories, series, **options):
        with (tmp_path / "table.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(
                [["Category", *series], *zip(categories, *series.values(), strict=True)]
            )
        return make_recipe("realistic", tables=tmp_path, **options)

    return recipe


def base_of(recipe, index=0):
    return sample_variants(recipe, table_at(recipe, Split.TEST, index)[1], Split.TEST, index)["base"]


def chart_and_row(recipe):
    chart = draw(*base_of(recipe))
    return chart, with_table(draft(chart, "chart", Split.TEST, 0).row, *table_at(recipe, Split.TEST, 0))


def missed(row, chart):
    readings = AUDITOR.read(row, np.asarray(chart.image.convert("RGB")))
    return [(each.row, each.column) for each in readings if not each.is_recovered]


@pytest.mark.parametrize(
    ("categories", "series"),
    [
        pytest.param(CITIES, {"A": [5, None, -7, 0], "B": [None, 4, 6, 0.01]}, id="gaps and zeros"),
        pytest.param(YEARS, {"A": [-5, -2, -7, -1]}, id="negative"),
        pytest.param(YEARS, {"A": [5, 5, 5, 5]}, id="constant"),
        pytest.param(["Oslo"], {"A": [42.123456789]}, id="one value"),
        pytest.param(YEARS, {"A": [2e-8, 3e-8, 5e-8, 4e-8]}, id="tiny"),
        pytest.param([f"Item {i}" for i in range(44)], {"A": list(range(50, 6, -1))}, id="44 categories"),
        pytest.param(
            [f"{city} and {'its many suburbs, ' * 4}" + "too" for city in CITIES],
            {"A": [3, 4, 5, 2]},
            id="long",
        ),
    ],
)
def test_an_awkward_table_is_drawn_with_its_own_numbers_and_passes_the_audit(recipe_of, categories, series):
    chart, row = chart_and_row(recipe_of(categories, series))
    assert (row.categories, row.values) == (categories, list(series.values()))
    assert missed(row, chart) == []
    assert list(text_faults(chart.placement.page)) == []


def test_the_audit_tells_a_bar_of_no_length_from_a_forged_value(recipe_of):
    chart, row = chart_and_row(recipe_of(CITIES, {"A": [5, 0, 7, 3]}))
    assert missed(replace(row, values=[[5, 2, 0, 3]]), chart) == [(0, 1), (0, 2)]


@pytest.mark.parametrize("renderer", ["matplotlib", "vega"])
def test_a_users_text_is_drawn_as_it_is_written(recipe_of, renderer):
    categories = ["$5-$10", "a_b^2", "<b>&amp;", r"\frac{1}", "北京"]
    series = {"_hidden": [3, 4, 5, 6, None], '"$x$"': [8, 3, 2, 5, 4]}
    chart, row = chart_and_row(recipe_of(categories, series, renderers=renderer))
    assert {text.text for text in chart.placement.page.texts()} >= {*categories, *series, "n/a"}
    assert row.language == "zh"


def test_a_table_with_a_word_that_vega_takes_for_code_is_drawn_by_matplotlib(recipe_of):
    recipe = recipe_of(["driver", "constructor"], {"Points": [3, 4]})
    assert {base_of(recipe, index)[0].renderer for index in range(8)} == {"matplotlib"}


def test_the_prompt_asks_for_the_numbers_of_the_table_and_not_for_millions_in_full(recipe_of):
    _, row = chart_and_row(recipe_of(CITIES, {"Sales in millions": [5, 6, 7, 3]}))
    assert "so is 12 on a chart in millions" in row.prompt
    assert (row.axis_multipliers, row.axis_offsets) == ([1], [0])


def test_values_are_printed_only_if_no_digit_is_lost(recipe_of):
    def printed(values):
        recipe = recipe_of(CITIES, {"A": values})
        return any(base_of(recipe, index)[1].prints_values for index in range(20))

    assert (printed([12.5, 20, 31, 8]), printed([12.53, 20, 31, 8])) == (True, False)


def test_an_axis_is_never_so_narrow_that_its_labels_are_alike(recipe_of):
    recipe = recipe_of(YEARS, {"A": [1e6 + 0.001, 1e6 + 0.002, 1e6 + 0.004, 1e6 + 0.003]})
    axes = [figure.value_axis(figure.series[0]) for _, figure in (base_of(recipe, i) for i in range(12))]
    assert {axis.low for axis in axes} == {0}


def test_a_figure_that_the_user_names_is_drawn_though_it_is_not_the_usual_choice(recipe_of):
    recipe = recipe_of(CITIES, {"A": [3, 4, 5, 6], "B": [4, 3, 5, 2]}, chart_types="stacked_bar")
    assert base_of(recipe)[0].chart_type == "stacked_bar"


@pytest.mark.parametrize(
    ("categories", "series", "options", "reason"),
    [
        (CITIES, {"A": [0, 0, 0, 0]}, {}, "every value is zero"),
        (CITIES, {"A": [1, 10, 100, 1e6]}, {}, "too small to see beside the largest"),
        (CITIES, {"A": [1e20, 2e20, 3e20, 4e20]}, {}, "too many digits"),
        (CITIES, {name: [4, 2, 3, 9] for name in "ABCDEFG"}, {}, "it has 7 series"),
        (CITIES, {name: [4, 2, 3, 9] for name in "ABCDEF"}, {"media": "scan"}, "in black and white"),
        ([f"Item {i}" for i in range(90)], {"A": [5] * 90}, {}, "no room for 90 categories"),
        (["x" * 200, "y"], {"A": [1, 2]}, {}, "is too long"),
        (["กรุงเทพ", "y"], {"A": [1, 2]}, {}, "no font has the character 'ก'"),
        (["a\x07b", "y"], {"A": [1, 2]}, {}, "has a control character"),
        (["if", "for"], {"A": [1, 2]}, {"renderers": "vega"}, "vega cannot draw the word 'if'"),
        (CITIES, {"valueOf": [4, 2, 3, 9]}, {"renderers": "vega"}, "vega cannot draw the word 'valueOf'"),
        (["ירושלים", "y"], {"A": [1, 2]}, {}, "from right to left"),
        (CITIES, {"A": [40, 30, 20, 9]}, {"chart_types": "donut"}, "adds up to 100"),
        (CITIES, {"A": [4, 2, 3, 9]}, {"chart_types": "line"}, "none of its figures: bar"),
        (CITIES, {"A": [4, 2, 3, 9]}, {"languages": "zh"}, "its language is en"),
    ],
)
def test_a_table_that_cannot_be_drawn_fairly_is_named_with_the_reason(
    recipe_of, categories, series, options, reason
):
    with pytest.raises(InputError, match=f"\n  table: .*{reason}"):
        recipe_of(categories, series, **options)
