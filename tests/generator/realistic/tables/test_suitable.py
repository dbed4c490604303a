import pytest

from _chartbench.dataset.importing.tables import ChartTable
from _chartbench.generator.realistic.tables.suitable import in_sequence, possible_figures

YEARS, CITIES = "2019,2020,2021", "Oslo,Rome,Lima"


@pytest.mark.parametrize(
    ("categories", "expected"),
    [
        ("2019,2020,2021", True),
        ("2021,2020**,2019*", True),
        ("Q3 2019,Q4 2019,Q1 2020", True),
        ("November 2019,December 2019,January 2020", True),
        ("Mon,Tue,Wednesday", True),
        ("2019年,2020年,2021年", True),
        ("2020-01-31,2020-02-01,2020-02-02", True),
        ("2019,2021,2020", False),
        ("2019,2020", False),
        ("Store 1,Store 2,Store 3", False),
        ("Mars,Mayo,Juno", False),
        ("2019,2020,Total", False),
        ("Q1,Q2,Q1", False),
        ("18-24,25-34,35+", False),
        ("2018-19,2019-20,2020-21", True),
    ],
)
def test_only_times_and_numbers_in_order_are_a_sequence(categories, expected):
    assert in_sequence(categories.split(",")) is expected


@pytest.mark.parametrize(
    ("categories", "values", "expected"),
    [
        (CITIES, [[3, 4, 5]], "bar"),
        (CITIES, [[50, 30, 20]], "bar donut"),
        (CITIES, [[50, 30, 10]], "bar"),
        ("Oslo,Rome,Oslo", [[50, 30, 20]], "bar"),
        (YEARS, [[50, 30, 20]], "bar line area"),
        (YEARS, [[3, None, 5]], "bar"),
        (CITIES, [[3, 4, 5], [4, 5, 6]], "grouped_bar"),
        (CITIES, [[30, 40, 51], [70, 60, 50]], "grouped_bar stacked_bar"),
        (YEARS, [[3, 4, 5], [4, 5, 6]], "grouped_bar line"),
        (YEARS, [[300, 400, 500], [4, 5, 6]], "grouped_bar line dual_axis"),
    ],
)
def test_the_figures_that_suit_a_table_follow_from_its_names_and_numbers(categories, values, expected):
    table = ChartTable(None, list("AB"[: len(values)]), categories.split(","), values)
    assert [name for name, suits in possible_figures(table).items() if suits] == expected.split()
