from io import BytesIO

import pytest
from PIL import Image

from tests.runners.loopback import CUT_BODY, HANG, RESET, TRICKLE, Response, completion, error

pytestmark = pytest.mark.slow

PASSING_FAULTS = {
    "429": error(429),
    "500": error(500),
    "gateway page": Response(b"<html>Bad gateway</html>", 502, {"Content-Type": "text/html"}),
    "page as 200": Response(b"<html>Sign in [[1, 2]]</html>", 200, {"Content-Type": "text/html"}),
    "error as 200": error(200),
    "no choices": Response({"choices": []}),
    "no body": Response(b""),
    "broken JSON": Response(b'{"choices": [{"mess'),
    "aborted": completion("[[1, 2]]", "abort"),
    "reset": RESET,
    "cut body": CUT_BODY,
}


@pytest.mark.parametrize("fault", PASSING_FAULTS.values(), ids=PASSING_FAULTS)
def test_a_passing_fault_is_retried_and_never_taken_for_an_answer(bench, fault):
    bench.server.respond = lambda received: fault if received.number <= 3 else bench.truth(received)

    bench.run("--max-samples", 2, "--max-workers", 1, "--max-retries", 1)

    failed, answered = bench.record()
    assert (failed["response"], failed["attempts"], bool(failed["error"])) == (None, 2, True)
    assert (answered["response"], answered["attempts"]) == ('{"values": [[20, 40]]}', 2)


@pytest.mark.parametrize("fault", [HANG, TRICKLE])
def test_the_timeout_bounds_the_whole_attempt(bench, fault):
    bench.server.respond = lambda _: fault

    finished = bench.run("--max-samples", 1, "--max-retries", 0, "--timeout-seconds", 0.3)

    assert finished.code == 1
    assert bench.record()[0]["error"] == "Timeout: no reply within 0.3 s"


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


def test_the_record_holds_all_that_the_server_said(bench):
    bench.server.respond = lambda _: completion("[[1, \ud83d", "length", reasoning_content="Hm. " * 99)

    bench.run("--max-samples", 1)

    [line] = bench.record()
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
