import csv
import json
import shutil
from dataclasses import replace

import pytest
from PIL import Image

from _chartbench.dataset.row import row_fields
from _chartbench.io.writing import write_json_lines
from _chartbench.runners.store.folder import locked
from tests.analysis.charts import write_lines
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
    assert (
        "differ in prompt_mode: unified for near (second) and far; default for near (first)."
        in finished.stdout
    )


@pytest.mark.parametrize(("second_guess", "code"), [(exact, 0), (off_by(2), 2)])
def test_the_blind_baseline_of_two_runs_is_chosen_by_its_plain_name_if_they_agree(
    cli, tmp_path, second_guess, code
):
    first = write_run(tmp_path / "first", ROWS, {"baseline:blind": exact})
    second = write_run(tmp_path / "second", ROWS[::-1], {"baseline:blind": second_guess})
    finished = cli(
        "report", first.folder, second.folder, "--models", "baseline:blind=Guess", "--out", tmp_path / "both"
    )
    assert finished.code == code
    assert ("Guess" in finished.stdout) == (code == 0)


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


@pytest.fixture
def files(tmp_path):
    """Three checkpoints that read 4, 12 and 8 of the 12 charts, then their truth as flags."""
    paths = [
        write_lines(
            tmp_path / f"{name}.jsonl",
            (
                {"sample_id": row.sample_id, "values": off_by(1 if n < right else 2)(row)}
                for n, row in enumerate(ROWS)
            ),
        )
        for name, right in (("base", 4), ("lr=1e-4", 12), ("late", 8))
    ]
    write_json_lines(tmp_path / "truth.jsonl", map(row_fields, ROWS))
    return [*paths, "--data", tmp_path / "truth.jsonl", "--out", tmp_path / "out"]


def test_prediction_files_are_named_by_their_stems_and_ranked(cli, files):
    assert cli("report", *files).code == 0
    assert list(scores(files[-1]).items()) == [("lr=1e-4", 1), ("late", 8 / 12), ("base", 4 / 12)]
    assert {path.name for path in files[-1].iterdir()} == WRITTEN


def test_keep_order_lists_the_files_as_given_and_keeps_their_ranks(cli, files):
    cli("report", *files, "--keep-order")
    rows = csv.DictReader((files[-1] / "leaderboard.csv").read_text().splitlines())
    assert [(row["model"], row["rank"]) for row in rows] == [("base", "3"), ("lr=1e-4", "1"), ("late", "2")]


def test_models_selects_renames_and_orders_the_rows(cli, files):
    cli("report", *files, "--models", "late, lr=1e-4=Ours (k=2)", "--keep-order")
    assert list(scores(files[-1]).items()) == [("late", 8 / 12), ("Ours (k=2)", 1)]


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ("early", "Choose from: base, lr=1e-4, late"),
        ("base,base=x", "'base' twice"),
        ("base=x,late=x", "'x' twice"),
    ],
)
def test_a_bad_choice_of_models_writes_nothing(cli, files, models, message):
    finished = cli("report", *files, "--models", models)
    assert (finished.code, message in finished.stderr, files[-1].exists()) == (2, True, False)


def test_files_may_stand_beside_a_run_and_share_a_stem(cli, run, files, tmp_path):
    (tmp_path / "again").mkdir()
    cli("report", run, files[0], shutil.copy(files[0], tmp_path / "again"), *files[3:], "--keep-order")
    assert list(scores(files[-1])) == ["near", "base.jsonl", "again/base.jsonl"]


def test_a_file_that_lacks_charts_is_incomplete_and_exits_1(cli, files):
    files[0].write_text(files[0].read_text().splitlines()[0])
    finished = cli("report", *files)
    assert (finished.code, "11 of 12 are missing" in finished.stderr) == (1, True)
    assert "base (incomplete)" in finished.stdout


def test_files_need_a_truth_and_runs_take_none(cli, run, files):
    assert "needs its truth" in cli("report", files[0]).stderr
    assert "holds its own" in cli("report", run, *files[3:]).stderr


def test_long_replies_reach_the_page_and_the_predictions_whole(cli, files, tmp_path):
    def reply(row):
        return f"<think>{'Hm. ' * 500}END OF THOUGHT</think>{json.dumps(row.values)}"

    run = write_run(tmp_path / "long", ROWS, {"thinker": reply}).folder
    write_lines(files[0], ({"sample_id": row.sample_id, "response": reply(row)} for row in ROWS))
    cli("report", run)
    cli("report", files[0], *files[3:])
    assert (scores(run), scores(files[-1])) == ({"thinker": 1}, {"base": 1})
    for file in (run / "report.html", run / "models/thinker/repeat_01/pred.jsonl", files[-1] / "report.html"):
        assert file.read_text().count("END OF THOUGHT") == 12
