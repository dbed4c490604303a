"""Ctrl-C and SIGTERM during a run: the first waits for the replies in flight, the second drops them."""

import asyncio
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from _chartbench.progress import notify


def run_until_interrupted(work: Coroutine[Any, Any, None], halt: Callable[[], None]) -> bool:
    """Run the work to its end, calling `halt` at the first signal. Returns whether there was one."""
    interrupted = False

    def on_signal(task: asyncio.Task[None]) -> None:
        nonlocal interrupted
        if interrupted:
            task.cancel()
        else:
            interrupted = True
            halt()
            notify("Stopping once the replies in flight have arrived. Press Ctrl-C again to drop them.")

    async def watched() -> None:
        loop, task = asyncio.get_running_loop(), asyncio.create_task(work)
        with (
            _handling(lambda *_: loop.call_soon_threadsafe(on_signal, task)),
            suppress(asyncio.CancelledError),
        ):
            await task

    asyncio.run(watched())
    return interrupted


@contextmanager
def _handling(handler: Callable[..., object]) -> Iterator[None]:
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    earlier = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, restored in earlier.items():
            signal.signal(number, restored)
