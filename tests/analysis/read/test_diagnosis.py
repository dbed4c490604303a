import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from _chartbench.analysis.read.mistakes import MEANINGS, Mistake
from _chartbench.dataset.row import OtherMarks
from _chartbench.dataset.taxonomy import Scale, Split
from _chartbench.generator.capacity.suite import CapacityRecipe
from _chartbench.generator.samples import make_rows
from benchmarks import wrong_mark
from benchmarks.diagnosis import INJECTIONS, generated_rows, names_given, no_mistake
from tests.analysis.charts import axis, chart, read
from tests.analysis.read.ladders import rung

BARS = chart([[10, 35, 20, 50]], axis(0, 60))
THREE = chart([[10, 35, 20], [70, 15, 40], [25, 60, 90]], axis(0, 100))
TRUNCATED = chart([[60, 75, 100]], axis(50, 100))
LOG = chart([[10, 100, 1000]], axis(1, 10_000, Scale.LOG))
COMBO = chart([[10, 35, 20], [200, 900, 500]], axis(0, 40), axis(0, 1000))
TENFOLD_AXES = chart([[10, 35, 20], [200, 900, 500]], axis(0, 100), axis(0, 1000))


@pytest.mark.parametrize(
    ("row", "reading", "mistake"),
    [
        (BARS, [[10_100, 35_000, 19_800, 50_000]], "scale"),
        (BARS, [[10, 3.5, 20, 50]], "scale"),
        (BARS, [[0.1, None, 0.2, 0.5]], "scale"),
        (TENFOLD_AXES, [[100, 350, 200], [2000, 9000, 5000]], "scale"),
        (THREE, [[10, 35, 20], [80, 50, 60], [105, 110, 150]], "cumulative"),
        (chart([[50, -20, 30]]), [[50, 30, 60]], "cumulative"),
        (THREE, [[25, 60, 90], [70, 15, 40], [10, 35, 20]], "series_swapped"),
        (BARS, [[35, 20, 50, 50]], "shifted"),
        (BARS, [[None, 10, 35, 20]], "shifted"),
        (chart([[50, -20, 30]]), [[50, 20, 30]], "sign"),
        (LOG, [[2500, 5000, 7500]], "log_as_linear"),
        (chart([[31.6, 316]], axis(10, 1000, Scale.LOG)), [[55, 550]], "log_as_linear"),
        (TRUNCATED, [[20, 50, 100]], "zero_baseline"),
        (TRUNCATED, [[10, 25, 50]], "zero_baseline"),
        (chart([[-60, -75, -100]], axis(-100, -50)), [[-20, -50, -100]], "zero_baseline"),
        (COMBO, [[10, 35, 20], [8, 36, 20]], "wrong_axis"),
        (TENFOLD_AXES, [[10, 35, 20], [20, 90, 50]], "wrong_axis"),
        (THREE, [[10, 70, 25], [35, 15, 60], [20, 40, 90]], "transposed"),
        (COMBO, [[10, 200], [35, 900], [20, 500]], "transposed"),
        (COMBO, [[1, 2], [3, 4], [5, 6]], "unexplained"),
        (COMBO, [[10, 35], [200]], "unexplained"),
        (BARS, [[12, 30, 23, 44]], "unexplained"),
        (BARS, [[100, 17, 31, 7]], "unexplained"),
        (BARS, [[10, 35, 20, None]], "unexplained"),
        (THREE, [[10, 35, 20]] * 3, "unexplained"),
        (BARS, [[10, 35, 20, 51]], None),
    ],
)
def test_the_mistake_is_named(row, reading, mistake):
    assert read(row, reading).diagnosis == mistake


def test_gaps_in_the_truth_do_not_hide_a_mistake():
    assert read(chart([[10, None, 20, 50]]), [[100, 7, 200, 500]]).diagnosis == "scale"


def test_cells_that_are_right_at_the_very_tolerance_do_not_hide_a_mistake():
    outcome = read(chart([[1, 1, 1], [10, 35, 20]]), [[1.05, 1.05, 1.05], [100, 350, 200]])
    assert (outcome.score, outcome.diagnosis) == (0.5, "scale")


def test_every_mistake_has_a_meaning():
    assert set(MEANINGS) == set(Mistake)


def matrices(numbers):
    return st.lists(st.lists(st.none() | numbers, min_size=3, max_size=3), min_size=2, max_size=2)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(matrices(st.floats(allow_nan=False, allow_infinity=False)), matrices(st.floats()))
def test_any_numbers_get_a_diagnosis_exactly_when_they_are_wrong(truth, reading):
    truth[0][0] = 5.0
    outcome = read(chart(truth, axis(2, 9), axis(1, 1000, Scale.LOG)), reading)
    assert (outcome.diagnosis is not None) == (outcome.answer is not None and outcome.score < 1)


@pytest.fixture(scope="module")
def generated():
    return generated_rows(540)


@pytest.mark.slow
@pytest.mark.parametrize("inject", INJECTIONS)
def test_nine_in_ten_injected_mistakes_are_named_under_one_percent_noise(generated, inject):
    names = names_given(generated, inject, noise=0.01)
    assert names[inject.__name__] >= 0.9 * names.total() > 10


@pytest.mark.slow
def test_plain_noise_seldom_gets_a_name(generated):
    names = names_given(generated, no_mistake, noise=0.15)
    assert names["unexplained"] >= 0.95 * names.total() > 400


NEXT = [15, 75, 55, 25, 85, 35, 5, 45]
AT_THE_EDGE = [15, 75, 55, 25, None, None, None, None]


@pytest.mark.parametrize(
    ("marks", "reading", "named"),
    [
        (NEXT, [value + 2 for value in NEXT], True),
        (NEXT, [value + 2.1 for value in NEXT], False),
        (NEXT, [*NEXT[:7], None], True),
        (NEXT, [*NEXT[:6], 0, 0], False),
        (AT_THE_EDGE, [*NEXT[:4], 0, 0, 0, 0], True),
        ([*NEXT[:3], *[None] * 5], NEXT, False),
        ([10, 20, 30, 40, 50, 60, 70, 5], [10, 20, 30, 40, 50, 60, 70, 500], False),  # the truth fits as well
        (NEXT[:5], NEXT, False),
    ],
)
def test_wrong_mark_needs_one_other_mark_to_explain_four_in_five_cells_and_at_least_four(
    marks, reading, named
):
    row = rung(other_marks=[OtherMarks("far", [[500] * 8]), OtherMarks("next", [marks])])
    assert (read(row, [reading]).diagnosis == "wrong_mark") is named


def test_two_offsets_that_each_explain_half_are_no_wrong_mark():
    halves = [OtherMarks("a", [[*NEXT[:4], *[200] * 4]]), OtherMarks("b", [[*[200] * 4, *NEXT[4:]]])]
    assert read(rung(other_marks=halves), [NEXT]).diagnosis == "unexplained"


def test_on_generated_ladders_wrong_marks_are_named_and_guesses_are_not():
    rows = [row for index in range(72) for row in make_rows(CapacityRecipe(), Split.TEST, index)]
    assert wrong_mark.share_named(rows, wrong_mark.wrong_mark) >= 0.7
    for guess in (wrong_mark.blind_baseline, wrong_mark.random_guess, wrong_mark.imprecise):
        assert wrong_mark.share_named(rows, guess) <= 0.05
