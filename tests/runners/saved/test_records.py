import json

import pytest

from _chartbench.errors import InputError
from _chartbench.runners.score import score_predictions
from _chartbench.runners.tasks.options import TaskOptions
from tests.analysis.charts import write_lines

RIGHT = '{"values": [[10, 20]]}'
DRAFT = "At first sight [[10, 20]], but"
THOUGHT = '{"values": [[1, 2]]}'


def anthropic(text, stop_reason):
    content = [{"type": "text", "text": text}]
    return {"type": "message", "role": "assistant", "content": content, "stop_reason": stop_reason}


def gemini(text, finish):
    parts = [{"text": THOUGHT, "thought": True}, {"text": text}]
    return {"candidates": [{"content": {"parts": parts}, "finishReason": finish}]}


def completion(text, finish="stop", **message):
    return {
        "choices": [{"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish}]
    }


def batch(body, status=200, error=None):
    response = {"status_code": status, "request_id": "req_1", "body": body}
    return {"id": "batch_req_1", "custom_id": "a", "response": response, "error": error}


def responses_api(text, **fields):
    message = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    return {"object": "response", "status": "completed", "output": [{"type": "reasoning"}, message]} | fields


@pytest.fixture
def score(tmp_path):
    """The status and score of one chart, given its records."""

    def run(*records):
        truth = write_lines(tmp_path / "truth.jsonl", [{"sample_id": "a", "values": [[10, 20]]}])
        named = (record if "custom_id" in record else {"sample_id": "a"} | record for record in records)
        pred = write_lines(tmp_path / "pred.jsonl", named)
        [outcome] = score_predictions([pred], None, TaskOptions(truth_index=str(truth))).outcomes
        return outcome.status, outcome.score

    return run


@pytest.mark.parametrize(
    "record",
    [
        {"values": [["10", "20"]], "status": "done", "mine": 0},
        {"values": [[10, 20]], "error": 0.25},
        {"values": [[10, 20]], "response": ["[[1]]", "[[2]]"]},
        {"values": [RIGHT]},
        {"response": {"values": [[10, 20]]}},
        {"response": [[10, 20]]},
        {"response": ["10", "20"]},
        {"response": [RIGHT]},
        {"response": [[RIGHT]]},
        {"response": [{"type": "thinking", "thinking": "[[1, 2]]"}, {"type": "text", "text": RIGHT}]},
        {"response": [{"role": "user", "content": "[[1, 2]]"}, {"role": "assistant", "content": RIGHT}]},
        {"response": [{"generated_text": f"Here:\n{RIGHT}"}]},
        {"response": completion(RIGHT)},
        {"response": {"response": {"values": [[10, 20]]}, "finish_reason": "stop"}},
        {"response": {"message": None, "text": RIGHT, "finish_reason": "stop"}},
        {"response": RIGHT, "error": None},
        {"response": RIGHT, "error": ""},
        {"response": RIGHT, "error": float("nan"), "values": float("nan")},
        {"response": RIGHT, "error": "the first attempt timed out"},
        {"response": f"So {RIGHT} and", "reasoning": "Let me see.", "finish_reason": "length"},
        {"response": RIGHT, "error": 1},
        batch(completion(RIGHT)),
        batch(completion(RIGHT), "200"),
        batch(responses_api(RIGHT)),
        {"custom_id": "a", "response": completion(RIGHT), "error": None},  # early versions of vLLM
    ],
)
def test_a_right_answer_is_right_however_it_was_saved(score, record):
    assert score(record) == ("ok", 1)


@pytest.mark.parametrize(
    "record",
    [
        {"response": None, "error": "HTTP 429"},
        {"response": "", "error": {"code": 500, "message": "Internal"}},
        {"response": [], "error": "timeout"},
        {"response": "[[10, ", "error": "connection reset"},
        {"response": "Failed: HTTP 400 for [[10, 20]]", "error": "HTTP 400"},
        {"values": None, "error": True},
        {"response": "The values are", "finish_reason": "stop", "error": "stream interrupted"},
        {"error": 503},
        {"response": None, "status": "ok", "error": "HTTP 429"},
        {"response": None, "status": "failed"},
        {"response": "Too many requests", "status": 429},
        {"values": [[10, 20]], "status": "request_failed"},
        {"response": {"error": {"message": "Overloaded"}}},
        {"response": "Failed to obtain answer via API."},
        {"response": "Error code: 429 - {'error': {'message': 'Limit [10, 20]'}}"},
        {"response": DRAFT, "finish_reason": "error"},
        batch({"error": {"message": "Rate limit"}}, 429),
        batch(None, 400, error={"message": "The prompt is too long"}),
        batch(completion(DRAFT, "abort")),
        batch(responses_api("", status="failed", error={"message": "Internal"})),
        {"custom_id": "a", "response": None, "error": {"code": "batch_expired", "message": "Too late"}},
    ],
)
def test_a_failed_request_is_never_an_answer(score, record):
    assert score(record) == ("request_failed", 0)


@pytest.mark.parametrize(
    ("record", "status"),
    [
        ({"values": None}, "no_answer"),
        ({"values": None, "error": 1.0}, "no_answer"),
        ({"response": "I see no chart.", "error": "None"}, "no_answer"),
        ({"values": [["cannot be read", "not in the chart"]]}, "no_answer"),
        ({"response": "I see no chart.", "status": "no_answer", "error": "no list found"}, "no_answer"),
        ({"response": "[[10, "}, "truncated"),
        ({"response": DRAFT, "finish_reason": "length"}, "truncated"),
        ({"response": DRAFT, "finish_reason": "max_tokens", "status": "ok"}, "truncated"),
        (batch(completion(DRAFT, "length")), "truncated"),
        (batch(completion(None, "length")), "truncated"),
        (
            batch(
                responses_api(DRAFT, status="incomplete", incomplete_details={"reason": "max_output_tokens"})
            ),
            "truncated",
        ),
        (batch(completion("", "content_filter")), "refused"),
        (batch(completion(None, refusal="I cannot help.")), "refused"),
        ({"status": "missing"}, "missing"),
    ],
)
def test_the_status_says_why_there_is_no_answer(score, record, status):
    assert score(record) == (status, 0)


@pytest.mark.parametrize(
    ("record", "status"),
    [
        ({"response": "Error: Request timed out."}, "request_failed"),
        ({"response": "ERROR: 429 Too Many Requests"}, "request_failed"),
        ({"response": "APIConnectionError: Connection error."}, "request_failed"),
        ({"response": "Error: the image shows no chart."}, "no_answer"),
        ({"response": None, "exception": "Timeout"}, "request_failed"),
        ({"response": "", "error_message": "HTTP 429"}, "request_failed"),
        ({"response": DRAFT, "stop_reason": "max_tokens"}, "truncated"),
        ({"response": DRAFT, "done_reason": "length"}, "truncated"),
        ({"response": RIGHT, "stop_reason": "</s>"}, "ok"),
        ({"response": anthropic(DRAFT, "max_tokens")}, "truncated"),
        ({"response": anthropic(RIGHT, "end_turn")}, "ok"),
        ({"response": gemini(DRAFT, "MAX_TOKENS")}, "truncated"),
        ({"response": gemini(RIGHT, "STOP")}, "ok"),
        ({"response": completion([{"type": "reasoning", "text": THOUGHT}, {"text": "[[10, 20]]"}])}, "ok"),
        ({"response": completion("", reasoning_details=[{"type": "reasoning.text", "text": RIGHT}])}, "ok"),
    ],
)
def test_other_clients_words_for_a_failure_a_cut_or_reasoning_are_understood(score, record, status):
    assert score(record) == (status, status == "ok")


@pytest.mark.parametrize(
    ("record", "status"),
    [
        ({"response": "", "success": False}, "request_failed"),
        ({"response": "The upstream is busy", "success": False}, "request_failed"),
        ({"response": "I see no chart.", "success": True}, "no_answer"),
        ({"response": RIGHT, "success": False}, "ok"),
        ({"response": "Too Many Requests", "status_code": 429}, "request_failed"),
        ({"response": None, "http_status": 503.0}, "request_failed"),
        ({"response": "I see no chart.", "status_code": 200}, "no_answer"),
        ({"response": {"success": False}}, "request_failed"),
        ({"response": {"code": 20012, "message": "No such model", "data": None}}, "request_failed"),
        ({"response": {"detail": "Not Found"}}, "request_failed"),
        ({"response": {"message": "I see no chart."}}, "no_answer"),
        ({"response": '{"error": {"message": "Slow down", "code": 429}}'}, "request_failed"),
        ({"response": '{"error": "I see no chart."}'}, "no_answer"),
    ],
)
def test_a_failure_without_an_error_key_is_still_a_failure(score, record, status):
    assert score(record) == (status, status == "ok")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text, word: {"response": json.dumps(completion(text, word))},
        lambda text, word: {"response": completion(text, word)["choices"][0]},
        lambda text, word: {"response": {"message": {"content": text}, "done_reason": word}},
        lambda text, word: {"response": {"text": text, "finish_reason": word, "stop_reason": None}},
        lambda text, word: {"response": text, "finish_reason": "stop", "native_finish_reason": word},
        lambda text, word: {"response": [text], "finish_reason": [word]},
        lambda text, word: {"response": text, "finish_reason": {"type": word}},
        lambda text, word: {"response": text, "stop_reason": word},
        lambda text, word: {"response": None, "reasoning_content": text, "finish_reason": word},
    ],
)
def test_a_finish_reason_counts_wherever_it_was_saved(score, saved):
    assert score(saved(DRAFT, "length")) == ("truncated", 0)
    assert score(saved(RIGHT, "stop")) == ("ok", 1)


def test_a_stop_token_is_no_finish_reason(score):
    assert score({"response": RIGHT, "stop_reason": "<|end_of_block|>"}) == ("ok", 1)


@pytest.mark.parametrize(
    "record",
    [
        {"response": "", "reasoning": RIGHT},
        {"response": {"role": "assistant", "content": None, "reasoning_content": RIGHT}},
        {"response": "", "reasoning": RIGHT, "finish_reason": "stop", "request_id": "a", "answer_hash": None},
    ],
)
def test_reasoning_that_is_not_scored_in_place_of_an_answer_is_warned_of(score, capsys, record):
    assert score(record) == ("no_answer", 0)
    assert "there is reasoning but no answer" in capsys.readouterr().err


def test_an_unknown_finish_reason_is_warned_of(score, capsys):
    assert score({"response": DRAFT, "finish_reason": "paused"}) == ("truncated", 0)
    assert "the finish reason 'paused' is unknown" in " ".join(capsys.readouterr().err.split())


def test_a_reply_replaces_a_failure_in_either_order(score):
    failed, right = {"error": "HTTP 429"}, {"response": RIGHT}
    assert score(failed, failed, right) == score(right, failed) == ("ok", 1)


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ({"sample_id": "b", "answer": [[1]]}, 'neither "values" nor "response"'),
        ({"sample_id": "b", "answer": [[1]], "status": "ok"}, 'neither "values" nor "response"'),
        ({"custom_id": "b", "body": {"messages": []}}, 'neither "values" nor "response"'),  # batch input
        ({"values": None}, "duplicate sample_id"),
        ({"sample_id": None, "id": "b", "values": None}, 'no "sample_id"'),
        ({"sample_id": "b", "response": [RIGHT, "I cannot say."]}, "2 replies"),
        ({"sample_id": "b", "response": {"choices": completion(RIGHT)["choices"] * 3}}, "3 replies"),
        ({"sample_id": "b", "response": [{"role": "user", "content": RIGHT}]}, "model's last turn"),
        ({"sample_id": "b", "response": {"object": "response", "status": "completed"}}, "Responses API"),
        ({"sample_id": "b", "request_id": "b/letter", "answer_hash": "1f", "response": "A"}, "judge's reply"),
    ],
)
def test_a_line_that_would_be_misscored_is_refused(score, second, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        score({"values": [[1]]}, second)
