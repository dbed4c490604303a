"""A task that only the tests know: add two numbers. It has no images, and a headline of its own."""

from dataclasses import dataclass
from pathlib import Path

from _chartbench.analysis.outcome import Outcome
from _chartbench.analysis.presentation import Presentation
from _chartbench.analysis.summary import summarize
from _chartbench.io.records import read_records
from _chartbench.metric.matrix import Status
from _chartbench.runners.contract import Request, Script
from _chartbench.runners.tasks.catalog import TaskEntry, Truth
from _chartbench.runners.tasks.judged import answer_text


@dataclass(frozen=True)
class Sum:
    sample_id: str
    a: int
    b: int
    fingerprint: str | None = None


@dataclass(frozen=True)
class SumTask:
    truth: list[Sum]
    name = "sums"
    headline = "exact"
    presentation = Presentation()

    def items(self, repeat):
        return self.truth

    def request(self, item):
        return Request(item.sample_id, (f"{item.a} + {item.b}",), max_tokens=8)

    def scripted_reply(self, item, script):
        return str(item.a + item.b if script is Script.TRUTH else 0)

    def judge_requests(self, item, replies):
        return ()

    def outcome(self, item, replies):
        reply = answer_text(replies.answer)
        answer = int(reply.text) if reply.text.isdecimal() else None
        return Outcome(
            sample_id=item.sample_id,
            unit=item.sample_id,
            status=reply.status if answer is None else Status.OK,
            score=float(answer == item.a + item.b),
            answer=answer,
            facets=(("carry", "yes" if item.a + item.b > 9 else "no"),),
            mock=reply.mock,
        )

    def summary(self, outcomes):
        return summarize(outcomes, task=self.name, headline=self.headline)


def read_sums(path):
    return [item for _, item in read_records(Path(path), Sum)]


ENTRY = TaskEntry(
    accepts=(),
    load=lambda options, images: Truth(read_sums(options.data)),
    reopen=read_sums,
    create=lambda items, options: SumTask(items),
)
