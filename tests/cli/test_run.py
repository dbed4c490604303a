import csv
import json
import shlex
import shutil

import pytest

from _chartbench.runners.store.load import open_model, open_run
from tests.runners.bench import lines
from tests.runners.loopback import completion, error


@pytest.mark.slow
def test_a_scored_run_writes_every_file_of_its_folder(bench):
    finished = bench.run("--repeats", 2, "--run-eval")

    assert finished.code == 0
    assert "gpt-5.2" in finished.stdout
    per_repeat = ["pred.jsonl", "raw_responses.jsonl", "failures.jsonl", "report.json", "slice_report.json"]
    per_model = ["model_stability.json", "sample_stability.jsonl", "slice_summary.json"]
    expected = {
        *("run_config.json", "truth_subset.jsonl", "run_summary.json", "leaderboard.csv", "report.html"),
        *(f"models/gpt-5.2/{name}" for name in per_model),
        *(f"models/gpt-5.2/repeat_0{number}/{name}" for number in (1, 2) for name in per_repeat),
    }
    assert expected <= {path.relative_to(bench.folder).as_posix() for path in bench.folder.rglob("*")}
    assert [bench.report(repeat=2)[key] for key in ("oa", "n", "mock", "complete")] == [1, 6, False, True]


def test_the_summary_counts_tokens_and_prices_them(bench):
    bench.run()

    [model] = bench.json("run_summary.json")["models"]
    assert model["usage"] == {"input_tokens": 6000, "output_tokens": 600, "reasoning_tokens": 0}
    assert model["cost"] == pytest.approx(0.0105 + 0.0084)  # at $1.75 and $14 a million
    assert model["served_models"] == ["served-2026"]
    assert not bench.file("report.json").exists()


def test_the_configuration_tells_a_reviewer_what_was_run(bench):
    bench.run("--models", "gpt-5.2-high", "--max-samples", 2)
    bench.run("--models", "gpt-5.2-high")

    config = bench.json("run_config.json")
    [model] = config["models"]
    assert model["settings"]["parameters"] == {"reasoning_effort": "high"}
    assert model["details"] == {"base_url": bench.server.url}
    assert "--models gpt-5.2-high" in config["command"]
    assert "--max-samples 2" in config["earlier"][0]["command"]
    assert {"python", "openai"} <= config["versions"].keys()
    assert config["hashes"].keys() == {"truth", "prompts", "images"}


@pytest.mark.slow
def test_scoring_the_predictions_of_a_run_gives_its_report_again(bench, cli):
    replies = {
        "cb_1": completion('{"values": [[10, 25]]}'),
        "cb_2": completion('Maybe {"values": [[20, 40]]}, but wait', "length"),
        "cb_3": completion(None, refusal="I cannot help."),
        "cb_4": error(400),
        "cb_5": completion('{"values": [[50, 100]]} as', "length", reasoning_content="Look."),
        "cb_6": completion("[[1], [2]]"),
    }
    bench.server.respond = lambda received: replies[bench.sample(received)]
    bench.run("--run-eval")
    out = bench.root / "again.json"

    cli(
        "score",
        "--truth",
        bench.folder / "truth_subset.jsonl",
        "--pred",
        bench.file("pred.jsonl"),
        "--out",
        out,
    )

    assert json.loads(out.read_text()) == bench.report()
    statuses = [line["status"] for line in lines(bench.file("pred.jsonl"))]
    assert statuses == ["ok", "truncated", "refused", "request_failed", "ok", "wrong_shape"]
    assert bench.report()["oa"] == pytest.approx(1.5 / 6)


@pytest.mark.slow
def test_a_mock_needs_no_key_and_is_marked_everywhere(bench, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")

    finished = bench.run("--mock-from-truth", "--run-eval")

    assert (finished.code, bench.asked, bench.report()["oa"]) == (0, [], 1)
    assert "mock" in finished.stdout.lower()
    derived = [*bench.folder.glob("models/**/*.json"), bench.folder / "run_summary.json"]
    assert all(json.loads(path.read_text())["mock"] for path in derived)
    assert all(line["mock"] for path in bench.folder.glob("models/**/*.jsonl") for line in lines(path))
    with (bench.folder / "leaderboard.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["mock"].lower() == "true"


def test_a_run_opens_without_key_images_or_derived_files(bench, monkeypatch):
    bench.server.respond = lambda received: completion(f"[[{bench.row(received)['values'][0][0] * 1.08}, 0]]")
    bench.run("--repeats", 2)
    monkeypatch.delenv("OPENAI_API_KEY")
    shutil.rmtree(bench.root / "set")
    bench.file("pred.jsonl").unlink()

    def scores(run):
        return {outcome.score for outcome in run.models[0].outcomes}

    assert scores(open_run(bench.folder)) == {0}
    assert scores(open_run(bench.folder, tolerance=0.1)) == {0.5}
    _, model = open_model(bench.file("", repeat=2))
    assert [repeat.number for repeat in model.repeats] == [2]


def test_the_printed_command_resumes_a_run_whose_id_was_made_up(bench, cli):
    bench.server.respond = lambda received: error(500) if received.number == 2 else bench.truth(received)
    out = bench.root / "my runs"
    first = cli("run", "--truth-index", bench.index, "--models", "gpt-5.2", "--out", out, "--max-retries", 0)
    [command] = [line for line in first.stderr.splitlines() if line.startswith("Resume with: ")]
    words = shlex.split(command)

    second = cli(*words[words.index("run") :])

    assert (first.code, second.code, len(bench.server.requests), len(list(out.iterdir()))) == (1, 0, 7, 1)


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        (["--models", "gpt-5.3"], "Did you mean"),
        (["--models", ","], "names no model"),
        (["--models", "hf:"], "Unknown model"),
        (["--repeats", 0], "--repeats"),
        (["--max-samples", -1], "--max-samples"),
        (["--max-workers", 0], "--max-workers"),
        (["--max-retries", -1], "--max-retries"),
        (["--timeout-seconds", "nan"], "--timeout-seconds"),
        (["--tolerance", -1], "tolerance"),
        (["--tolerance", "inf", "--task", "poetry"], "--tolerance"),
        (["--alpha", "nan"], "--alpha"),
        (["--task", "poetry"], "Unknown task"),
        (["--task", "match"], "--task"),
        (["--prompt-mode", "cot"], "--prompt-mode"),
        (["--shuffle-options"], "--shuffle-options"),
        (["--prompts-dir", "nowhere"], "nowhere"),
        (["--run-id", "../up"], "--run-id"),
        (["--models", "glm-4.6v", "--max-cost", 1], "prices"),
    ],
)
def test_bad_input_is_refused_before_anything_is_sent_or_written(bench, flags, told):
    finished = bench.run(*flags)

    assert (finished.code, bench.asked) == (2, [])
    assert told in finished.stderr
    assert not bench.folder.parent.exists()


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_text("<html>")])
def test_a_bad_last_image_is_found_before_the_first_request(bench, spoil):
    spoil(bench.image(bench.rows[-1]))

    finished = bench.run()

    assert (finished.code, bench.asked) == (2, [])
    assert "6.png" in finished.stderr


def test_a_folder_that_holds_something_else_is_left_alone(bench):
    bench.folder.mkdir(parents=True)
    (bench.folder / "thesis.tex").touch()

    assert bench.run().code == 2
    assert [path.name for path in bench.folder.iterdir()] == ["thesis.tex"]


def test_max_pixels_is_not_silently_ignored_for_a_hosted_model(bench):
    finished = bench.run("--max-pixels", 100)

    assert finished.code == 0
    assert "--max-pixels is for local models, and does not apply to gpt-5.2" in finished.stderr


def test_the_printed_report_command_quotes_its_folder(bench):
    finished = bench.run("--run-id", "first try")

    assert f"chartbench-e report '{bench.folder.parent / 'first try'}'" in finished.stderr
