"""`chartbench-e pilot`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from _chartbench.cli.options import ToleranceOption
from _chartbench.cli.run import (
    LIMITS,
    MaxTokensOption,
    MockOption,
    RegistryOption,
    RepeatsOption,
    RetriesOption,
    TimeoutOption,
    WaitOption,
    WorkersOption,
    exit_after,
)
from _chartbench.dataset.suites import DEFAULT_SEED
from _chartbench.io.writing import write_text
from _chartbench.progress import notify
from _chartbench.runners.options import RunOptions


def command(
    models: Annotated[
        str | None,
        Option(help="The models, named as for `run`. Default: the registry's first enabled model."),
    ] = None,
    out: Annotated[Path, Option(help="The folder for the charts, both runs and the comparison.")] = Path(
        "output/prompt_ab_pilot"
    ),
    baseline_prompts: Annotated[
        Path | None,
        Option(help="A folder of templates, laid out like prompts/. Default: the unified prompt."),
    ] = None,
    mock_from_truth: MockOption = False,
    seed: Annotated[int, Option(help="The seed of the charts.")] = DEFAULT_SEED,
    repeats: RepeatsOption = 1,
    tolerance: ToleranceOption = None,
    registry: RegistryOption = None,
    max_workers: WorkersOption = LIMITS.max_workers,
    max_retries: RetriesOption = LIMITS.max_retries,
    max_wait: WaitOption = LIMITS.max_wait,
    timeout_seconds: TimeoutOption = LIMITS.timeout_seconds,
    max_tokens: MaxTokensOption = None,
) -> None:
    """Compare two sets of prompts on 54 charts.

    A is the baseline prompt, and B is the type-specific prompts. Repeat the command to resume it.
    """
    from _chartbench.report.tables.runs import pilot_table
    from _chartbench.report.tables.table import as_markdown
    from _chartbench.report.tables.terminal import print_table
    from _chartbench.report.writing import write_reports
    from _chartbench.runners.models.registry import read_registry
    from _chartbench.runners.pilot import COMPARISON, run_pilot

    options = RunOptions.from_keywords(
        models=models or read_registry(registry).enabled[:1],
        repeats=repeats,
        tolerance=tolerance,
        registry=registry,
        max_workers=max_workers,
        max_retries=max_retries,
        max_wait=max_wait,
        timeout_seconds=timeout_seconds,
        max_tokens=max_tokens,
        mock_from_truth=mock_from_truth,
        out=out,
    )
    pilot = run_pilot(options, seed=seed, baseline_prompts=baseline_prompts)
    for arm in pilot.arms:
        write_reports([arm.run], arm.run.folder)
    tables = [pilot_table(model, comparison) for model, comparison in pilot.comparisons.items()]
    for table in tables:
        print_table(table)
    if tables:
        write_text((out / COMPARISON).with_suffix(".md"), "\n".join(map(as_markdown, tables)))
        notify(f"The comparison is in {out / COMPARISON}")
    exit_after(pilot.arms)
