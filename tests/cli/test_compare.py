import json

import pytest

from _chartbench.runners.store.folder import model_key
from tests.analysis.charts import write_lines
from tests.analysis.read.ladders import ladder_rows, up_to
from tests.report.runs import exact, off_by, tagged_rows, write_run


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


@pytest.mark.parametrize(
    ("flag", "value", "warned"),
    [("--task", "read", False), ("--task", "match", True), ("--prompt-mode", "table", True)],
)
def test_an_option_that_a_run_cannot_take_is_warned_of(compare, run_folder, flag, value, warned):
    run = run_folder("blind", "--models", "baseline:blind", "--max-samples", 6)
    finished, _ = compare(run, run, flag, value)
    assert (finished.code, f"{flag} {value} does not apply" in finished.stderr) == (0, warned)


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


@pytest.mark.parametrize(
    ("order", "options", "code"),
    [
        ("ab", ["--fail-if-worse"], 0),
        ("aa", ["--fail-if-worse"], 0),
        ("ba", [], 0),
        ("ba", ["--fail-if-worse"], 3),
        ("ba", ["--fail-if-worse", "--max-drop", 20], 3),
        ("ba", ["--fail-if-worse", "--max-drop", 45], 0),  # the drop is 50, and its interval starts at 31
    ],
)
def test_only_a_drop_that_is_significantly_past_the_allowance_exits_3(compare, files, order, options, code):
    finished, found = compare(*(files["ab".index(side)] for side in order), "--truth", files[2], *options)
    assert finished.code == code
    assert found.get("regression", {}).get("found", False) is (code == 3)
    assert ("Regression" in finished.stdout) is (code == 3)


def test_an_incomplete_comparison_exits_1_even_if_it_shows_a_regression(compare, files):
    worse, better, truth = files
    worse.write_text("".join(worse.read_text().splitlines(keepends=True)[1:]))
    finished, found = compare(better, worse, "--truth", truth, "--fail-if-worse")
    assert (finished.code, found["regression"]["found"]) == (1, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--max-drop", 2], "Add --fail-if-worse"),
        *((["--fail-if-worse", "--max-drop", bad], "percentage points") for bad in (-1, "nan", "inf", 100)),
        (["--b-model", "mine"], "--b-model picks one of a run's models"),
    ],
)
def test_bad_options_name_their_cause(compare, files, options, message):
    finished, _ = compare(*files[:2], "--truth", files[2], *options)
    assert finished.code == 2
    assert message in finished.stderr


def test_models_of_one_run_are_picked_by_the_names_that_were_typed(compare, tmp_path):
    run = write_run(
        tmp_path / "run", tagged_rows(30), {"hf:Org/Base": exact, "hf:Org/Tuned": off_by(1.3)}
    ).folder
    finished, found = compare(
        run, run, "--a-model", "hf:Org/Base", "--b-model", "hf:Org/Tuned", "--fail-if-worse"
    )
    assert (finished.code, found["difference"], found["names"]["b"]) == (3, -1, "hf:Org/Tuned in run")
    for wrong in ([], ["--b-model", "Tuned"]):
        finished, _ = compare(run, run, "--a-model", "hf:Org/Base", *wrong)
        assert "Give --b-model one of: hf:Org/Base, hf:Org/Tuned." in finished.stderr
    base = run / "models" / model_key("hf:Org/Base")
    assert "has no model 'hf:Org/Tuned'" in compare(base, base, "--a-model", "hf:Org/Tuned")[0].stderr


def test_two_saturated_models_are_pointed_to_capacity_and_separated_by_their_error(compare, tmp_path):
    readers = {"a": off_by(1.03), "b": off_by(1.01), "weak": off_by(1.3)}
    run = write_run(tmp_path / "run", tagged_rows(30), readers).folder
    finished, _ = compare(run, run, "--a-model", "a", "--b-model", "b")
    assert "chartbench-e run --data capacity" in finished.stdout
    assert "B's ARE is significantly lower than A's" in finished.stdout
    assert "capacity" not in compare(run, run, "--a-model", "a", "--b-model", "weak")[0].stdout


def test_capacity_is_compared_on_the_charts_that_both_answered_with_the_image_size(compare, tmp_path):
    rows = ladder_rows("heatmap")
    a = write_run(
        tmp_path / "a", rows, {"local": up_to(heatmap=16)}, model={"details": {"image_size": [512, 384]}}
    )
    b = write_run(tmp_path / "b", rows[:30], {"hosted": exact})
    finished, found = compare(a.folder, b.folder)
    heatmap = found["capacity"]["heatmap"]
    assert (heatmap["a"]["size"], heatmap["a"]["n"], heatmap["b"]["bound"]) == (32, 30, "above")
    assert found["image_size"] == {"a": [512, 384], "b": None}
    lines = [line.split() for line in finished.stdout.splitlines()]
    assert ["A", "32", "(16–64)", "512×384"] in lines
    assert ["B", "over", "64", "–"] in lines


def test_a_folder_that_is_not_a_run_is_refused(compare, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    assert "empty is not a run folder" in compare("empty", "empty")[0].stderr
