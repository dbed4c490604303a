"""Scores a file of saved replies to a task other than `read`, with a judge if one is named."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec import UNSET, Struct, UnsetType

from _chartbench.analysis.outcome import Outcome
from _chartbench.dataset.row import RowTask
from _chartbench.dataset.sources import open_truth
from _chartbench.errors import InputError
from _chartbench.io.records import by_sample_id, read_records
from _chartbench.metric.matrix import Status
from _chartbench.progress import notify
from _chartbench.runners.contract import Failure, Finish, Item, Replies, Reply, Task
from _chartbench.runners.tasks.catalog import TASKS, task_module, unknown_task
from _chartbench.runners.tasks.choice.task import ChoiceItem
from _chartbench.runners.tasks.match import MatchTask
from _chartbench.runners.tasks.mathverse.problems import problem_id
from _chartbench.runners.tasks.options import TaskOptions
from _chartbench.runners.tasks.published import fingerprint_of

JUDGEMENTS = Path("output/judgements")

_FINISHES = {Status.TRUNCATED.value: Finish.LENGTH, Status.REFUSED.value: Finish.REFUSAL}


class _Line(Struct):
    """A line of ours, or a row of MathVerse's own output format."""

    sample_id: str | int | None = None
    response: str | int | float | UnsetType | None = UNSET
    status: Any = None
    fingerprint: str | None = None
    mock: bool | None = None
    option_order: str | None = None
    problem_index: str | int | None = None
    problem_version: str | None = None
    model_answer: str | int | float | UnsetType | None = UNSET
    query_cot: str | None = None


@dataclass(frozen=True, slots=True)
class _Saved:
    sample_id: str
    answer: Reply | Failure | None
    line: _Line
    place: str  # for messages


def score_saved(
    name: str, options: TaskOptions, pred: Path, *, judge: str | None = None, registry: Path | None = None
) -> tuple[Sequence[Outcome], dict[str, Any]]:
    """An outcome for each item of the truth, and their report."""
    if name not in TASKS:
        raise unknown_task(name)
    saved = by_sample_id(pred, ((line, _saved(pred, line, each)) for line, each in read_records(pred, _Line)))
    if not saved:
        raise InputError(f'{pred} holds no replies. Write a line for each, with "sample_id" and "response".')
    if not (options.data or options.truth_index) and all(each.line.query_cot for each in saved.values()):
        options = replace(options, data=str(pred))  # the authors' output format holds its own truth
    task = _open_task(name, replace(options, judged=judge is not None))
    items = [_as_shown(item, saved.get(item.sample_id)) for item in task.items(1)]
    known = sum(item.sample_id in saved for item in items)
    if not known:
        raise InputError(
            f"{pred}: no sample_id matches the truth. This file starts with {next(iter(saved))!r}, "
            f"and the truth with {items[0].sample_id!r}. Check --data and --split."
        )
    answers = {sample_id: each.answer for sample_id, each in saved.items() if each.answer}
    judged = _judge(task, items, answers, pred, judge, registry) if judge else {}
    outcomes = [
        task.outcome(item, judged.get(item.sample_id) or Replies(answers.get(item.sample_id)))
        for item in items
    ]
    return outcomes, task.summary(outcomes) | {"unknown_ids": len(saved) - known}


def _saved(pred: Path, number: int, line: _Line) -> _Saved:
    place = f"{pred}, line {number}"
    if line.sample_id is not None:
        sample_id = str(line.sample_id)
    elif line.problem_index is not None and line.problem_version:
        sample_id = problem_id(line.problem_index, line.problem_version)
    else:
        raise InputError(
            f'{place}: there is no "sample_id", nor "problem_index" and "problem_version". Add one.'
        )
    text = line.model_answer if line.response is UNSET else line.response
    if line.status == Status.MISSING:
        return _Saved(sample_id, None, line, place)
    if line.status == Status.REQUEST_FAILED:
        return _Saved(sample_id, Failure("The request failed."), line, place)
    if text is UNSET:
        raise InputError(
            f'{place}: there is neither "response" nor "model_answer". Give the reply\'s text in one.'
        )
    finish = _FINISHES.get(str(line.status), Finish.STOP)
    reply = Reply(text="" if text is None else str(text), finish_reason=finish, mock=bool(line.mock))
    return _Saved(sample_id, reply, line, place)


def _open_task(name: str, options: TaskOptions) -> Task[Any, Any]:
    index = Path(options.truth_index) if options.truth_index else None
    if name == RowTask.MATCH:
        return MatchTask(
            open_truth(index, data=options.data, split=options.split, images=False).rows, options
        )
    if index and index.suffix == ".jsonl" and _is_of_a_run(index):
        return task_module(name).reopen(index, options)
    options = replace(options, truth_index=None, data=options.data or options.truth_index)
    return task_module(name).load(options, images=False)


def _is_of_a_run(truth: Path) -> bool:
    return next((line.fingerprint is not None for _, line in read_records(truth, _Line)), False)


def _as_shown(item: Item, saved: _Saved | None) -> Item:
    """The item as the saved reply's model saw it."""
    if saved is None:
        return item
    if saved.line.fingerprint and item.fingerprint and saved.line.fingerprint != item.fingerprint:
        raise InputError(
            f"{saved.place}: {item.sample_id} has another fingerprint in the truth, so this answers another "
            "question. Give the data that the model was shown."
        )
    order = saved.line.option_order
    if order is None or not isinstance(item, ChoiceItem):
        return item
    if sorted(order) != item.letters:
        raise InputError(
            f"{saved.place}: option_order must hold each of {''.join(item.letters)} once. Mend it."
        )
    return replace(item, order=order)


def _judge(
    task: Task[Any, Any],
    items: Sequence[Item],
    answers: Mapping[str, Reply | Failure],
    pred: Path,
    judge: str,
    registry: Path | None,
) -> dict[str, Replies]:
    from _chartbench.runners.execution.judge import judge_answers  # loads the model backends

    case = fingerprint_of(str(pred.resolve()), judge, [item.fingerprint for item in items])
    record = JUDGEMENTS / f"{pred.stem}-{case}.jsonl"
    notify(f"The judge's replies are kept in {record}")
    return judge_answers(task, items, answers, judge, registry, record)
