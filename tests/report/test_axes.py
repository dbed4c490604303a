import pytest

from _chartbench.report.axes import score_axis


@pytest.mark.parametrize("others", [(), (97,), (88,), (60, 75), (0,)])
def test_models_at_99_2_and_99_6_lie_apart_whatever_else_is_plotted(others):
    scores = [99.2, 99.6, *others]
    axis = score_axis([*scores, 98.1, 99.9], scores)
    assert axis.position(99.6) - axis.position(99.2) >= 0.04
    assert all(score in axis for score in scores)


@pytest.mark.parametrize("scores", [(10, 50, 99.6), (10, 100, 100), (10, 96.1, 96.2), (99.2, 99.6)])
def test_the_axis_stays_linear_unless_stretching_separates_two_models(scores):
    assert not score_axis(scores, scores).stretched


@pytest.mark.parametrize(
    ("plotted", "ticks"),
    [
        ((41, 58), [40, 45, 50, 55, 60]),
        ((100, 100), [99.9, 100]),
        ((0, 0), [0, 0.1]),
        ((), [0, 20, 40, 60, 80, 100]),
    ],
)
def test_a_linear_axis_ends_on_round_ticks_within_0_and_100(plotted, ticks):
    assert score_axis(plotted, plotted).ticks == ticks
