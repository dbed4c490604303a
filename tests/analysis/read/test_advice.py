import re
import shlex
from dataclasses import replace

import pytest

from _chartbench.analysis.read.advice import ChartAdvice
from _chartbench.analysis.read.mistakes import Mistake
from _chartbench.dataset.truth import read_rows
from _chartbench.runners.tasks.choice.task import ChoiceTask
from _chartbench.runners.tasks.mathverse.task import MathVerse
from tests.analysis.charts import read
from tests.analysis.read.ladders import rung
from tests.report.runs import off_by, scored, tagged_rows

ROWS = tagged_rows(240)
ADVICE = ChartAdvice()


def test_every_named_mistake_has_its_own_claim():
    named = set(Mistake) - {Mistake.UNEXPLAINED}
    assert len({ADVICE.claim(mistake) for mistake in named}) == len(named)


def test_a_users_own_tag_never_reaches_the_command():
    rows = [replace(row, chart_type="my; type") if row.chart_type == "pie" else row for row in ROWS]
    for factor in (1.3, 10):
        _, report = scored(rows, off_by(factor, lambda row: row.chart_type == "my; type"))
        assert re.fullmatch(r"[\w ,/-]+", report["findings"][0]["remedy"]["command"])


@pytest.mark.parametrize(("row", "advised"), [(ROWS[0], True), (rung(), False)])
def test_table_mode_is_advised_only_where_it_is_accepted(row, advised):
    assert ("--prompt-mode table" in ADVICE.remedy_for_format([read(row)]).note) is advised


@pytest.mark.slow
@pytest.mark.parametrize(
    ("remedy", "holds"),
    [
        (ADVICE.remedy_for_slice(("axis_scale", "log"), []), lambda row: row.axis_scale == "log"),
        (ADVICE.remedy_for_slice(("chart_type", "radar"), []), lambda row: row.chart_type == "radar"),
        (ADVICE.remedy_for_slice(("difficulty_tier", "L4"), []), lambda row: row.difficulty_tier == "L4"),
        (
            ADVICE.remedy_for_slice(("annotation_mode", "partial"), []),
            lambda row: row.annotation_mode == "partial",
        ),
        (
            ADVICE.remedy_for_slice(ADVICE.only_slice_for(Mistake.WRONG_AXIS), []),
            lambda row: len(row.geometry.axes) == 2,
        ),
        (
            ADVICE.remedy_for_slice(ADVICE.only_slice_for(Mistake.ZERO_BASELINE), []),
            lambda row: row.y_axis_truncated,
        ),
        (ChoiceTask.presentation.advice.remedy, lambda row: row.task == "match"),
        (MathVerse.presentation.advice.remedy, lambda row: row.probe == "versions"),
    ],
)
def test_the_command_builds_training_charts_of_that_kind(cli, tmp_path, monkeypatch, remedy, holds):
    monkeypatch.chdir(tmp_path)
    _, *words = shlex.split(remedy.command)
    fewer = ["--train-samples", 2, "--total-samples", 1, "--workers", 1, "--format", "files"]
    assert cli(*words, *fewer).code == 0
    rows = read_rows(tmp_path / words[words.index("--out") + 1] / "metadata/index.jsonl", split="train")
    assert len(rows) >= 2
    assert all(map(holds, rows))
