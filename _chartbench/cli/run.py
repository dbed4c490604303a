"""`chartbench-e run`"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

from typer import Exit, Option

from _chartbench.engines import Engine
from _chartbench.progress import notify
from _chartbench.runners.models.hf.options import LocalOptions
from _chartbench.runners.options import Limits, RunOptions
from _chartbench.runners.tasks.options import PromptMode, TaskOptions

if TYPE_CHECKING:
    from _chartbench.runners.run import RunResult

INTERRUPTED = 130  # the shell's code for Ctrl-C

_RUN = RunOptions()
_TASK = _RUN.task_options
LIMITS = _RUN.limits

ModelsOption = Annotated[
    str,
    Option(
        help="Separated by commas: registry keys, all, hf:<Hub id or folder>, openai:<model>, "
        "baseline:blind. Add +constrained to a name to force the answer's shape."
    ),
]
RegistryOption = Annotated[Path | None, Option(help="Your own model registry, in place of ours.")]
RepeatsOption = Annotated[int, Option(help="How often each sample is put to each model.")]
WorkersOption = Annotated[int, Option(help="Requests in flight, over all hosted models together.")]
RetriesOption = Annotated[int, Option(help="Further attempts after a timeout, a 429 or a server's fault.")]
TimeoutOption = Annotated[float, Option(help="For one attempt, to the last byte of its reply.")]
ToleranceOption = Annotated[float, Option(help="The largest relative error that counts as right.")]
MaxTokensOption = Annotated[
    int | None, Option(help="A reply's token limit. Raising it asks again for the cut-off replies.")
]
MockOption = Annotated[
    bool, Option("--mock-from-truth", help="Rehearse: every model replies with the truth, and needs no key.")
]


def command(
    models: ModelsOption = "all",
    truth_index: Annotated[
        str | None, Option(help="An index or subset of charts, or a built folder.")
    ] = None,
    dataset_root: Annotated[
        str | None, Option(help="Where the images lie. Default: the folder above the index's metadata/.")
    ] = None,
    data: Annotated[str | None, Option(help="The truth as a file, a folder or a Hub repository.")] = None,
    split: Annotated[str | None, Option(help="Default: the truth's only split, or else test.")] = None,
    task: Annotated[str, Option(help="read, match, scifibench or mathverse.")] = _RUN.task,
    max_samples: Annotated[int | None, Option(help="Only so many, spread over the chart types.")] = None,
    repeats: RepeatsOption = _RUN.repeats,
    prompt_mode: Annotated[
        PromptMode | None,
        Option(help="Charts: type_specific (default) or unified. mathverse: cot or direct."),
    ] = None,
    prompts_dir: Annotated[str | None, Option(help="Your own templates, laid out like prompts/.")] = None,
    run_eval: Annotated[bool, Option("--run-eval", help="Score the replies, and write the reports.")] = False,
    tolerance: ToleranceOption = _TASK.tolerance,
    mock_from_truth: MockOption = False,
    out: Annotated[Path, Option(help="The folder that holds the runs.")] = _RUN.out,
    run_id: Annotated[str | None, Option(help="The run's folder. An existing one is resumed.")] = None,
    registry: RegistryOption = None,
    max_workers: WorkersOption = LIMITS.max_workers,
    max_retries: RetriesOption = LIMITS.max_retries,
    timeout_seconds: TimeoutOption = LIMITS.timeout_seconds,
    max_tokens: MaxTokensOption = None,
    max_cost: Annotated[float | None, Option(help="Stop once the run has spent so many US dollars.")] = None,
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
    from _chartbench.runners.run import run_benchmark

    options = RunOptions(
        task=task,
        task_options=TaskOptions(
            truth_index=truth_index,
            dataset_root=dataset_root,
            data=data,
            split=split,
            max_samples=max_samples,
            prompt_mode=prompt_mode,
            prompts_dir=prompts_dir,
            tolerance=tolerance,
            blind=blind,
            shuffle_options=shuffle_options,
            cot_score=cot_score,
            alpha=alpha,
        ),
        models=tuple(models.split(",")),
        repeats=repeats,
        judge=judge,
        registry=registry,
        local=LocalOptions(
            device=device,
            dtype=dtype,
            batch_size=batch_size,
            max_pixels=max_pixels,
            max_tokens=max_tokens,
            revision=revision,
        ),
        engine=engine,
        limits=Limits(
            max_workers=max_workers,
            max_retries=max_retries,
            timeout_seconds=timeout_seconds,
            max_cost=max_cost,
        ),
        mock_from_truth=mock_from_truth,
        run_eval=run_eval,
        out=out,
        run_id=run_id,
    )
    if dry_run:
        _print_estimate(options)
    else:
        conclude(run_benchmark(options))


def conclude(result: "RunResult") -> NoReturn:
    """Write the reports, print the leaderboard, say what is missing, and exit accordingly."""
    from _chartbench.report.leaderboard import print_leaderboard
    from _chartbench.report.writing import write_reports

    run = result.run
    if result.error and not any(model.replies for model in run.models):
        raise result.error
    if run.config.scored:
        print_leaderboard(write_reports([run], run.folder))
    else:
        notify(f"The replies are in {run.folder}. Score them with: chartbench-e report {run.folder}")
    exit_after([result])


def exit_after(results: Sequence["RunResult"]) -> NoReturn:
    shortfalls = [line for result in results for line in result.shortfalls]
    for line in shortfalls:
        notify(line)
    for result in results:
        if result.error:
            raise result.error
    raise Exit(INTERRUPTED if any(result.interrupted for result in results) else 1 if shortfalls else 0)


def _print_estimate(options: RunOptions) -> None:
    from _chartbench.report.tables.runs import estimate_table
    from _chartbench.report.tables.terminal import print_table
    from _chartbench.runners.execution.estimate import estimate_run

    print_table(estimate_table(estimate_run(options), judged=bool(options.judge)))
