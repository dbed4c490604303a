"""The table of suites, and what an entry holds.

The table is here, below `generator`, because reading, sampling and scoring a row all depend on its suite.
It names each entry by its import path, so a suite is imported only when it is used.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, Self

from _chartbench.dataset.row import CORE, Row, TaggedRow, column_names
from _chartbench.dataset.taxonomy import Split
from _chartbench.errors import InputError, option
from _chartbench.metric.matrix import Matrix

SUITES = {
    CORE: "_chartbench.generator.core.suite:SUITE",
    "capacity": "_chartbench.generator.capacity.suite:SUITE",
    "realistic": "_chartbench.generator.realistic.suite:SUITE",
}

DEFAULT_SEED = 42
LATEST_FORMAT = 2  # of sets and runs; a release that knows only version 1 would ignore `margins`


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe:
    """Everything that decides a build's charts, apart from their number.

    A suite's subclass adds a field, with a default, for each of its options.
    """

    suite: ClassVar[str]

    seed: int = DEFAULT_SEED
    probe: str | None = None

    @property
    def name(self) -> str:
        """The name of the build's `datasets` config."""
        return "_".join(filter(None, [self.suite, self.probe]))

    def check(self) -> None:
        """Raise InputError for options that are valid one by one, but not together."""

    def default_sizes(self) -> dict[Split, int]:
        """The splits that it can fill, each with its default number of charts."""
        return dict.fromkeys(Split, suite_of(self).default_size(self))

    def check_splits(self, splits: Iterable[str]) -> None:
        """Raise InputError for a split that it cannot fill."""

    def for_build(self, counts: Mapping[Split, int]) -> Self:
        """The recipe that a build of these sizes draws and records."""
        return self


@dataclass(frozen=True, slots=True, kw_only=True)
class Option:
    """A flag of `build` and keyword of `load`. `generator.options` makes the common kinds."""

    help: str
    parse: Callable[[Any], object]  # what the user gave -> the recipe's value; raises InputError
    text: Callable[[Any], str] = str  # the recipe's value as a command writes it
    repeatable: bool = False  # if so, `parse` gets a list from the command line
    always_written: bool = False  # in the command that a build records, even at its default
    keeps: Callable[[Any, Any], bool] | None = None  # (value, row): filters a stored set


@dataclass(frozen=True, slots=True, kw_only=True)
class NamedSubset:
    """What `subset` draws, with its default seed, from the test split of the suite's default recipe."""

    build_size: int
    per_task: int
    # The import path of (recipe, split, index) -> a row with the id, strata and tier of that chart.
    outline: str


def stored_prompt(row: Row, unified: bool, templates: Path | None) -> str:
    """The row's own prompt, for a suite whose questions no template could replace."""
    if unified or templates:
        given = option("prompt_mode", "unified") if unified else option("prompts_dir")
        raise InputError(
            f"{given} does not apply to the suite {row.suite}, whose charts each have their own prompt. "
            "Leave it out."
        )
    if row.prompt is None:
        raise InputError(f"The row {row.sample_id} has no `prompt`. Use the rows that `build` wrote.")
    return row.prompt


@dataclass(frozen=True, slots=True, kw_only=True)
class Suite:
    """One entry of the table. Its module must import quickly, and without the suite's extra."""

    name: str
    version: int  # raise it with any change to what a released seed generates
    format_version: int = LATEST_FORMAT

    recipe: type[Recipe]
    options: Mapping[str, Option] = field(default_factory=dict)  # by field of the recipe
    default_size: Callable[[Any], int]  # recipe -> charts in the test split
    subsets: Mapping[str, NamedSubset] = field(default_factory=dict)  # named sets besides the default build
    # (charts, `named_sets.digest`) -> the name that reports give such rows. A new version only adds entries.
    known_sets: Mapping[tuple[int, str], str] = field(default_factory=dict)

    row: type[Row]
    id_prefix: str | None = None  # of its sample ids, by which a row that has lost its margins is noticed
    slices: tuple[str, ...] = ()  # its own columns by which reports and summaries are broken down
    strata: tuple[str, ...] = ("chart_type",)  # the columns that a sample is balanced over, outermost first
    floor: Callable[[Any], Matrix | None]  # row -> a guess that ignores the marks
    prompt: Callable[[Any, bool, Path | None], str] = stored_prompt
    # Whether a row's values are the whole table that a reader would copy from its image.
    has_table: Callable[[Any], bool] = lambda row: False

    is_saturable: bool = False  # whether models near 100% are advised to run a harder suite
    # Import paths, as these load the drawing libraries.
    sampler: str  # a `generator.samples.Sampler`
    auditor: str  # a `generator.audit.check.Auditor`
    extra: str | None = None  # that the sampler needs
    extra_modules: tuple[str, ...] = ()  # the top-level modules that the extra installs
    libraries: tuple[str, ...] = ()  # other distributions whose version can change the pixels

    def __post_init__(self) -> None:
        if unknown := {*self.slices, *self.strata} - set(column_names(self.row)):
            raise TypeError(f"{self.row.__name__} has no column {min(unknown)!r}")
        if unknown := self.options.keys() - {each.name for each in fields(self.recipe)}:
            raise TypeError(f"{self.recipe.__name__} has no field {min(unknown)!r}")


def find_suite(name: str) -> Suite:
    if name not in SUITES:
        raise InputError(f"Unknown suite {name!r}. Give one of: {', '.join(SUITES)}.")
    return _imported(SUITES[name])


def all_suites() -> list[Suite]:
    return list(map(find_suite, SUITES))


def suite_of(row_or_recipe: Row | Recipe) -> Suite:
    return find_suite(row_or_recipe.suite)


def only_suite(source: object, rows: Iterable[Row]) -> Suite:
    """The suite of at least one row, for work that cannot mix suites."""
    first, *others = dict.fromkeys(row.suite for row in rows)
    if others:
        raise InputError(f"{source} mixes the suites {first} and {others[0]}. Give one at a time.")
    return find_suite(first)


def known_columns() -> frozenset[str]:
    """Every column that a row can have."""
    row_types: list[type[Row]] = [TaggedRow, *(suite.row for suite in all_suites())]
    return frozenset(name for row_type in row_types for name in column_names(row_type))


@cache
def _imported(path: str) -> Suite:
    suite: Suite = resolve_name(path)
    return suite
