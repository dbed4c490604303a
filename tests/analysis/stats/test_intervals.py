import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from _chartbench.analysis.stats.intervals import mean_interval, paired_difference
from benchmarks.interval_coverage import READERS, TRUE_SCORES, difference_coverage, score_coverage


def interval(scores):
    return mean_interval(scores, range(len(scores)))


@pytest.mark.parametrize(("right", "charts"), [(0, 5), (5, 5), (1, 1), (3, 10), (190, 200)])
def test_right_or_wrong_charts_get_wilsons_interval(right, charts):
    expected = binomtest(right, charts).proportion_ci(method="wilson")
    assert interval([1.0] * right + [0.0] * (charts - right)) == pytest.approx(list(expected))


def test_a_few_charts_that_happen_to_score_alike_give_a_wide_interval():
    low, high = interval([0.8, 0.8, 0.81])
    assert low < 0.4
    assert high > 0.95


def test_repeating_a_chart_does_not_narrow_the_interval():
    scores = [0.0, 0.25, 0.5, 1.0] * 10
    assert mean_interval(scores * 3, list(range(40)) * 3) == pytest.approx(interval(scores))


def test_no_values_have_no_interval():
    assert interval([]) is None


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_the_interval_holds_the_mean_and_never_collapses(scores):
    low, high = interval(scores)
    assert 0 <= low < high <= 1
    assert low - 1e-12 <= sum(scores) / len(scores) <= high + 1e-12


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from([-1, -0.2, 0, 0.5, 1, 1, 1]), min_size=1, max_size=60), st.integers(1, 50))
def test_a_difference_is_significant_exactly_when_its_interval_leaves_out_zero(gains, comparisons):
    found = paired_difference(gains, range(len(gains)), comparisons=comparisons)
    low, high = found.interval
    assert found.significant == (not low <= 0 <= high)


def test_right_or_wrong_pairs_get_mcnemars_test_with_one_more_pair_each_way():
    found = paired_difference([1] * 19 + [-1] * 4 + [0] * 77, range(100))
    assert found.difference == pytest.approx(0.15)
    assert found.p_value == pytest.approx(0.0027, abs=1e-4)  # z = (20 - 5) / sqrt(25) = 3


def test_equal_scores_give_no_evidence_and_no_certainty():
    found = paired_difference([0.0] * 20, range(20))
    assert found.p_value == 1
    assert found.interval[1] == -found.interval[0] > 0.1


@pytest.mark.slow
@pytest.mark.parametrize("reader", READERS)
def test_intervals_cover_93_to_97_percent_at_200_charts(reader):
    for true in TRUE_SCORES[::3]:
        assert 0.93 <= score_coverage(reader, true, charts=200, trials=4000) <= 0.97


@pytest.mark.slow
def test_the_interval_of_a_difference_covers_93_to_97_percent():
    assert 0.93 <= difference_coverage(0.75, charts=200, trials=1500) <= 0.97
