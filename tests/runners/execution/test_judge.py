import json
from dataclasses import replace

import pytest

from _chartbench.runners.execution import plan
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


def test_a_verdict_that_a_lower_token_limit_cut_off_is_asked_for_again(bench, run, monkeypatch):
    resolve = plan.resolve_judge  # like a local model, this judge is to have no limit of its own
    monkeypatch.setattr(plan, "resolve_judge", lambda *given: replace(resolve(*given), max_tokens=None))
    respond = bench.server.respond
    bench.server.respond = lambda got: completion("Let me see", "length") if got.number == 3 else respond(got)
    assert run("--judge", "openai:gpt-5")[0] == 1
    assert [line["max_tokens"] for line in lines(bench.file("judge_responses.jsonl"))] == [512, 512]
    assert run("--judge", "openai:gpt-5")[1] == []

    log = bench.file("judge_responses.jsonl")
    log.write_text("".join(json.dumps(line | {"max_tokens": 32}) + "\n" for line in lines(log)))

    assert run("--judge", "openai:gpt-5") == (0, ["gpt-5"])
    assert bench.report()["accuracy"] == 1


def test_a_failed_judgement_is_reported_and_asked_again(bench, run):
    respond = bench.server.respond
    bench.server.respond = lambda got: error(400) if got.number == 3 else respond(got)

    assert run("--judge", "gpt-5")[0] == 1
    assert (bench.report()["complete"], len(lines(bench.file("failures.jsonl")))) == (False, 1)
    assert run("--judge", "gpt-5") == (0, ["gpt-5"])


@pytest.mark.parametrize("judge", ["gpt-5-mini-high", "gpt-5+constrained"])
def test_another_judge_is_refused_until_the_judgements_are_moved_away(bench, run, judge):
    assert run("--judge", "gpt-5")[0] == 0
    assert run("--judge", judge) == (2, [])

    bench.file("judge_responses.jsonl").unlink()

    assert run("--judge", judge)[1] == [judge.removesuffix("-high").removesuffix("+constrained")] * 2


def test_a_judgement_does_not_outlive_the_truth_that_it_was_made_against(bench, run):
    run("--judge", "gpt-5")
    data = bench.root / "set" / "questions.jsonl"
    data.write_text(data.read_text().replace('"Answer": "B"', '"Answer": "A"'))

    assert run() == (2, [])


def test_other_questions_cannot_join_a_shuffled_run_unshuffled(run):
    run("--split", "CS_Figure2Caption", "--shuffle-options")

    assert run("--split", "General_Figure2Caption") == (2, [])


def test_a_judge_that_cannot_be_understood_is_not_promised_to_finish_the_run(bench, run):
    bench.server.respond = lambda _: completion(WAFFLE)
    data = bench.root / "set" / "questions.jsonl"
    flags = ["--task", "scifibench", "--data", data, "--judge", "gpt-5", "--out", bench.root]

    finished = bench.cli("run", "--models", "gpt-5.2", *flags)

    assert finished.code == 1
    assert "move the run's judge_responses.jsonl files away" in finished.stderr


def test_a_judgement_is_dropped_when_its_answer_is_replaced(bench, run):
    run("--judge", "gpt-5", "--max-tokens", 100)
    record = bench.file("raw_responses.jsonl")
    first, second = lines(record)
    record.write_text(f"{json.dumps(first)}\n{json.dumps(second | {'finish_reason': 'length'})}\n")
    bench.server.respond = lambda got: completion("A" if got.model == "gpt-5" else f"Still: {WAFFLE}")

    assert run("--judge", "gpt-5", "--max-tokens", 200) == (0, ["gpt-5", "gpt-5.2"])
    assert bench.report()["accuracy"] == 0.5


def test_a_mock_run_says_that_its_judge_is_real(bench, run):
    data = bench.root / "set" / "questions.jsonl"
    flags = ["--task", "scifibench", "--data", data, "--judge", "gpt-5", "--out", bench.root]

    assert "leaves the judge real" in bench.cli("run", "--mock-from-truth", *flags).stderr
