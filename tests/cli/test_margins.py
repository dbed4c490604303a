"""Every command scores charts with margins by them, and by nothing else."""

import csv
import json

import pytest

import chartbench_e
from tests.analysis.charts import write_lines

CHART = {
    "sample_id": "cap_0000001",
    "values": [[1000, 1]],
    "suite": "capacity",
    "margins": [[2, 2]],
    "fingerprint": "0123456789abcdef",
    "ladder": "series",
    "size": 4,
    "rung": 1,
    "other_marks": [],
}
PLAIN = {"sample_id": "mine", "values": [[1000, 1]]}
READING = [[1001, 2]]  # both are within their margins, and only the first is within 5%


def without(*keys):
    return {key: value for key, value in CHART.items() if key not in keys}


@pytest.fixture
def pred(tmp_path):
    return write_lines(tmp_path / "pred.jsonl", [{"sample_id": CHART["sample_id"], "values": READING}])


@pytest.fixture
def truth(tmp_path):
    return write_lines(tmp_path / "truth.jsonl", [CHART])


@pytest.fixture
def run_flags(cli, tmp_path):
    folder = tmp_path / "charts"
    assert (
        cli("build", "--suite", "capacity", "--total-samples", 2, "--workers", 1, "--out", folder).code == 0
    )
    return [
        "--data",
        folder,
        "--models",
        "baseline:blind",
        "--out",
        tmp_path,
        "--run-id",
        "run",
        "--run-eval",
    ]


def test_score_names_its_rule(cli, truth, pred, tmp_path):
    out, details = tmp_path / "report.json", tmp_path / "details.jsonl"
    finished = cli("score", "--truth", truth, "--pred", pred, "--out", out, "--details", details)
    report = json.loads(out.read_text())
    assert (report["oa"], report["rule"], report["tolerance"]) == (1, "margins", None)
    assert json.loads(details.read_text())["rule"] == "margins"
    assert "scored by margins" in finished.stdout


def test_a_chart_without_margins_names_its_tolerance():
    report = chartbench_e.analyze([READING], [PLAIN])
    assert (report["oa"], report["rule"], report["tolerance"]) == (0.5, "tolerance", 0.05)


def test_a_run_keeps_its_rule_in_later_reports_and_comparisons(cli, run_flags, tmp_path):
    run = tmp_path / "run"
    assert cli("run", *run_flags).code == 0
    assert cli("report", run).code == 0
    assert cli("compare", run, run, "--out", tmp_path / "compared.json").code == 0
    [line] = csv.DictReader((run / "leaderboard.csv").read_text().splitlines())
    files = [run / "run_summary.json", tmp_path / "compared.json"]
    assert [each["rule"] for each in (line, *(json.loads(file.read_text()) for file in files))] == [
        "margins"
    ] * 3
    assert "multiples of each value&#39;s margin" in (run / "report.html").read_text()


def test_every_command_refuses_even_the_default_tolerance(cli, run_flags, truth, pred, tmp_path):
    run = tmp_path / "run"

    def is_refused(*command):
        finished = cli(*command, "--tolerance", 0.05)
        return finished.code == 2 and "--tolerance does not apply to the suite capacity" in finished.stderr

    assert is_refused("run", *run_flags)
    assert not run.exists()
    cli("run", *run_flags)
    assert is_refused("report", run)
    assert is_refused("compare", run, run)
    assert is_refused("score", "--truth", truth, "--pred", pred)
    assert is_refused("report", pred, "--truth", truth, "--out", tmp_path / "report")
    assert is_refused("compare", pred, pred, "--truth", truth)


def test_analyze_refuses_even_the_default_tolerance():
    assert chartbench_e.analyze([READING], [CHART])["oa"] == 1
    with pytest.raises(chartbench_e.InputError, match=r"tolerance.* does not apply"):
        chartbench_e.analyze([READING], [CHART], 0.05)


@pytest.mark.parametrize(
    ("record", "lacking"),
    [
        (without("margins"), "margins"),
        (without("margins", "fingerprint", "ladder", "size", "rung", "other_marks"), "margins"),
        (without("suite"), "suite"),
        (without("suite", "margins"), "suite"),
    ],
)
def test_a_row_that_has_lost_its_margins_is_refused(cli, pred, tmp_path, record, lacking):
    finished = cli("score", "--truth", write_lines(tmp_path / "cut.jsonl", [record]), "--pred", pred)
    assert finished.code == 2
    assert f"has no `{lacking}`" in finished.stderr
    with pytest.raises(chartbench_e.InputError, match=f"has no `{lacking}`"):
        chartbench_e.analyze([READING], [record])


def test_analyze_refuses_the_values_and_suite_alone():
    with pytest.raises(chartbench_e.InputError, match="has no `margins`"):
        chartbench_e.analyze([READING], {"values": [CHART["values"]], "suite": ["capacity"]})


def test_rows_with_and_without_margins_are_not_mixed():
    with pytest.raises(chartbench_e.InputError, match="cannot mix"):
        chartbench_e.analyze([READING] * 2, [PLAIN, CHART])


def test_a_resume_cannot_add_charts_without_margins(cli, run_flags, built_set, tmp_path):
    cli("run", *run_flags)
    before = (tmp_path / "run/truth_subset.jsonl").read_bytes()
    finished = cli("run", "--data", built_set, *run_flags[2:])
    assert (finished.code, "cannot mix" in finished.stderr) == (2, True)
    assert (tmp_path / "run/truth_subset.jsonl").read_bytes() == before


def test_runs_on_different_margins_are_neither_merged_nor_compared(cli, run_flags, tmp_path):
    cli("run", *run_flags)
    index = tmp_path / "charts/metadata/index.jsonl"
    rows = map(json.loads, index.read_text().splitlines())
    write_lines(index, [row | {"margins": [[1e9] * len(each) for each in row["values"]]} for row in rows])
    cli("run", *run_flags, "--run-id", "wide")
    runs = tmp_path / "run", tmp_path / "wide"
    assert "not on the same charts" in cli("report", *runs, "--out", tmp_path / "merged").stderr
    assert "different true values or margins" in cli("compare", *runs).stderr
