import json

import pytest

from tests.analysis.charts import write_lines


@pytest.fixture
def compare(cli, tmp_path):
    def run(*arguments):
        out = tmp_path / "comparison.json"
        finished = cli("compare", *arguments, "--out", out)
        return finished, json.loads(out.read_text()) if finished.code != 2 else None

    return run


@pytest.fixture
def files(tmp_path):
    """A is 20% off on the 20 pies and right on the 20 lines. B is right on all."""
    rows = [{"sample_id": str(n), "values": [[10]], "chart_type": ("pie", "line")[n % 2]} for n in range(40)]
    a = [row | {"values": [[12]]} if row["chart_type"] == "pie" else row for row in rows]
    return [write_lines(tmp_path / name, lines) for name, lines in (("a", a), ("b", rows), ("truth", rows))]


@pytest.fixture
def run_folder(cli, built_set, tmp_path):
    def run(run_id, *options):
        index = built_set / "metadata/index.jsonl"
        assert cli("run", "--truth-index", index, "--out", tmp_path, "--run-id", run_id, *options).code == 0
        return tmp_path / run_id

    return run


def test_two_files_are_compared_overall_and_by_slice(compare, files):
    a, b, truth = files
    finished, found = compare(a, b, "--truth", truth)
    assert found["interval"][0] < found["difference"] == 0.5 < found["interval"][1]
    assert found["p_value"] < 0.001
    assert {name: each["difference"] for name, each in found["slices"]["chart_type"].items()} == {
        "line": 0,
        "pie": 1,
    }
    assert finished.code == 0
    assert "B beats A" in finished.stdout
    assert "chart type: pie" in finished.stdout
    assert "chart type: line" not in finished.stdout


def test_at_a_wide_tolerance_the_difference_is_gone(compare, files):
    a, b, truth = files
    finished, found = compare(a, b, "--truth", truth, "--tolerance", 0.2)
    assert (found["difference"], found["p_value"]) == (0, 1)
    assert "cannot be told apart" in finished.stdout


def test_a_missing_prediction_is_left_out_and_the_exit_code_is_1(compare, files):
    a, b, truth = files
    b.write_text("".join(b.read_text().splitlines(keepends=True)[1:]))
    finished, found = compare(a, b, "--truth", truth)
    assert (finished.code, found["complete"], found["n"], found["b"]) == (1, False, 39, 1)
    assert "They are left out of the comparison." in finished.stdout


def test_files_need_their_truth(compare, files):
    finished, _ = compare(*files[:2])
    assert finished.code == 2
    assert "--truth" in finished.stderr


@pytest.mark.slow
def test_runs_are_compared_by_their_folders_or_their_prediction_files(
    compare, run_folder, built_set, tmp_path
):
    blind = run_folder("blind", "--models", "baseline:blind")
    exact = run_folder("exact", "--models", "gpt-5.2", "--mock-from-truth", "--repeats", 2) / "models/gpt-5.2"
    for b in (exact, exact / "repeat_02/pred.jsonl"):
        finished, found = compare(blind, b)
        assert (found["n"], found["mock"]) == (54, True)
        assert found["difference"] == pytest.approx(1 - found["floor"])
        assert "mock" in finished.stdout
    lines = (built_set / "metadata/index.jsonl").read_text().splitlines()
    subset = write_lines(tmp_path / "subset.jsonl", map(json.loads, lines[:5]))
    assert compare(blind, exact, "--truth", subset)[1]["n"] == 5


@pytest.mark.slow
def test_runs_at_different_tolerances_need_a_common_one(compare, run_folder):
    a, b = (
        run_folder(t, "--models", "baseline:blind", "--max-samples", 6, "--tolerance", t)
        for t in ("0.05", "0.5")
    )
    assert "Give --tolerance" in compare(a, b)[0].stderr
    assert compare(a, b, "--tolerance", 0.1)[1]["difference"] == 0


@pytest.mark.slow
def test_prediction_files_of_another_task_are_compared_in_accuracy(compare, tmp_path):
    problems = [
        {
            "sample_index": str(number),
            "problem_index": str(number),
            "problem_version": "Text Only",
            "query_wo": "What is 3 + 4?",
            "query_cot": "What is 3 + 4? Show your steps.",
            "answer": "7",
            "question_type": "free-form",
        }
        for number in range(12)
    ]
    a, b = (
        write_lines(tmp_path / reply, ({"sample_id": f"{n}:Text Only", "response": reply} for n in range(12)))
        for reply in ("8", "7")
    )
    data = write_lines(tmp_path / "problems.json", problems)
    _, found = compare(a, b, "--task", "mathverse", "--data", data)
    assert (found["headline"], found["difference"], found["significant"]) == ("accuracy", 1, True)
