"""Runs a coroutine from ordinary code, also in a notebook, and lets it call back into the calling thread."""

import asyncio
import atexit
import os
import selectors
from collections import deque
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

T = TypeVar("T")

_Call = tuple[Callable[[], Any], asyncio.Future[Any]]

_calls: ContextVar[deque[_Call]] = ContextVar("calls")

# Loops are reused, since a user's async client or semaphore stays bound to the loop that first used it.
_idle_loops: list[asyncio.AbstractEventLoop] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle_loops.clear)


async def in_calling_thread(function: Callable[[], T]) -> T:
    """Call a function as the caller of `Driver.run` would: in that thread, with our event loop paused.

    Thread-local state, such as torch's autocast and current CUDA device, is then the caller's own.
    """
    loop = asyncio.get_running_loop()
    future: asyncio.Future[T] = loop.create_future()
    _calls.get().append((function, future))
    loop.stop()
    return await future


class Driver:
    """Runs an event loop in the calling thread, or in a second thread if a loop is already running there."""

    def __init__(self, work: Coroutine[Any, Any, None], *, on_abort: Callable[[], None]) -> None:
        """`on_abort` is called when a KeyboardInterrupt has ended a call in the calling thread."""
        self._on_abort = on_abort
        self._calls: deque[_Call] = deque()
        self._in_call = self._aborted = False
        self._loop = _idle_loops.pop() if _idle_loops else _new_loop()
        context = copy_context()
        context.run(_calls.set, self._calls)
        self._task = self._loop.create_task(work, context=context)
        self._task.add_done_callback(lambda _: self._loop.stop())

    def run(self) -> None:
        """Run the work until it ends or is cancelled."""
        with _spinner(self._loop) as spin:
            try:
                while not self._task.done():
                    spin()
                    self._make_calls()
            finally:
                while self._task.cancel():  # after an exception such as SystemExit, models are still closed
                    with suppress(KeyboardInterrupt, SystemExit):  # of other tasks; the first is raised
                        spin()
        _idle_loops.append(self._loop)
        if not self._task.cancelled():
            self._task.result()

    def cancel(self) -> None:
        self.call_soon(self._task.cancel)

    def call_soon(self, callback: Callable[[], object]) -> None:
        """Safe in a signal handler. The callback is dropped if the work has ended by then."""
        self._loop.call_soon_threadsafe(lambda: self._task.done() or callback())

    def abort_call(self) -> None:
        """For a signal handler: raise KeyboardInterrupt in the calling thread's call, if one is under way."""
        if self._in_call:
            self._in_call, self._aborted = False, True
            raise KeyboardInterrupt

    def _make_calls(self) -> None:
        while self._calls:
            function, future = self._calls.popleft()
            if not (self._aborted or future.done()):
                self._make_call(function, future)
            if self._aborted:
                future.cancel()

    def _make_call(self, function: Callable[[], object], future: asyncio.Future[Any]) -> None:
        try:
            try:
                self._in_call = True
                result = function()
            finally:
                self._in_call = False
        except KeyboardInterrupt:
            self._aborted = True
        except Exception as error:  # noqa: BLE001 - it is raised where the call is awaited
            if not self._aborted:
                future.set_exception(error)
        else:
            if not self._aborted:  # else the function swallowed the interrupt, and its result is partial
                future.set_result(result)
        if self._aborted:
            self._on_abort()


def _new_loop() -> asyncio.AbstractEventLoop:
    """A loop that survives a fork of the process, such as a DataLoader's between two runs.

    A child shares the default selector, epoll, with its parent. On closing its copy of the loop it would
    unregister the parent's wake-up socket, and no thread or signal would wake the parent's loop again.
    """
    if hasattr(selectors, "EpollSelector"):
        return asyncio.SelectorEventLoop(selectors.PollSelector())
    return asyncio.new_event_loop()


@contextmanager
def _spinner(loop: asyncio.AbstractEventLoop) -> Iterator[Callable[[], None]]:
    """A function that runs the loop until it is stopped."""
    if _is_loop_running():
        with ThreadPoolExecutor(1, "chartbench-e") as thread:
            yield lambda: thread.submit(loop.run_forever).result()
    else:
        yield loop.run_forever


def _is_loop_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


@atexit.register
def _close_loops() -> None:
    for loop in _idle_loops:
        loop.close()
