"""The lock that lets one process at a time write to a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from _chartbench.errors import InputError, option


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
