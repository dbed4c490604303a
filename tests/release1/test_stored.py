"""What release 1 stored still opens. The files in `stored/` were written once, and are never edited."""

import json

import pytest

import chartbench_e

BLIND_OA = (1 / 10 + 0 / 7) / 2  # only the guess of 395,000 for 404,000 is within 5%


@pytest.mark.parametrize("truth", ["charts", "charts/data/test-00000.parquet", "run/truth_subset.jsonl"])
def test_predictions_score_against_each_form_of_the_truth(cli, stored, truth):
    assert cli("score", "--truth", truth, "--pred", "pred.jsonl", "--out", "report.json").code == 0
    assert json.loads((stored / "report.json").read_text())["oa"] == pytest.approx(BLIND_OA)


def test_a_run_is_rebuilt_from_its_response_log(cli, stored):
    assert cli("report", "run").code == 0
    reports = [json.loads(path.read_text()) for path in sorted(stored.glob("run/models/*/*/report.json"))]
    assert [(report["oa"], report["mock"]) for report in reports] == [(BLIND_OA, False), (1, True)]


@pytest.mark.slow
def test_a_built_set_loads_and_passes_its_audit(cli, stored, tmp_path):
    _, pie = chartbench_e.load(data_dir="charts", split="test", cache_dir=tmp_path / "cache")
    assert pie["values"] == [[7, 7, 5, 9, 6, 60, 6]]
    assert cli("audit", "charts", "--workers", "1").code == 0


def test_a_built_set_can_be_published(cli, stored):
    assert cli("publish", "charts", "--repo", "org/name", "--dry-run", "dry").code == 0
    assert cli("score", "--data", "dry", "--pred", "pred.jsonl", "--out", "report.json").code == 0
    assert json.loads((stored / "report.json").read_text())["oa"] == pytest.approx(BLIND_OA)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("charts/metadata/summary.json", "score --pred pred.jsonl --truth charts"),
        ("charts/metadata/summary.json", "score --pred pred.jsonl --truth charts/metadata/index.jsonl"),
        ("charts/metadata/summary.json", "score --pred pred.jsonl --data charts/data/test-00000.parquet"),
        ("charts/metadata/summary.json", "publish charts --repo org/name --dry-run dry"),
        ("charts/metadata/summary.json", "build --out charts --total-samples 2"),
        ("run/run_config.json", "report run"),
        ("run/models/gpt-5.2/repeat_01/raw_responses.jsonl", "report run"),
    ],
)
def test_a_later_version_asks_for_an_upgrade(cli, stored, name, command):
    (stored / name).write_text('{"format_version": 99}\n')
    done = cli(*command.split())
    assert done.code == 2
    assert f"{name} has format version 99" in done.stderr
    assert "Upgrade" in done.stderr
