import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from _chartbench.analysis.stats.threshold import find_threshold
from benchmarks.capacity_estimate import READERS, simulate

SIZES = (10, 100, 1000, 10_000)


def threshold(*scores, charts=10):
    return find_threshold({size: [score] * charts for size, score in zip(SIZES, scores, strict=False)})


@pytest.mark.parametrize(
    ("scores", "size"),
    [
        ((1, 1, 0, 0), 10**2.5),
        ((1, 0.6, 0.2, 0), 10**2.25),
        ((1, 0.5, 0, 0), 100),
        ((1, 0.5, 0.5, 0), 10**2.5),
        ((0.5, 0, 0, 0), 10),
        ((1, 0.1, 0.4, 0.25), 10 ** (1 + 2 / 3)),  # the last three pool to 0.25
    ],
)
def test_the_size_is_where_the_fit_crosses_one_half_in_log_size(scores, size):
    found = threshold(*scores)
    assert (found.size, found.bound) == (pytest.approx(size), None)


def test_a_size_with_more_charts_weighs_more_in_the_fit():
    assert find_threshold({10: [0.0], 100: [1.0] * 3}).fit == [0.75, 0.75]


@pytest.mark.parametrize(
    ("scores", "bound"),
    [
        ((1, 1, 0.6), "above"),
        ((1, 0.5), "above"),
        ((1,), "above"),
        ((0.4, 0, 0), "below"),
        ((0.2, 0.6), "below"),
    ],
)
def test_a_fit_that_never_crosses_has_a_bound_and_no_size(scores, bound):
    found = threshold(*scores)
    assert (found.size, found.interval, found.bound) == (None, None, bound)


@pytest.mark.parametrize("score", [0, 1])
def test_a_clear_bound_has_no_interval(score):
    found = threshold(*[score] * 4)
    assert (found.bound_interval, found.open_ends) == (None, ())


@pytest.mark.parametrize(("right", "bound"), [(6, "above"), (4, "below")])
def test_the_bound_of_a_reader_near_one_half_is_in_doubt(right, bound):
    found = find_threshold({size: [1.0] * right + [0.0] * (10 - right) for size in SIZES})
    low, high = found.bound_interval
    assert (found.size, found.bound) == (None, bound)
    assert bound in found.open_ends
    assert low < 1000 < high


def test_a_sharp_drop_could_be_anywhere_between_its_two_sizes():
    found = threshold(1, 1, 0, 0)
    assert (found.interval, found.open_ends) == ([100, 1000], ())


def test_one_chart_at_each_size_does_not_look_certain():
    low, high = threshold(1, 1, 0, 0, charts=1).interval
    assert low < 100
    assert high > 1000


def test_an_interval_that_reaches_past_the_largest_size_says_so():
    found = find_threshold({10: [1.0] * 10, 100: [1.0] * 4 + [0.0] * 6})
    assert (found.interval, found.open_ends) == ([10, 100], ("above",))


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.dictionaries(st.integers(1, 9999), st.lists(st.floats(0, 1), min_size=1, max_size=4), min_size=1))
def test_the_interval_holds_the_size_whatever_the_order_of_the_scores(scores):
    found = find_threshold(scores)
    assert found.bound or min(scores) <= found.interval[0] <= found.size <= found.interval[1] <= max(scores)
    again = find_threshold({size: scores[size][::-1] for size in reversed(scores)})
    assert (again.size, again.interval) == (found.size, found.interval)


@pytest.mark.parametrize("reader", READERS)
def test_the_estimate_is_within_one_rung_and_its_interval_covers_without_being_wide(reader):
    found = simulate(reader, [4 * 2**rung for rung in range(12)], trials=100)
    assert found.within_one_rung >= 0.95
    assert found.coverage >= 0.9
    assert found.median_width < 2
