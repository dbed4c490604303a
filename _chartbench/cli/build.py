"""`chartbench-e build`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from _chartbench.dataset.folder.layout import Format
from _chartbench.dataset.taxonomy import TAGS, ChallengeLevel, ChartType, Probe, Split, TaskMode
from _chartbench.engines import Engine
from _chartbench.generator.build_options import make_recipe
from _chartbench.generator.recipe import Recipe

_DEFAULTS = Recipe()


def command(
    out: Annotated[Path, Option(help="A new or empty folder, or an interrupted build to finish.")],
    total_samples: Annotated[
        int | None,
        Option(
            help="Charts in the test split, or a probe's bases. Default: 1000, or 0 beside another split."
        ),
    ] = None,
    train_samples: Annotated[int, Option(help="Charts in the train split.")] = 0,
    validation_samples: Annotated[int, Option(help="Charts in the validation split.")] = 0,
    seed: Annotated[int, Option(help="The same seed gives the same charts.")] = _DEFAULTS.seed,
    challenge_level: Annotated[
        ChallengeLevel, Option(help="From mostly clean to heavy and dense.")
    ] = _DEFAULTS.challenge_level,
    task_mode: Annotated[
        TaskMode, Option(help="Cycle through chart types and annotation modes, or draw each at random.")
    ] = _DEFAULTS.task_mode,
    chart_types: Annotated[
        list[str] | None, Option(help=f"Only these, with commas between: {', '.join(ChartType)}.")
    ] = None,
    tiers: Annotated[
        list[str] | None, Option(help="Only these, with commas between: L1, L2, L3, L4.")
    ] = None,
    annotation_modes: Annotated[
        list[str] | None, Option(help="Only these, with commas between: labeled, partial, unlabeled.")
    ] = None,
    require_tag: Annotated[str | None, Option(help=f"Only charts with this tag: {', '.join(TAGS)}.")] = None,
    probe: Annotated[Probe | None, Option(help="Build an experiment in place of plain charts.")] = None,
    format: Annotated[
        Format, Option(help="Image files with an index, Parquet for load_dataset, or both.")
    ] = Format.BOTH,
    workers: Annotated[int | None, Option(help="Charts drawn at once. Default: one for each CPU.")] = None,
    engine: Annotated[
        Engine, Option(help="Draw on this machine, or on a Ray cluster whose nodes share --out.")
    ] = Engine.LOCAL,
) -> None:
    """Generate charts with their truth. Run it again to finish an interrupted build."""
    recipe = make_recipe(
        seed=seed,
        challenge_level=challenge_level,
        task_mode=task_mode,
        chart_types=chart_types,
        tiers=tiers,
        annotation_modes=annotation_modes,
        require_tag=require_tag,
        probe=probe,
    )
    if total_samples is None:
        total_samples = 0 if train_samples or validation_samples else 1000
    sizes = {Split.TEST: total_samples, Split.VALIDATION: validation_samples, Split.TRAIN: train_samples}

    from _chartbench.generator.build import build

    summary = build(recipe, out, sizes, format=format, engine=engine, workers=workers)
    splits = ", ".join(f"{count:,} {split}" for split, count in summary.splits.items())
    print(f"{out} holds {splits} charts (truth fingerprint {summary.truth_fingerprint}).")
