"""Scoring saved replies. Every task takes the same route: file, replies, `Task.outcome`.

The model backends are imported on use, so that scoring without a judge does not load them.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from _chartbench.analysis.outcome import Outcome
from _chartbench.dataset.predictions import Prediction
from _chartbench.errors import InputError, option
from _chartbench.io.records import read_records
from _chartbench.metric.matrix import Status
from _chartbench.progress import notify
from _chartbench.runners.contract import Failure, Finish, Item, Replies, Reply, SavedReply, Task
from _chartbench.runners.tasks.catalog import DEFAULT_TASK, load_task, reopen_task, task_entry
from _chartbench.runners.tasks.options import TaskOptions

JUDGEMENTS = Path("output/judgements")

_FINISHES = {Status.TRUNCATED: Finish.LENGTH, Status.REFUSED: Finish.REFUSAL}


@dataclass(frozen=True, slots=True)
class Scores:
    task: Task[Any, Any]
    outcomes: Sequence[Outcome]  # one for each item of the truth
    report: dict[str, Any]


class _Saved(NamedTuple):
    item: Item  # as the model saw it
    answer: Reply | Failure | None


def score_predictions(
    pred: Path,
    task_name: str | None,
    options: TaskOptions,
    *,
    judge: str | None = None,
    registry: Path | None = None,
) -> Scores:
    """Score a prediction file. Without `task_name`, the rows of the truth say which task it is."""
    task = _open_task(task_name, replace(options, judged=judge is not None), pred)
    unknown: set[str] = set()
    saved = _read_saved(task, pred, unknown)
    if judge:
        answered = _judged(task, list(saved), pred, judge, registry)
    else:
        answered = ((item, Replies(answer)) for item, answer in saved)
    found = {item.sample_id: task.outcome(item, replies) for item, replies in answered}
    outcomes = [found.get(item.sample_id) or task.outcome(item, Replies(None)) for item in task.items(1)]
    return Scores(task, outcomes, task.summary(outcomes) | {"unknown_ids": len(unknown)})


def _open_task(name: str | None, options: TaskOptions, pred: Path) -> Task[Any, Any]:
    chosen = name or DEFAULT_TASK
    entry, source = task_entry(chosen), options.truth_index or options.data
    if "truth_index" in entry.accepts:
        if not source:
            raise InputError(
                f"{pred} needs its truth. Give {option('truth')} an index such as DIR/metadata/index.jsonl, "
                f"or {option('data')} a set's name, a built folder or a Hub repository."
            )
    elif options.truth_index and _is_truth_of_a_run(Path(options.truth_index)):
        return reopen_task(chosen, Path(options.truth_index), replace(options, truth_index=None))
    else:
        data = options.data or source or (str(pred) if entry.saved.holds_truth(pred) else None)
        options = replace(options, truth_index=None, data=data)
    task, _ = load_task(chosen, options, images=False)
    if name not in (None, task.name):
        raise InputError(f"{source} holds `{task.name}` items. Score them with {option('task', task.name)}.")
    return task


def _is_truth_of_a_run(path: Path) -> bool:
    """A run's items have fingerprints, and a benchmark's published rows have none."""
    if path.suffix != ".jsonl":
        return False
    return next(("fingerprint" in record for _, record in read_records(path, dict[str, Any])), False)


def _read_saved(task: Task[Any, Any], pred: Path, unknown: set[str]) -> Iterator[_Saved]:
    """The file's answers, one at a time. Ids that the truth lacks are added to `unknown`."""
    saved_format = task_entry(task.name).saved
    items = {item.sample_id: item for item in task.items(1)}
    first_id, any_known = None, False
    for prediction in saved_format.read(pred):
        first_id = first_id or prediction.sample_id
        if (item := items.get(prediction.sample_id)) is None:
            unknown.add(prediction.sample_id)
            continue
        try:
            _check_fingerprint(item, prediction)
            item = saved_format.item_as_shown(item, prediction)
        except ValueError as error:
            raise InputError(f"{pred}, line {prediction.line}: {error}") from None
        any_known = True
        yield _Saved(item, _answer(prediction))
    if not any_known:
        raise InputError(
            f"{pred}: no sample_id matches the truth. This file starts with {first_id!r}, and the truth "
            f"with {next(iter(items))!r}. Check {option('truth')} or {option('data')}, and {option('split')}."
        )


def _check_fingerprint(item: Item, prediction: Prediction) -> None:
    if prediction.fingerprint and item.fingerprint and prediction.fingerprint != item.fingerprint:
        raise ValueError(
            f"{item.sample_id} has the fingerprint {prediction.fingerprint}, and in the truth "
            f"{item.fingerprint}, so it answers another question. Ids repeat across seeds and levels: "
            "give the data that the model was shown."
        )


def _answer(prediction: Prediction) -> Reply | Failure | None:
    if prediction.status is Status.MISSING:
        return None
    if prediction.status is Status.REQUEST_FAILED:
        return Failure("The request failed.")
    return SavedReply(
        text=prediction.response or "",
        is_table=prediction.is_table,
        finish_reason=_FINISHES.get(prediction.status or Status.OK, Finish.STOP),
        mock=prediction.mock,
        prediction=prediction,
    )


def _judged(
    task: Task[Any, Any], saved: Sequence[_Saved], pred: Path, judge: str, registry: Path | None
) -> Iterator[tuple[Item, Replies]]:
    from _chartbench.runners.execution.judge import judge_answers
    from _chartbench.runners.tasks.published import fingerprint_of

    key = fingerprint_of(str(pred.resolve()), judge, [item.fingerprint for item in task.items(1)])
    log = JUDGEMENTS / f"{pred.stem}-{key}.jsonl"
    notify(f"The judge's replies are kept in {log}")
    items = [item for item, _ in saved]
    answers: Mapping[str, Reply | Failure] = {item.sample_id: answer for item, answer in saved if answer}
    replies = judge_answers(task, items, answers, judge, registry, log)
    return ((item, replies[item.sample_id]) for item in items)
