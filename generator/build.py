"""From a recipe to a built folder."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from _chartbench.dataset.folder.layout import Format
from _chartbench.dataset.folder.summary import Origin, Summary
from _chartbench.dataset.folder.writing import fill_folder
from _chartbench.dataset.taxonomy import Split
from _chartbench.engines import Engine
from _chartbench.errors import InputError
from _chartbench.generator.build_options import SIZE_OPTIONS, build_command, flag
from _chartbench.generator.recipe import GENERATOR_VERSION, Recipe
from _chartbench.generator.samples import check_recipe, make_samples


def build(
    recipe: Recipe,
    out: Path,
    sizes: Mapping[Split, int],
    *,
    format: Format = Format.BOTH,
    engine: Engine = Engine.LOCAL,
    workers: int | None = None,
) -> Summary:
    """Write the first `sizes[split]` charts of each split, or finish such a build that was interrupted."""
    sizes = {split: sizes.get(split, 0) for split in SIZE_OPTIONS}
    for split, size in sizes.items():
        if size < 0:
            raise InputError(f"{flag(SIZE_OPTIONS[split])} is {size}. Give a number of charts, 0 or more.")
    if not any(sizes.values()):
        raise InputError("No split has any charts. Give --total-samples or --train-samples of 1 or more.")
    check_recipe(recipe)
    origin = Origin(
        name="_".join(filter(None, [recipe.challenge_level, recipe.probe])),
        command=build_command(recipe, sizes),
        options=_options(recipe, sizes),
        format=format,
    )
    return fill_folder(out, origin, sizes, partial(make_samples, recipe), engine=engine, workers=workers)


def _options(recipe: Recipe, sizes: Mapping[Split, int]) -> dict[str, Any]:
    """As they will read from the summary, so that the two compare equal."""
    return {
        "generator_version": GENERATOR_VERSION,
        **msgspec.json.decode(msgspec.json.encode(recipe)),
        **{SIZE_OPTIONS[split]: size for split, size in sizes.items()},
    }
