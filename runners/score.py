"""Scoring prediction files, for any task.

The model backends are imported on use, so that scoring without a judge does not load them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from _chartbench.analysis.outcome import Outcome
from _chartbench.errors import InputError, option
from _chartbench.io.records import read_records
from _chartbench.progress import notify
from _chartbench.runners.contract import Task
from _chartbench.runners.saved.scoring import Judge, ScoredAnswers, read_files, score_answers
from _chartbench.runners.tasks.catalog import DEFAULT_TASK, create_task, load_task, reopen_task, task_entry
from _chartbench.runners.tasks.options import TaskOptions

JUDGEMENTS = Path("output/judgements")


@dataclass(frozen=True, slots=True)
class Scores:
    task: Task[Any, Any]
    outcomes: Sequence[Outcome]  # one for each item of the truth
    report: dict[str, Any]


def score_predictions(
    files: Sequence[Path],
    task_name: str | None,
    options: TaskOptions,
    *,
    judge: str | None = None,
    registry: Path | None = None,
) -> Scores:
    """Score one model's prediction files. Without `task_name`, the truth's rows say which task it is."""
    task, _ = open_task(task_name, replace(options, judged=judge is not None), files, images=False)
    scored = score_files(task, files, judge=judge, registry=registry)
    return Scores(task, scored.outcomes, scored.report(task))


def score_files(
    task: Task[Any, Any], files: Sequence[Path], *, judge: str | None, registry: Path | None
) -> ScoredAnswers:
    """Score one model's files as if they were joined, and warn of whatever they lack."""
    scored = score_answers(
        task, read_files(task, files), _judge(task, files, judge, registry) if judge else None
    )
    for warning in scored.warnings(" + ".join(map(str, files))):
        notify(f"Warning: {warning}")
    return scored


def open_task(
    name: str | None, options: TaskOptions, files: Sequence[Path], *, images: bool
) -> tuple[Task[Any, Any], TaskOptions]:
    """The task that prediction files answer, with its resolved options."""
    chosen = name or DEFAULT_TASK
    entry, source = task_entry(chosen), options.truth_index or options.data
    if "truth_index" in entry.accepts:
        if not source:
            raise InputError(
                f"{files[0]} needs its truth. Give {option('data')} a set's name, a built folder or a Hub "
                f"repository, or {option('truth')} an index such as DIR/metadata/index.jsonl."
            )
    elif options.truth_index and _is_truth_of_a_run(truth := Path(options.truth_index)):
        options = replace(options, truth_index=None)
        return reopen_task(chosen, truth, options), options
    elif not source and entry.saved.holds_truth(files[0]):
        return _task_in_files(chosen, options, files)
    else:
        options = replace(options, truth_index=None, data=options.data or source)
    task, options = load_task(chosen, options, images=images)
    if name not in (None, task.name):
        raise InputError(f"{source} holds `{task.name}` items. Score them with {option('task', task.name)}.")
    return task, options


def _task_in_files(
    name: str, options: TaskOptions, files: Sequence[Path]
) -> tuple[Task[Any, Any], TaskOptions]:
    """The task of files that hold their own truth: all the items that any of them has."""
    tasks = (load_task(name, replace(options, data=str(file)), images=False)[0] for file in files)
    items = {item.sample_id: item for task in tasks for item in task.truth}
    return create_task(name, list(items.values()), options), options


def _is_truth_of_a_run(path: Path) -> bool:
    """A run's items have fingerprints, and a benchmark's published rows have none."""
    if path.suffix != ".jsonl":
        return False
    return next(("fingerprint" in record for _, record in read_records(path, dict[str, Any])), False)


def _judge(task: Task[Any, Any], files: Sequence[Path], judge: str, registry: Path | None) -> Judge:
    from _chartbench.runners.execution.judge import judge_answers
    from _chartbench.runners.tasks.published import fingerprint_of

    fingerprints = [item.fingerprint for item in task.items(1)]
    key = fingerprint_of(*(str(file.resolve()) for file in files), judge, fingerprints)
    log = JUDGEMENTS / f"{files[0].stem}-{key}.jsonl"
    notify(f"The judge's replies are kept in {log}")
    return lambda items, answers: judge_answers(task, items, answers, judge, registry, log)
