"""From the options of `build` and `load` to a recipe, and the kinds of option that suites declare."""

from collections.abc import Iterable, Sequence
from functools import partial
from numbers import Integral
from typing import Any, TypeVar

from _chartbench.dataset.row import CORE, Row
from _chartbench.dataset.suites import DEFAULT_SEED, Option, Recipe, Suite, all_suites, find_suite, suite_of
from _chartbench.dataset.taxonomy import Split
from _chartbench.errors import InputError, option

Names = str | Iterable[str] | None  # a list, or one string with commas; None for all

# In the order of a folder's index.
SIZE_OPTIONS = {
    Split.TEST: "total_samples",
    Split.VALIDATION: "validation_samples",
    Split.TRAIN: "train_samples",
}

_SEED_LIMIT = 2**63  # rows hold the seed as a 64-bit integer

NameT = TypeVar("NameT", bound=str)


def make_recipe(suite: str = CORE, *, seed: int = DEFAULT_SEED, **options: object) -> Recipe:
    """Check each option that is not None. One that the suite does not accept is refused."""
    entry = find_suite(suite)
    if not isinstance(seed, Integral) or not 0 <= int(seed) < _SEED_LIMIT:
        raise InputError(f"The seed is {seed!r}. Give a whole number from 0 to {_SEED_LIMIT - 1}.")
    parsed: dict[str, Any] = {
        name: _accepted(entry, name).parse(value) for name, value in options.items() if value is not None
    }
    return entry.recipe(seed=int(seed), **parsed)


def changed_options(recipe: Recipe) -> dict[str, object]:
    """The suite's options that differ from their defaults."""
    defaults = type(recipe)()
    values = {name: getattr(recipe, name) for name in suite_of(recipe).options}
    return {name: value for name, value in values.items() if value != getattr(defaults, name)}


def filter_rows(rows: Iterable[Row], recipe: Recipe) -> list[Row]:
    """The stored rows that pass the recipe's filters. A filter at its default passes every row."""
    options = suite_of(recipe).options
    tests = [
        partial(keeps, value)
        for name, value in changed_options(recipe).items()
        if (keeps := options[name].keeps)
    ]
    return [row for row in rows if all(test(row) for test in tests)]


def choice(known: Sequence[str], what: str, *, help: str) -> Option:
    """An option that takes one of the `known` names. `what` names one in messages."""
    return Option(help=f"{help} One of: {', '.join(known)}.", parse=partial(one_of, known, what=what))


def name_filter(known: Sequence[str], what: str, *, column: str) -> Option:
    """A filter on a column. Its value is a tuple of names in the order of `known`, without repeats."""
    return Option(
        help=f"Keep only these, separated by commas: {', '.join(known)}.",
        parse=partial(_some_of, known, what=what),
        text=",".join,
        repeatable=True,
        keeps=lambda names, row: getattr(row, column) in names,
    )


def one_of(known: Iterable[NameT], name: object, what: str) -> NameT:
    members = {member.lower(): member for member in known}
    try:
        return members[str(name).strip().lower()]
    except KeyError:
        choices = ", ".join(members.values())
        raise InputError(f"Unknown {what} {str(name)!r}. Give one of: {choices}.") from None


def _some_of(known: Sequence[NameT], names: object, what: str) -> tuple[NameT, ...]:
    text = (
        ",".join(map(str, names))
        if isinstance(names, Iterable) and not isinstance(names, str)
        else str(names)
    )
    chosen = {one_of(known, name, what) for name in text.replace(",", " ").split()}
    if not chosen:
        raise InputError(f"No {what} is named. Give some of: {', '.join(known)}.")
    return tuple(member for member in known if member in chosen)


def _accepted(suite: Suite, name: str) -> Option:
    if name in suite.options:
        return suite.options[name]
    accepted = ", ".join(map(option, ["seed", *suite.options]))
    if owners := [other.name for other in all_suites() if name in other.options]:
        raise InputError(
            f"{option(name)} is an option of the suite {' and '.join(owners)}, not of {suite.name}. "
            f"Change the suite, or use these options: {accepted}."
        )
    raise InputError(f"Unknown option {option(name)}. The suite {suite.name} accepts: {accepted}.")
