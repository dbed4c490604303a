"""`chartbench-e report`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from _chartbench.cli.score import (
    DEFAULTS,
    AlphaOption,
    CotScoreOption,
    JudgeOption,
    RegistryOption,
    SavedModeOption,
    SplitOption,
    TaskOption,
    TruthDataOption,
    TruthOption,
    truth_options,
)


def command(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="RUN_OR_FILE...",
            help="Run folders, or prediction files with --data. All must be on the same charts.",
        ),
    ],
    out: Annotated[
        Path | None,
        Option(
            help="The folder to write to. The runs are then not changed. "
            "Default: the run's own folder, or output/merged_report for several."
        ),
    ] = None,
    figures: Annotated[
        Path | None,
        Option(metavar="DIR", help="Also write figures for a paper to this folder, as PDF, SVG and PNG."),
    ] = None,
    models: Annotated[
        list[str] | None,
        Option(metavar="NAME[=LABEL],...", help="Show only these models, and optionally rename them."),
    ] = None,
    keep_order: Annotated[
        bool,
        Option("--keep-order", help="Keep the models in order, as for checkpoints, and plot their trend."),
    ] = False,
    tolerance: Annotated[
        float | None, Option(help="Score again with this tolerance, such as 0.1. Default: the run's own.")
    ] = None,
    dataset_root: Annotated[
        Path | None, Option(help="The set's folder, if it has moved since the run.")
    ] = None,
    data: TruthDataOption = None,
    truth: TruthOption = None,
    split: SplitOption = None,
    task: TaskOption = None,
    prompt_mode: SavedModeOption = None,
    judge: JudgeOption = None,
    registry: RegistryOption = None,
    cot_score: CotScoreOption = False,
    alpha: AlphaOption = DEFAULTS.alpha,
) -> None:
    """Write the HTML report, tables and figures from saved replies.

    The leaderboard is written as CSV, Markdown and LaTeX. Example:

    \b
    chartbench-e report output/bench_runs/first --figures output/figures
    """
    from _chartbench.report.leaderboard import print_leaderboard
    from _chartbench.report.writing import ReportOptions, report_saved
    from _chartbench.runners.saved.runs import FileOptions

    task_options = truth_options(
        truth, data, split=split, prompt_mode=prompt_mode, cot_score=cot_score, alpha=alpha
    )
    options = ReportOptions(
        out=out,
        tolerance=tolerance,
        dataset_root=dataset_root,
        models=[name.strip() for names in models or () for name in names.split(",")],
        keep_order=keep_order,
        figures=figures,
        files=FileOptions(task=task, task_options=task_options, judge=judge, registry=registry),
    )
    board = report_saved(paths, options)
    print_leaderboard(board)
    if "incomplete" in board.caveats:
        raise Exit(1)
