"""Recipe, split and index -> rows and images, for any suite; and helpers for a suite's sampler."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from random import Random
from typing import Any

from _chartbench.dataset.row import Row, Sample
from _chartbench.dataset.suites import Recipe, suite_of
from _chartbench.dataset.taxonomy import Split
from _chartbench.errors import require_extra


@dataclass(frozen=True, slots=True)
class Draft:
    """A sample whose images are not drawn yet."""

    row: Row
    images: dict[str, Callable[[], bytes]]  # by their paths in the row


# (recipe, split, index) -> one chart, or a probe's base and its variants. It must be a pure function,
# and take any index: the endless training stream reaches 10**16.
Sampler = Callable[[Any, Split, int], Sequence[Draft]]


def check_recipe(recipe: Recipe) -> None:
    """Raise InputError if the suite's extra is missing, or if the recipe's options conflict."""
    suite = suite_of(recipe)
    if suite.extra:
        require_extra(suite.extra, *suite.extra_modules, needed_for=f"The suite {suite.name}")
    recipe.check()


def make_samples(recipe: Recipe, split: Split, index: int) -> list[Sample]:
    """One chart, or the several samples that a probe makes of it."""
    drafts = _sampler(recipe)(recipe, split, index)
    return [Sample(draft.row, {name: draw() for name, draw in draft.images.items()}) for draft in drafts]


def make_rows(recipe: Recipe, split: Split, index: int) -> list[Row]:
    """The rows of `make_samples`, without the cost of their images."""
    return [draft.row for draft in _sampler(recipe)(recipe, split, index)]


def seeded_random(*key: object) -> Random:
    """A random stream that depends on the text of each part of the key, and on nothing else."""
    return Random(int.from_bytes(hashlib.sha256("|".join(map(str, key)).encode()).digest()))


def sample_id(prefix: str, split: Split, index: int) -> str:
    return f"{prefix}_{index + 1:07d}" if split == Split.TEST else f"{prefix}_{split}_{index + 1:07d}"


def fingerprint_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _sampler(recipe: Recipe) -> Sampler:
    sampler: Sampler = resolve_name(suite_of(recipe).sampler)
    return sampler
