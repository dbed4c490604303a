"""`chartbench-e run`"""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

from typer import Exit, Option

from _chartbench.cli.options import DataOption, ToleranceOption
from _chartbench.engines import Engine
from _chartbench.progress import notify
from _chartbench.runners.options import RunOptions
from _chartbench.runners.tasks.options import PromptMode

if TYPE_CHECKING:
    from _chartbench.runners.run import RunResult

INTERRUPTED = 130  # the shell's code for Ctrl-C

_RUN = RunOptions()
_TASK = _RUN.task_options
LIMITS = _RUN.limits

ModelsOption = Annotated[
    str,
    Option(
        help="The models, separated by commas. Each is a name that `models` lists, hf:<Hub id or folder>, "
        "baseline:blind, or <provider>:<model> for openai, anthropic, gemini, dashscope, openrouter or "
        "siliconflow. `all` is the registry's enabled models. Add +constrained for constrained decoding."
    ),
]
RegistryOption = Annotated[
    Path | None, Option(help="A JSON file of models and prices, in place of the built-in one.")
]
RepeatsOption = Annotated[int, Option(help="How many times each chart is sent to each model.")]
WorkersOption = Annotated[int, Option(help="Concurrent requests, for all hosted models together.")]
RetriesOption = Annotated[
    int, Option(help="Retries after a timeout or a server error. With 0, the run never waits.")
]
WaitOption = Annotated[
    float, Option(help="Stop a model if a rate limit or an outage lasts this many seconds.")
]
TimeoutOption = Annotated[
    float | None,
    Option(help="The time limit of one request. Default: 120.0, or more for token limits above 4,096."),
]
MaxTokensOption = Annotated[
    int | None, Option(help="The token limit of a reply. Raise it on a resume to redo the cut-off replies.")
]
MockOption = Annotated[
    bool,
    Option("--mock-from-truth", help="Test the set-up without a key: models reply with the true values."),
]


def command(
    models: ModelsOption = "all",
    truth_index: Annotated[
        str | None, Option(help="A JSON Lines file of charts, or a folder from `build`. See also --data.")
    ] = None,
    dataset_root: Annotated[
        str | None,
        Option(help="The folder that image paths start from. Default: the one that holds metadata/."),
    ] = None,
    data: DataOption = None,
    split: Annotated[
        str | None, Option(help="The split to use. Default: test, or the set's only split.")
    ] = None,
    task: Annotated[str, Option(help="The task: read, match, scifibench or mathverse.")] = _RUN.task,
    max_samples: Annotated[
        int | None, Option(help="Use at most this many charts, balanced over the chart types.")
    ] = None,
    repeats: RepeatsOption = _RUN.repeats,
    prompt_mode: Annotated[
        PromptMode | None,
        Option(
            help="For charts: type_specific (the default), unified or table. For mathverse: cot or direct."
        ),
    ] = None,
    prompts_dir: Annotated[
        str | None, Option(help="A folder of your own prompt templates, laid out like prompts/.")
    ] = None,
    run_eval: Annotated[bool, Option("--run-eval", help="Score the replies, and write the reports.")] = False,
    tolerance: ToleranceOption = None,
    mock_from_truth: MockOption = False,
    out: Annotated[Path, Option(help="The folder that holds the runs.")] = _RUN.out,
    run_id: Annotated[
        str | None, Option(help="The name of the run's folder in --out. An existing run is resumed.")
    ] = None,
    registry: RegistryOption = None,
    max_workers: WorkersOption = LIMITS.max_workers,
    max_retries: RetriesOption = LIMITS.max_retries,
    max_wait: WaitOption = LIMITS.max_wait,
    timeout_seconds: TimeoutOption = LIMITS.timeout_seconds,
    max_tokens: MaxTokensOption = None,
    temperature: Annotated[
        float | None,
        Option(
            help="The sampling temperature. Default: the registry's, or else the server's. "
            "Local models are greedy."
        ),
    ] = None,
    reasoning_effort: Annotated[str | None, Option(help="The reasoning effort, such as low or high.")] = None,
    thinking: Annotated[
        bool | None,
        Option("--thinking/--no-thinking", help="Turn thinking on or off. Default: the model's own setting."),
    ] = None,
    system_prompt: Annotated[str | None, Option(help="A system message, sent before each prompt.")] = None,
    shots: Annotated[int, Option(help="Few-shot examples before each chart, from the train split.")] = 0,
    param: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="Any other model parameter, such as top_p=0.9. Can be repeated."),
    ] = None,
    min_pixels: Annotated[int | None, Option(help="Scale smaller images up to this many pixels.")] = None,
    max_cost: Annotated[
        float | None, Option(help="Stop once the run has spent this many US dollars.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Estimate the cost, and send nothing.")] = False,
    device: Annotated[str | None, Option(help="Local models: cpu, mps, cuda, cuda:1, or auto.")] = None,
    dtype: Annotated[str | None, Option(help="Local models: bfloat16, float16 or float32.")] = None,
    batch_size: Annotated[int | None, Option(help="Local models: the batch size.")] = None,
    max_pixels: Annotated[
        int | None, Option(help="Local models: scale larger images down to this many pixels.")
    ] = None,
    revision: Annotated[str | None, Option(help="Local models: the Hub branch, tag or commit.")] = None,
    engine: Annotated[
        Engine, Option(help="Local models: run in this process, or on a Ray cluster.")
    ] = _RUN.engine,
    judge: Annotated[
        str | None, Option(help="A judge model, for answers that the rules cannot grade.")
    ] = None,
    blind: Annotated[bool, Option("--blind", help="Send no images. Not for the task read.")] = False,
    shuffle_options: Annotated[
        bool, Option("--shuffle-options", help="For multiple choice: shuffle the options in each repeat.")
    ] = False,
    cot_score: Annotated[
        bool, Option("--cot-score", help="For mathverse: also have the judge grade each reasoning step.")
    ] = False,
    alpha: Annotated[float, Option(help="The weight of the reasoning steps in --cot-score.")] = _TASK.alpha,
) -> None:
    """Run models on charts, and save and score their replies.

    Repeat a command with the same --run-id to resume it. The exit code is 1 if replies are missing. Example:

    \b
    chartbench-e run --data mini --models gpt-5.2 --run-id first --run-eval
    """
    flags = {name: value for name, value in locals().items() if name != "dry_run"}
    options = RunOptions.from_keywords(**flags)
    if dry_run:
        _print_estimate(options)
    else:
        run_and_exit(options)


def run_and_exit(options: RunOptions) -> NoReturn:
    """Run, write the reports, print the leaderboard and what is missing, and exit accordingly."""
    from _chartbench.report.leaderboard import print_leaderboard
    from _chartbench.report.writing import write_reports
    from _chartbench.runners.run import run_benchmark

    result = run_benchmark(options)
    run = result.run
    if result.error and not any(model.replies for model in run.models):
        raise result.error
    if run.config.scored:
        print_leaderboard(write_reports([run], run.folder))
    else:
        scoring = shlex.join(["chartbench-e", "report", str(run.folder)])
        notify(f"The replies are in {run.folder}. Score them with: {scoring}")
    exit_after([result])


def exit_after(results: Sequence["RunResult"]) -> NoReturn:
    missing = [line for result in results for line in result.missing]
    for line in missing:
        notify(line)
    for result in results:
        if result.error:
            raise result.error
    raise Exit(INTERRUPTED if any(result.interrupted_by for result in results) else 1 if missing else 0)


def _print_estimate(options: RunOptions) -> None:
    from _chartbench.report.tables.runs import estimate_table
    from _chartbench.report.tables.terminal import print_table
    from _chartbench.runners.run import estimate_run

    print_table(estimate_table(estimate_run(options), judged=bool(options.judge)))
