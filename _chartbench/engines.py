"""Where jobs run: in this process, in others on this machine, or on a Ray cluster."""

import logging
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import islice
from threading import Thread, active_count
from typing import Any, Protocol, TypeVar

from _chartbench.errors import InputError, require_extra

JobT = TypeVar("JobT")
ResultT = TypeVar("ResultT")

_JOBS_AHEAD = 2  # for each worker: none waits for its next job, and the queue does not grow with the work
_RAY_RETRIES = 10  # of a job whose worker or node died


class Engine(StrEnum):
    LOCAL = auto()
    RAY = auto()


class Workers(Protocol):
    def map(self, function: Callable[[JobT], ResultT], jobs: Iterable[JobT]) -> Iterator[ResultT]:
        """The results as they finish. A job may run twice, and must be safe to."""


@contextmanager
def start_workers(engine: Engine, count: int | None, *, jobs: int) -> Iterator[Workers]:
    """By default a worker for each CPU, but never more than there are jobs."""
    if count is not None and count < 1:
        raise InputError(f"--workers is {count}. Give 1 or more.")
    if engine is Engine.RAY:
        with ray_cluster() as ray:
            yield _RayTasks(ray, count)
        return
    count = min(count or _usable_cpus(), jobs)
    if count <= 1:
        yield _ThisProcess()
        return
    pool = ProcessPoolExecutor(count, multiprocessing.get_context(_start_method()), _serve_parent_only)
    try:
        pool.submit(int)  # forks the workers now, before the caller takes a lock or starts a thread
        yield _Processes(pool, count)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def ray_cluster() -> Iterator[Any]:
    """Join the running cluster, at RAY_ADDRESS or on this machine, and give the `ray` module."""
    require_extra("ray", "ray", needed_for="--engine ray")
    import ray

    if ray.is_initialized():
        yield ray
        return
    try:
        ray.init(
            address=os.environ.get("RAY_ADDRESS", "auto"), logging_level=logging.ERROR, log_to_driver=False
        )
    except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
        raise InputError(
            f"Could not join a Ray cluster ({str(error).splitlines()[0]}). Start one with "
            "`ray start --head`, or set RAY_ADDRESS to the head's host:port and RAY_AUTH_TOKEN to its token."
        ) from None
    try:
        yield ray
    finally:
        ray.shutdown()


class _ThisProcess:
    def map(self, function: Callable[[JobT], ResultT], jobs: Iterable[JobT]) -> Iterator[ResultT]:
        return map(function, jobs)


@dataclass(frozen=True, slots=True)
class _Processes:
    pool: ProcessPoolExecutor
    count: int

    def map(self, function: Callable[[JobT], ResultT], jobs: Iterable[JobT]) -> Iterator[ResultT]:
        waiting = iter(jobs)
        running: set[Future[ResultT]] = set()
        try:
            while True:
                room = self.count * _JOBS_AHEAD - len(running)
                running |= {self.pool.submit(function, job) for job in islice(waiting, room)}
                if not running:
                    return
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in finished)
        except BrokenProcessPool:
            raise InputError(
                "A worker was killed, perhaps for want of memory. "
                "Run the same command again, with fewer --workers: it keeps what is finished."
            ) from None


@dataclass(frozen=True, slots=True)
class _RayTasks:
    ray: Any
    count: int | None

    def map(self, function: Callable[[JobT], ResultT], jobs: Iterable[JobT]) -> Iterator[ResultT]:
        task = self.ray.remote(max_retries=_RAY_RETRIES)(_run_job)
        waiting = iter(jobs)
        running: list[Any] = []
        while True:
            room = max(0, self._capacity() - len(running))
            running += [task.remote(function, job) for job in islice(waiting, room)]
            if not running:
                return
            (finished,), running = self.ray.wait(running)
            yield self._result(finished)

    def _capacity(self) -> int:
        """Asked afresh each time, as nodes come and go."""
        return self.count or _JOBS_AHEAD * max(1, int(self.ray.cluster_resources().get("CPU", 0)))

    def _result(self, reference: object) -> Any:
        try:
            return self.ray.get(reference)
        except self.ray.exceptions.RayTaskError as error:
            if isinstance(error.cause, InputError | OSError):
                raise error.cause from None
            raise
        except self.ray.exceptions.RayError as error:
            raise InputError(
                f"Ray gave up on a job ({str(error).splitlines()[0]}). "
                "Check `ray status`, and run the same command again: it keeps what is finished."
            ) from None


def _run_job(function: Callable[[JobT], ResultT], job: JobT) -> ResultT:
    return function(job)


def _start_method() -> str:
    """A fork spares each worker seconds of imports, but is safe only on Linux and without other threads."""
    return "fork" if sys.platform == "linux" and active_count() == 1 else "spawn"


def _usable_cpus() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _serve_parent_only() -> None:
    """Leave Ctrl-C to the parent, and end with it: workers would wait forever for a killed parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    Thread(target=end_with_parent, daemon=True).start()
