"""Ctrl-C, SIGTERM and SIGHUP: the first waits for the replies in flight, and the second drops them."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from _chartbench.progress import notify

_HANGUP = getattr(signal, "SIGHUP", None)  # Windows has none


def run_until_interrupted(work: Coroutine[Any, Any, None], halt: Callable[[], None]) -> bool:
    """Run the work to its end, calling `halt` at the first signal. Returns whether there was one."""
    interrupted = False

    def on_signal(number: int, task: asyncio.Task[None]) -> None:
        nonlocal interrupted
        if not interrupted:
            interrupted = True
            halt()
        elif number != _HANGUP:  # a closing terminal can send it twice
            task.cancel()
            return
        try:
            notify("Stopping once the replies in flight have arrived. Press Ctrl-C again to drop them.")
        except OSError:  # the terminal is gone
            _discard_output()

    async def watched() -> None:
        loop, task = asyncio.get_running_loop(), asyncio.create_task(work)
        with (
            _handling(lambda number, _: loop.call_soon_threadsafe(on_signal, number, task)),
            suppress(asyncio.CancelledError),
        ):
            await task

    asyncio.run(watched())
    return interrupted


def _discard_output() -> None:
    with Path(os.devnull).open("w") as nowhere:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(nowhere.fileno(), stream.fileno())


@contextmanager
def _handling(handler: Callable[..., object]) -> Iterator[None]:
    numbers = [signal.SIGINT, signal.SIGTERM]
    if _HANGUP and signal.getsignal(_HANGUP) is not signal.SIG_IGN:  # under nohup, the run goes on
        numbers.append(_HANGUP)
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    earlier = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, restored in earlier.items():
            signal.signal(number, restored)
