"""The run loop: puts questions to models, retries, and records each result the moment it arrives."""

import asyncio
import random
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from _chartbench.errors import InputError
from _chartbench.progress import Advance, notify, progress
from _chartbench.runners.contract import Failure, Model, Reply, Request
from _chartbench.runners.cost import Budget
from _chartbench.runners.models.catalog import ModelSpec
from _chartbench.runners.store.config import now
from _chartbench.runners.store.digests import Digest
from _chartbench.runners.store.journal import Entry, Journal

FIRST_BACKOFF_SECONDS = 0.5
LONGEST_BACKOFF_SECONDS = 60

_BATCHES_SORTED_TOGETHER = 16  # few, so that a stopped run has still covered a balanced prefix


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """A request for one model, and where its result belongs."""

    spec: ModelSpec
    journal: Journal
    sample_id: str
    request: Request
    digest: Digest


OnOpen = Callable[[ModelSpec, Mapping[str, object]], None]


class Loop:
    """A worker records its result before it asks again, so a crash loses only what was in flight."""

    def __init__(
        self,
        models: Mapping[ModelSpec, Model],
        *,
        max_retries: int,
        budget: Budget | None = None,
        on_open: OnOpen | None = None,
    ) -> None:
        self.budget = budget or Budget()
        self.stops: dict[ModelSpec, str] = {}  # why a model was given up
        self.errors: dict[ModelSpec, str] = {}  # those stops that are bad input: it could not be opened
        self._failing: set[ModelSpec] = set()
        self._models = models
        self._max_retries = max_retries
        self._on_open = on_open
        self._ended = {spec: asyncio.Event() for spec in models}

    def halt(self) -> None:
        """Ask nothing more. Requests in flight still arrive and are recorded."""
        for ended in self._ended.values():
            ended.set()

    async def ask_all(self, questions: Sequence[Question]) -> None:
        """Ask the hosted models together, in the order given; then the others, loaded one at a time."""
        specs = dict.fromkeys(each.spec for each in questions)
        scripted = [[spec] for spec in specs if spec.script]
        hosted = [spec for spec in specs if spec.hosted]
        local = [[spec] for spec in specs if not spec.script and not spec.hosted]
        for group in filter(None, [*scripted, hosted, *local]):
            async with self.opened(group):
                await self.ask([each for each in questions if each.spec in group])

    @asynccontextmanager
    async def opened(self, specs: Sequence[ModelSpec]) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for spec in filter(self.is_asking, specs):
                try:
                    details = await self._models[spec].open()
                    stack.push_async_callback(self._models[spec].close)
                    if self._on_open:
                        self._on_open(spec, details)
                except InputError as error:
                    self.stops[spec] = self.errors[spec] = str(error)
                    self._ended[spec].set()
            yield

    async def ask(self, questions: Sequence[Question]) -> None:
        """Put questions to open models: to one, or to several that take them singly and share the workers."""
        questions = [each for each in questions if self.is_asking(each.spec)]
        if not questions:
            return
        names = list(dict.fromkeys(each.spec.name for each in questions))
        model = self._models[questions[0].spec]
        batches = _batches(questions, model.batch_size)
        with progress(names[0] if len(names) == 1 else f"{len(names)} models", len(questions)) as advance:
            workers = [self._work(batches, advance) for _ in range(min(model.concurrency, len(questions)))]
            endings = await asyncio.gather(*workers, return_exceptions=True)
        if errors := [ending for ending in endings if ending is not None]:
            raise errors[0]

    def is_asking(self, spec: ModelSpec) -> bool:
        return not (self._ended[spec].is_set() or (spec.prices and self.budget.exhausted))

    async def _work(self, batches: Iterator[Sequence[Question]], advance: Advance) -> None:
        try:
            for batch in batches:
                if self.is_asking(batch[0].spec):
                    await self._settle(batch)
                    advance(len(batch))
                    await asyncio.sleep(0)  # a model that never waits would shut out Ctrl-C
        except BaseException:
            self.halt()  # the other workers keep what they have in flight
            raise

    async def _settle(self, batch: Sequence[Question]) -> None:
        spec = batch[0].spec
        for attempt in range(1, self._max_retries + 2):
            requests = [replace(each.request, max_tokens=spec.limit(each.request)) for each in batch]
            results = zip(batch, await self._models[spec].answer(requests), strict=True)
            again = []
            for question, result in results:
                if isinstance(result, Failure) and result.transient and attempt <= self._max_retries:
                    again.append((question, result))
                else:
                    self._record(question, result, attempt)
            if not again:
                return
            await self._pause(spec, max(backoff(attempt, failure.retry_after) for _, failure in again))
            if not self.is_asking(spec):
                for question, failure in again:
                    self._record(question, failure, attempt)
                return
            batch = [question for question, _ in again]

    async def _pause(self, spec: ModelSpec, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._ended[spec].wait(), seconds)

    def _record(self, question: Question, result: Reply | Failure, attempts: int) -> None:
        question.journal.append(_entry(question, result, attempts))
        spec = question.spec
        if isinstance(result, Failure):
            if result.fatal:
                self._give_up(spec, result.message)
            elif spec not in self._failing:
                self._failing.add(spec)
                notify(f"{spec.name}: a request failed, and the run goes on. {result.message}")
        elif spec.prices and result.usage:
            self.budget.spent += spec.prices.of(result.usage)
        elif spec.prices and self.budget.limit is not None:
            self._give_up(spec, "The server reports no token usage, so --max-cost cannot be kept.")

    def _give_up(self, spec: ModelSpec, reason: str) -> None:
        if spec not in self.stops:
            self.stops[spec] = reason
            notify(f"{spec.name} is stopped. {reason}")
        self._ended[spec].set()


def backoff(attempt: int, retry_after: float | None) -> float:
    """Seconds to wait after an attempt. The jitter keeps workers that failed together from returning so."""
    doubling = min(FIRST_BACKOFF_SECONDS * 2.0 ** min(attempt - 1, 16), LONGEST_BACKOFF_SECONDS)
    return max(retry_after or 0, doubling * random.uniform(1, 1.25))


def _batches(questions: Sequence[Question], size: int) -> Iterator[Sequence[Question]]:
    """A batch decodes until its longest reply ends, so requests of like length go together."""
    step = size * _BATCHES_SORTED_TOGETHER if size > 1 else 1
    for start in range(0, len(questions), step):
        window = sorted(questions[start : start + step], key=lambda each: each.request.max_tokens or 0)
        yield from (window[place : place + size] for place in range(0, len(window), size))


def _entry(question: Question, result: Reply | Failure, attempts: int) -> Entry:
    asked: dict[str, Any] = {
        "sample_id": question.sample_id,
        "request_id": question.request.id,
        "model": question.spec.name,
        "attempts": attempts,
        "max_tokens": question.spec.limit(question.request),
        "prompt_hash": question.digest.prompt,
        "image_hash": question.digest.image,
        "answer_hash": question.digest.answer,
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
