"""A judged run of release 1 opens and resumes, although stricter rules now leave more to the judge."""

import shutil
from pathlib import Path

import pytest

from tests.release1.support import chartbench, provider, read
from tests.runners.loopback import completion

JUDGED_RUN = Path(__file__).with_name("judged_run")  # release 1 wrote it with COMMAND and `respond`
COMMAND = (
    "run --task mathverse --data mathverse --split testmini_text_only --models openai:reader "
    "--judge openai:judge --out . --run-id judged_run --max-workers 1 --run-eval"
)
JUDGED_THEN = "It is half of a right angle."
DECIDED_BY_RULE_THEN = "One side is 10. So x is 20."


def respond(request):
    if request.model == "judge":
        return completion("1")
    return completion(JUDGED_THEN if "Problem 1" in request.text else DECIDED_BY_RULE_THEN)


@pytest.fixture
def repeat(stored):
    shutil.copytree(JUDGED_RUN, "judged_run")
    [folder] = Path("judged_run").glob("models/*/repeat_01")
    return folder


def test_a_reply_that_now_needs_the_judge_is_left_out_and_not_counted_wrong(repeat):
    chartbench("report judged_run", code=1)
    [row] = (line for line in Path("judged_run/leaderboard.csv").read_text().splitlines() if "reader" in line)
    assert row.split(",")[3] == "1.0"


def test_a_resume_asks_only_the_judge_and_only_about_that_reply(repeat):
    logs = {log: log.read_bytes() for log in repeat.glob("*_responses.jsonl")}
    with provider(respond) as server:
        chartbench(COMMAND)
    assert [(each.model, DECIDED_BY_RULE_THEN in each.text) for each in server.requests] == [("judge", True)]
    report = read(repeat / "report.json")
    assert (report["accuracy"], report["decided_by"]["judge"], report["complete"]) == (1, 2, True)
    assert [log.read_bytes().startswith(content) for log, content in logs.items()] == [True, True]
