import pytest

from _chartbench.analysis.wording import percent, points


@pytest.mark.parametrize(
    ("fraction", "shown"),
    [(0, "0.0"), (0.0001, "0.1"), (0.12345, "12.3"), (0.9999, "99.9"), (1, "100.0"), (None, "–")],
)
def test_rounding_shows_100_and_0_only_for_exactly_those_scores(fraction, shown):
    assert percent(fraction) == shown


def test_a_difference_that_rounds_to_nothing_has_no_minus_sign():
    assert [points(each) for each in (-0.0001, -0.1, 0.025)] == ["+0.0", "-10.0", "+2.5"]
