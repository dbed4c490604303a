"""`chartbench-e report`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option


def command(
    runs: Annotated[
        list[Path], Argument(metavar="RUN...", help="Run folders. Several, on the same charts, are merged.")
    ],
    out: Annotated[
        Path | None,
        Option(
            help="The folder to write to; the runs are then left as they are. "
            "Default: the run's own folder, or output/merged_report for several."
        ),
    ] = None,
    tolerance: Annotated[
        float | None, Option(help="Score again at this relative error, such as 0.1. Default: the run's own.")
    ] = None,
    dataset_root: Annotated[
        Path | None, Option(help="Where the images lie, if the set has moved since the run.")
    ] = None,
) -> None:
    """Write report.html and the leaderboard as CSV, Markdown and LaTeX, without calling a model."""
    from _chartbench.report.leaderboard import print_leaderboard
    from _chartbench.report.writing import report_runs

    board = report_runs(runs, out, tolerance=tolerance, dataset_root=dataset_root)
    print_leaderboard(board)
    if "incomplete" in board.caveats:
        raise Exit(1)
