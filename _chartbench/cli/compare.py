"""`chartbench-e compare`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from _chartbench.cli.score import (
    SavedModeOption,
    SplitOption,
    TaskOption,
    TruthDataOption,
    TruthOption,
    truth_options,
)
from _chartbench.dataset.outputs import check_outputs
from _chartbench.errors import InputError
from _chartbench.io.writing import write_json

REGRESSION = 3  # the exit code


def command(
    a: Annotated[Path, Argument(help="A prediction file, a run folder, or RUN/models/KEY.")],
    b: Annotated[Path, Argument(help="The same for B. It may be the same run as A.")],
    truth: TruthOption = None,
    data: TruthDataOption = None,
    split: SplitOption = None,
    task: TaskOption = None,
    out: Annotated[Path | None, Option(help="Write the comparison here, as JSON.")] = None,
    tolerance: Annotated[
        float | None,
        Option(
            help="The largest relative error that counts as right. Default: that of the runs, or else 0.05."
        ),
    ] = None,
    prompt_mode: SavedModeOption = None,
    a_model: Annotated[
        str | None, Option(help="The model to take from run A, named as in `run --models`.")
    ] = None,
    b_model: Annotated[str | None, Option(help="The model to take from run B.")] = None,
    fail_if_worse: Annotated[
        bool, Option("--fail-if-worse", help="Exit with code 3 if B is significantly worse than A.")
    ] = False,
    max_drop: Annotated[
        float | None,
        Option(
            metavar="POINTS", help="The drop that --fail-if-worse allows, in percentage points. Default: 0."
        ),
    ] = None,
) -> None:
    """Test whether model B is better than model A.

    This is a paired test on the same charts, overall and in each slice. Example:

    \b
    chartbench-e compare a.jsonl b.jsonl --data mini
    """
    from _chartbench.analysis.compare import regression_check
    from _chartbench.report.tables.comparison import comparison_tables
    from _chartbench.report.tables.terminal import print_table
    from _chartbench.runners.compare import Source, compare_saved

    if max_drop is not None and not fail_if_worse:
        raise InputError("--max-drop is the drop that --fail-if-worse allows. Add --fail-if-worse.")
    if not 0 <= (max_drop or 0) < 100:
        raise InputError(
            f"--max-drop is {max_drop:g}. Give percentage points, from 0 to under 100, such as 2."
        )
    options = truth_options(truth, data, split=split, prompt_mode=prompt_mode)
    check_outputs(written=[out], read=[a, b, options.truth_index, options.data])
    sources = Source("a", a, a_model), Source("b", b, b_model)
    presentation, comparison = compare_saved(*sources, task, options, tolerance=tolerance)
    if fail_if_worse:
        comparison["regression"] = regression_check(comparison, max_drop=(max_drop or 0) / 100)
    if out:
        write_json(out, comparison)
    for table in comparison_tables(comparison, presentation):
        print_table(table)
    if not comparison["complete"]:
        raise Exit(1)
    if fail_if_worse and comparison["regression"]["found"]:
        raise Exit(REGRESSION)
