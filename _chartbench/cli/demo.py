"""`chartbench-e demo`: from nothing to a leaderboard, with a model that needs no GPU."""

from pathlib import Path
from typing import Annotated

from typer import Option

from _chartbench.dataset.taxonomy import AnnotationMode, ChartType, Split, Tier
from _chartbench.generator.recipe import Recipe
from _chartbench.progress import notify

MODELS = "hf:HuggingFaceTB/SmolVLM-500M-Instruct,baseline:blind"

# The easy end of the benchmark: small matrices keep a CPU's work to minutes.
RECIPE = Recipe(
    chart_types=(ChartType.BAR_V, ChartType.LINE, ChartType.BAR_H, ChartType.AREA),
    tiers=(Tier.L1,),
    annotation_modes=(AnnotationMode.LABELED,),
)
CHARTS = 16


def command(
    models: Annotated[str, Option(help="Comma-separated, as for `run`.")] = MODELS,
    out: Annotated[Path, Option(help="Gets the folders charts/ and run/.")] = Path("output/demo"),
) -> None:
    """Draw a few charts, have a small open model read them, and print a leaderboard.

    Run again, it asks only for the replies that are missing.
    """
    from _chartbench.cli.run import conclude
    from _chartbench.dataset.layout import INDEX
    from _chartbench.generator.build import build
    from _chartbench.runners.benchmark import run_benchmark
    from _chartbench.runners.models.names import resolve_models
    from _chartbench.runners.options import RunOptions
    from _chartbench.runners.tasks.options import TaskOptions

    charts = out / "charts"
    options = RunOptions(
        task_options=TaskOptions(truth_index=str(charts / INDEX)),
        models=tuple(models.split(",")),
        run_eval=True,
        out=out,
        run_id="run",
    )
    resolve_models(options)  # refuses an unknown name before anything is written
    build(RECIPE, charts, {Split.TEST: CHARTS}, workers=1)
    notify(f"The charts are in {charts}. On a CPU, a model takes some minutes to read them.")
    conclude(run_benchmark(options))
