"""Pacing: retries, rate limits and outages. It decides when a model's next request may be sent.

Nothing here sleeps or reads a clock. The request loop passes in the time, in seconds.
"""

import heapq
import math
import random
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from _chartbench.errors import option
from _chartbench.runners.contract import Cause, Failure, Reply
from _chartbench.runners.options import Limits

FIRST_BACKOFF_SECONDS = 0.5
LONGEST_BACKOFF_SECONDS = 60

_SHORTEST_PAUSE_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 5.0  # between two probes, unless the server asks for more
_PAUSE_SHARE = 0.25  # of the time already waited, which bounds the time lost after the server recovers
_SPEED_UP_CALLS = 25  # the interval falls to 1/e after this many calls, and to 2% after twice as many
_CAREFUL_SPEED_UP_SECONDS = 30  # where a throttle costs up to a second, as Retry-After is rounded up
_BURST_CALLS = 8  # accepted without spacing, to show that the server takes bursts
_OUTAGE_CALLS = 4  # fewer failures in a row may be due to the requests themselves
_UNANSWERED_CALLS = 8  # failed for good, before an address that has never answered is given up

_JITTER = random.Random()  # not the global stream, which a training program may have seeded

JobT = TypeVar("JobT")


@dataclass(slots=True, eq=False)
class Ticket(Generic[JobT]):
    """A job in a model's queue, and its attempts so far."""

    job: JobT
    place: int  # in the order of the whole run
    attempts: int = 0
    retries_used: int = 0
    failures: list[Failure] = field(default_factory=list)
    first_failed_call: int | None = None  # throttles aside


@dataclass(frozen=True, slots=True)
class Call(Generic[JobT]):
    """One call of a model's `answer`."""

    number: int  # from 1, in the order of sending
    sent_at: float
    tickets: Sequence[Ticket[JobT]]


class Pacer(Generic[JobT]):
    """One model's queue, and what happens after a transient failure.

    A failure of one request is retried `max_retries` times. A throttle, or an outage, pauses the whole
    model instead, and uses up no retries. It is an outage when as many requests have failed as can be in
    flight, and no later call has got through. Probes are then sent one at a time, until one gets through.
    """

    def __init__(self, limits: Limits, *, batch_size: int, concurrency: int) -> None:
        self.stop_reason: str | None = None
        self._limits = limits
        self._batch_size = batch_size
        self._concurrency = concurrency
        self._outage_size = max(_OUTAGE_CALLS, concurrency) * batch_size  # failed requests
        self._queue: deque[Ticket[JobT]] = deque()
        self._backing_off: list[tuple[float, int, Ticket[JobT]]] = []  # a heap, by when each is due
        self._in_flight: set[int] = set()
        self._calls = 0
        self._unsent = 0
        self._rate = RateLimiter()
        self._paused_until = -math.inf
        self._waiting_since: float | None = None  # the first throttle or outage since the last reply
        self._last_through = 0  # the latest call that got through
        self._unexplained: set[Ticket[JobT]] = set()  # failed, and no later call has got through
        self._outage_call: int | None = None  # the first call of the current outage
        self._probe: int | None = None
        self._has_answered = False
        self._unanswered = 0

    @property
    def in_outage(self) -> bool:
        return self._outage_call is not None

    @property
    def next_place(self) -> int:
        return self._queue[0].place if self._queue else self._backing_off[0][1]

    def add(self, tickets: Sequence[Ticket[JobT]]) -> None:
        self._queue.extend(tickets)
        self._unsent += len(tickets)

    def next_time(self) -> float:
        """When `take` may be called. Infinite if nothing is queued, or a call in flight must end first."""
        if len(self._in_flight) >= self._concurrency or (self.in_outage and self._probe in self._in_flight):
            return math.inf
        due = -math.inf if self._queue else self._backing_off[0][0] if self._backing_off else math.inf
        return max(due, self._paused_until, self._rate.next_time)

    def take(self, now: float) -> Call[JobT]:
        while self._backing_off and self._backing_off[0][0] <= now:
            self._requeue(heapq.heappop(self._backing_off)[2])
        tickets = [self._queue.popleft() for _ in range(min(self._batch_size, len(self._queue)))]
        for ticket in tickets:
            self._unsent -= not ticket.attempts
            ticket.attempts += 1
        self._calls += 1
        self._in_flight.add(self._calls)
        self._probe = self._calls if self.in_outage else None
        self._rate.sent(now)
        return Call(self._calls, now, tickets)

    def finish(
        self, call: Call[JobT], results: Sequence[Reply | Failure], now: float
    ) -> list[tuple[Ticket[JobT], Reply | Failure]]:
        """Take a call's results. Returns those that are final, and queues the other jobs again."""
        self._in_flight.remove(call.number)
        transient = [each for each in results if isinstance(each, Failure) and each.transient]
        if len(transient) < len(results):
            self._got_through(call)
        self._has_answered |= any(
            each.cause not in (Cause.NO_CONNECTION, Cause.TIMEOUT) for each in transient
        )
        final = []
        for ticket, result in zip(call.tickets, results, strict=True):
            if isinstance(result, Failure):
                ticket.failures.append(result)
            if not (isinstance(result, Failure) and self._will_retry(call, ticket, result, now)):
                final.append((ticket, result))
        if transient and self._limits.max_retries:
            self._pause(call, transient, now)
        if transient:
            self._check_stop(call, transient, len(final), now)
        return final

    def drain(self) -> list[Ticket[JobT]]:
        """Empty the queue. Returns the tickets that have been attempted."""
        waiting = [*self._queue, *(ticket for _, _, ticket in self._backing_off)]
        self._queue.clear()
        self._backing_off.clear()
        self._unsent = 0
        return [ticket for ticket in waiting if ticket.failures]

    def _got_through(self, call: Call[JobT]) -> None:
        self._has_answered = True
        self._waiting_since = None
        self._last_through = max(self._last_through, call.number)
        self._unexplained = set(filter(self._is_unexplained, self._unexplained))
        if self._outage_call is not None and call.number >= self._outage_call:
            self._outage_call, self._paused_until = None, -math.inf

    def _is_unexplained(self, ticket: Ticket[JobT]) -> bool:
        return (ticket.first_failed_call or 0) > self._last_through

    def _will_retry(self, call: Call[JobT], ticket: Ticket[JobT], failure: Failure, now: float) -> bool:
        if not (failure.transient and self._limits.max_retries):
            return False
        if failure.cause is not Cause.THROTTLED:
            ticket.first_failed_call = ticket.first_failed_call or call.number
            if self._has_answered and self._is_unexplained(ticket):
                self._unexplained.add(ticket)
                self._detect_outage(call, failure)
        if failure.cause is Cause.THROTTLED or self.in_outage:
            self._requeue(ticket)
            return True
        if ticket.retries_used >= self._limits.max_retries:
            return False
        ticket.retries_used += 1
        due = now + backoff(ticket.retries_used, failure.retry_after)
        if self._has_answered:
            heapq.heappush(self._backing_off, (due, ticket.place, ticket))
        else:  # the address may be wrong, so no further request is tried meanwhile
            self._queue.appendleft(ticket)
            self._paused_until = max(self._paused_until, due)
        return True

    def _detect_outage(self, call: Call[JobT], failure: Failure) -> None:
        needed = self._outage_size
        if not self._unsent and call.number == self._calls:  # no other request is left to test the server
            needed = 1 if failure.cause in (Cause.UNAVAILABLE, Cause.NO_CONNECTION) else _OUTAGE_CALLS
        if not self.in_outage and len(self._unexplained) >= needed:
            self._outage_call = min(ticket.first_failed_call or 0 for ticket in self._unexplained)
            for ticket in self._unexplained:
                ticket.retries_used = 0

    def _requeue(self, ticket: Ticket[JobT]) -> None:
        """Queue a failed job again, behind enough others to show whether the whole server is down.

        It goes further back after each attempt, so that a job that always fails does not delay the rest.
        """
        distance = self._outage_size * 4 ** min(ticket.attempts - 1, 16)
        self._queue.insert(min(distance, len(self._queue)), ticket)

    def _pause(self, call: Call[JobT], failures: Sequence[Failure], now: float) -> None:
        throttled = any(failure.cause is Cause.THROTTLED for failure in failures)
        if not (throttled or self.in_outage):
            return
        if self._waiting_since is None:
            self._waiting_since = now
        deadline = self._waiting_since + self._limits.max_wait
        asked = _longest_retry_after(failures)
        if throttled:
            self._rate.throttled(call.sent_at, now, asked, latest=deadline)
        else:
            pause = max(asked, FIRST_BACKOFF_SECONDS, _probe_pause(now - self._waiting_since))
            self._paused_until = max(self._paused_until, min(now + pause, deadline))

    def _check_stop(self, call: Call[JobT], failures: Sequence[Failure], given_up: int, now: float) -> None:
        max_wait, name, message = self._limits.max_wait, option("max_wait"), failures[0].message
        waited = 0.0 if self._waiting_since is None else now - self._waiting_since
        self._unanswered += bool(given_up)
        is_oldest = all(call.number < other for other in self._in_flight)  # an older one may yet be answered
        if not self._has_answered and self._unanswered >= _UNANSWERED_CALLS and is_oldest:
            self.stop_reason = f"Its address has never answered. {message}"
        elif self._waiting_since is not None and now >= self._waiting_since + max_wait:
            self.stop_reason = f"No reply for {max_wait:,g} s ({name}). {message}"
        elif (asked := _longest_retry_after(failures)) > max_wait - waited:
            self.stop_reason = (
                f"The server asks for a pause of {asked:,.0f} s, which passes {name}. {message}"
            )


@dataclass(frozen=True, slots=True)
class _Throttle:
    time: float
    latency: float
    retry_after: float


@dataclass(slots=True)
class _Cycle:
    """The calls from the end of one wait to the end of the next."""

    start: float
    accepted: int = 0  # sent, and not throttled so far
    seconds: float = 0.0  # known once its wait has ended

    @property
    def interval(self) -> float:
        """An upper bound on the interval that the server allows, for a window as for a token bucket."""
        return self.seconds / self.accepted if self.accepted else 0.0


class RateLimiter:
    """Learns the rate that a server allows from its throttles alone, as few servers state it.

    After a pause, calls are spaced by the shorter interval of the last two cycles, since one long wait
    proves no limit. The interval then shrinks, slowly at first, until the next throttle.
    """

    def __init__(self) -> None:
        self.next_time = -math.inf
        self._interval = 0.0  # after the last pause
        self._speed_up_calls: float = _SPEED_UP_CALLS
        self._throttle: _Throttle | None = None  # the one that began the current pause
        self._wait_start: float | None = None  # the first throttle since a call was accepted
        self._current: _Cycle | None = None  # since the last pause
        self._last = _Cycle(0.0)  # the last one with an accepted call
        self._earlier_interval = 0.0  # of the cycle before that
        self._shortest_interval = math.inf

    def sent(self, now: float) -> None:
        probing = 0.0  # time for a throttle to come back, before the other workers follow
        if self._throttle and self._current:
            probing = min(_SHORTEST_PAUSE_SECONDS + 2 * self._throttle.latency, FIRST_BACKOFF_SECONDS)
            self._resume(self._current, self._throttle, now)
            self._current = self._throttle = None
        self._current = self._current or _Cycle(now)
        self._current.accepted += 1
        self.next_time = now + max(probing, self._interval_after(self._current.accepted))

    def throttled(self, sent_at: float, now: float, retry_after: float, *, latest: float) -> None:
        """Pause for `retry_after` or, if that is 0, for a guess; but not beyond the time `latest`."""
        pause, cycle = retry_after, self._current
        if cycle and sent_at >= cycle.start:
            cycle.accepted -= 1
            if not self._throttle:
                self._throttle = _Throttle(now, now - sent_at, retry_after)
                self.next_time = now
            waited = 0.0 if cycle.accepted or self._wait_start is None else now - self._wait_start
            pause = pause or _probe_pause(max(waited, self._interval))
        elif sent_at >= self._last.start and self._last.accepted > 1:  # it took longer than the pause
            self._last.accepted -= 1
        self.next_time = max(self.next_time, min(now + pause, latest))

    def _interval_after(self, calls: int) -> float:
        return self._interval * math.exp(-((calls / self._speed_up_calls) ** 2))

    def _resume(self, cycle: _Cycle, throttle: _Throttle, now: float) -> None:
        if cycle.accepted or self._wait_start is None:  # else the same wait goes on
            self._wait_start = throttle.time
            self._replace_last(cycle)
        self._last.seconds = now - self._last.start
        bound = min(self._earlier_interval, self._last.interval, _LONGEST_PAUSE_SECONDS)
        too_short = self._interval_after(cycle.accepted)
        self._interval, self._speed_up_calls = bound, _SPEED_UP_CALLS
        if not (bound and throttle.retry_after):
            return
        if self._last.accepted >= _BURST_CALLS and too_short <= bound / _BURST_CALLS:
            self._interval = bound / 32  # the server takes bursts, and says when the next may start
        elif too_short:  # Retry-After is rounded up, which inflates the bound
            self._interval = min(bound, max(1.15 * too_short, bound / 4))
            self._speed_up_calls = max(4 * _SPEED_UP_CALLS, _CAREFUL_SPEED_UP_SECONDS / self._interval)

    def _replace_last(self, cycle: _Cycle) -> None:
        """Start afresh if the interval has doubled: slowing down does not help against random throttles."""
        interval, self._last = self._last.interval, cycle
        if interval > 2 * self._shortest_interval:
            self._earlier_interval, self._shortest_interval = 0.0, math.inf
        elif interval:
            self._earlier_interval, self._shortest_interval = interval, min(interval, self._shortest_interval)


def backoff(retry: int, retry_after: float | None) -> float:
    """Seconds to wait before a request's nth retry. The jitter spreads out requests that failed together."""
    doubling = min(FIRST_BACKOFF_SECONDS * 2.0 ** min(retry - 1, 16), LONGEST_BACKOFF_SECONDS)
    return max(retry_after or 0, doubling * _JITTER.uniform(1, 1.25))


def _probe_pause(waited: float) -> float:
    return min(max(_PAUSE_SHARE * waited, _SHORTEST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)


def _longest_retry_after(failures: Iterable[Failure]) -> float:
    return max(failure.retry_after or 0.0 for failure in failures)
