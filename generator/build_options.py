"""Between a recipe and the words that users give `build` and `load`."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from enum import StrEnum
from numbers import Integral
from typing import TypeVar

from _chartbench.dataset.taxonomy import (
    TAGS,
    AnnotationMode,
    ChallengeLevel,
    ChartType,
    Probe,
    Split,
    TaskMode,
    Tier,
)
from _chartbench.errors import InputError
from _chartbench.generator.recipe import Recipe

Names = str | Iterable[str] | None  # a list, or one text with commas; None for all

# In the order of a folder's index.
SIZE_OPTIONS = {
    Split.TEST: "total_samples",
    Split.VALIDATION: "validation_samples",
    Split.TRAIN: "train_samples",
}

_SEED_LIMIT = 2**63  # rows hold the seed as a 64-bit integer
_DEFAULTS = Recipe()
_ALWAYS_STATED = ("seed", "challenge_level")

NameT = TypeVar("NameT", bound=StrEnum)


def make_recipe(
    *,
    seed: int = _DEFAULTS.seed,
    challenge_level: str = _DEFAULTS.challenge_level,
    task_mode: str = _DEFAULTS.task_mode,
    chart_types: Names = None,
    tiers: Names = None,
    annotation_modes: Names = None,
    require_tag: str | None = None,
    probe: str | None = None,
) -> Recipe:
    """The order and repetition of a filter's names change nothing."""
    if not isinstance(seed, Integral) or not 0 <= int(seed) < _SEED_LIMIT:
        raise InputError(f"The seed is {seed!r}. Give a whole number from 0 to {_SEED_LIMIT - 1}.")
    return Recipe(
        seed=int(seed),
        challenge_level=one_of(ChallengeLevel, challenge_level, "challenge level"),
        task_mode=one_of(TaskMode, task_mode, "task mode"),
        chart_types=_some_of(ChartType, chart_types, "chart type"),
        tiers=_some_of(Tier, tiers, "tier"),
        annotation_modes=_some_of(AnnotationMode, annotation_modes, "annotation mode"),
        require_tag=None if require_tag is None else str(one_of(TAGS, require_tag, "tag")),
        probe=None if probe is None else one_of(Probe, probe, "probe"),
    )


def build_command(recipe: Recipe, sizes: Mapping[Split, int]) -> str:
    words = ["chartbench-e build --out DIR"]
    words += [
        f"{flag(SIZE_OPTIONS[split])} {size}" for split, size in sizes.items() if size or split is Split.TEST
    ]
    for field in fields(Recipe):
        value = getattr(recipe, field.name)
        if field.name in _ALWAYS_STATED or value != getattr(_DEFAULTS, field.name):
            words += [flag(field.name), ",".join(value) if isinstance(value, tuple) else str(value)]
    return " ".join(words)


def flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def one_of(known: Iterable[NameT], name: object, what: str) -> NameT:
    members = {member.lower(): member for member in known}
    try:
        return members[str(name).strip().lower()]
    except KeyError:
        choices = ", ".join(members.values())
        raise InputError(f"Unknown {what} {str(name)!r}. Give one of: {choices}.") from None


def _some_of(known: type[NameT], names: Names, what: str) -> tuple[NameT, ...]:
    if names is None:
        return tuple(known)
    text = names if isinstance(names, str) else ",".join(map(str, names))
    chosen = {one_of(known, name, what) for name in text.replace(",", " ").split()}
    if not chosen:
        raise InputError(f"No {what} is named. Give some of: {', '.join(known)}.")
    return tuple(member for member in known if member in chosen)
