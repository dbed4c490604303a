"""`chartbench-e compare`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from _chartbench.cli.options import DataOption
from _chartbench.cli.score import SplitOption, TaskOption, TruthOption
from _chartbench.dataset.outputs import check_outputs
from _chartbench.io.writing import write_json
from _chartbench.runners.tasks.options import TaskOptions


def command(
    a: Annotated[Path, Argument(help="A prediction file, or a model's folder in a run: RUN/models/KEY.")],
    b: Annotated[Path, Argument(help="Another of either.")],
    truth: TruthOption = None,
    data: DataOption = None,
    split: SplitOption = None,
    task: TaskOption = None,
    out: Annotated[Path | None, Option(help="Write the comparison here, as JSON.")] = None,
    tolerance: Annotated[float | None, Option(help="Default: that of the runs, or else 0.05.")] = None,
) -> None:
    """Test whether B beats A on the same charts, overall and in each slice."""
    from _chartbench.report.tables.comparison import comparison_table
    from _chartbench.report.tables.terminal import print_table
    from _chartbench.runners.score import compare_saved

    check_outputs(written=[out], read=[a, b, truth, data])
    options = TaskOptions(truth_index=str(truth) if truth else None, data=data, split=split)
    compared, comparison = compare_saved(a, b, task, options, tolerance=tolerance)
    if out:
        write_json(out, comparison)
    print_table(comparison_table(comparison, compared.presentation))
    if not comparison["complete"]:
        raise Exit(1)
