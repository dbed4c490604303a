"""`chartbench-e score`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from _chartbench.cli.options import DATA_HELP, ToleranceOption
from _chartbench.dataset.outputs import check_outputs
from _chartbench.errors import InputError, flag
from _chartbench.io.writing import write_json, write_json_lines
from _chartbench.progress import notify
from _chartbench.runners.tasks.catalog import TASKS
from _chartbench.runners.tasks.options import PromptMode, TaskOptions

DEFAULTS = TaskOptions()

# Lists, so that a repeated flag is noticed by `truth_options` and not silently dropped.
TruthOption = Annotated[
    list[str] | None, Option(help="A JSON Lines file of charts, or a folder from `build`. See also --data.")
]
TruthDataOption = Annotated[list[str] | None, Option(help=DATA_HELP)]
JudgeOption = Annotated[str | None, Option(help="A judge model, for answers that the rules cannot grade.")]
RegistryOption = Annotated[Path | None, Option(help="A JSON file of models, for --judge.")]
CotScoreOption = Annotated[
    bool, Option("--cot-score", help="For mathverse: also have the judge grade each reasoning step.")
]
AlphaOption = Annotated[float, Option(help="The weight of the reasoning steps in --cot-score.")]
SavedModeOption = Annotated[
    PromptMode | None,
    Option(help="Give `table` if the replies are tables with the model's own labels."),
]
SplitOption = Annotated[str | None, Option(help="The split to use. Default: test, or the set's only split.")]
TaskOption = Annotated[str | None, Option(help=f"One of {', '.join(TASKS)}. Default: the set's own task.")]


def command(
    pred: Annotated[
        list[Path],
        Option(help="A prediction file, or a batch API's output. Repeat it to score several files as one."),
    ],
    truth: TruthOption = None,
    data: TruthDataOption = None,
    split: SplitOption = None,
    task: TaskOption = None,
    out: Annotated[Path | None, Option(help="Write the whole report here, as JSON.")] = None,
    details: Annotated[
        Path | None, Option(help="Write each sample's status, score and diagnosis here, as JSON Lines.")
    ] = None,
    tolerance: ToleranceOption = None,
    prompt_mode: SavedModeOption = None,
    judge: JudgeOption = None,
    registry: RegistryOption = None,
    cot_score: CotScoreOption = False,
    alpha: AlphaOption = DEFAULTS.alpha,
) -> None:
    """Score a file of predictions.

    Each line is a JSON object with a `sample_id`, and a raw `response` or a matrix of `values`. Example:

    \b
    chartbench-e score --data mini --pred predictions.jsonl
    """
    from _chartbench.report.tables.terminal import print_report
    from _chartbench.runners.score import score_predictions

    options = truth_options(
        truth,
        data,
        split=split,
        prompt_mode=prompt_mode,
        tolerance=tolerance,
        cot_score=cot_score,
        alpha=alpha,
    )
    check_outputs(written=[out, details], read=[*pred, options.truth_index, options.data, registry])
    scores = score_predictions(pred, task, options, judge=judge, registry=registry)
    outcomes, report = scores.outcomes, scores.report
    if out:
        write_json(out, report)
    if details:
        write_json_lines(details, (outcome.details_line() for outcome in outcomes))
    print_report(report, scores.task.presentation)
    if tolerance and tolerance >= 1:
        notify(f"Warning: the tolerance is a fraction, so this one allows an error of {tolerance:.0%}.")
    if unjudged := sum(outcome.status.answered and not outcome.complete for outcome in outcomes):
        notify(f"The judge gave no verdict on {unjudged:,} of the replies, so the report is incomplete.")
        raise Exit(1)


def truth_options(truth: list[str] | None, data: list[str] | None, **others: Any) -> TaskOptions:
    for name, given in (("truth", truth), ("data", data)):
        if len(set(given or ())) > 1:
            raise InputError(
                f"{flag(name)} is given more than once. Join the files, or score each set alone."
            )
    return TaskOptions(truth_index=truth[0] if truth else None, data=data[0] if data else None, **others)
