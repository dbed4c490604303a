"""Pairs the labels that a model read from an image, which may be misspelt, with a chart's true names."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from .markup import plain_text
from .tables import spelling, without_addition

_IDEOGRAPHS = "\u2e80-\u9fff"  # each is a word
_WORD = re.compile(rf"[^\W\d{_IDEOGRAPHS}]+|\d+|[{_IDEOGRAPHS}]")
_LEAST_LIKENESS = 0.75  # of a misspelt word: one letter in four. "Imports" and "Exports" have 0.71
_LEAST_LIKENESS_RESPACED = 0.85  # of a whole label that is split into words differently
_LIKENESS_OF_VARIANT = 0.99  # second only to the name itself

# A box plot does not print the names of its statistics, so a reader chooses them.
_SYNONYMS = {
    "min": re.compile(r"min(imum|\.)(value)?|low(er|est)?(whisker|extreme|value)?|whiskerlow|bottomwhisker"),
    "q1": re.compile(r"(first|1st|lower)quartile|quartile1|25(thpercentile|th|%)|p25"),
    "median": re.compile(r"med\.?|q2|(second|2nd)quartile|50(thpercentile|th|%)|p50"),
    "q3": re.compile(r"(third|3rd|upper)quartile|quartile3|75(thpercentile|th|%)|p75"),
    "max": re.compile(
        r"max(imum|\.)(value)?|(upper|high(est)?)(whisker|extreme|value)?|whiskerhigh|topwhisker"
    ),
}


class Pairing(NamedTuple):
    label: int  # its index
    correct: bool  # it is the name, or an accepted variant of it, and not a misspelling


def pair_names(names: Sequence[str], labels: Sequence[str]) -> list[Pairing | None]:
    """Each name's label. A label can only stand for the one name that it is most like, and is used once."""
    synonyms = set(map(spelling, names)) == _SYNONYMS.keys()
    candidates = []
    for index, label in enumerate(labels):
        likeness = [_likeness(name, label, synonyms) for name in names]
        best = max(likeness, default=0.0)
        closest = [position for position, each in enumerate(likeness) if each == best]
        if best == 1 or (best and len(closest) == 1):  # names that repeat take their labels in order
            candidates += [(-best, position, index) for position in closest]
    paired: list[Pairing | None] = [None] * len(names)
    used = set()
    for unlikeness, position, index in sorted(candidates):
        if paired[position] is None and index not in used:
            paired[position] = Pairing(index, correct=-unlikeness >= _LIKENESS_OF_VARIANT)
            used.add(index)
    return paired


def _likeness(name: str, label: str, synonyms: bool) -> float:
    """From 1 for the name itself to 0 for a label that means something else."""
    true, read = spelling(name), spelling(label)
    if true == read:
        return 1.0
    if true == without_addition(read) or (read and read == without_addition(true)):
        return _LIKENESS_OF_VARIANT
    if synonyms and _SYNONYMS[true].fullmatch(without_addition(read).replace("_", "")):
        return _LIKENESS_OF_VARIANT
    likeness = text_likeness(true, read)
    is_alike = likeness >= _LEAST_LIKENESS and _is_misspelling(_words(name), _words(label), likeness)
    return likeness if is_alike else 0.0


def text_likeness(first: str, second: str) -> float:
    """1 minus the edit distance over the longer length."""
    from rapidfuzz.distance import Levenshtein  # slow to import, and only tables need it

    return Levenshtein.normalized_similarity(first, second)


def _is_misspelling(true: Sequence[str], read: Sequence[str], likeness: float) -> bool:
    """Every word must be nearly right: "Product B" is no misspelling of "Product A", nor 2018 of 2019."""
    if list(filter(str.isdigit, true)) != list(filter(str.isdigit, read)):
        return False
    if len(true) != len(read):
        return likeness >= _LEAST_LIKENESS_RESPACED
    pairs = zip(true, read, strict=True)
    return all(text_likeness(*pair) >= _LEAST_LIKENESS for pair in pairs)


@lru_cache(maxsize=4096)
def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(plain_text(text).casefold()))
