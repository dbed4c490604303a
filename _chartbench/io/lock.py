"""Locks that let one process at a time write to a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from _chartbench.errors import InputError, option
from _chartbench.progress import notify


@contextmanager
def lock_folder(folder: Path, lock_file: Path | str, *, named_by: str) -> Iterator[None]:
    """Hold `folder / lock_file`, or fail at once. The system frees the lock when the process ends.

    `named_by` is the option with which the user can choose another folder.
    """
    path = folder / lock_file
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path).acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"{folder} is in use by another process. Wait for it, or choose another {option(named_by)}."
        ) from None
    with lock:
        yield


@contextmanager
def wait_for_lock(path: Path) -> Iterator[None]:
    """Hold the lock file of a folder in a cache, waiting for a process that is filling that folder."""
    lock = FileLock(path)
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        notify(f"Waiting for another process, which holds {path}")
        held = lock.acquire()
    with held:
        yield
