"""`chartbench-e run`"""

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
        help="Separated by commas: registry keys, all, hf:<Hub id or folder>, baseline:blind, or "
        "<provider>:<model> for openai, anthropic, gemini, dashscope, openrouter or siliconflow. "
        "Add +constrained to a name to force the answer's shape."
    ),
]
RegistryOption = Annotated[Path | None, Option(help="Your own model registry, in place of ours.")]
RepeatsOption = Annotated[int, Option(help="How often each sample is sent to each model.")]
WorkersOption = Annotated[int, Option(help="Requests in flight, over all hosted models together.")]
RetriesOption = Annotated[
    int, Option(help="Further attempts after a timeout or a server error. With 0, the run never waits.")
]
WaitOption = Annotated[
    float, Option(help="Stop a model after this many seconds of rate limit or outage without a reply.")
]
TimeoutOption = Annotated[
    float | None,
    Option(help="For one attempt, to its last byte. Default: 120.0, and more for token limits above 4,096."),
]
MaxTokensOption = Annotated[
    int | None, Option(help="A reply's token limit. Raising it asks again for the cut-off replies.")
]
MockOption = Annotated[
    bool, Option("--mock-from-truth", help="Mock run: every model replies with the truth. No key needed.")
]


def command(
    models: ModelsOption = "all",
    truth_index: Annotated[
        str | None, Option(help="An index or subset of charts, or a built folder.")
    ] = None,
    dataset_root: Annotated[
        str | None, Option(help="Where the images are. Default: the folder above the index's metadata/.")
    ] = None,
    data: DataOption = None,
    split: Annotated[str | None, Option(help="Default: the truth's only split, or else test.")] = None,
    task: Annotated[str, Option(help="read, match, scifibench or mathverse.")] = _RUN.task,
    max_samples: Annotated[int | None, Option(help="At most this many, spread over the chart types.")] = None,
    repeats: RepeatsOption = _RUN.repeats,
    prompt_mode: Annotated[
        PromptMode | None,
        Option(help="Charts: type_specific (default), unified or table. mathverse: cot or direct."),
    ] = None,
    prompts_dir: Annotated[str | None, Option(help="Your own templates, laid out like prompts/.")] = None,
    run_eval: Annotated[bool, Option("--run-eval", help="Score the replies, and write the reports.")] = False,
    tolerance: ToleranceOption = None,
    mock_from_truth: MockOption = False,
    out: Annotated[Path, Option(help="The folder that holds the runs.")] = _RUN.out,
    run_id: Annotated[str | None, Option(help="The run's folder. An existing one is resumed.")] = None,
    registry: RegistryOption = None,
    max_workers: WorkersOption = LIMITS.max_workers,
    max_retries: RetriesOption = LIMITS.max_retries,
    max_wait: WaitOption = LIMITS.max_wait,
    timeout_seconds: TimeoutOption = LIMITS.timeout_seconds,
    max_tokens: MaxTokensOption = None,
    temperature: Annotated[
        float | None, Option(help="Default: the registry's, else the server's; greedy for local models.")
    ] = None,
    reasoning_effort: Annotated[str | None, Option(help="The model's own word, such as low or high.")] = None,
    thinking: Annotated[
        bool | None, Option("--thinking/--no-thinking", help="Default: the model's own choice.")
    ] = None,
    system_prompt: Annotated[str | None, Option(help="A system message, sent before each prompt.")] = None,
    shots: Annotated[int, Option(help="First show this many solved train charts of the same type.")] = 0,
    param: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="Another parameter, such as top_p=0.9; JSON or text. Repeatable."),
    ] = None,
    min_pixels: Annotated[int | None, Option(help="Scale smaller images up to this area.")] = None,
    max_cost: Annotated[
        float | None, Option(help="Stop once the run has spent this many US dollars.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Count the requests and estimate their cost.")] = False,
    device: Annotated[str | None, Option(help="Local models: cpu, mps, cuda, cuda:1, or auto.")] = None,
    dtype: Annotated[str | None, Option(help="Local models: bfloat16, float16 or float32.")] = None,
    batch_size: Annotated[int | None, Option(help="Local models: requests answered at once.")] = None,
    max_pixels: Annotated[int | None, Option(help="Local models: scale images down to this area.")] = None,
    revision: Annotated[str | None, Option(help="Local models: a branch, tag or commit.")] = None,
    engine: Annotated[
        Engine, Option(help="Local models: in this process, or on a Ray cluster.")
    ] = _RUN.engine,
    judge: Annotated[str | None, Option(help="A model to decide the answers that rules cannot.")] = None,
    blind: Annotated[bool, Option("--blind", help="Tasks other than read: withhold the images.")] = False,
    shuffle_options: Annotated[
        bool, Option("--shuffle-options", help="Multiple choice: another order in each repeat.")
    ] = False,
    cot_score: Annotated[bool, Option("--cot-score", help="mathverse: judge each step too.")] = False,
    alpha: Annotated[float, Option(help="The steps' weight in --cot-score.")] = _TASK.alpha,
) -> None:
    """Have models read charts, keep every reply, and score them. The same --run-id resumes."""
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
        notify(f"The replies are in {run.folder}. Score them with: chartbench-e report {run.folder}")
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
