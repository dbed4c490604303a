"""From a recipe to a built folder."""

import shlex
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import msgspec

from _chartbench.dataset.folder.layout import Format
from _chartbench.dataset.folder.summary import Origin, Summary
from _chartbench.dataset.folder.writing import fill_folder
from _chartbench.dataset.row import CORE
from _chartbench.dataset.suites import Recipe, suite_of
from _chartbench.dataset.taxonomy import Split
from _chartbench.engines import Engine
from _chartbench.errors import InputError, flag, option
from _chartbench.generator.options import SIZE_OPTIONS, changed_options
from _chartbench.generator.samples import check_recipe, make_samples


def build(
    recipe: Recipe,
    out: Path,
    sizes: Mapping[Split, int | None],
    *,
    format: Format = Format.BOTH,
    engine: Engine = Engine.LOCAL,
    workers: int | None = None,
) -> Summary:
    """Write the first `sizes[split]` charts of each split, or finish such a build that was interrupted.

    Where no split is given a size, the test split has the suite's default.
    """
    check_recipe(recipe)
    counts = _counts(recipe, sizes)
    recipe = recipe.for_build(counts)
    origin = origin_of(recipe, counts, format)
    return fill_folder(out, origin, counts, partial(make_samples, recipe), engine=engine, workers=workers)


def origin_of(recipe: Recipe, sizes: Mapping[Split, int], format: Format) -> Origin:
    # Through JSON, so that the options equal those that are read back from a summary.
    options = {
        "generator_version": suite_of(recipe).version,
        **msgspec.json.decode(msgspec.json.encode(recipe)),
        **{name: sizes.get(split, 0) for split, name in SIZE_OPTIONS.items()},
    }
    command = _command(recipe, sizes)
    return Origin(name=recipe.name, suite=recipe.suite, command=command, options=options, format=format)


def _counts(recipe: Recipe, sizes: Mapping[Split, int | None]) -> dict[Split, int]:
    counts = {split: sizes.get(split) or 0 for split in SIZE_OPTIONS}
    for split, count in counts.items():
        if count < 0:
            raise InputError(f"{option(SIZE_OPTIONS[split])} is {count}. Give a number of charts, 0 or more.")
    if any(counts.values()):
        return counts
    if sizes.get(Split.TEST) is None:
        recipe.check_splits([Split.TEST])
        return counts | {Split.TEST: recipe.default_sizes()[Split.TEST]}
    raise InputError(
        f"No split has any charts. Give {option('total_samples')} or {option('train_samples')} of 1 or more."
    )


def _command(recipe: Recipe, sizes: Mapping[Split, int]) -> str:
    """The command that makes the same charts again."""
    values: dict[str, object] = {} if recipe.suite == CORE else {"suite": recipe.suite}
    for split, name in SIZE_OPTIONS.items():
        if sizes.get(split) or split is Split.TEST:
            values[name] = sizes.get(split, 0)
    values["seed"] = recipe.seed
    changed = changed_options(recipe)
    for name, declared in suite_of(recipe).options.items():
        if declared.always_written or name in changed:
            values[name] = declared.text(getattr(recipe, name))
    flags = (f"{flag(name)} {shlex.quote(str(value))}" for name, value in values.items())
    return " ".join(["chartbench-e build --out DIR", *flags])
