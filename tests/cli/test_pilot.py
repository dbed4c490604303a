import json
from functools import cache

import pytest

from tests.runners.bench import lines
from tests.runners.loopback import completion

pytestmark = pytest.mark.slow


def test_a_mock_run_builds_each_type_in_three_tiers_and_is_marked(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    finished = cli("pilot", "--mock-from-truth")

    out = tmp_path / "output" / "prompt_ab_pilot"
    rows = lines(out / "charts" / "metadata" / "index.jsonl")
    assert len({(row["chart_type"], row["difficulty_tier"]) for row in rows}) == len(rows) == 54
    assert {row["difficulty_tier"] for row in rows} == {"L1", "L2", "L3"}
    report = json.loads((out / "comparison.json").read_text())
    assert (finished.code, report["mock"], report["models"]["gpt-5.2"]["b"]) == (0, True, 1)
    assert "mock" in finished.stdout
    assert " pilot --seed 42 --models gpt-5.2 --mock-from-truth --out " in finished.stderr


def test_the_pilot_finds_the_type_that_the_baseline_prompt_fails(bench, cli):
    out = bench.root / "pilot"
    (bench.root / "chart_reading_prompt.txt").write_text("The old prompt. {json_example}")

    @cache
    def rows():
        index = lines(out / "charts" / "metadata" / "index.jsonl")
        return {(out / "charts" / row["image"]).read_bytes(): row for row in index}

    def respond(received):
        row = rows()[received.images[0]]
        confused = received.text.startswith("The old prompt") and row["chart_type"] == "pie"
        return completion("" if confused else json.dumps(row["values"]))

    bench.server.respond = respond

    assert cli("pilot", "--out", out, "--baseline-prompts", bench.root).code == 0
    comparison = json.loads((out / "comparison.json").read_text())["models"]["gpt-5.2"]
    by_type = comparison["slices"]["chart_type"]
    assert (len(bench.server.requests), comparison["difference"]) == (108, pytest.approx(3 / 54))
    assert {name: figures["difference"] for name, figures in by_type.items() if figures["difference"]} == {
        "pie": 1
    }
