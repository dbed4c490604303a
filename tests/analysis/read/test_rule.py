"""Margins decide everything that a tolerance decides for `core`."""

from dataclasses import replace

import pytest

from _chartbench.analysis.read.presentation import PRESENTATION
from _chartbench.analysis.read.report import read_report
from _chartbench.analysis.stability import model_stability
from tests.analysis.charts import read
from tests.analysis.read.ladders import rung

# Every margin is 2. That is far under 5% of the first row's values, and far over 5% of the second's.
LARGE = rung(values=[[1000, 1030, 1010, 1040, 1020]])
SMALL = rung(values=[[1, 9, 5, 17, 13]])


def moved(row, by):
    return [[value + by for value in row.values[0]]]


@pytest.mark.parametrize(("row", "by", "right"), [(LARGE, 3, False), (SMALL, 2, True)])
def test_the_value_table_follows_the_margins(row, by, right):
    cells = PRESENTATION.value_table(read(row, moved(row, by))).cells
    assert {(cell.right, cell.margin) for cell in cells} == {(right, 2)}


@pytest.mark.parametrize(
    ("row", "reading", "mistake"),
    [
        (LARGE, [1031, 1009, 1041, 1019, 1000], "shifted"),  # every cell is within 5% of its truth
        (SMALL, [10.5, 3.5, 18.5, 11.5, 0], "shifted"),  # no cell is within 5% of its neighbour
        (LARGE, [1.001, 1.029, 1.011, 1.039, 1.021], "scale"),
        (LARGE, [1.03, 1.0, 1.04, 1.02, 1.0], "unexplained"),  # in thousands, but many margins off
        (SMALL, [0.2, 0.2, 0.2, 0.2, 0.2], "unexplained"),
        (SMALL, [16, 9, 5, 17, 13], "unexplained"),  # ten times the first value is 3 margins away
        (LARGE, [1009, 1021, 1001, 1049, 1029], "unexplained"),
    ],
)
def test_a_mistake_must_fit_to_within_the_margins(row, reading, mistake):
    assert read(row, [reading]).diagnosis == mistake


@pytest.mark.parametrize(("row", "by", "agreement"), [(LARGE, 3, 0), (SMALL, 2, 1)])
def test_repeats_agree_within_the_margin(row, by, agreement):
    stability = model_stability([[read(row, row.values)], [read(row, moved(row, by))]], headline="oa")
    assert (stability["agreement"], stability["rule"]) == (agreement, "margins")


def test_the_curve_is_in_multiples_of_the_margin():
    report = read_report([read(LARGE, [[1000, 1031, 1012, 1044, 1040]])])  # 0, 0.5, 1, 2 and 10 margins off
    curve = {point["tolerance"]: point["oa"] for point in report["tolerance_curve"]}
    assert [curve[multiple] for multiple in (0, 0.5, 1, 2, 6, 10)] == [0.2, 0.4, 0.6, 0.8, 0.8, 1]
    assert (report["rule"], report["tolerance"], report["oa"]) == ("margins", None, 0.6)


def test_a_cell_follows_the_text_only_within_its_margin():
    row = replace(LARGE, variant="conflict", pair_id="a", text_values=moved(LARGE, 20))
    reliance = read_report([read(row, [[1020, 1051, 1010, 1050, 1030]])])["text_reliance"]
    assert (reliance["follows_text"], reliance["follows_image"]) == (0.4, 0.2)
