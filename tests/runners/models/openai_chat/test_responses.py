import json
from email.utils import formatdate
from time import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from _chartbench.runners.contract import Cause, Failure, Finish, Reply, Usage
from _chartbench.runners.models.openai_chat.responses import read_completion, read_error


def read(message, finish="stop", **more):
    body = {"choices": [{"message": message, "finish_reason": finish}], **more}
    return read_completion(json.dumps(body).encode(), latency_seconds=1)


@pytest.mark.parametrize(
    ("message", "finish", "expected"),
    [
        ({"content": None}, "length", ("", None, Finish.LENGTH)),
        ({"content": "7", "reasoning": "so"}, None, ("7", "so", Finish.STOP)),
        ({"content": [{"type": "text", "text": "4"}, {"text": "2"}]}, "eos", ("42", None, Finish.STOP)),
        ({"content": None, "refusal": "No."}, "stop", ("No.", None, Finish.REFUSAL)),
        ({"content": ""}, "content_filter", ("", None, Finish.REFUSAL)),
    ],
)
def test_each_servers_response_format_gives_the_same_reply(message, finish, expected):
    reply = read(message, finish)

    assert (reply.text, reply.reasoning, reply.finish_reason) == expected


@pytest.mark.parametrize("message", [{}, {"content": None}])
def test_an_empty_reply_is_an_answer_only_where_the_server_says_that_the_model_finished(message):
    assert read(message, None).transient
    assert read(message, "stop").text == ""


@pytest.mark.parametrize("written", [520, 20])
def test_output_tokens_include_the_reasoning_however_the_server_counts(written):
    usage = {
        "prompt_tokens": 9,
        "completion_tokens": written,
        "completion_tokens_details": {"reasoning_tokens": 500},
    }

    assert read({"content": "7"}, usage=usage).usage == Usage(9, 520, 500)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after-ms": "250"}, 0.25),
        ({"retry-after": "soon"}, None),
        ({}, None),
    ],
)
def test_retry_after_is_read_in_seconds(headers, seconds):
    assert read_error(429, b"", headers).retry_after == seconds


def test_retry_after_may_be_a_date():
    failure = read_error(503, b"", {"retry-after": formatdate(time() + 100, usegmt=True)})

    assert failure.retry_after == pytest.approx(100, abs=10)


@pytest.mark.parametrize(
    ("words", "finish"),
    [
        (["stop", "STOP", "end_turn", "eos_token", "stop_sequence"], Finish.STOP),
        (["length", "MAX_TOKENS", "model_length", "repetition", "never_heard_of"], Finish.LENGTH),
        (["content_filter: PROHIBITED_CONTENT", "sensitive", "SAFETY", "refusal"], Finish.REFUSAL),
    ],
)
def test_a_finish_reason_is_translated_and_kept(words, finish):
    replies = [read({"content": "7"}, word) for word in words]

    assert [(each.finish_reason, each.provider_finish_reason) for each in replies] == [
        (finish, word) for word in words
    ]


@pytest.mark.parametrize("word", ["network_error", "insufficient_system_resource", "error", "abort"])
def test_a_reply_that_the_server_broke_off_is_a_billed_failure(word):
    failure = read({"content": "[[1, 2]]"}, word, usage={"prompt_tokens": 9, "completion_tokens": 5})

    assert (failure.transient, failure.provider_finish_reason, failure.usage) == (True, word, Usage(9, 5))


@pytest.mark.parametrize(("finish", "text"), [("stop", "[[7]]"), ("length", ""), ("content_filter", "")])
def test_reasoning_stands_for_a_missing_answer_only_if_the_model_finished(finish, text):
    assert read({"content": None, "reasoning_content": "[[7]]"}, finish).text == text


@pytest.mark.parametrize(
    ("stated", "native", "expected", "word"),
    [
        ("stop", "MAX_TOKENS", Finish.LENGTH, "MAX_TOKENS"),
        (None, "max_output_tokens", Finish.LENGTH, "max_output_tokens"),
        ("stop", "network_error", "transient", "network_error"),
        ("stop", "PROHIBITED_CONTENT", Finish.REFUSAL, "PROHIBITED_CONTENT"),
        ("stop", "end_turn", Finish.STOP, "stop"),
        ("stop", "never_heard_of", Finish.STOP, "stop"),
        ("length", "completed", Finish.LENGTH, "length"),
    ],
)
def test_a_gateways_stop_does_not_hide_the_providers_finish_reason(stated, native, expected, word):
    choice = {"message": {"content": "7"}, "finish_reason": stated, "native_finish_reason": native}

    result = read(None, choices=[choice])

    assert (meaning(result), result.provider_finish_reason) == (expected, word)


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({"success": False}, "transient"),
        ({"success": False, "code": 401, "msg": "The token has expired"}, "fatal"),
        ({"error": {"code": 502, "message": "Upstream error"}}, Cause.UNAVAILABLE),
        ({"success": True, "error": {"code": None, "message": ""}}, Finish.STOP),
        ({"error": {"code": 0, "message": "success"}}, Finish.STOP),
    ],
)
def test_a_completion_in_a_body_that_reports_a_failure_is_no_reply(more, expected):
    assert meaning(read({"content": "The service is busy."}, **more)) == expected


def test_a_filtered_choice_needs_no_message():
    assert read(None, "content_filter").finish_reason is Finish.REFUSAL


def test_reasoning_that_is_only_in_the_total_is_output():
    usage = {"prompt_tokens": 9, "completion_tokens": 20, "total_tokens": 529}

    assert read({"content": "7"}, usage=usage).usage == Usage(9, 520, 500)


def meaning(result):
    if isinstance(result, Reply):
        return result.finish_reason
    return "fatal" if result.fatal else result.cause or "transient" if result.transient else "failed"


@pytest.mark.parametrize(
    ("status", "error", "expected"),
    [
        (400, {"code": "content_policy_violation"}, Finish.REFUSAL),
        (400, {"code": "data_inspection_failed"}, Finish.REFUSAL),
        (400, {"code": "content_filter"}, Finish.REFUSAL),
        (403, {"message": 'Your input was flagged for "x"', "metadata": {"reasons": ["x"]}}, Finish.REFUSAL),
        (403, {"message": "Request blocked", "metadata": {"patterns": ["x"]}}, "failed"),
        (403, {"message": "Your account was flagged"}, "fatal"),
        (400, {"code": "Arrearage"}, "fatal"),
        (400, {"message": "API key not valid.", "status": "INVALID_ARGUMENT"}, "fatal"),
        (400, {"message": "Unable to process input image.", "status": "INVALID_ARGUMENT"}, "failed"),
        (402, {"message": "Insufficient credits"}, "fatal"),
        (429, {"type": "insufficient_quota", "message": "Allocated quota exceeded"}, Cause.THROTTLED),
        (429, {"type": "insufficient_quota", "message": "You exceeded your current quota"}, Cause.THROTTLED),
        (429, {"type": "insufficient_quota", "message": "See https://platform.openai.com/docs"}, "fatal"),
        (429, {"message": "Request too large for gpt-5.2 on tokens per min"}, "failed"),
        (200, {"code": 429}, Cause.THROTTLED),
        (503, {}, Cause.UNAVAILABLE),
        (500, {}, "transient"),
    ],
)
@pytest.mark.parametrize("wrap", [lambda body: body, lambda body: [body]], ids=["plain", "in a list"])
def test_each_providers_errors_are_understood(status, error, expected, wrap):
    assert meaning(read_error(status, json.dumps(wrap({"error": error})).encode(), {})) == expected


def test_a_402_with_retry_after_is_a_throttle():
    assert read_error(402, b"", {"retry-after": "5"}).cause is Cause.THROTTLED


_KEYS = st.sampled_from(["choices", "message", "content", "usage", "prompt_tokens", "error", "code", "text"])
_BODIES = st.recursive(
    st.none() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner, max_size=3),
)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(_BODIES, _BODIES)
def test_no_body_raises(body, message):
    assert isinstance(read_completion(json.dumps(body).encode(), latency_seconds=1), Reply | Failure)
    assert isinstance(read(message, usage=body), Reply | Failure)
