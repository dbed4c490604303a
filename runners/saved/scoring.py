"""The one route from saved answers to outcomes, for every task: through `Task.outcome`."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from _chartbench.analysis.outcome import Outcome
from _chartbench.errors import InputError, option
from _chartbench.metric.matrix import Status
from _chartbench.runners.contract import ONLY_REASONING, Failure, Item, Replies, Reply, Task
from _chartbench.runners.saved.records import Record, SavedAnswer, read_answers, with_retries_resolved
from _chartbench.runners.store.config import read_config
from _chartbench.runners.store.folder import ANSWERS, CONFIG, PREDICTIONS
from _chartbench.runners.tasks.catalog import task_entry

Judge = Callable[[Sequence[Item], Mapping[str, Reply | Failure]], Mapping[str, Replies]]


@dataclass(frozen=True, slots=True, kw_only=True)
class ScoredAnswers:
    """Each list has an element for each item of the truth."""

    items: Sequence[Item]  # as the model saw them
    replies: Sequence[Replies]  # with only the start of a long text
    outcomes: Sequence[Outcome]
    unknown_ids: int  # records whose id the truth lacks
    despite_errors: int  # answers that were scored although their record has an error
    reply_warnings: Mapping[str, int]  # such as an unknown finish reason, with how many replies have each
    mock: bool

    def report(self, task: Task[Any, Any]) -> dict[str, Any]:
        return task.summary(self.outcomes) | {"unknown_ids": self.unknown_ids, "mock": self.mock}

    def warnings(self, source: object) -> Iterator[str]:
        statuses = [outcome.status for outcome in self.outcomes]
        if missing := statuses.count(Status.MISSING):
            yield f"{missing:,} of {len(statuses):,} are missing from {source}, and count as 0."
        if failed := statuses.count(Status.REQUEST_FAILED):
            yield f"the request failed for {failed:,} in {source}, which count as 0."
        if self.unknown_ids:
            yield f"{source} has unknown ids, which the truth lacks: {self.unknown_ids:,} left out."
        if self.despite_errors:
            yield (
                f"{source} has records with both an error and an answer: {self.despite_errors:,} scored. "
                'If their requests failed, give them "status": "request_failed".'
            )
        for warning, count in self.reply_warnings.items():
            yield f"for {count:,} in {source}, {warning}"


def read_files(task: Task[Any, Any], paths: Sequence[Path]) -> Iterator[SavedAnswer]:
    """The answers that count in one model's files."""
    record_type = task_entry(task.name).saved.record
    return with_retries_resolved(chain.from_iterable(_read_file(path, record_type) for path in paths))


def _read_file(path: Path, record_type: type[Record]) -> Iterator[SavedAnswer]:
    """Release 1 did not log the order of shuffled options, without which a letter means another option."""
    runs = (folder for folder in path.resolve().parents[3:4] if (folder / CONFIG).is_file())
    is_shuffled = path.name == ANSWERS and any(read_config(run).options.shuffle_options for run in runs)
    for saved in read_answers(path, record_type):
        if is_shuffled and isinstance(saved.answer, Reply) and saved.option_order is None:
            raise InputError(
                f"{saved.place}: the run shuffled the options, and this log lacks their order. "
                f"Give {path.with_name(PREDICTIONS)}, which has it."
            )
        yield saved


def score_answers(
    task: Task[Any, Any], answers: Iterable[SavedAnswer], judge: Judge | None = None
) -> ScoredAnswers:
    """Match answers to the task's items by id, and score them. An item without an answer is missing."""
    items = {item.sample_id: item for item in task.items(1)}
    unknown: dict[str, str] = {}
    matched: Iterable[tuple[Item, SavedAnswer]] = _matched(task, items, answers, unknown)
    judged: Mapping[str, Replies] = {}
    if judge:
        latest = {item.sample_id: (item, saved) for item, saved in matched}
        matched = latest.values()
        replies = {
            name: answer
            for name, (item, saved) in latest.items()
            if (answer := final_answer(task, item, saved))
        }
        judged = judge([item for item, _ in matched], replies)
    scored, with_errors, mock = {}, {}, False
    for item, saved in matched:
        name = item.sample_id
        each = judged.get(name) or Replies(final_answer(task, item, saved))
        scored[name] = item, each.shortened(), task.outcome(item, each)
        with_errors[name] = saved.error is not None and isinstance(each.answer, Reply)
        mock |= saved.mock
    if not scored:
        name, place = next(iter(unknown.items()))
        raise InputError(
            f"{place}: no sample_id matches the truth. The predictions start with {name!r}, and the truth "
            f"with {next(iter(items))!r}. Give the set and the {option('split')} that the model was shown."
        )
    rows = [
        scored.get(name) or (item, Replies(None), task.outcome(item, Replies(None)))
        for name, item in items.items()
    ]
    shown, kept, outcomes = zip(*rows, strict=True)
    return ScoredAnswers(
        items=shown,
        replies=kept,
        outcomes=outcomes,
        unknown_ids=len(unknown),
        despite_errors=sum(with_errors.values()),
        reply_warnings=Counter(filter(None, map(_warning, kept, outcomes))),
        mock=mock,
    )


def _warning(replies: Replies, outcome: Outcome) -> str | None:
    if not isinstance(reply := replies.answer, Reply):
        return None
    return ONLY_REASONING if reply.has_only_reasoning and outcome.answer is None else reply.warning


def final_answer(task: Task[Any, Any], item: Item, saved: SavedAnswer) -> Reply | Failure | None:
    """A reply that stands beside an error counts only if it holds an answer: the error may be a note."""
    if saved.error is None:
        return saved.answer
    status = task.outcome(item, Replies(saved.answer)).status
    return saved.answer if status in (Status.OK, Status.WRONG_SHAPE) else Failure(saved.error)


def check_fingerprint(item: Item, saved: SavedAnswer) -> None:
    if saved.fingerprint and item.fingerprint and saved.fingerprint != item.fingerprint:
        raise InputError(
            f"{saved.place}: {saved.sample_id} has the fingerprint {saved.fingerprint}, and in the truth "
            f"{item.fingerprint}, so it answers another question. Ids repeat across seeds and levels: "
            "give the data that the model was shown."
        )


def _matched(
    task: Task[Any, Any], items: Mapping[str, Item], answers: Iterable[SavedAnswer], unknown: dict[str, str]
) -> Iterator[tuple[Item, SavedAnswer]]:
    """Each answer with its item. The id and place of any other answer are added to `unknown`."""
    item_as_shown = task_entry(task.name).saved.item_as_shown
    for saved in answers:
        if (item := items.get(saved.sample_id)) is None:
            unknown.setdefault(saved.sample_id, saved.place)
        else:
            check_fingerprint(item, saved)
            yield item_as_shown(item, saved), saved
