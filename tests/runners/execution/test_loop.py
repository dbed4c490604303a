import socket
import threading
import time
from contextlib import ExitStack

import pytest

from tests.runners.loopback import HANG, Loopback, Response, completion, error


def test_workers_are_shared_by_the_hosted_models_and_all_used(bench):
    three_at_once = threading.Barrier(3, timeout=30)

    def respond(received):
        three_at_once.wait()
        return bench.truth(received)

    bench.server.respond = respond

    assert bench.run("--models", "gpt-5.2,gpt-5", "--max-workers", 3).code == 0
    assert bench.server.most_in_flight == 3


def test_requests_go_chart_by_chart_across_the_models(bench):
    bench.run("--models", "gpt-5.2,gpt-5", "--max-workers", 1, "--max-samples", 2, "--repeats", 2)

    order = [(bench.sample(received), received.model) for received in bench.server.requests]
    assert order == [("cb_1", "gpt-5.2"), ("cb_1", "gpt-5"), ("cb_2", "gpt-5.2"), ("cb_2", "gpt-5")] * 2


@pytest.mark.parametrize("retries", [0, 3])
def test_a_failing_request_is_sent_once_and_then_max_retries_times(bench, retries):
    bench.server.respond = lambda _: error(500)

    finished = bench.run("--max-samples", 1, "--max-retries", retries)

    assert (finished.code, len(bench.asked)) == (1, retries + 1)
    assert [line["attempts"] for line in bench.response_log()] == [retries + 1]


def test_a_retry_waits_as_long_as_the_server_asks(bench):
    busy = error(429, headers={"Retry-After": "0.3"})
    bench.server.respond = lambda received: busy if received.number == 1 else bench.truth(received)

    assert bench.run("--max-samples", 1).code == 0
    first, second = bench.server.requests
    assert second.time - first.time >= 0.3


@pytest.mark.parametrize(
    "refusal",
    [
        error(401, "Incorrect API key"),
        error(404, "No such model", code="model_not_found"),
        error(429, "No credit", type="insufficient_quota"),
        Response({"code": 20012, "message": "Model does not exist.", "data": None}, 400),
        Response({"code": 30001, "message": "Balance is insufficient", "data": None}, 403),
    ],
)
def test_a_model_that_cannot_work_stops_at_once_and_the_others_go_on(bench, refusal):
    bench.server.respond = lambda received: refusal if received.model == "gpt-5" else bench.truth(received)

    finished = bench.run("--models", "gpt-5,gpt-5.2", "--max-workers", 1)

    models = [received.model for received in bench.server.requests]
    assert (finished.code, models.count("gpt-5"), models.count("gpt-5.2")) == (1, 1, 6)
    assert "gpt-5 is incomplete: of 6 requests, 1 failed, 5 not asked. HTTP 4" in finished.stderr


def test_max_cost_counts_the_whole_run_and_stops_it_resumably(bench):
    registry = bench.write_registry(dear={"prices": {"input": 500, "output": 5000}})  # $1 a reply
    flags = ["--registry", registry, "--models", "dear", "--max-workers", 1, "--max-cost"]

    stopped = bench.run(*flags, 1.5)
    assert (stopped.code, bench.asked) == (1, ["cb_1", "cb_2"])
    assert "$2.00 spent" in stopped.stderr
    assert "leave it out, as the next line does" in stopped.stderr.splitlines()[-2]
    assert "--max-cost" not in stopped.stderr.splitlines()[-1]  # the command that finishes the run

    assert (bench.run(*flags, 1.5).code, bench.asked) == (1, [])
    assert (bench.run(*flags, 6).code, len(bench.asked)) == (0, 4)


def test_max_cost_stops_a_model_whose_spending_cannot_be_counted(bench):
    bench.server.respond = lambda received: bench.truth(received, tokens=None)

    finished = bench.run("--max-workers", 1, "--max-cost", 100)

    assert (finished.code, bench.asked) == (1, ["cb_1"])
    assert "no token usage" in finished.stderr


def test_timed_out_attempts_count_against_max_cost_also_after_a_resume(bench):
    registry = bench.write_registry(dear={"prices": {"input": 0, "output": 1000}, "max_tokens": 1000})
    flags = ["--registry", registry, "--models", "dear", "--max-workers", 1, "--max-cost", 1.5]
    bench.server.respond = lambda _: HANG

    stopped = bench.run(*flags, "--timeout-seconds", 0.1)

    assert [line["attempts"] for line in bench.response_log(model="dear")] == [2]
    assert "$2.00 spent" in stopped.stderr  # twice the token limit
    assert (bench.run(*flags).code, bench.asked) == (1, [])


def test_a_throttled_model_holds_no_worker_and_is_stopped_resumably(bench):
    def respond(received):
        return (
            error(429, headers={"Retry-After": "0.2"}) if received.model == "gpt-5" else bench.truth(received)
        )

    bench.server.respond = respond
    flags = ["--models", "gpt-5,gpt-5.2", "--max-workers", 1]

    finished = bench.run(*flags, "--max-wait", 0.5)

    assert (finished.code, "gpt-5 is stopped" in finished.stderr, "--max-wait" in finished.stderr) == (
        1,
        True,
        True,
    )
    assert [line["error"] for line in bench.response_log()] == [None] * 6
    bench.server.respond = bench.truth
    assert (bench.run(*flags).code, len(bench.asked)) == (0, 6)


def test_other_models_finish_while_one_is_paused(bench):
    pause = error(429, headers={"Retry-After": "1"})
    bench.server.respond = lambda received: pause if received.number == 1 else bench.truth(received)

    assert bench.run("--models", "gpt-5,gpt-5.2", "--max-workers", 1).code == 0

    assert [received.model for received in bench.server.requests[:3]] == ["gpt-5", "gpt-5.2", "gpt-5.2"]


@pytest.mark.parametrize("rejection", [error(429), error(503), error(500)])
def test_waiting_for_the_server_uses_up_no_retries(bench, rejection):
    bench.server.respond = lambda received: rejection if 1 < received.number < 10 else bench.truth(received)

    assert bench.run("--max-retries", 1, "--max-workers", 1).code == 0


def test_a_server_that_restarts_is_waited_for(bench, monkeypatch):
    reply = Response(completion("[[1, 2]]").body, headers={"Connection": "close"})

    def restart(port):
        first.__exit__()
        time.sleep(0.3)
        servers.enter_context(Loopback(lambda _: reply, port))

    def respond(_):
        first.shutdown()
        restarting.start()
        return reply

    with ExitStack() as servers:
        first = servers.enter_context(Loopback(respond))
        restarting = threading.Thread(target=restart, args=[first.server_port])
        monkeypatch.setenv("OPENAI_BASE_URL", first.url)
        finished = bench.run("--max-workers", 1, "--max-retries", 1)
        restarting.join()

    assert (finished.code, "no request gets through" in finished.stderr) == (0, True)


def test_an_address_that_has_never_answered_is_not_waited_for(bench, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{unused.getsockname()[1]}/v1")
        finished = bench.run("--repeats", 3, "--max-workers", 1, "--max-wait", 30)

    assert "of 18 requests, 8 failed, 10 not asked. Its address has never answered" in finished.stderr
