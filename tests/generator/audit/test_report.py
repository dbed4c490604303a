import pytest

from _chartbench.dataset.taxonomy import ChartType
from _chartbench.generator.audit.check import Cause, ChartCheck, Method, Miss
from _chartbench.generator.audit.report import make_report
from _chartbench.generator.core.audit.auditor import AUDITOR


def check(chart_type, values, *causes):
    place = {"sample_id": "cb_7", "chart_type": chart_type, "row": 0, "column": 0}
    misses = [
        Miss(**place, truth=1, read=2, method=Method.MARK, perceptual_tags=[], cause=cause)
        for cause in causes
    ]
    return ChartCheck(chart_type=chart_type, values=values, labels_read=0, misses=misses)


def report_of(*checks):
    return make_report(AUDITOR, checks, skipped=0, image_errors=[])


def test_readable_is_a_share_of_values_and_not_of_charts():
    report = report_of(check(ChartType.PIE, 4, Cause.PERTURBATION), check(ChartType.BOX, 96))
    assert report.readable == 0.99
    assert {name: tally.readable for name, tally in report.by_chart_type.items()} == {"pie": 0.75, "box": 1}


@pytest.mark.parametrize(("values", "passed"), [(50, True), (49, False)])
def test_misses_that_perturbations_explain_pass_down_to_98_percent(values, passed):
    assert report_of(check(ChartType.LINE, values, Cause.PERTURBATION)).passed is passed


@pytest.mark.parametrize("cause", [cause for cause in Cause if not cause.is_tolerated])
def test_one_miss_of_any_other_cause_fails_and_names_its_chart(cause):
    report = report_of(check(ChartType.LINE, 10_000, cause))
    assert not report.passed
    assert ["cb_7" in failure for failure in report.failures] == [True]
