"""`chartbench-e build`"""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from _chartbench.dataset.folder.layout import Format
from _chartbench.dataset.row import CORE
from _chartbench.dataset.suites import DEFAULT_SEED, SUITES, Suite, all_suites
from _chartbench.dataset.taxonomy import Split
from _chartbench.engines import Engine
from _chartbench.generator.options import make_recipe


def command(
    out: Annotated[Path, Option(help="The folder to write: new, empty, or an interrupted build.")],
    suite: Annotated[str, Option(help=f"The family of charts: {', '.join(SUITES)}.")] = CORE,
    total_samples: Annotated[
        int | None,
        Option(
            help="Charts in the test split; with --probe, base charts. "
            "Default: the suite's own size (1000 for core), or 0 if another split is given."
        ),
    ] = None,
    train_samples: Annotated[int, Option(help="Charts in the train split.")] = 0,
    validation_samples: Annotated[int, Option(help="Charts in the validation split.")] = 0,
    seed: Annotated[int, Option(help="The same seed gives the same charts.")] = DEFAULT_SEED,
    format: Annotated[
        Format, Option(help="Image files with an index, Parquet for load_dataset, or both.")
    ] = Format.BOTH,
    workers: Annotated[int | None, Option(help="Worker processes. Default: one for each CPU.")] = None,
    engine: Annotated[
        Engine, Option(help="Draw on this machine, or on a Ray cluster whose nodes share --out.")
    ] = Engine.LOCAL,
    **suite_options: Any,
) -> None:
    """Generate charts with their true values.

    Repeat the command to finish an interrupted build. Example:

    \b
    chartbench-e build --train-samples 1000 --out output/train
    """
    from _chartbench.generator.build import build

    recipe = make_recipe(suite, seed=seed, **suite_options)
    sizes = {Split.TEST: total_samples, Split.VALIDATION: validation_samples, Split.TRAIN: train_samples}
    summary = build(recipe, out, sizes, format=format, engine=engine, workers=workers)
    splits = ", ".join(f"{count:,} {split}" for split, count in summary.splits.items())
    print(f"{out} holds {splits} charts (truth fingerprint {summary.truth_fingerprint}).")


def _suite_flags() -> Iterator[inspect.Parameter]:
    """A flag for each option that some suite accepts. The chosen suite checks its value."""
    suites = all_suites()
    for name in dict.fromkeys(name for suite in suites for name in suite.options):
        owners = [suite for suite in suites if name in suite.options]
        kind = list[str] if owners[0].options[name].repeatable else str
        flag = Option(help=" ".join(_help(suite, name) for suite in owners))
        yield inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, flag]
        )


def _help(suite: Suite, name: str) -> str:
    default = getattr(suite.recipe(), name)
    stated = f" Default: {default}." if isinstance(default, str | int) else ""
    return f"For {suite.name}: {suite.options[name].help}{stated}"


# Typer reads the signature, so the suites' flags take the place of `**suite_options` there.
*_common, _ = inspect.signature(command).parameters.values()
command.__signature__ = inspect.Signature([*_common, *_suite_flags()])  # type: ignore[attr-defined]
