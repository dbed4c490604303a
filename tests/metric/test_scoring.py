import math

import pytest

from _chartbench.metric.scoring import score


def test_the_worked_example():
    result = score([[[105, 220]], [[100, None]], None], [[[100, 200]]] * 3)
    expected = {"spr": 2 / 3, "nra": 0.5, "oa": 1 / 3, "are": 0.2875, "are_uncapped": 0.2875}
    assert result == pytest.approx({**expected, "chart_accuracy": 0, "n": 3})


@pytest.mark.parametrize(("read", "right"), [(1.05, 1), (0.95, 1), (1.050001, 0), (-1, 0)])
def test_the_tolerance_is_inclusive(read, right):
    assert score([[[read]]], [[[1]]])["oa"] == right


def test_a_true_zero_is_measured_against_the_largest_value():
    assert score([[[4, -100]]], [[[0, -100]]])["are"] == pytest.approx(0.02)
    assert score([[[0.5, 0]]], [[[0, 0]]])["are"] == pytest.approx(0.25)


def test_an_unread_cell_is_wrong_at_any_tolerance():
    assert score([[[None, 1]]], [[[1, 1]]], tolerance=5)["oa"] == 0.5


def test_a_gap_in_the_truth_is_not_scored():
    result = score([[[999, 2]]], [[[None, 2]]])
    assert (result["oa"], result["are"], result["chart_accuracy"]) == (1, 0, 1)


def test_only_the_uncapped_error_exceeds_one():
    result = score([[[1100, None]]], [[[100, 100]]])
    assert (result["are"], result["are_uncapped"]) == (1, 5.5)


def test_an_absurd_reading_keeps_every_figure_finite():
    assert all(map(math.isfinite, score([[[1e308, -1e308]]] * 2, [[[0.01, 1e308]]] * 2).values()))


def test_charts_weigh_the_same_whatever_their_size():
    assert score([[[1]], [[9, 9, 9]]], [[[1]], [[1, 1, 1]]])["oa"] == 0.5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([None], []), "1 predictions for 0 references"),
        (([], []), "no charts"),
        (("a", [[[1]]]), "must be a list"),
        (([None], [[[None]]]), r"references\[0\]"),
        (([None], [[[1]]], -0.1), "tolerance"),
        (([None], [[[1]]], math.nan), "tolerance"),
    ],
)
def test_bad_input_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        score(*arguments)
