import json

import pytest

from tests.runners.bench import lines
from tests.runners.loopback import completion, error

pytestmark = pytest.mark.slow

WAFFLE = "Hard to say; both have something going for them."


@pytest.fixture
def run(bench):
    """Two questions whose answer is B. The model waffles, and the judge takes that for B."""
    questions = [
        {
            "ID": number,
            "Question": "Which?",
            "Options": ["A) Up", "B) Down"],
            "Answer": "B",
            "Images": [row["image"]],
        }
        for number, row in enumerate(bench.rows[:2])
    ]
    data = bench.root / "set" / "questions.jsonl"
    data.write_text("".join(json.dumps(question) + "\n" for question in questions))
    bench.server.respond = lambda got: completion("B" if got.model == "gpt-5" else WAFFLE)

    def command(*flags):
        bench.server.requests.clear()
        place = ["--out", bench.folder.parent, "--run-id", bench.folder.name]
        finished = bench.cli(
            "run", "--task", "scifibench", "--data", data, "--models", "gpt-5.2", "--run-eval", *place, *flags
        )
        return finished.code, sorted(received.model for received in bench.server.requests)

    return command


def test_a_judge_can_be_added_later_and_is_never_asked_twice(bench, run):
    assert run() == (0, ["gpt-5.2"] * 2)
    assert bench.report()["accuracy"] == 0

    assert run("--judge", "gpt-5") == (0, ["gpt-5"] * 2)
    assert run("--judge", "gpt-5") == (0, [])
    assert run() == (0, [])
    assert bench.report()["accuracy"] == 1
    assert [line["response"] for line in lines(bench.file("judge_responses.jsonl"))] == ["B", "B"]
    assert bench.json("run_summary.json")["judge"]["cost"] == pytest.approx(2 * (0.00125 + 0.001))


def test_a_failed_judgement_is_reported_and_asked_again(bench, run):
    respond = bench.server.respond
    bench.server.respond = lambda got: error(400) if got.number == 3 else respond(got)

    assert run("--judge", "gpt-5")[0] == 1
    assert (bench.report()["complete"], len(lines(bench.file("failures.jsonl")))) == (False, 1)
    assert run("--judge", "gpt-5") == (0, ["gpt-5"])


def test_another_judge_is_refused(run):
    assert run("--judge", "gpt-5")[0] == 0
    assert run("--judge", "gpt-5-mini-high") == (2, [])


def test_a_judgement_lapses_with_the_answer_that_it_was_about(bench, run):
    run("--judge", "gpt-5", "--max-tokens", 100)
    record = bench.file("raw_responses.jsonl")
    first, second = lines(record)
    record.write_text(f"{json.dumps(first)}\n{json.dumps(second | {'finish_reason': 'length'})}\n")
    bench.server.respond = lambda got: completion("A" if got.model == "gpt-5" else f"Still: {WAFFLE}")

    assert run("--judge", "gpt-5", "--max-tokens", 200) == (0, ["gpt-5", "gpt-5.2"])
    assert bench.report()["accuracy"] == 0.5
