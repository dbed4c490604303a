from dataclasses import replace

import pytest

from _chartbench.analysis.summary import summarize
from tests.analysis.charts import outcomes


def summary(scored):
    return summarize(scored, task="quiz", headline="accuracy")


def test_a_failed_request_counts_as_zero_and_makes_the_report_incomplete():
    report = summary(outcomes([1.0, 0.5, None]))
    assert (report["accuracy"], report["n"], report["complete"]) == (0.5, 3, False)
    assert report["status_counts"]["request_failed"] == 1


def test_a_failed_judgement_is_left_out_of_the_mean():
    right, wrong = outcomes([1.0, 0.0])
    report = summary([right, replace(wrong, unjudged=True)])
    assert (report["accuracy"], report["complete"]) == (1.0, False)


def test_one_mock_reply_marks_the_report():
    assert summary(outcomes([1.0]) + outcomes([1.0], mock=True))["mock"]
    assert not summary(outcomes([1.0]))["mock"]


def test_repeats_count_once():
    once, thrice = summary(outcomes([1.0, 0.0])), summary(outcomes([1.0, 0.0]) * 3)
    assert thrice["n"] == 2
    assert thrice["intervals"]["accuracy"] == pytest.approx(once["intervals"]["accuracy"])


def test_each_slice_has_its_own_count_floor_and_completeness():
    easy = outcomes([1.0, 0.5], facets=(("tier", "L1"),), floor=0.25)
    hard = outcomes([0.0, 0.0, None], facets=(("tier", "L4"),))[2:]
    report = summary(easy + hard)
    found = {
        tier: [figures[key] for key in ("accuracy", "n", "floor", "complete")]
        for tier, figures in report["slices"]["tier"].items()
    }
    assert found == {"L1": [0.75, 2, 0.25, True], "L4": [0.0, 1, None, False]}
    assert report["floor"] is None
