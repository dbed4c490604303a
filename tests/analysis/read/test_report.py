import json

import pytest

from _chartbench.analysis.read.report import read_report
from tests.analysis.charts import chart, read


def report_of(*predictions, truth=((100, 200),), tolerance=0.05):
    rows = [chart(truth, sample_id=str(number)) for number in range(len(predictions))]
    return read_report([read(*pair, tolerance) for pair in zip(rows, predictions, strict=True)])


def test_the_worked_example_of_the_metric_card():
    report = report_of([[105, 220]], [[100, None]], None)
    assert [report[key] for key in ("spr", "nra", "oa", "are")] == pytest.approx([2 / 3, 0.5, 1 / 3, 0.2875])
    assert (report["task"], report["headline"], report["set"], report["n"]) == ("read", "oa", "custom", 3)
    assert (report["complete"], report["mock"], report["floor"]) == (True, False, None)
    assert not {"rms_f1", "effects"} & set(report)
    for name, (low, high) in report["intervals"].items():
        assert low <= report[name] <= high


def test_the_curve_scores_the_same_replies_at_other_tolerances():
    report = report_of([[105, 220]], [[100, None]], None, tolerance=0.07)
    curve = {point["tolerance"]: 6 * point["oa"] for point in report["tolerance_curve"]}
    assert [curve[tolerance] for tolerance in (0, 0.05, 0.07, 0.1, 0.5)] == pytest.approx([1, 2, 2, 3, 3])


def test_only_wrong_charts_with_a_matrix_are_diagnosed():
    report = report_of([[100, 200]], [[1000, 2000]], [[17, 3]], None)
    assert {name: n for name, n in report["diagnosis"].items() if n} == {"scale": 1, "unexplained": 1}


def test_with_nothing_parsed_the_means_over_parsed_charts_are_null():
    report = report_of(None, "no idea")
    assert (report["oa"], report["nra"], report["are"], report["intervals"]["nra"]) == (0, None, None, None)


@pytest.mark.filterwarnings("error")
def test_absurd_readings_leave_a_report_that_is_plain_json():
    report = report_of([[1e308, -1e308]], [[1e-300, 0]], truth=[[1e-300, 0]])
    assert json.loads(json.dumps(report, allow_nan=False)) == report
