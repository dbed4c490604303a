"""Retries and waiting: when a failed request is sent again."""

import asyncio
import random
from collections.abc import Iterable
from contextlib import suppress

from _chartbench.runners.contract import Failure, Reply

FIRST_BACKOFF_SECONDS = 0.5
LONGEST_BACKOFF_SECONDS = 60


class Pacer:
    """The retry policy of one model."""

    def __init__(self, max_retries: int) -> None:
        self._max_retries = max_retries
        self.stopped = asyncio.Event()

    def should_retry(self, result: Reply | Failure, attempt: int) -> bool:
        return isinstance(result, Failure) and result.transient and attempt <= self._max_retries

    async def wait(self, failures: Iterable[Failure], attempt: int) -> None:
        """Wait until the next attempt is due, or the model is stopped."""
        seconds = max(backoff(attempt, failure.retry_after) for failure in failures)
        with suppress(TimeoutError):
            await asyncio.wait_for(self.stopped.wait(), seconds)


def backoff(attempt: int, retry_after: float | None) -> float:
    """Seconds to wait after an attempt. The jitter spreads out requests that failed together."""
    doubling = min(FIRST_BACKOFF_SECONDS * 2.0 ** min(attempt - 1, 16), LONGEST_BACKOFF_SECONDS)
    return max(retry_after or 0, doubling * random.uniform(1, 1.25))
