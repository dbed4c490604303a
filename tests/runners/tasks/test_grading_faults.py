"""Model-written replies of the kinds that graders get wrong, each scored as a run would score it."""

import json
from pathlib import Path

import pytest

from _chartbench.runners.contract import Replies, Reply
from _chartbench.runners.tasks.choice.task import ChoiceItem, ChoiceTask
from _chartbench.runners.tasks.mathverse.problems import Problem, Version
from _chartbench.runners.tasks.mathverse.task import MathVerse
from _chartbench.runners.tasks.options import TaskOptions

LINES = Path(__file__).with_name("grading_faults.jsonl").read_text(encoding="utf-8").splitlines()
ACCEPTED = {
    "right or undecided": {"right", "undecided"},
    "not right": {"wrong", "undecided", "status refused"},
}


def problem(gold, options):
    return Problem(
        sample_id="1",
        fingerprint="",
        problem_index="1",
        version=Version.TEXT_ONLY,
        subject="",
        subfield="",
        question="",
        query_direct="",
        query_cot="",
        answer=gold,
        multiple_choice=options is not None,
        options=tuple(options or ()),
    )


def outcome_of(case):
    if case["via"] == "judge":
        replies = Replies(Reply(text="It is twenty-six."), {"1/answer": Reply(text=case["judge_reply"])})
        return MathVerse([], TaskOptions(judged=True)).outcome(problem("26", None), replies)
    replies = Replies(Reply(text=case["reply"]))
    if case["via"] == "mathverse":
        return MathVerse([], TaskOptions()).outcome(problem(case["gold"], case["options"]), replies)
    item = ChoiceItem(
        sample_id="1",
        fingerprint=None,
        unit="1",
        question="",
        captions=tuple(case["options"]),
        images=(),
        answer=case["gold"],
        facets=(),
    )
    return ChoiceTask("scifibench", [], TaskOptions()).outcome(item, replies)


def result_of(outcome):
    if outcome.status == "refused":
        return "status refused"
    undecided = {"undecided": "undecided", "judge_failed": "unread"}
    return undecided.get(outcome.decided_by, "right" if outcome.score else "wrong")


@pytest.mark.parametrize("case", [json.loads(line) for line in LINES], ids=lambda case: case["kind"])
def test_an_awkward_reply_gets_the_verdict_that_a_reader_would_give(case):
    assert result_of(outcome_of(case)) in ACCEPTED.get(case["expected"], {case["expected"]}), case
