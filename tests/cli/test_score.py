import json
import subprocess
import sys

import pytest

from tests.analysis.charts import write_lines
from tests.runners.loopback import Response, completion

TRUTH = [{"sample_id": name, "values": [[100, 200]], "fingerprint": f"f{name}"} for name in "abc"]
RIGHT = [{"sample_id": name, "values": [[100, 200]]} for name in "abc"]


@pytest.fixture
def score(cli, tmp_path):
    def run(predictions, *options, truth=TRUTH):
        files = (
            write_lines(tmp_path / "truth.jsonl", truth),
            write_lines(tmp_path / "pred.jsonl", predictions),
        )
        out = tmp_path / "new" / "report.json"
        finished = cli("score", "--truth", files[0], "--pred", files[1], "--out", out, *options)
        return finished, json.loads(out.read_text()) if out.exists() else None

    return run


def test_score_prints_a_table_and_writes_the_report_and_details(score, tmp_path):
    predictions = [
        {"sample_id": "c", "response": "I see no chart."},
        {"sample_id": "b", "response": '{"values": [[1000, 2000]]}'},
        {"sample_id": "a", "values": [["105", "200"]]},
    ]
    finished, report = score(predictions, "--details", tmp_path / "details.jsonl")
    assert (finished.code, finished.stderr) == (0, "")
    assert "33.3" in finished.stdout
    assert (report["oa"], report["spr"], report["complete"]) == (1 / 3, 2 / 3, True)
    assert [json.loads(line) for line in (tmp_path / "details.jsonl").read_text().splitlines()] == [
        {"sample_id": "a", "status": "ok", "score": 1, "diagnosis": None},
        {"sample_id": "b", "status": "ok", "score": 0, "diagnosis": "scale"},
        {"sample_id": "c", "status": "no_answer", "score": 0, "diagnosis": None},
    ]


def test_missing_and_unknown_ids_are_counted_and_warned_of(score):
    finished, report = score([RIGHT[0], {"sample_id": "z", "values": [[1, 2]]}])
    assert finished.code == 0
    assert (report["status_counts"]["missing"], report["unknown_ids"], report["complete"]) == (2, 1, False)
    assert "2 of 3 are missing" in finished.stderr
    assert "unknown ids" in finished.stderr
    assert "incomplete" in finished.stdout


def test_the_tolerance_decides_what_is_right(score):
    predictions = [line | {"values": [[108, 200]]} for line in RIGHT]
    assert [score(predictions, "--tolerance", t)[1]["oa"] for t in (0.05, 0.1)] == [0.5, 1]


def test_the_test_split_is_scored_unless_another_is_named(score):
    truth = [TRUTH[0] | {"split": "train"}, *(row | {"split": "test"} for row in TRUTH[1:])]
    assert score(RIGHT, truth=truth)[1]["n"] == 2
    assert score(RIGHT, "--split", "train", truth=truth)[1]["n"] == 1


@pytest.mark.parametrize(
    ("predictions", "options", "message"),
    [
        ([{"sample_id": "z", "values": [[1]]}], [], "no sample_id matches"),
        ([RIGHT[0], RIGHT[1] | {"fingerprint": "other"}], [], "line 2: b has the fingerprint other"),
        ([RIGHT[0], RIGHT[0]], [], "line 2: duplicate"),
        (RIGHT, ["--tolerance", "-1"], "--tolerance"),
        (RIGHT, ["--tolerance", "nan"], "--tolerance"),
        (RIGHT, ["--judge", "gpt-5"], "--judge does not apply"),
        (RIGHT, ["--task", "chess"], "mathverse"),
    ],
)
def test_bad_input_is_refused_and_no_report_is_written(score, predictions, options, message):
    finished, report = score(predictions, *options)
    assert (finished.code, report) == (2, None)
    assert message in finished.stderr


@pytest.mark.slow
@pytest.mark.parametrize(("verdict", "code"), [("1", 0), ("Hard to say.", 1)])
def test_the_exit_code_is_1_where_the_judge_gives_no_verdict(cli, bench, monkeypatch, verdict, code):
    monkeypatch.chdir(bench.root)
    bench.server.respond = lambda received: completion(verdict)
    row = {
        "sample_index": "1",
        "problem_index": "1",
        "problem_version": "Text Only",
        "query_wo": "What shape is it?",
        "query_cot": "What shape is it? Show your steps.",
        "answer": "a square",
        "question_type": "free-form",
        "model_answer": "It has four equal sides and four right angles.",
    }
    pred = write_lines(bench.root / "pred.json", [row])
    finished = cli("score", "--task", "mathverse", "--pred", pred, "--judge", "gpt-5.2", "--out", "out.json")
    assert finished.code == code
    assert json.loads((bench.root / "out.json").read_text())["complete"] == (code == 0)


def test_an_output_never_replaces_the_predictions(score, tmp_path):
    finished, _ = score(RIGHT, "--details", tmp_path / "pred.jsonl")
    assert finished.code == 2
    assert "values" in (tmp_path / "pred.jsonl").read_text()


@pytest.mark.slow
def test_rescoring_a_run_gives_its_report(cli, built_set, tmp_path):
    index = built_set / "metadata/index.jsonl"
    options = ["--models", "baseline:blind", "--run-eval", "--out", tmp_path, "--run-id", "r"]
    assert cli("run", "--truth-index", index, *options).code == 0
    [pred] = tmp_path.glob("r/models/*/repeat_01/pred.jsonl")
    for truth in (["--truth", index], ["--data", built_set]):
        cli("score", *truth, "--pred", pred, "--out", tmp_path / "again.json")
        report = json.loads((tmp_path / "again.json").read_text())
        assert report == json.loads(pred.with_name("report.json").read_text())
        assert report["floor"] == pytest.approx(report["oa"])


@pytest.mark.slow
def test_scoring_an_index_imports_no_heavy_library(tmp_path):
    truth, pred = write_lines(tmp_path / "truth", TRUTH), write_lines(tmp_path / "pred", RIGHT)
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "_chartbench",
        "score",
        "--truth",
        truth,
        "--pred",
        pred,
    ]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "numpy" in imported
    assert not imported & {"torch", "matplotlib", "datasets"}


def test_a_repeated_pred_scores_all_its_shards(score, tmp_path):
    finished, report = score(RIGHT[:1], "--pred", write_lines(tmp_path / "rest.jsonl", RIGHT[1:]))
    assert (report["oa"], report["complete"], finished.stderr) == (1, True, "")


def test_the_files_of_two_models_are_not_taken_for_shards(score, tmp_path):
    finished, report = score(RIGHT, "--pred", write_lines(tmp_path / "other.jsonl", RIGHT))
    assert (finished.code, report) == (2, None)
    assert "other.jsonl, line 1: duplicate sample_id 'a', first seen at" in finished.stderr
    assert "score each model separately" in finished.stderr


def test_a_repeated_truth_is_refused(score, tmp_path):
    finished, _ = score(RIGHT, "--truth", write_lines(tmp_path / "more.jsonl", TRUTH[:1]))
    assert (finished.code, "--truth is given more than once" in finished.stderr) == (2, True)


def test_an_answer_beside_an_error_is_scored_with_a_warning(score):
    finished, report = score([RIGHT[0] | {"error": "retried once"}, *RIGHT[1:]])
    assert (report["oa"], "both an error and an answer: 1 scored" in finished.stderr) == (1, True)


def test_a_response_log_scores_as_its_run_did(cli, bench):
    def respond(received):
        if bench.sample(received) == "cb_1":
            return Response({"error": {"message": "Bad image"}}, 400)
        if bench.sample(received) in ("cb_2", "cb_3"):
            return completion("At first sight [[20, 40]], but", finish="length")
        return bench.truth(received)

    bench.server.respond = respond
    bench.run("--run-eval")
    bench.server.respond = lambda received: (bench.truth if bench.sample(received) == "cb_3" else respond)(
        received
    )
    bench.run("--max-tokens", 30_000)
    log, out = bench.file("raw_responses.jsonl"), bench.root / "scored.json"
    cli("score", "--truth", bench.index, "--pred", log, "--out", out)
    report = json.loads(out.read_text())
    assert report == bench.report()
    assert [report["status_counts"][name] for name in ("ok", "truncated", "request_failed")] == [4, 1, 1]


def test_a_response_log_is_not_scored_against_other_charts_with_the_same_ids(cli, tmp_path):
    for seed in (1, 2):
        cli("build", "--seed", seed, "--total-samples", 1, "--workers", 1, "--out", tmp_path / f"set{seed}")
    cli(
        "run", "--data", tmp_path / "set1", "--models", "baseline:blind", "--out", tmp_path, "--run-id", "run"
    )
    (log,) = tmp_path.glob("run/models/*/*/raw_responses.jsonl")

    assert cli("score", "--data", tmp_path / "set1", "--pred", log).code == 0
    refused = cli("score", "--data", tmp_path / "set2", "--pred", log)
    assert refused.code == 2
    assert "it answers another question" in refused.stderr
