import json

import pytest

from _chartbench.metric.scoring import SCORER_VERSION


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def earlier(bench):
    """The files of a run whose report names no scorer version."""
    bench.run("--run-eval")
    report = {key: value for key, value in bench.report().items() if key != "scorer_version"}
    bench.file("report.json").write_text(json.dumps(report | {"oa": 0.5}))
    return contents(bench.folder)


@pytest.mark.parametrize("command", ["report", "resume"])
def test_an_earlier_scorer_s_report_is_named_and_kept_once(bench, earlier, command):
    def again():
        return bench.run() if command == "resume" else bench.cli("report", bench.folder)

    assert "scorer_version 1" in again().stderr
    assert (bench.report()["oa"], bench.report()["scorer_version"]) == (1, SCORER_VERSION)
    assert "scorer_version" not in again().stderr
    [archive] = bench.folder.glob("scorer_v*")
    kept = contents(archive)
    assert kept.items() <= earlier.items()
    assert {path.name for path in earlier.keys() - kept.keys()} <= {
        ".lock",
        "run_config.json",
        "truth_subset.jsonl",
        "raw_responses.jsonl",
        "failures.jsonl",
    }


def test_a_run_that_is_reported_elsewhere_is_left_as_it_is(bench, earlier):
    assert "scorer_version 1" in bench.cli("report", bench.folder, "--out", bench.root / "out").stderr
    assert contents(bench.folder) == earlier


def test_an_earlier_leaderboard_in_the_output_folder_is_kept_each_time(bench):
    bench.run()
    out = bench.root / "out"
    out.mkdir()
    for score in ("0.5", "0.6"):
        (out / "leaderboard.csv").write_text(f"model,oa\nm,{score}\n")
        bench.cli("report", bench.folder, "--out", out)
    bench.cli("report", bench.folder, "--out", out)
    assert [path.read_text()[-4:-1] for path in sorted(out.glob("*/leaderboard.csv"))] == ["0.5", "0.6"]
