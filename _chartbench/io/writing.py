"""Atomic writes: a reader finds the old content or the new, never a partial file."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

import msgspec

DRAFT_SUFFIX = ".draft"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` if the block ends without an error."""
    if path.exists() and not path.is_file():  # renaming would destroy a device or pipe such as /dev/stdout
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}{DRAFT_SUFFIX}")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    write_pieces(path, [text])


def write_pieces(path: Path, pieces: Iterable[str]) -> None:
    """Write a long text without joining it in memory."""
    with replacing(path) as file:
        file.writelines(map(str.encode, pieces))


def write_json(path: Path, value: object) -> None:
    """Write containers, dataclasses and enums as indented JSON. NaN becomes null."""
    with replacing(path) as file:
        file.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def write_json_lines(path: Path, records: Iterable[object]) -> None:
    with replacing(path) as file:
        file.writelines(msgspec.json.encode(record) + b"\n" for record in records)
