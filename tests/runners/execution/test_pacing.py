"""The pacer against simulated servers, on a clock that jumps from event to event."""

import heapq
import math
import random
from collections import Counter
from dataclasses import dataclass, field
from functools import partial

import pytest

from _chartbench.runners.contract import Cause, Failure, Reply
from _chartbench.runners.execution.pacing import Pacer, Ticket, backoff
from _chartbench.runners.options import Limits
from tests.runners.rate_limits import FixedWindow, SlidingWindow, TokenBucket

REPLY = Reply(text="")
ERROR = Failure("HTTP 500", transient=True)
UNAVAILABLE = Failure("HTTP 503", transient=True, cause=Cause.UNAVAILABLE)
NO_CONNECTION = Failure("Refused", transient=True, cause=Cause.NO_CONNECTION)
TIMEOUT = Failure("Timeout", transient=True, cause=Cause.TIMEOUT)


def throttle(retry_after=None):
    return Failure("HTTP 429", transient=True, retry_after=retry_after, cause=Cause.THROTTLED)


@dataclass
class Simulated:
    sent: list = field(default_factory=list)  # (time, job)
    failed: list = field(default_factory=list)
    answered: int = 0
    seconds: float = 0.0
    stop_reason: str | None = None


def simulate(server, jobs=360, *, workers=4, reply_seconds=0.5, **limits):
    """`server(time, job)` gives each result."""
    pacer = Pacer(Limits(**limits), batch_size=1, concurrency=workers)
    pacer.add([Ticket(job, job) for job in range(jobs)])
    run, now, arrivals, chance = Simulated(), 0.0, [], random.Random(0)
    while not pacer.stop_reason and (arrivals or pacer.next_time() < math.inf):
        if arrivals and arrivals[0][0] <= max(now, pacer.next_time()):
            now, _, call, result = heapq.heappop(arrivals)
            for ticket, final in pacer.finish(call, [result], now):
                run.answered += final is REPLY
                run.failed += [ticket.job] * (final is not REPLY)
        else:
            now = max(now, pacer.next_time())
            call = pacer.take(now)
            run.sent.append((now, call.tickets[0].job))
            result = server(*run.sent[-1])
            latency = (reply_seconds if result is REPLY else 0.02) * chance.uniform(0.5, 1.5)
            heapq.heappush(
                arrivals, (now + (120 if result is TIMEOUT else latency), call.number, call, result)
            )
    run.seconds, run.stop_reason = now, pacer.stop_reason
    return run


def limited(limit, *, retry_after=False):
    def server(now, _):
        wait = limit.wait(now)
        return throttle(math.ceil(wait) if retry_after else None) if wait else REPLY

    return server


@pytest.mark.parametrize("kind", [FixedWindow, SlidingWindow, TokenBucket, partial(TokenBucket, burst=1)])
@pytest.mark.parametrize("workers", [4, 32])
@pytest.mark.parametrize("retry_after", [False, True])
def test_a_run_reaches_85_percent_of_the_allowed_rate_with_few_throttles(kind, workers, retry_after):
    run = simulate(limited(kind(60, 60), retry_after=retry_after), workers=workers, max_retries=1)

    assert run.answered == 360
    assert run.seconds <= 360 / 0.85
    assert len(run.sent) <= 1.5 * 360


def test_a_run_speeds_up_again_when_the_limit_is_lifted():
    slow = limited(TokenBucket(60, 60, burst=1))

    run = simulate(lambda now, job: slow(now, job) if now < 60 else REPLY, 1000, workers=32)

    assert run.seconds < 60 + 40  # at the old rate it would take 1,000 s


@pytest.mark.parametrize("share", [0.1, 0.3])
@pytest.mark.parametrize("retry_after", [None, 1])
def test_random_throttles_do_not_slow_a_run_ever_further(share, retry_after):
    chance = random.Random(0)

    run = simulate(lambda *_: throttle(retry_after) if chance.random() < share else REPLY, reply_seconds=1)

    pauses = (len(run.sent) - 360) * (retry_after or 0)
    assert run.seconds < 2.5 * (360 / 4 + pauses)


def test_one_long_throttle_leaves_no_slowness_behind():
    run = simulate(lambda now, _: throttle() if 1 < now < 121 else REPLY, workers=32)

    assert run.seconds < 121 + 5 + 10  # the longest pause, and 12 rounds of replies


@pytest.mark.parametrize("failure", [throttle(30), Failure("HTTP 503", transient=True, retry_after=30)])
def test_nothing_is_sent_before_retry_after_has_passed(failure):
    run = simulate(lambda now, _: failure if now < 10 else REPLY)

    assert run.answered == 360
    assert not [time for time, _ in run.sent if 1 < time < 30]


@pytest.mark.parametrize("failure", [UNAVAILABLE, ERROR, NO_CONNECTION, TIMEOUT])
@pytest.mark.parametrize(("workers", "reply_seconds"), [(1, 0.5), (4, 0.5), (32, 0.5), (32, 20)])
def test_an_outage_costs_few_requests_and_fails_none(failure, workers, reply_seconds):
    def server(now, _):
        return failure if 0 < now - 2 * reply_seconds < 120 else REPLY

    run = simulate(server, workers=workers, reply_seconds=reply_seconds, max_retries=1)

    assert run.answered == 360
    assert len(run.sent) <= 360 + 2 * workers + 60


@pytest.mark.parametrize("jobs", [1, 3])
def test_an_outage_is_waited_out_for_the_last_requests_too(jobs):
    assert simulate(lambda now, _: UNAVAILABLE if now < 120 else REPLY, jobs).answered == jobs


@pytest.mark.parametrize("failure", [ERROR, UNAVAILABLE, TIMEOUT])
@pytest.mark.parametrize("workers", [1, 4, 32])
def test_a_request_that_fails_while_others_pass_gets_its_retries_and_no_more(failure, workers):
    bad = list(range(2, 360, 18))

    run = simulate(lambda _, job: failure if job in bad else REPLY, workers=workers)

    assert sorted(run.failed) == bad
    assert Counter(job for _, job in run.sent if job in bad) == dict.fromkeys(bad, 3)


def test_many_bad_requests_in_a_row_do_not_stop_the_model():
    run = simulate(lambda _, job: ERROR if 10 <= job < 30 else REPLY)

    assert (sorted(run.failed), run.answered) == (list(range(10, 30)), 340)


def test_a_request_that_is_always_throttled_holds_up_no_others():
    assert simulate(lambda _, job: throttle() if job == 0 else REPLY).answered == 359


@pytest.mark.parametrize("failure", [throttle(), UNAVAILABLE])
def test_the_model_is_stopped_after_max_wait_without_a_reply(failure):
    run = simulate(lambda now, _: failure if now > 10 else REPLY)

    assert run.seconds == pytest.approx(10 + 600, abs=1)
    assert (run.failed, run.stop_reason) == ([], f"No reply for 600 s (`max_wait`). {failure.message}")


def test_a_pause_beyond_max_wait_stops_the_model_at_once():
    run = simulate(lambda *_: throttle(86_400))

    assert (run.seconds < 1, "pause of 86,400 s" in run.stop_reason) == (True, True)


@pytest.mark.parametrize("failure", [throttle(30), UNAVAILABLE])
def test_without_retries_nothing_waits(failure):
    run = simulate(lambda *_: failure, 40, max_retries=0)

    assert (len(run.sent), len(run.failed), run.seconds < 1) == (40, 40, True)


@pytest.mark.parametrize("workers", [1, 4, 32])
def test_an_address_that_has_never_answered_is_given_up_in_seconds(workers):
    run = simulate(lambda *_: NO_CONNECTION, workers=workers)

    assert (run.seconds < 16, "never answered" in run.stop_reason) == (True, True)


def test_the_backoff_doubles_up_to_a_minute():
    assert 0.5 <= backoff(1, None) <= 0.625
    assert 4 <= backoff(4, 1) <= 5
    assert 60 <= backoff(5000, None) <= 75
