"""Rounds of questions to a judge. Its replies are recorded and resumed like any other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from _chartbench.errors import InputError
from _chartbench.runners.contract import Failure, Item, Replies, Reply, Task
from _chartbench.runners.execution.interruption import run_until_interrupted
from _chartbench.runners.execution.loop import Loop, Question
from _chartbench.runners.models.catalog import ModelSpec, resolve_judge
from _chartbench.runners.options import RunOptions
from _chartbench.runners.store.digests import Digests, answer_hash
from _chartbench.runners.store.journal import Journal
from _chartbench.runners.store.load import gather_replies


@dataclass(frozen=True, slots=True)
class Docket:
    """The answers of one model in one repeat, and where their judgements are kept."""

    items: Sequence[Item]
    answers: Mapping[str, Reply | Failure]
    journal: Journal
    asked: set[str] = field(default_factory=set)  # by this command, which asks nothing twice


async def judge_dockets(
    loop: Loop, judge: ModelSpec, task: Task[Any, Any], dockets: Sequence[Docket]
) -> None:
    digests = Digests()

    def next_round() -> list[Question]:
        return [question for docket in dockets for question in _questions(judge, task, docket, digests)]

    if not (questions := next_round()):
        return
    async with loop.opened([judge]):
        while questions and loop.is_asking(judge):
            await loop.ask(questions)
            questions = next_round()


def judge_answers(
    task: Task[Any, Any],
    items: Sequence[Item],
    answers: Mapping[str, Reply | Failure],
    judge: str,
    registry: Path | None,
    record: Path,
) -> dict[str, Replies]:
    """Judge answers that no run of ours collected. Judgements are kept in `record`, and never asked twice."""
    options = RunOptions(registry=registry)
    spec = resolve_judge(judge, options)
    docket = Docket(items, answers, Journal(record))
    if others := {entry.model for entry in docket.journal.history.replies} - {spec.name}:
        raise InputError(f"{record} holds judgements by {min(others)}. Move it away, or name that --judge.")
    loop = Loop({spec: spec.create()}, max_retries=options.limits.max_retries)
    if run_until_interrupted(judge_dockets(loop, spec, task, [docket]), loop.halt):
        raise KeyboardInterrupt
    if loop.errors:
        raise InputError(loop.errors[spec])
    return gather_replies(items, answers, docket.journal.history)


def _questions(
    judge: ModelSpec, task: Task[Any, Any], docket: Docket, digests: Digests
) -> Iterator[Question]:
    judged = docket.journal.history.judgements_of(docket.answers)
    for item in docket.items:
        answer = docket.answers.get(item.sample_id)
        if not isinstance(answer, Reply):
            continue
        entries = judged.get(item.sample_id, ())
        heard = {entry.request_id: entry.result for entry in entries if entry.is_final(judge.max_tokens)}
        for request in task.judge_requests(item, Replies(answer, heard)):
            if request.id not in docket.asked and request.id not in heard:
                docket.asked.add(request.id)
                yield Question(
                    spec=judge,
                    journal=docket.journal,
                    sample_id=item.sample_id,
                    request=request,
                    digest=replace(digests.of(request), answer=answer_hash(answer)),
                )
