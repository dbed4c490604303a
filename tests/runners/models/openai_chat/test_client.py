import time
from io import BytesIO

import pytest
from PIL import Image

from _chartbench.runners.models.catalog import resolve_models
from _chartbench.runners.options import RunOptions
from tests.runners.bench import lines
from tests.runners.loopback import CUT_BODY, HANG, RESET, TRICKLE, Response, completion, error

pytestmark = pytest.mark.slow

TRANSIENT_FAULTS = {
    "500": error(500),
    "gateway page": Response(b"<html>Server error</html>", 500, {"Content-Type": "text/html"}),
    "page as 200": Response(b"<html>Sign in [[1, 2]]</html>", 200, {"Content-Type": "text/html"}),
    "error as 200": error(200),
    "no choices": Response({"choices": []}),
    "no body": Response(b""),
    "broken JSON": Response(b'{"choices": [{"mess'),
    "network error": completion("[[1, 2]]", "network_error"),
    "aborted": completion("[[1, 2]]", "abort"),
    "reset": RESET,
    "cut body": CUT_BODY,
}


@pytest.mark.parametrize("fault", TRANSIENT_FAULTS.values(), ids=TRANSIENT_FAULTS)
def test_a_transient_fault_is_retried_and_never_taken_for_an_answer(bench, fault):
    bench.server.respond = lambda received: fault if received.number <= 3 else bench.truth(received)

    bench.run("--max-samples", 2, "--max-workers", 1, "--max-retries", 1)

    failed, answered = bench.response_log()
    assert (failed["response"], failed["attempts"], bool(failed["error"])) == (None, 2, True)
    assert (answered["response"], answered["attempts"]) == ('{"values": [[20, 40]]}', 2)


@pytest.mark.parametrize("fault", [HANG, TRICKLE])
def test_the_timeout_bounds_the_whole_attempt(bench, fault):
    bench.server.respond = lambda _: fault

    finished = bench.run("--max-samples", 1, "--max-retries", 0, "--timeout-seconds", 0.3)

    assert finished.code == 1
    assert bench.response_log()[0]["error"] == "Timeout: no reply within 0.3 s"


def test_a_request_that_the_server_rejects_is_not_retried(bench):
    bench.server.respond = lambda _: error(400, "Image too large")

    bench.run("--max-samples", 2)

    assert bench.asked == ["cb_1", "cb_2"]


def test_each_provider_gets_the_parameters_that_it_accepts(bench):
    bench.run(
        "--models", "gpt-5-mini-high,qwen2.5-vl-72b,openai:mine", "--max-samples", 1, "--max-workers", 1
    )

    bodies = [received.body for received in bench.server.requests]
    assert [{key: body[key] for key in body.keys() - {"messages"}} for body in bodies] == [
        {"model": "gpt-5-mini", "reasoning_effort": "high", "max_completion_tokens": 32768},
        {"model": "Qwen/Qwen2.5-VL-72B-Instruct", "temperature": 0, "max_tokens": 4096},
        {"model": "mine", "max_tokens": 4096},
    ]
    assert bench.server.requests[0].headers["content-type"] == "application/json"
    image = bodies[1]["messages"][0]["content"][0]["image_url"]
    assert (image["detail"], image["url"][:22]) == ("high", "data:image/png;base64,")


def test_a_constrained_model_sends_the_shape_of_the_answer(bench):
    bench.run("--models", "openai:mine+constrained", "--max-samples", 1)

    [received] = bench.server.requests
    values = received.body["response_format"]["json_schema"]["schema"]["properties"]["values"]
    assert (received.model, values["maxItems"], values["items"]["minItems"]) == ("mine", 1, 2)


def test_an_image_format_that_providers_refuse_is_sent_as_png(bench):
    Image.new("RGB", (4, 4), "teal").save(bench.image(bench.rows[0]), "TIFF")
    bench.server.respond = lambda _: completion("")

    bench.run("--max-samples", 1)

    sent = Image.open(BytesIO(bench.server.requests[0].images[0]))
    assert (sent.format, sent.getpixel((0, 0))) == ("PNG", (0, 128, 128))


def test_the_log_holds_all_that_the_server_said(bench):
    bench.server.respond = lambda _: completion("[[1, \ud83d", "length", reasoning_content="Hm. " * 99)

    bench.run("--max-samples", 1)

    [line] = bench.response_log()
    assert (line["response"], line["reasoning"], line["finish_reason"]) == (
        "[[1, \ufffd",
        "Hm. " * 99,
        "length",
    )
    assert (line["usage"]["output_tokens"], line["served_model"]) == (100, "served-2026")
    assert line["latency_seconds"] > 0


def test_a_proxy_that_cannot_be_used_is_bad_input(bench, monkeypatch):
    monkeypatch.setenv("all_proxy", f"socks://me:secret@127.0.0.1:{bench.server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    finished = bench.run()

    assert (finished.code, bench.asked) == (2, [])
    assert ("*_PROXY" in finished.stderr, "secret" in finished.stderr) == (True, False)


def test_odd_replies_get_their_own_status_and_keep_the_servers_word(bench):
    replies = {
        "cb_1": completion('First guess {"values": [[10, 20]]}, but let me', "MAX_TOKENS"),
        "cb_2": completion('{"values": [[20', "network_error"),
        "cb_3": error(400, "Inappropriate content.", code="data_inspection_failed"),
        "cb_4": completion(None, reasoning_content='{"values": [[40, 80]]}'),
        "cb_5": completion('First guess {"values": [[50, 100]]}, but let me', "tired"),
        "cb_6": completion('{"values": [[60, 120]]}', "tired"),
    }
    bench.server.respond = lambda received: replies[bench.sample(received)]

    finished = bench.run("--max-workers", 1, "--max-retries", 0, "--max-cost", 9, "--run-eval")

    statuses = [line["status"] for line in lines(bench.file("pred.jsonl"))]
    assert statuses == ["truncated", "request_failed", "refused", "ok", "truncated", "ok"]
    words = ["MAX_TOKENS", "network_error", "data_inspection_failed", "stop", "tired", "tired"]
    assert [line["provider_finish_reason"] for line in bench.response_log()] == words
    assert "1 of its replies: the server sent no answer, only reasoning" in finished.stderr
    assert "2 of its replies: the finish reason 'tired' is unknown" in finished.stderr


QUOTA = error(429, "You exceeded your current quota.", type="insufficient_quota")


@pytest.mark.parametrize("workers", [1, 4])
def test_insufficient_quota_is_a_throttle_if_another_request_was_accepted(bench, workers):
    def respond(received):
        if received.number in (2, 3, 4):
            return QUOTA
        time.sleep(0.3 * (received.number == 1))  # with several workers, the throttles come back first
        return bench.truth(received)

    bench.server.respond = respond

    assert bench.run("--max-workers", workers).code == 0


@pytest.mark.parametrize("workers", [1, 4])
def test_insufficient_quota_for_every_request_is_an_empty_balance(bench, workers):
    bench.server.respond = lambda _: QUOTA

    finished = bench.run("--max-workers", workers, "--max-wait", 30)

    assert "gpt-5.2 is stopped. HTTP 429" in finished.stderr


def test_a_server_that_rejects_max_tokens_gets_the_newer_name(bench, monkeypatch):
    message = "Unsupported parameter: 'max_tokens' is not supported with this model."
    rejection = error(400, message, code="unsupported_parameter", param="max_tokens")
    bench.server.respond = lambda received: (
        rejection if "max_tokens" in received.body else bench.truth(received)
    )
    monkeypatch.setenv("OPENAI_BASE_URL", f"{bench.server.url}/?api-version=preview")

    finished = bench.run("--models", "openai:gpt-5", "--max-workers", 1, "--max-retries", 0)

    assert finished.code == 0
    assert [received.body.get("max_completion_tokens") for received in bench.server.requests] == [
        None,
        *[4096] * 6,
    ]
    assert bench.server.requests[0].path == "/v1/chat/completions?api-version=preview"


@pytest.mark.parametrize(
    ("entry", "keywords", "seconds"),
    [
        ({}, {}, 120),
        ({"max_tokens": 24_096}, {}, 120 + 1000),
        ({}, {"max_tokens": 6096}, 120 + 100),
        ({"parameters": {"thinking_budget": 4000}}, {}, 120 + 200),
        ({"parameters": {"service_tier": "flex"}}, {}, 120 + 900),
        ({"max_tokens": 24_096, "timeout_seconds": 50}, {}, 50),
        ({"timeout_seconds": 50}, {"timeout_seconds": 7}, 7),
    ],
)
def test_the_timeout_fits_the_token_limit_unless_one_is_given(bench, entry, keywords, seconds):
    options = RunOptions.from_keywords(models="mine", registry=bench.write_registry(mine=entry), **keywords)

    assert resolve_models(options)[0].create().timeout_seconds == seconds


def test_a_transparent_image_is_sent_on_white_and_an_ordinary_one_unchanged(bench):
    Image.new("RGBA", (4, 4), (0, 0, 0, 0)).save(bench.image(bench.rows[0]))
    bench.server.respond = lambda _: completion("")

    bench.run("--max-samples", 2, "--max-workers", 1)

    first, second = (received.images[0] for received in bench.server.requests)
    assert Image.open(BytesIO(first)).getpixel((0, 0)) == (255, 255, 255)
    assert second == bench.image(bench.rows[1]).read_bytes()


def test_an_oversized_image_is_scaled_down(bench):
    Image.new("1", (8192, 1000)).save(bench.image(bench.rows[0]))
    bench.server.respond = lambda _: completion("")

    bench.run("--max-samples", 1)

    assert Image.open(BytesIO(bench.server.requests[0].images[0])).size == (4096, 500)
