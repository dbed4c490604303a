"""Worker pools: this process, other processes on this machine, or a Ray cluster."""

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

from _chartbench.errors import InputError, option, require_extra, with_same_naming

JobT = TypeVar("JobT")
ResultT = TypeVar("ResultT")

_JOBS_AHEAD = 2  # queued for each worker, so that none is idle and the queue stays short
_RAY_RETRIES = 10  # for a job whose worker or node died


class Engine(StrEnum):
    LOCAL = auto()
    RAY = auto()


class Workers(Protocol):
    def map(self, function: Callable[[JobT], ResultT], jobs: Iterable[JobT]) -> Iterator[ResultT]:
        """Yield the results as they finish. A job may run twice, so it must be idempotent."""


@contextmanager
def start_workers(engine: Engine, count: int | None, *, jobs: int) -> Iterator[Workers]:
    """Start a pool: by default one worker for each CPU, and never more workers than jobs."""
    if count is not None and count < 1:
        raise InputError(f"{option('workers')} is {count}. Give 1 or more.")
    if engine is Engine.RAY:
        with ray_cluster() as ray:
            yield _RayTasks(ray, count)
        return
    count = min(count or _usable_cpus(), jobs)
    if count <= 1:
        yield _ThisProcess()
        return
    pool = ProcessPoolExecutor(count, multiprocessing.get_context(_start_method()), _init_worker)
    try:
        pool.submit(int)  # forks the workers now, before the caller takes a lock or starts a thread
        yield _Processes(pool, count)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def ray_cluster() -> Iterator[Any]:
    """Join the running cluster, at RAY_ADDRESS or on this machine, and yield the `ray` module."""
    require_extra("ray", "ray", needed_for=option("engine", Engine.RAY))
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
        function, waiting = with_same_naming(function), iter(jobs)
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
                "A worker was killed, perhaps because memory ran out. "
                f"Run the same command again, with fewer {option('workers')}: finished work is kept."
            ) from None


@dataclass(frozen=True, slots=True)
class _RayTasks:
    ray: Any
    count: int | None

    def map(self, function: Callable[[JobT], ResultT], jobs: Iterable[JobT]) -> Iterator[ResultT]:
        task = self.ray.remote(max_retries=_RAY_RETRIES)(_run_job)
        function, waiting = with_same_naming(function), iter(jobs)
        running: list[Any] = []
        while True:
            room = max(0, self._capacity() - len(running))
            running += [task.remote(function, job) for job in islice(waiting, room)]
            if not running:
                return
            (finished,), running = self.ray.wait(running)
            yield self._result(finished)

    def _capacity(self) -> int:
        """How many jobs may be in flight. Not cached, because nodes join and leave."""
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
                "Check `ray status`, and run the same command again: finished work is kept."
            ) from None


def _run_job(function: Callable[[JobT], ResultT], job: JobT) -> ResultT:
    return function(job)


def _start_method() -> str:
    """Forking saves each worker seconds of imports, but is safe only on Linux and without other threads."""
    return "fork" if sys.platform == "linux" and active_count() == 1 else "spawn"


def _usable_cpus() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _init_worker() -> None:
    """Ignore Ctrl-C and exit with the parent. Otherwise the workers of a killed parent wait forever."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    Thread(target=exit_with_parent, daemon=True).start()
