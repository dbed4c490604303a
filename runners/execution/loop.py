"""The request loop: sends each model its own requests, and records each result as it arrives."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any

from _chartbench.errors import InputError, option
from _chartbench.progress import Advance, notify, progress
from _chartbench.runners.contract import Failure, Model, ModelSpec, Reply, Request
from _chartbench.runners.execution.cost import Budget
from _chartbench.runners.execution.pacing import Pacer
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


Batch = Sequence[Job]  # for one model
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
        self._models = models
        self._limits = limits
        self._on_open = on_open
        self._pacers = {spec: Pacer(limits.max_retries) for spec in models}
        self._reported_failing: set[ModelSpec] = set()

    def halt(self) -> None:
        """Send nothing more. Requests in flight still arrive and are recorded."""
        for pacer in self._pacers.values():
            pacer.stopped.set()

    def is_active(self, spec: ModelSpec) -> bool:
        return not (self._pacers[spec].stopped.is_set() or (spec.prices and self.budget.exhausted))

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
                    self._pacers[spec].stopped.set()
            yield

    async def send(self, jobs: Sequence[Job]) -> None:
        """Send jobs, in about the order given, to one open model or to several pooled ones."""
        jobs = [job for job in jobs if self.is_active(job.spec)]
        if not jobs:
            return
        models = {job.spec: self._models[job.spec] for job in jobs}
        slots = {spec: asyncio.Semaphore(model.concurrency) for spec, model in models.items()}
        first = jobs[0].spec
        workers = self._limits.max_workers if first.pooled else models[first].concurrency
        batches = iter(_interleaved_batches(jobs, models))
        with progress(first.name if len(models) == 1 else f"{len(models)} models", len(jobs)) as advance:
            working = [self._work(batches, slots, advance) for _ in range(min(workers, len(jobs)))]
            endings = await asyncio.gather(*working, return_exceptions=True)
        if errors := [ending for ending in endings if ending is not None]:
            raise errors[0]

    async def _work(
        self, batches: Iterator[Batch], slots: Mapping[ModelSpec, asyncio.Semaphore], advance: Advance
    ) -> None:
        try:
            for batch in batches:
                async with slots[batch[0].spec]:
                    if self.is_active(batch[0].spec):
                        await self._complete(batch)
                        advance(len(batch))
                        await asyncio.sleep(0)  # or a model that never awaits would block Ctrl-C
        except BaseException:
            self.halt()  # the other workers keep what they have in flight
            raise

    async def _complete(self, batch: Batch) -> None:
        spec = batch[0].spec
        pacer = self._pacers[spec]
        for attempt in range(1, self._limits.max_retries + 2):
            requests = [replace(job.request, max_tokens=spec.limit(job.request)) for job in batch]
            retries = {}
            for job, result in zip(batch, await self._models[spec].answer(requests), strict=True):
                if isinstance(result, Failure) and pacer.should_retry(result, attempt):
                    retries[job] = result
                else:
                    self._record(job, result, attempt)
            if not retries:
                return
            await pacer.wait(retries.values(), attempt)
            if not self.is_active(spec):
                for job, failure in retries.items():
                    self._record(job, failure, attempt)
                return
            batch = list(retries)

    def _record(self, job: Job, result: Reply | Failure, attempts: int) -> None:
        job.journal.append(_entry(job, result, attempts))
        spec = job.spec
        if isinstance(result, Failure):
            if result.fatal:
                self._stop(spec, result.message)
            elif spec not in self._reported_failing:
                self._reported_failing.add(spec)
                notify(f"{spec.name}: a request failed, and the run goes on. {result.message}")
        elif spec.prices and result.usage:
            self.budget.spent += spec.prices.of(result.usage)
        elif spec.prices and self.budget.limit is not None:
            self._stop(spec, f"The server reports no token usage, so {option('max_cost')} cannot be kept.")

    def _stop(self, spec: ModelSpec, reason: str) -> None:
        if spec not in self.stop_reasons:
            self.stop_reasons[spec] = reason
            notify(f"{spec.name} is stopped. {reason}")
        self._pacers[spec].stopped.set()


def _interleaved_batches(jobs: Sequence[Job], models: Mapping[ModelSpec, Model]) -> list[Batch]:
    """Each model's jobs in batches of its own size, ordered by where they begin in `jobs`."""
    placed: dict[int, Batch] = {}
    for spec, model in models.items():
        places = [place for place, job in enumerate(jobs) if job.spec is spec]
        batches = _batches([jobs[place] for place in places], model.batch_size)
        placed.update(zip(places[:: model.batch_size], batches, strict=True))
    return [placed[place] for place in sorted(placed)]


def _batches(jobs: Sequence[Job], size: int) -> Iterator[Batch]:
    """A batch decodes until its longest reply ends, so requests of similar length go together."""
    step = size * _BATCHES_SORTED_TOGETHER if size > 1 else 1
    for start in range(0, len(jobs), step):
        window = sorted(jobs[start : start + step], key=lambda job: job.request.max_tokens or 0)
        yield from (window[place : place + size] for place in range(0, len(window), size))


def _entry(job: Job, result: Reply | Failure, attempts: int) -> Entry:
    asked: dict[str, Any] = {
        "sample_id": job.sample_id,
        "request_id": job.request.id,
        "model": job.spec.name,
        "attempts": attempts,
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
        is_table=result.is_table,
        reasoning=result.reasoning,
        finish_reason=result.finish_reason,
        usage=result.usage,
        latency_seconds=result.latency_seconds,
        served_model=result.served_model,
        mock=result.mock,
        **asked,
    )
