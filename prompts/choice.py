"""The prompt for a choice between captions, or between figures."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import TypeVar

Image = TypeVar("Image")

MAX_OPTIONS = len(ascii_uppercase)

_INSTRUCTION = "Think it through step by step, but reply with only the letter of the correct option."


def option_letters(count: int) -> list[str]:
    return list(ascii_uppercase[:count])


def choice_parts(question: str, captions: Sequence[str], images: Sequence[Image]) -> tuple[str | Image, ...]:
    """The figure and the lettered captions; or, where the captions are empty, each letter with its figure.

    Without `images` the text stays the same, which is the blind condition.
    """
    letters, closing = option_letters(len(captions)), f"{question}\n{_INSTRUCTION}"
    if any(captions):
        listing = "\n".join(f"{letter}) {caption}" for letter, caption in zip(letters, captions, strict=True))
        return *images, f"{listing}\n\n{closing}"
    parts: list[str | Image] = []
    for place, letter in enumerate(letters):
        parts += [f"\n{letter}) " if place else f"{letter}) ", *images[place : place + 1]]
    return *parts, f"\n\n{closing}"
