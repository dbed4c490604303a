import pytest

from _chartbench.report.html.page import render_page
from _chartbench.report.html.trend import trend_plot
from _chartbench.report.leaderboard import rank_models
from tests.report.runs import off_by, tagged_rows, write_run

ROWS = tagged_rows(20)


@pytest.fixture
def run(tmp_path):
    misses = {"early": 15, "late": 0, "last": 5}
    return write_run(tmp_path, ROWS, {name: off_by(2, ROWS[:n].__contains__) for name, n in misses.items()})


def test_the_line_passes_through_the_scores_in_the_given_order(run):
    trend = trend_plot(rank_models([run], keep_order=True))
    assert trend.line == "16.67,75.0 50.0,0.0 83.33,25.0"
    assert trend.labels == {"early": 16.67, "late": 50, "last": 83.33}


def test_long_names_are_replaced_by_their_numbers(run):
    board = rank_models([run], models=["early", f"late={'x' * 40}"], keep_order=True)
    assert list(trend_plot(board).labels) == ["1", "2"]


@pytest.mark.parametrize(
    ("keep_order", "models", "shown"), [(True, (), True), (False, (), False), (True, ["late"], False)]
)
def test_the_page_has_a_trend_only_for_several_models_in_a_kept_order(run, keep_order, models, shown):
    page = "".join(render_page(rank_models([run], models=models, keep_order=keep_order)))
    assert ('<section id="trend"' in page) is shown
