"""Hashes of a request's prompt and images, with which a resume detects changes."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import file_digest, sha256
from pathlib import Path

import msgspec

from _chartbench.dataset.images import check_image
from _chartbench.runners.contract import Reply, Request


@dataclass(frozen=True, slots=True)
class Digest:
    prompt: str
    image: str  # of the content, so a set may move
    answer: str | None = None  # in a request to a judge


class Digests:
    """Reads each image once, and refuses a missing or damaged one before anything is paid for."""

    def __init__(self) -> None:
        self._images: dict[Path, str] = {}

    def of(self, request: Request) -> Digest:
        """Solved examples, with their images, count as part of the prompt."""
        examples = [
            part if isinstance(part, str) else self._image(part)
            for example in request.examples
            for part in (*example.parts, example.answer)
        ]
        return Digest(
            prompt=short_hash(
                [*examples, *(part if isinstance(part, str) else None for part in request.parts)]
            ),
            image=short_hash(self._image(part) for part in request.parts if isinstance(part, Path)),
        )

    def _image(self, path: Path) -> str:
        if path not in self._images:
            check_image(path)
            with path.open("rb") as file:
                self._images[path] = file_digest(file, sha256).hexdigest()
        return self._images[path]


def answer_hash(answer: Reply) -> str:
    return short_hash([answer.text])


def short_hash(values: Iterable[object]) -> str:
    """The first 64 bits of the SHA-256 of the values as JSON Lines."""
    digest = sha256()
    for value in values:
        digest.update(msgspec.json.encode(value) + b"\n")
    return digest.hexdigest()[:16]
