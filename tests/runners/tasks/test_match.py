import json
from dataclasses import replace

import pytest

from _chartbench.dataset.taxonomy import ChartType, Probe, Split
from _chartbench.errors import InputError
from _chartbench.generator.core.recipe import CoreRecipe
from _chartbench.generator.samples import make_rows
from _chartbench.runners.contract import Replies, Reply
from _chartbench.runners.tasks.match import MatchTask
from _chartbench.runners.tasks.options import TaskOptions
from tests.runners.bench import lines

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def rows():
    recipe = CoreRecipe(probe=Probe.MATCH, chart_types=(ChartType.BAR_V,))
    return [row for index in range(20) for row in make_rows(recipe, Split.TEST, index)]


@pytest.mark.parametrize(
    ("guesses", "found"),
    [
        (lambda row: False, {}),
        (lambda row: row.variant == "adversarial", {"adversarial - random": -0.8}),  # reads only titles
        (lambda row: len(row.images) > 1, {"caption_to_chart - chart_to_caption": -0.8}),  # sees one image
    ],
)
def test_the_report_finds_a_readers_one_weakness_and_no_other(rows, guesses, found):
    task = MatchTask(rows, TaskOptions())
    replies = [Replies(Reply(text="A" if guesses(row) else row.answer)) for row in rows]
    gaps = task.summary(list(map(task.outcome, task.items(1), replies)))["gaps"]
    assert len(gaps) == 2
    assert {name: gap["difference"] for name, gap in gaps.items() if gap["p_value"] < 0.05} == pytest.approx(
        found
    )


def test_a_row_whose_answer_is_no_option_is_refused(rows):
    with pytest.raises(InputError, match=rows[0].sample_id):
        MatchTask([replace(rows[0], answer="F")], TaskOptions())


def test_a_built_probe_runs_scores_and_loads_like_any_folder(trial):
    import datasets

    folder = trial.root / "match"
    assert (
        trial.cli("build", "--probe", "match", "--total-samples", 2, "--workers", 1, "--out", folder).code
        == 0
    )
    index = folder / "metadata" / "index.jsonl"
    rows = lines(index)
    true_chart = {row["title"]: (folder / row["image"]).read_bytes() for row in rows if row["image"]}

    def reader(received):
        if len(received.images) == 1:
            return next(row["answer"] for row in rows if row["prompt"] == received.text)
        [chart] = [chart for title, chart in true_chart.items() if title in received.text]
        return "ABCDE"[received.images.index(chart)]

    trial.model = reader
    assert trial.run("--truth-index", index).code == 0
    assert [trial.report()[key] for key in ("task", "accuracy", "n", "floor")] == [
        "match",
        1,
        8,
        pytest.approx(0.2),
    ]
    pred = trial.root / "always_a.json"
    pred.write_text(json.dumps([{"sample_id": row["sample_id"], "response": "A"} for row in rows]))
    assert (
        trial.score("--truth", index, "--pred", pred)["accuracy"]
        == sum(row["answer"] == "A" for row in rows) / 8
    )
    loaded = datasets.load_dataset(str(folder), split="test", cache_dir=str(trial.root / "datasets"))
    assert [len(example["images"]) for example in loaded] == [1, 5] * 4


def test_the_log_of_a_shuffled_run_is_scored_in_the_order_shown_or_refused(cli, tmp_path):
    charts, report = tmp_path / "match", tmp_path / "report.json"
    cli("build", "--probe", "match", "--total-samples", 1, "--workers", 1, "--out", charts)
    run = ["run", "--data", charts, "--task", "match", "--models", "gpt-5.2", "--mock-from-truth"]
    cli(*run, "--shuffle-options", "--out", tmp_path, "--run-id", "run")
    log = tmp_path / "run/models/gpt-5.2/repeat_01/raw_responses.jsonl"
    (copy := tmp_path / "copy.jsonl").write_bytes(log.read_bytes())

    cli("score", "--data", charts, "--pred", copy, "--out", report)
    assert json.loads(report.read_text())["accuracy"] == 1

    log.write_text("".join(json.dumps(line | {"option_order": None}) + "\n" for line in lines(log)))
    refused = cli("score", "--data", charts, "--pred", log)
    assert (refused.code, "pred.jsonl, which has it" in refused.stderr) == (2, True)
