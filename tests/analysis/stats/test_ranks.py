from _chartbench.analysis.stats.ranks import Rank, rank_ranges
from tests.analysis.charts import outcomes


def right(count):
    return outcomes([1.0] * count + [0.0] * (100 - count))


def test_close_models_share_a_range_and_a_distant_one_stands_alone():
    assert rank_ranges({"weak": right(20), "best": right(80), "close": right(78)}) == {
        "best": Rank(rank=1, best=1, worst=2, tied_with=("close",)),
        "close": Rank(rank=2, best=1, worst=2, tied_with=("best",)),
        "weak": Rank(rank=3, best=3, worst=3, tied_with=()),
    }


def test_equal_scores_share_a_rank():
    assert [rank.rank for rank in rank_ranges({"a": right(50), "b": right(50)}).values()] == [1, 1]


def test_a_lead_that_is_clear_between_two_models_may_not_be_among_many():
    assert rank_ranges({"a": right(57), "b": right(50)})["a"].tied_with == ()  # p = 0.02
    crowd = {"a": right(57), "b": right(50), "c": right(50), "d": right(50)}
    assert rank_ranges(crowd)["a"].tied_with == ("b", "c", "d")


def test_a_model_that_is_better_where_it_answered_but_behind_in_score_has_either_rank():
    ranks = rank_ranges({"whole": outcomes([0.7] * 100), "half": outcomes([1.0, None] * 50)})
    assert [(each.rank, each.best, each.worst) for each in ranks.values()] == [(1, 1, 2), (2, 1, 2)]


def test_a_model_whose_requests_failed_is_not_shown_to_be_worse():
    assert rank_ranges({"a": right(90), "down": outcomes([None] * 100)})["down"].best == 1
