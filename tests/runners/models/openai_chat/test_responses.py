import json
from email.utils import formatdate
from time import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from _chartbench.runners.contract import Failure, Finish, Reply, Usage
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
def test_the_servers_dialects_read_alike(message, finish, expected):
    reply = read(message, finish)

    assert (reply.text, reply.reasoning, reply.finish_reason) == expected


@pytest.mark.parametrize("message", [{}, {"content": None}, {"content": "", "reasoning": "First the"}])
def test_silence_is_an_answer_only_where_the_server_says_that_the_model_finished(message):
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


def test_a_pause_of_a_day_stops_the_model_instead_of_holding_a_worker():
    assert read_error(429, b"", {"retry-after": "86400"}).fatal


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
