"""What earlier releases stored still opens. Each folder here was written once, and is never edited."""

import json
import shutil
from pathlib import Path

import pytest

import chartbench_e

BLIND_OA = (1 / 10 + 0 / 7) / 2  # only the guess of 395,000 for 404,000 is within 5%


@pytest.fixture(params=["v1"])
def stored(request, tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name(request.param), tmp_path / "stored")
    monkeypatch.chdir(tmp_path / "stored")
    return Path()


def test_predictions_score_against_a_built_set(cli, stored):
    assert cli("score", "--truth", "charts", "--pred", "pred.jsonl", "--out", "report.json").code == 0
    assert json.loads((stored / "report.json").read_text())["oa"] == pytest.approx(BLIND_OA)


def test_a_run_is_rebuilt_from_its_record(cli, stored):
    assert cli("report", "run").code == 0
    reports = [json.loads(path.read_text()) for path in sorted(stored.glob("run/models/*/*/report.json"))]
    assert [(report["oa"], report["mock"]) for report in reports] == [(BLIND_OA, False), (1, True)]


@pytest.mark.slow
def test_a_built_set_loads_and_passes_its_audit(cli, stored, tmp_path):
    _, pie = chartbench_e.load(data_dir="charts", split="test", cache_dir=tmp_path / "cache")
    assert pie["values"] == [[7, 7, 5, 9, 6, 60, 6]]
    assert cli("audit", "charts", "--workers", "1").code == 0
