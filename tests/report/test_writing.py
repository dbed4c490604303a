"""A task that supplies the default `Presentation` gets a complete report, with nothing about charts in it."""

import html
import re
from dataclasses import replace

import pytest

from _chartbench.analysis.presentation import Measure, Presentation
from _chartbench.io.writing import write_json_lines
from _chartbench.runners.tasks.catalog import TASKS
from tests.runners.tasks.toy_task import SumTask

TASK = ("--task", "sums", "--data", "sums.jsonl")


@pytest.fixture
def sums(monkeypatch, tmp_path):
    """60 sums, and a prediction file that is wrong on the 20 with a carry."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(TASKS, "sums", "tests.runners.tasks.toy_task")
    items = [{"sample_id": f"s{n}", "a": 7 if n < 20 else 2, "b": 4} for n in range(60)]
    write_json_lines(tmp_path / "sums.jsonl", items)
    write_json_lines(tmp_path / "pred.jsonl", (item | {"response": "6"} for item in items))


def page_text(cli, tmp_path):
    assert (
        cli("run", *TASK, "--models", "baseline:blind", "--run-eval", "--out", ".", "--run-id", "r").code == 0
    )
    page = (tmp_path / "r/report.html").read_text()
    return " ".join(html.unescape(re.sub(r"(?s)<(style|script).*?</\1>|<.*?>", " ", page)).split())


def test_the_scorecard_lists_the_headline_and_the_first_slices(sums, cli):
    lines = [line.split() for line in cli("score", *TASK, "--pred", "pred.jsonl").stdout.splitlines()]
    rows = {line[0]: line[1] for line in lines if line[1:]}
    assert (rows["Exact"], rows["no"], rows["yes"]) == ("66.7", "100.0", "0.0")


def test_the_page_speaks_of_questions_and_suggests_no_charts_to_build(sums, cli, tmp_path):
    text = page_text(cli, tmp_path)
    assert "1 model on 60 questions" in text
    assert "Is weak overall, with no single cause" in text
    assert re.findall(r"(?i)\bcharts?\b|\bOA\b|tolerance|chartbench-e build", text) == []


def test_a_task_names_its_items_and_measures_and_adds_facts(sums, cli, tmp_path, monkeypatch):
    own = Presentation(
        noun="sum", measures={"exact": Measure("EM")}, facts=lambda report: [f"All {report['n']} are small."]
    )
    monkeypatch.setattr(SumTask, "presentation", own)
    text = page_text(cli, tmp_path)
    for words in ("1 model on 60 sums", "Rank Model EM", "All 60 are small."):
        assert words in text


def test_a_mistake_that_the_task_does_not_describe_is_still_counted(sums, cli, tmp_path, monkeypatch):
    outcome = SumTask.outcome
    monkeypatch.setattr(SumTask, "outcome", lambda *given: replace(outcome(*given), diagnosis="says_zero"))
    text = page_text(cli, tmp_path)
    assert "says_zero baseline:blind 60 100.0%" in text
    assert "Makes the mistake “says zero”" in text


def test_any_task_gets_figures_and_a_latex_table_by_its_first_dimension(sums, cli, tmp_path):
    assert cli("report", "pred.jsonl", *TASK, "--out", "out", "--figures", "figures").code == 0
    assert sorted(file.stem for file in tmp_path.glob("figures/*.pdf")) == ["leaderboard", "slices_carry"]
    assert r"pred & 100.0 & 0.0 \\" in (tmp_path / "out/leaderboard.tex").read_text("utf-8")
