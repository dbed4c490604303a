"""`chartbench-e score`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from _chartbench.cli.options import DataOption
from _chartbench.dataset.outputs import check_outputs
from _chartbench.io.writing import write_json, write_json_lines
from _chartbench.progress import notify
from _chartbench.runners.tasks.catalog import TASKS
from _chartbench.runners.tasks.options import TaskOptions

_DEFAULTS = TaskOptions()

TruthOption = Annotated[Path | None, Option(help="An index or subset of charts, or a built folder.")]
SplitOption = Annotated[str | None, Option(help="Default: the truth's only split, or else test.")]
TaskOption = Annotated[
    str | None, Option(help=f"One of {', '.join(TASKS)}. Default: the task that the truth's rows name.")
]


def command(
    pred: Annotated[Path, Option(help="JSON Lines or an array: sample_id, and values or response.")],
    truth: TruthOption = None,
    data: DataOption = None,
    split: SplitOption = None,
    task: TaskOption = None,
    out: Annotated[Path | None, Option(help="Write the whole report here, as JSON.")] = None,
    details: Annotated[
        Path | None, Option(help="Write each sample's status, score and diagnosis here, as JSON Lines.")
    ] = None,
    tolerance: Annotated[
        float, Option(help="The largest relative error that counts as right; 0.05 is 5%.")
    ] = _DEFAULTS.tolerance,
    judge: Annotated[str | None, Option(help="A model to decide the answers that rules cannot.")] = None,
    registry: Annotated[Path | None, Option(help="Your own model registry, for --judge.")] = None,
    cot_score: Annotated[bool, Option("--cot-score", help="mathverse: judge each step too.")] = False,
    alpha: Annotated[float, Option(help="The steps' weight in --cot-score.")] = _DEFAULTS.alpha,
) -> None:
    """Score saved predictions, with intervals, the blind floor, slices and a diagnosis."""
    from _chartbench.report.tables.terminal import print_report
    from _chartbench.runners.score import score_predictions

    check_outputs(written=[out, details], read=[pred, truth, data, registry])
    options = TaskOptions(
        truth_index=str(truth) if truth else None,
        data=data,
        split=split,
        tolerance=tolerance,
        cot_score=cot_score,
        alpha=alpha,
    )
    scores = score_predictions(pred, task, options, judge=judge, registry=registry)
    outcomes, report = scores.outcomes, scores.report
    if out:
        write_json(out, report)
    if details:
        write_json_lines(details, (outcome.details_line() for outcome in outcomes))
    print_report(report, scores.task.presentation)
    _warn(report, pred)
    if unjudged := sum(outcome.status.answered and not outcome.complete for outcome in outcomes):
        notify(f"The judge gave no verdict on {unjudged:,} of the replies, so the report is incomplete.")
        raise Exit(1)


def _warn(report: dict[str, Any], pred: Path) -> None:
    counts = report["status_counts"]
    if counts["missing"]:
        notify(f"Warning: {counts['missing']:,} of {report['n']:,} are missing from {pred}, and count as 0.")
    if counts["request_failed"]:
        notify(f"Warning: the request failed for {counts['request_failed']:,} in {pred}, which count as 0.")
    if unknown := report.get("unknown_ids"):
        notify(f"Warning: {pred} has unknown ids, which the truth lacks: {unknown:,} left out.")
    if report.get("tolerance", 0) >= 1:
        notify(
            f"Warning: the tolerance is a fraction, so this one allows an error of {report['tolerance']:.0%}."
        )
