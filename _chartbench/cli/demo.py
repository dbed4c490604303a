"""`chartbench-e demo`: from nothing to a leaderboard, with a model that needs no GPU."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from _chartbench.dataset.row import Row, row_fields
from _chartbench.dataset.taxonomy import AnnotationMode, ChartType, Split, Tier
from _chartbench.generator.options import make_recipe
from _chartbench.io.writing import write_json_lines
from _chartbench.progress import notify

MODELS = "hf:HuggingFaceTB/SmolVLM-500M-Instruct,baseline:blind"
CHARTS = 16

# The order of the types decides the charts, and stored demo runs have this one. `make_recipe` would sort it.
_TYPES = (ChartType.BAR_V, ChartType.LINE, ChartType.BAR_H, ChartType.AREA)
_EASY = make_recipe(tiers=(Tier.L1,), annotation_modes=(AnnotationMode.LABELED,))
_RECIPE = replace(_EASY, chart_types=_TYPES)  # type: ignore[call-arg]
_DRAWN = 96  # enough to hold `CHARTS` small ones
_MOST_VALUES = 7
_VALUE_BOUND = 1000  # from here on, a label may have a comma or a suffix


def command(
    models: Annotated[str, Option(help="The models, named as for `run`.")] = MODELS,
    out: Annotated[Path, Option(help="The folder for the charts and the run.")] = Path("output/demo"),
) -> None:
    """Run a small model on 16 easy charts, on the CPU or a GPU.

    The first run downloads about 1 GB of weights. Repeat the command to resume it.
    """
    from _chartbench.cli.run import run_and_exit
    from _chartbench.runners.models.catalog import resolve_models
    from _chartbench.runners.options import RunOptions

    subset = out / "charts" / "metadata" / "demo_subset.jsonl"
    options = RunOptions.from_keywords(
        truth_index=subset, models=models, run_eval=True, out=out, run_id="run"
    )
    resolve_models(options)  # refuses an unknown name before anything is written
    rows = _draw_easy_charts(out / "charts")
    write_json_lines(subset, map(row_fields, rows))
    notify(
        f"The demo takes {len(rows)} of the easiest charts, which a tiny model can read on a CPU in minutes: "
        f"labelled, with at most {_MOST_VALUES} values under {_VALUE_BOUND:,}. The benchmark is far harder."
    )
    run_and_exit(options)


def _draw_easy_charts(folder: Path) -> list[Row]:
    from _chartbench.dataset.folder.layout import INDEX
    from _chartbench.dataset.truth import read_rows
    from _chartbench.generator.build import build

    build(_RECIPE, folder, {Split.TEST: _DRAWN})
    return list(filter(_is_small, read_rows(folder / INDEX)))[:CHARTS]


def _is_small(row: Row) -> bool:
    sizes = [abs(value or 0) for series in row.values for value in series]
    return len(sizes) <= _MOST_VALUES and max(sizes) < _VALUE_BOUND
