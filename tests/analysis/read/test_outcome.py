import pytest

from _chartbench.analysis.read.outcome import chart_outcome, row_facets
from _chartbench.metric.matrix import Status
from tests.analysis.charts import chart, read

ROW = chart([[100, 200]], series_names=["Sales"], categories=["2020", "2021"])


@pytest.mark.parametrize(
    ("prediction", "status", "score"),
    [
        ({"values": [[105, 220]]}, "ok", 0.5),
        ({"response": 'It shows {"values": [[100, 200]]}'}, "ok", 1),
        ({"response": "[[100, 200, 300]]"}, "wrong_shape", 0),
        ({"response": "A nice chart."}, "no_answer", 0),
        ({"status": Status.OK}, "no_answer", 0),
        ({"response": "[[100, 2", "status": Status.TRUNCATED}, "truncated", 0),
        ({"response": "[[100, 2", "status": Status.OK}, "no_answer", 0),
        ({"response": "[[100, 2"}, "truncated", 0),
        ({"response": "[[100, 200]] The first bar", "status": Status.TRUNCATED}, "ok", 1),
        ({"response": "", "status": Status.REFUSED}, "refused", 0),
        ({"status": Status.REQUEST_FAILED}, "request_failed", 0),
    ],
)
def test_status_and_score(prediction, status, score):
    outcome = read(ROW, **prediction)
    assert (outcome.status, outcome.score) == (status, score)


def test_a_chart_without_a_prediction_is_missing():
    assert chart_outcome(ROW, None, 0.05).status is Status.MISSING


def test_a_table_is_aligned_by_its_own_labels():
    outcome = read(ROW, response="Year | Sales\n2021 | 200\n2020 | 100", is_table=True)
    assert (outcome.answer, outcome.rms_f1) == ([[100, 200]], 1)


def test_an_answer_to_our_prompt_has_no_rms_f1():
    assert "rms_f1" not in read(ROW, [[100, 200]]).measures()


def test_a_chart_is_sliced_only_by_what_is_known_of_it():
    row = chart([[1]], chart_type="pie", y_axis_truncated=False, perceptual_tags=["blur", "jpeg", "blur"])
    assert list(row_facets(row)) == [
        ("chart_type", "pie"),
        ("y_axis_truncated", "false"),
        ("perceptual_tags", "blur"),
        ("perceptual_tags", "jpeg"),
    ]
