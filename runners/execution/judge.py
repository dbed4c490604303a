"""Judging: rounds of requests to a judge model, whose replies are logged and resumed like any other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from _chartbench.errors import InputError, option
from _chartbench.runners.contract import JUDGE_TOKENS, Failure, Item, ModelSpec, Replies, Reply, Task
from _chartbench.runners.execution.interruption import run_until_interrupted
from _chartbench.runners.execution.loop import Job, RequestLoop
from _chartbench.runners.models.catalog import resolve_judge
from _chartbench.runners.options import RunOptions
from _chartbench.runners.store.digests import Digests, answer_hash
from _chartbench.runners.store.journal import Journal
from _chartbench.runners.store.load import gather_replies


@dataclass(frozen=True, slots=True)
class AnswerSet:
    """The answers of one model in one repeat, and the log of their judgements."""

    items: Sequence[Item]
    answers: Mapping[str, Reply | Failure]
    journal: Journal
    asked: set[str] = field(default_factory=set)  # request ids, so that a command sends none twice


async def judge_all(
    loop: RequestLoop, judge: ModelSpec, task: Task[Any, Any], answer_sets: Sequence[AnswerSet]
) -> None:
    digests = Digests()

    def next_round() -> list[Job]:
        return [job for answer_set in answer_sets for job in _jobs(judge, task, answer_set, digests)]

    if not (jobs := next_round()):
        return
    async with loop.opened([judge]):
        while jobs and loop.is_active(judge):
            await loop.send(jobs)
            jobs = next_round()


def judge_answers(
    task: Task[Any, Any],
    items: Sequence[Item],
    answers: Mapping[str, Reply | Failure],
    judge: str,
    registry: Path | None,
    log: Path,
) -> dict[str, Replies]:
    """Judge saved answers. Judgements are kept in `log`, and never asked twice."""
    options = RunOptions(registry=registry)
    spec = resolve_judge(judge, options)
    answer_set = AnswerSet(items, answers, Journal(log))
    if others := {entry.model for entry in answer_set.journal.history.replies} - {spec.name}:
        raise InputError(
            f"{log} holds judgements by {min(others)}. Move it away, or name that {option('judge')}."
        )
    loop = RequestLoop({spec: spec.create()}, options.limits)
    if run_until_interrupted(judge_all(loop, spec, task, [answer_set]), loop.halt):
        raise KeyboardInterrupt
    if loop.open_errors:
        raise InputError(loop.open_errors[spec])
    return gather_replies(items, answers, answer_set.journal.history)


def _jobs(judge: ModelSpec, task: Task[Any, Any], answer_set: AnswerSet, digests: Digests) -> Iterator[Job]:
    judged = answer_set.journal.history.judgements_of(answer_set.answers)
    for item in answer_set.items:
        answer = answer_set.answers.get(item.sample_id)
        if not isinstance(answer, Reply):
            continue
        entries = judged.get(item.sample_id, ())
        limit = judge.max_tokens or JUDGE_TOKENS  # a verdict that a lower limit cut off is asked for again
        verdicts = {entry.request_id: entry.result for entry in entries if entry.is_final(limit)}
        for request in task.judge_requests(item, Replies(answer, verdicts)):
            if request.id not in answer_set.asked and request.id not in verdicts:
                answer_set.asked.add(request.id)
                yield Job(
                    spec=judge,
                    journal=answer_set.journal,
                    sample_id=item.sample_id,
                    request=request,
                    digest=replace(digests.of(request), answer=answer_hash(answer)),
                )
