import csv
import json
from dataclasses import replace

import pytest
from PIL import Image

from _chartbench.runners.store.folder import locked
from tests.report.runs import exact, off_by, tagged_rows, write_run

ROWS = tagged_rows(12)
WRITTEN = {"report.html", "leaderboard.csv", "leaderboard.md", "leaderboard.tex"}


@pytest.fixture
def run(tmp_path):
    """Every value is 8% too high."""
    return write_run(tmp_path / "first", ROWS, {"near": off_by(1.08)}).folder


def scores(folder):
    with (folder / "leaderboard.csv").open() as file:
        return {row["model"]: float(row["oa"]) for row in csv.DictReader(file)}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_rebuilds_every_derived_file_from_the_replies(cli, run):
    finished = cli("report", run)
    assert finished.code == 0
    assert "near" in finished.stdout
    assert WRITTEN | {"run_summary.json"} <= {path.name for path in run.iterdir()}
    assert json.loads((run / "models/near/repeat_01/report.json").read_text())["oa"] == 0


def test_another_tolerance_rescores_the_run_until_it_is_left_out_again(cli, run):
    cli("report", run)
    before = contents(run)
    assert "tolerance 10%" in cli("report", run, "--tolerance", 0.1).stdout
    assert scores(run) == {"near": 1}
    assert json.loads((run / "models/near/repeat_01/report.json").read_text())["tolerance"] == 0.1
    cli("report", run)
    assert contents(run) == before


@pytest.mark.parametrize("out", ["loose", "loose/report.html"])
def test_with_out_the_run_is_left_as_it_is(cli, run, tmp_path, out):
    before = contents(run)
    assert cli("report", run, "--tolerance", 0.1, "--out", tmp_path / out).code == 0
    assert {path.name for path in (tmp_path / "loose").iterdir()} == WRITTEN
    assert scores(tmp_path / "loose") == {"near": 1}
    assert contents(run) == before


def test_runs_on_the_same_charts_merge_and_a_model_in_both_is_named_with_its_run(
    cli, run, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    second = write_run(
        tmp_path / "second", ROWS[::-1], {"near": exact, "far": off_by(2)}, prompt_mode="unified"
    )
    finished = cli("report", run, second.folder)
    assert scores(tmp_path / "output/merged_report") == {"near (second)": 1, "near (first)": 0, "far": 0}
    assert "The runs differ in prompt_mode: first default, second unified." in finished.stdout


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (ROWS[:11], {}, "they have 12 and 11, and only one of them has 'cb_0011'"),
        (tagged_rows(12, seed=1), {}, "'cb_0000' is another chart in each"),
        (ROWS, {"tolerance": 0.2}, "tolerances of 5% and 20%. Give --tolerance"),
    ],
)
def test_runs_that_cannot_be_compared_are_refused(cli, run, tmp_path, rows, options, message):
    second = write_run(tmp_path / "second", rows, {"other": exact}, **options)
    finished = cli("report", run, second.folder, "--out", tmp_path / "merged")
    assert (finished.code, (tmp_path / "merged").exists()) == (2, False)
    assert message in finished.stderr


def test_bad_input_names_its_cause(cli, run, tmp_path):
    other = write_run(tmp_path / "second", ROWS, {"other": exact}).folder
    for arguments, cause in [
        ([tmp_path / "absent"], "is not a run folder"),
        ([run, run], "named twice"),
        ([run, "--tolerance", -1], "--tolerance"),
        ([run, "--dataset-root", tmp_path / "absent"], "no such folder"),
        ([run, other, "--out", run], "whose own report this would replace"),
    ]:
        finished = cli("report", *arguments)
        assert (finished.code, cause in finished.stderr) == (2, True)
    assert not (tmp_path / "absent").exists()


def test_a_run_in_progress_can_be_reported_only_into_another_folder(cli, run, tmp_path):
    with locked(run):
        assert cli("report", run).code == 2
        assert cli("report", run, "--out", tmp_path / "so far").code == 0


def test_an_incomplete_run_is_reported_and_exits_1(cli, tmp_path):
    write_run(tmp_path, ROWS, {"stopped": lambda row: {"response": None, "error": "HTTP 500"}})
    finished = cli("report", tmp_path)
    assert finished.code == 1
    assert all("incomplete" in (tmp_path / name).read_text() for name in WRITTEN - {"leaderboard.csv"})
    assert "stopped (incomplete)" in finished.stdout


def test_a_set_that_has_moved_is_found_again_by_its_root(cli, tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "chart.png")
    rows = [replace(ROWS[0], image="chart.png")]
    run = write_run(tmp_path / "run", rows, {"a": exact}, dataset_root=str(tmp_path / "old")).folder
    assert "--dataset-root" in cli("report", run).stderr
    assert "data:image/png" not in (run / "report.html").read_text()
    cli("report", run, "--dataset-root", tmp_path)
    assert "data:image/png" in (run / "report.html").read_text()
