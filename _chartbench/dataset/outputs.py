"""Checks that a command's output files overwrite neither its inputs nor a built set."""

import os
from collections.abc import Iterable
from pathlib import Path

from _chartbench.dataset.folder.layout import CARD, INDEX, SUMMARY, root_of
from _chartbench.errors import InputError


def check_outputs(*, written: Iterable[Path | None], read: Iterable[Path | str | None]) -> None:
    """Refuse an output that is an input, another output or part of a set. None is skipped."""
    taken = [Path(path) for path in read if path]
    for path in filter(None, written):
        if any(_is_same(path, other) for other in taken):
            raise InputError(
                f"{path} is named twice, and writing it would destroy it. Choose another output."
            )
        own_files = [*_files_of_set(path), *_files_of_set(Path(os.path.realpath(path)))]
        if any(_is_same(path, own) for own in own_files):
            raise InputError(f"{path} belongs to the set of charts around it. Choose another output.")
        taken.append(path)


def _files_of_set(around: Path) -> list[Path]:
    """Includes the index of a Parquet-only set, because a new file there would be read as its index."""
    root = root_of(around)
    is_set = (root / INDEX).is_file() or (root / SUMMARY).is_file()
    return [root / INDEX, root / SUMMARY, root / CARD] if is_set else []


def _is_same(path: Path, other: Path) -> bool:
    """Two paths can name one file, for example on a file system that ignores case."""
    try:
        return path.samefile(other)
    except OSError:  # one of them does not exist yet
        return os.path.realpath(path) == os.path.realpath(other)
