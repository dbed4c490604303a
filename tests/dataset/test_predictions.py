import pytest

from _chartbench.dataset.predictions import Prediction, read_predictions
from _chartbench.errors import InputError
from _chartbench.metric.matrix import Status
from tests.dataset.charts import write_lines


@pytest.fixture
def read(tmp_path):
    return lambda *records: list(read_predictions(write_lines(tmp_path / "pred.jsonl", records)))


def test_a_line_gives_values_a_reply_or_a_failure(read):
    assert read(
        {"sample_id": 1, "values": [["2"]], "status": "done"},
        {"sample_id": "b", "response": {"values": [[3]]}, "mine": 0},
        {"sample_id": "c", "status": "request_failed", "mock": True},
    ) == [
        Prediction(sample_id="1", values=[["2"]], line=1),
        Prediction(sample_id="b", response='{"values": [[3]]}', line=2),
        Prediction(sample_id="c", status=Status.REQUEST_FAILED, mock=True, line=3),
    ]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ({"sample_id": "b", "answer": [[1]]}, 'neither "values" nor "response"'),
        ({"sample_id": "b", "answer": [[1]], "status": "ok"}, 'neither "values" nor "response"'),
        ({"sample_id": "a", "values": None}, "duplicate sample_id"),
        ({"id": "b", "values": None}, "sample_id"),
    ],
)
def test_a_line_that_would_be_misscored_is_refused(read, second, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        read({"sample_id": "a", "values": [[1]]}, second)
