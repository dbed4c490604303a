"""Keeps what a command writes from replacing what a user still needs."""

import os
from collections.abc import Iterable
from pathlib import Path

from _chartbench.dataset.layout import CARD, INDEX, SUMMARY, root_of
from _chartbench.errors import InputError


def check_outputs(*, written: Iterable[Path | None], read: Iterable[Path | str | None]) -> None:
    """Refuse an output that is an input, another output or part of a set. None is a path not given."""
    taken = {os.path.realpath(path) for path in read if path}
    for path in filter(None, written):
        target = os.path.realpath(path)
        if target in taken:
            raise InputError(
                f"{path} is named twice, and writing it would destroy it. Choose another output."
            )
        if _is_part_of_a_set(Path(target)):
            raise InputError(f"{path} belongs to the set of charts around it. Choose another output.")
        taken.add(target)


def _is_part_of_a_set(path: Path) -> bool:
    """The index need not exist: in a Parquet-only folder, a new one would pass for the whole set."""
    root = root_of(path)
    is_set = (root / INDEX).is_file() or (root / SUMMARY).is_file()
    return is_set and path.relative_to(root) in (INDEX, SUMMARY, CARD)
