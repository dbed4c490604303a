"""The request loop: sends each model its own requests, and records each result as it arrives."""

import asyncio
import math
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from time import monotonic
from typing import Any

from _chartbench.errors import InputError, option
from _chartbench.progress import Advance, notify, progress
from _chartbench.runners.contract import Cause, Failure, Model, ModelSpec, Reply, Request
from _chartbench.runners.execution.cost import Budget, cost_of, failed_usage
from _chartbench.runners.execution.pacing import Call, Pacer, Ticket
from _chartbench.runners.options import Limits
from _chartbench.runners.store.config import now
from _chartbench.runners.store.digests import Digest
from _chartbench.runners.store.journal import Entry, Journal

_BATCHES_SORTED_TOGETHER = 16  # few, so that a stopped run has still covered a balanced prefix


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Job:
    """A request for one model, and the log in which its result belongs."""

    spec: ModelSpec
    journal: Journal
    sample_id: str
    request: Request
    digest: Digest
    fingerprint: str | None = None  # the item's, so that the log cannot be scored against another set
    repeat: int = 1

    @property
    def last_failure(self) -> str:
        """The date on which it last failed, or "". A resume sorts by it, so failed requests go last."""
        entry = self.journal.history.latest.get(self.request.id)
        return entry.date or "" if entry and not entry.is_reply else ""

    @property
    def limited_request(self) -> Request:
        return replace(self.request, max_tokens=self.spec.limit(self.request), repeat=self.repeat)


OnOpen = Callable[[ModelSpec, Mapping[str, object]], None]


class RequestLoop:
    """Sends jobs to models. A result is recorded at once, so a crash loses only what was in flight."""

    def __init__(
        self,
        models: Mapping[ModelSpec, Model],
        limits: Limits,
        *,
        spent: float = 0.0,
        on_open: OnOpen | None = None,
    ) -> None:
        self.budget = Budget(limits.max_cost, spent)
        self.stop_reasons: dict[ModelSpec, str] = {}
        self.open_errors: dict[ModelSpec, str] = {}  # the stop reasons that are bad input
        self._replies: Counter[ModelSpec] = Counter()
        self._warnings: Counter[tuple[ModelSpec, str]] = Counter()  # of replies
        self._models = models
        self._limits = limits
        self._on_open = on_open
        self._pacers: dict[ModelSpec, Pacer[Job]] = {}
        self._halted = False
        self._changed = asyncio.Event()  # a call has ended, or the loop was halted
        self._notices: set[tuple[ModelSpec, str]] = set()

    def halt(self) -> None:
        """Send nothing more. Requests in flight still arrive and are recorded."""
        self._halted = True
        self._changed.set()

    def is_active(self, spec: ModelSpec) -> bool:
        return not (self._halted or spec in self.stop_reasons or (spec.prices and self.budget.exhausted))

    def warning_counts(self) -> Iterator[str]:
        """Each warning was shown at its first reply. One that every reply had needs no count."""
        for (spec, warning), count in self._warnings.items():
            if count < self._replies[spec]:
                yield f"Warning: {spec.name}, {count:,} of its replies: {warning}"

    async def run(self, jobs: Sequence[Job]) -> None:
        """Run the scripted models, then the pooled ones together, then the others one at a time."""
        specs = dict.fromkeys(job.spec for job in jobs)
        scripted = [[spec] for spec in specs if spec.script]
        pooled = [spec for spec in specs if spec.pooled]
        others = [[spec] for spec in specs if not spec.script and not spec.pooled]
        for group in filter(None, [*scripted, pooled, *others]):
            async with self.opened(group):
                await self.send([job for job in jobs if job.spec in group])

    @asynccontextmanager
    async def opened(self, specs: Sequence[ModelSpec]) -> AsyncIterator[None]:
        """Keep models open within the block. One that cannot be opened is stopped, and the others go on."""
        async with AsyncExitStack() as stack:
            for spec in filter(self.is_active, specs):
                try:
                    details = await self._models[spec].open()
                    stack.push_async_callback(self._models[spec].close)
                    if self._on_open:
                        self._on_open(spec, details)
                except InputError as error:
                    self.stop_reasons[spec] = self.open_errors[spec] = str(error)
            yield

    async def send(self, jobs: Sequence[Job]) -> None:
        """Send jobs, in about the order given, to one open model or to several pooled ones."""
        jobs = [job for job in jobs if self.is_active(job.spec)]
        if not jobs:
            return
        specs = list(dict.fromkeys(job.spec for job in jobs))
        for spec in specs:
            model = self._models[spec]
            pacer = Pacer[Job](self._limits, batch_size=model.batch_size, concurrency=model.concurrency)
            self._pacers.setdefault(spec, pacer).add(list(_tickets(jobs, spec, model.batch_size)))
        workers = self._limits.max_workers if specs[0].pooled else self._models[specs[0]].concurrency
        with progress(specs[0].name if len(specs) == 1 else f"{len(specs)} models", len(jobs)) as advance:
            await self._dispatch(specs, workers, advance)
        for spec in specs:
            for ticket in self._pacers[spec].drain():  # of a model that was stopped while they waited
                ticket.job.journal.append(_entry(ticket, ticket.failures[-1]))

    async def _dispatch(self, specs: Sequence[ModelSpec], workers: int, advance: Advance) -> None:
        """Start each call when it is due and a worker is free. A model that waits holds no worker."""
        running: set[asyncio.Task[None]] = set()
        errors: list[BaseException] = []

        def on_done(task: asyncio.Task[None]) -> None:
            running.remove(task)
            self._changed.set()
            if not task.cancelled() and (error := task.exception()):
                errors.append(error)

        try:
            while True:
                self._changed.clear()
                times = {spec: self._pacers[spec].next_time() for spec in filter(self.is_active, specs)}
                soonest = min(times.values(), default=math.inf) if len(running) < workers else math.inf
                if soonest <= (time := monotonic()):
                    due = (spec for spec in times if times[spec] <= time)
                    spec = min(due, key=lambda spec: self._pacers[spec].next_place)
                    task = asyncio.create_task(self._call(spec, self._pacers[spec].take(time), advance))
                    running.add(task)
                    task.add_done_callback(on_done)
                elif running or soonest < math.inf:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(soonest - time if soonest < math.inf else None):
                            await self._changed.wait()
                else:
                    break
        finally:  # calls are still running only after a second Ctrl-C
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)
        if errors:
            raise errors[0]

    async def _call(self, spec: ModelSpec, call: Call[Job], advance: Advance) -> None:
        pacer = self._pacers[spec]
        try:
            results = await self._models[spec].answer([ticket.job.limited_request for ticket in call.tickets])
            final = pacer.finish(call, results, monotonic())
            for ticket, result in final:  # before any message, since the terminal may be gone
                ticket.job.journal.append(_entry(ticket, result))
            for ticket, result in zip(call.tickets, results, strict=True):
                self._charge(ticket.job, result)
            for _, result in final:
                self._report(spec, result)
            self._report_waiting(spec, results[0], retried=len(final) < len(results))
            if final:
                advance(len(final))
        except BaseException:
            self.halt()  # the other calls in flight are still recorded
            raise

    def _charge(self, job: Job, result: Reply | Failure) -> None:
        if not (prices := job.spec.prices):
            return
        usage = (
            result.usage
            if isinstance(result, Reply)
            else failed_usage(job.spec, job.limited_request, [result])
        )
        self.budget.spent += cost_of(usage, prices) or 0
        if isinstance(result, Reply) and not usage and self.budget.limit is not None:
            self._stop(
                job.spec, f"The server reports no token usage, so {option('max_cost')} cannot be kept."
            )

    def _report(self, spec: ModelSpec, result: Reply | Failure) -> None:
        if isinstance(result, Reply):
            self._replies[spec] += 1
            for warning in _warnings(spec, result):
                self._warnings[spec, warning] += 1
                if self._warnings[spec, warning] == 1:
                    notify(f"Warning: {spec.name}: {warning}")
        elif result.fatal:
            self._stop(spec, result.message)
        else:
            self._notify_once(spec, "a request failed, and the run goes on.", result.message)

    def _report_waiting(self, spec: ModelSpec, result: Reply | Failure, *, retried: bool) -> None:
        pacer = self._pacers[spec]
        if pacer.stop_reason:
            self._stop(spec, pacer.stop_reason)
        elif retried and isinstance(result, Failure):
            if result.cause is Cause.THROTTLED:
                self._notify_once(spec, "slowing down to the server's rate limit.", result.message)
            elif pacer.in_outage:
                limit = f"{self._limits.max_wait:,g} s ({option('max_wait')})"
                self._notify_once(
                    spec, f"no request gets through. Waiting for up to {limit}.", result.message
                )

    def _notify_once(self, spec: ModelSpec, notice: str, detail: str = "") -> None:
        if (spec, notice) not in self._notices:
            self._notices.add((spec, notice))
            notify(f"{spec.name}: {notice} {detail}".strip())

    def _stop(self, spec: ModelSpec, reason: str) -> None:
        if spec not in self.stop_reasons:
            self.stop_reasons[spec] = reason
            notify(f"{spec.name} is stopped. {reason}")


def _warnings(spec: ModelSpec, reply: Reply) -> Iterator[str]:
    if reply.warning:
        yield reply.warning
    if spec.decoding.thinking is False and reply.reasoning:
        yield f"the model thought in spite of {option('thinking', False)}."


def _tickets(jobs: Sequence[Job], spec: ModelSpec, batch_size: int) -> Iterator[Ticket[Job]]:
    """One model's jobs. A batch decodes until its longest reply ends, so similar lengths go together."""
    places = [place for place, job in enumerate(jobs) if job.spec is spec]
    step = batch_size * _BATCHES_SORTED_TOGETHER if batch_size > 1 else 1
    for start in range(0, len(places), step):
        window = places[start : start + step]
        by_length = sorted((jobs[place] for place in window), key=lambda job: job.request.max_tokens or 0)
        yield from map(Ticket, by_length, window)


def _entry(ticket: Ticket[Job], result: Reply | Failure) -> Entry:
    job = ticket.job
    asked: dict[str, Any] = {
        "sample_id": job.sample_id,
        "fingerprint": job.fingerprint,
        "request_id": job.request.id,
        "model": job.spec.name,
        "attempts": ticket.attempts,
        "failed_usage": failed_usage(job.spec, job.limited_request, ticket.failures)
        if ticket.failures
        else None,
        "provider_finish_reason": result.provider_finish_reason,
        "max_tokens": job.spec.limit(job.request),
        "prompt_hash": job.digest.prompt,
        "image_hash": job.digest.image,
        "answer_hash": job.digest.answer,
        "date": now(),
    }
    if isinstance(result, Failure):
        return Entry(response=None, error=result.message, **asked)
    return Entry(
        response=result.text,
        is_table=result.is_table or job.request.is_table,
        option_order=job.request.option_order,
        reasoning=result.reasoning,
        finish_reason=result.finish_reason,
        warning=result.warning,
        usage=result.usage,
        latency_seconds=result.latency_seconds,
        served_model=result.served_model,
        image_size=result.image_size,
        mock=result.mock,
        **asked,
    )
