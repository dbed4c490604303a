"""Ctrl-C, SIGTERM and SIGHUP: the first waits for the replies in flight, and the second drops them."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from _chartbench.progress import notify
from _chartbench.runners.event_loop import Driver

_HANGUP = getattr(signal, "SIGHUP", None)  # Windows has none


def run_until_interrupted(work: Coroutine[Any, Any, None], halt: Callable[[], None]) -> int | None:
    """Run the work to its end, calling `halt` at the first signal. Returns that signal, if there was one.

    Ctrl-C during a call of a user's function ends that call at once, as it would in the user's own loop.
    """
    received: list[int] = []

    def on_abort() -> None:
        received.append(signal.SIGINT)
        halt()

    def stop_sending() -> None:
        halt()
        try:
            notify("Stopping once the replies in flight have arrived. Press Ctrl-C again to drop them.")
        except OSError:  # the terminal is gone
            _discard_output()

    def on_signal(number: int, frame: object) -> None:
        if number == signal.SIGINT:
            driver.abort_call()
        if not received:
            driver.call_soon(stop_sending)
        elif number != _HANGUP:  # a closing terminal can send it twice
            driver.cancel()
        received.append(number)

    driver = Driver(work, on_abort=on_abort)
    with _handling(on_signal):
        driver.run()
    return received[0] if received else None


def _discard_output() -> None:
    with Path(os.devnull).open("w") as nowhere:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(nowhere.fileno(), stream.fileno())


@contextmanager
def _handling(handler: Callable[..., object]) -> Iterator[None]:
    numbers: list[int] = [signal.SIGINT, signal.SIGTERM]
    if _HANGUP and signal.getsignal(_HANGUP) is not signal.SIG_IGN:  # under nohup, the run goes on
        numbers.append(_HANGUP)
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    owner = os.getpid()

    def in_owner(number: int, frame: object) -> None:
        """A forked process inherits this handler, but must still end when it is terminated."""
        if os.getpid() == owner:
            handler(number, frame)
        else:
            signal.signal(number, earlier[number])
            signal.raise_signal(number)

    earlier = {number: signal.signal(number, in_owner) for number in numbers}
    try:
        yield
    finally:
        for number, restored in earlier.items():
            signal.signal(number, restored)
