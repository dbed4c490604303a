import json
import re
import shutil

import pytest

from _chartbench.errors import InputError
from _chartbench.runners.store.load import open_model
from _chartbench.runners.tasks.catalog import load_task
from _chartbench.runners.tasks.options import TaskOptions
from tests.runners.loopback import completion, error
from tests.runners.tasks.published_sets import scifibench_row, shade_of, write_json, write_scifibench

pytestmark = pytest.mark.slow  # whole runs against a loopback provider


@pytest.fixture
def data(tmp_path):
    return write_scifibench(tmp_path / "hub")


def looks(received):
    """Answers from the images, in the order in which they were sent."""
    shades = list(map(shade_of, received.images))
    if len(shades) == 1:
        return re.search(rf"([A-G])\) Shade {shades[0]}\.", received.text)[1]
    return "A figure fits. It is " + "ABCDEFG"[shades.index(int(re.search(r"Shade (\d+)", received.text)[1]))]


def run(trial, data, *more):
    return trial.run("--task", "scifibench", "--data", data, *more)


@pytest.mark.parametrize("count", [3, 7])
def test_a_model_that_looks_is_right_in_every_split_and_order(trial, count):
    trial.model = looks
    assert run(trial, write_scifibench(trial.root / "hub", 2, count), "--shuffle-options").code == 0
    report = trial.report()
    assert (report["accuracy"], report["n"], report["floor"]) == (1, 8, pytest.approx(1 / count))
    assert {name: each["n"] for name, each in report["slices"]["direction"].items()} == {
        "Caption2Figure": 4,
        "Figure2Caption": 4,
    }
    assert list(report["slices"]["category"]) == ["cs.CV", "cs.LG"]


def test_each_figure_follows_its_label(trial, data):
    trial.model = looks
    run(trial, data, "--split", "CS_Caption2Figure", "--max-samples", 1)
    [request] = trial.asked("reader")
    parts = [part.get("text", "figure").strip() for part in request.body["messages"][0]["content"]]
    assert parts[:-1] == [each for letter in "ABCDE" for each in (f"{letter})", "figure")]
    assert parts[-1].startswith("Which figure fits")


def test_shuffles_expose_a_model_that_always_says_a(trial, data):
    trial.model = lambda _: "A"
    run(trial, data, "--split", "CS_Figure2Caption", "--shuffle-options", "--repeats", 5)
    stored, model = open_model(trial.folder)
    pooled = stored.task.summary(model.outcomes)
    accuracies = [trial.report(repeat)["accuracy"] for repeat in range(1, 6)]
    assert pooled["accuracy"] == pytest.approx(0.2)  # each true option stands first exactly once
    assert pooled["shuffle"] == {"accuracies": accuracies, "spread": max(accuracies) - min(accuracies)}
    assert pooled["position_bias"]["A"] == pytest.approx(
        {"chosen": 1, "true": 0.2, "bias": 0.8, "accuracy": 1}
    )
    assert pooled["position_bias"]["B"]["bias"] == pytest.approx(-0.2)


def test_a_blind_run_sends_no_image(trial, data):
    trial.model = lambda _: "B"
    run(trial, data, "--blind")
    assert not any(request.images for request in trial.asked("reader"))
    assert (trial.report()["accuracy"], trial.report()["blind"]) == (0.2, True)


def test_the_judge_sees_only_the_replies_that_rules_cannot_read(trial, data):
    said = [
        "A",
        "The second caption.",
        "I'm sorry, I can't help with that.",
        completion("Option D", "length"),
        "Hm.",
    ]
    trial.model = lambda received: said[shade_of(received.images[0]) // 10]
    trial.judge = lambda received: "B" if "second" in received.text else "NONE"
    run(trial, data, "--split", "CS_Figure2Caption", "--judge", "openai:judge")
    assert len(trial.asked("judge")) == 2
    assert not any(request.images or "Shade" in request.text for request in trial.asked("judge"))
    report = trial.report()
    assert report["accuracy"] == 0.4
    assert report["decided_by"] == {"rules": 3, "judge": 2, "undecided": 0, "judge_failed": 0}
    statuses = [line["status"] for line in trial.predictions().values()]
    assert statuses == ["ok", "ok", "refused", "truncated", "no_answer"]


def test_a_failed_judgement_is_no_wrong_answer_and_is_asked_again(trial, data):
    arguments = "--split", "CS_Figure2Caption", "--judge", "openai:judge"
    trial.model = lambda received: "The first." if looks(received) == "A" else looks(received)
    trial.judge = lambda _: error(500)
    assert run(trial, data, *arguments).code == 1
    assert (trial.report()["accuracy"], trial.report()["complete"]) == (1, False)
    trial.judge = lambda _: "A"
    assert run(trial, data, *arguments).code == 0
    assert [request.model for request in trial.server.requests] == ["judge"]


def test_a_shuffled_run_is_rescored_without_data_or_images(trial, data):
    trial.model = looks
    run(trial, data, "--shuffle-options", "--max-samples", 8)
    pred = trial.file("pred.jsonl")
    whole = trial.score("--task", "scifibench", "--data", data, "--pred", pred)
    assert (whole["accuracy"], whole["status_counts"]["missing"], whole["complete"]) == (8 / 20, 12, False)
    shutil.rmtree(data)
    shutil.rmtree(trial.root / "cache")
    own = trial.score("--task", "scifibench", "--truth", trial.folder / "truth_subset.jsonl", "--pred", pred)
    assert own == trial.report() | {"unknown_ids": 0}
    assert trial.cli("report", trial.folder).code == 0


def test_a_smaller_sample_starts_a_larger_and_covers_the_splits(data):
    small, large = (
        [
            item.sample_id
            for item in load_task("scifibench", TaskOptions(data=str(data), max_samples=count), images=False)[
                0
            ].truth
        ]
        for count in (4, 9)
    )
    assert small == large[:4]
    assert len({name.partition(":")[0] for name in small}) == 4


def test_the_card_says_which_files_are_a_splits_own(data):
    shutil.copy(
        data / "data/CS_Figure2Caption-00000-of-00001.parquet", data / "data/CS_Figure2Caption-0-old.parquet"
    )
    options = TaskOptions(data=str(data), split="CS_Figure2Caption")
    with pytest.raises(InputError, match="is also at"):
        load_task("scifibench", options, images=False)
    files = [{"split": "CS_Figure2Caption", "path": "data/CS_Figure2Caption-00000-*"}]
    (data / "README.md").write_text(
        f"---\nconfigs: {json.dumps([{'config_name': 'default', 'data_files': files}])}\n---\n"
    )
    assert len(load_task("scifibench", options, images=False)[0].truth) == 5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"Answer": "F"}, "line 2: the Answer 'F'"),
        ({"Options": ["A) alone"]}, "1 options"),
        ({"Images": ["../outside.png"]}, "outside the dataset root"),
        ({"Images": []}, "an image is missing"),
        ({"Question": None}, "Question"),
    ],
)
def test_a_bad_row_is_named(tmp_path, change, message):
    row = scifibench_row("CS_Figure2Caption", 1) | {"Images": ["figure.png"]} | change
    with pytest.raises(InputError, match=message):
        load_task("scifibench", TaskOptions(data=str(write_json(tmp_path / "rows.json", [row]))))
