import csv
import json

import pytest

from _chartbench.cli.demo import CHARTS
from tests.runners.bench import lines


@pytest.mark.slow
def test_the_demo_prints_a_leaderboard_and_run_again_asks_nothing(cli, tmp_path):
    first, second = (cli("demo", "--models", "baseline:blind", "--out", tmp_path) for _ in range(2))
    assert (first.code, second.code) == (0, 0)
    assert "baseline:blind" in first.stdout
    assert second.stdout == first.stdout
    [record] = tmp_path.glob("run/models/*/repeat_01/raw_responses.jsonl")
    assert len(lines(record)) == CHARTS
    assert (tmp_path / "run" / "report.html").is_file()
    summary = json.loads((tmp_path / "charts/metadata/summary.json").read_text())
    assert summary["truth_fingerprint"] == "f7a314bcc78ec046"  # as in release 1, so that its demo resumes


def test_an_unknown_model_is_refused_before_anything_is_drawn(cli, tmp_path):
    finished = cli("demo", "--models", "smolvlm", "--out", tmp_path / "demo")
    assert (finished.code, "Unknown model" in finished.stderr) == (2, True)
    assert not (tmp_path / "demo").exists()


@pytest.mark.model
def test_real_weights_beat_the_baseline_on_the_demos_first_charts(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("_chartbench.cli.demo.CHARTS", 2)
    finished = cli("demo", "--out", tmp_path)
    assert finished.code == 0, finished.stderr
    with (tmp_path / "run" / "leaderboard.csv").open() as file:
        scores = {row["model"]: float(row["oa"]) for row in csv.DictReader(file)}
    assert scores["hf:HuggingFaceTB/SmolVLM-500M-Instruct"] > scores["baseline:blind"] + 0.15
