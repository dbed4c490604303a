"""The contract that every task keeps, and a task that is defined in the tests alone."""

import csv
import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from _chartbench.cli.main import main
from _chartbench.errors import InputError
from _chartbench.io.writing import write_json_lines
from _chartbench.metric.matrix import Status
from _chartbench.runners.contract import Failure, Finish, Replies, Reply, Script
from _chartbench.runners.score import score_predictions
from _chartbench.runners.tasks.catalog import TASKS, load_task, reopen_task, truth_records
from _chartbench.runners.tasks.options import PromptMode, TaskOptions
from tests.runners.tasks.published_sets import write_mathverse, write_scifibench


def build(folder, *flags):
    with pytest.raises(SystemExit) as stop:
        main(["build", "--out", str(folder), "--total-samples", "2", "--workers", "1", *flags])
    assert not stop.value.code
    return folder


WRITE_DATA = {
    "read": build,
    "match": lambda folder: build(folder, "--probe", "match"),
    "scifibench": write_scifibench,
    "mathverse": write_mathverse,
}
NOT_DEFAULT = {
    "prompts_dir": "mine",
    "tolerance": 0.1,
    "blind": True,
    "shuffle_options": True,
    "judged": True,
    "cot_score": True,
}
ACCEPTED = {
    "read": {"prompts_dir", "tolerance", "type_specific", "unified", "table"},
    "match": {"blind", "shuffle_options", "judged"},
    "scifibench": {"blind", "shuffle_options", "judged"},
    "mathverse": {"blind", "judged", "cot_score", "direct", "cot"},
}


@pytest.fixture(scope="module", params=list(TASKS))
def loaded(request, tmp_path_factory):
    """A real task with its options."""
    folder = tmp_path_factory.mktemp(request.param)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", folder / "cache")
        task, options = load_task(
            request.param, TaskOptions(data=str(WRITE_DATA[request.param](folder / "data")))
        )
        assert task.name == request.param
        yield task, options


def true_outcomes(task):
    return [
        task.outcome(item, Replies(Reply(text=task.scripted_reply(item, Script.TRUTH))))
        for item in task.items(1)
    ]


def test_each_item_has_one_request_under_its_own_id(loaded):
    task, _ = loaded
    ids = [item.sample_id for item in task.truth]
    assert [task.request(item).id for item in task.items(1)] == ids
    assert len(set(ids)) == len(ids) > 1


def test_the_true_replies_get_a_complete_and_perfect_report(loaded):
    task, _ = loaded
    report = task.summary(true_outcomes(task))
    assert (report["task"], report["headline"]) == (task.name, task.headline)
    assert (report[task.headline], report["complete"], report["n"]) == (1, True, len(task.truth))


@pytest.mark.parametrize(
    ("answer", "status", "complete"),
    [
        (None, Status.MISSING, False),
        (Failure("HTTP 500"), Status.REQUEST_FAILED, False),
        (Reply(text=""), Status.NO_ANSWER, True),
        (Reply(text="<think>Let me", finish_reason=Finish.LENGTH), Status.TRUNCATED, True),
        (Reply(text="", finish_reason=Finish.REFUSAL), Status.REFUSED, True),
    ],
)
def test_the_status_says_why_there_is_no_answer(loaded, answer, status, complete):
    task, _ = loaded
    outcomes = [task.outcome(item, Replies(answer)) for item in task.items(1)]
    assert {(outcome.status, outcome.score) for outcome in outcomes} == {(status, 0)}
    assert task.summary(outcomes)["complete"] is complete
    assert not task.judge_requests(task.items(1)[0], Replies(answer))


def test_a_reopened_task_has_the_same_requests_and_report(loaded, tmp_path):
    task, options = loaded
    write_json_lines(tmp_path / "truth.jsonl", truth_records(task.truth))
    again = reopen_task(task.name, tmp_path / "truth.jsonl", options)
    assert list(map(again.request, again.items(1))) == list(map(task.request, task.items(1)))
    assert again.summary(true_outcomes(again)) == task.summary(true_outcomes(task))


def test_saved_replies_score_as_fresh_ones_do(loaded, tmp_path):
    task, options = loaded
    scripts = [Script.TRUTH, Script.BLIND] * len(task.truth)
    texts = {item.sample_id: task.scripted_reply(item, scripts.pop()) for item in task.items(1)}
    write_json_lines(tmp_path / "pred.jsonl", ({"sample_id": key, "response": texts[key]} for key in texts))
    fresh = [task.outcome(item, Replies(Reply(text=texts[item.sample_id]))) for item in task.items(1)]
    saved = score_predictions([tmp_path / "pred.jsonl"], task.name, options)
    assert saved.report == task.summary(fresh) | {"unknown_ids": 0}


def test_a_report_from_files_equals_that_of_a_run_with_the_same_replies(loaded, cli, tmp_path):
    task, options = loaded
    truth = ["--task", task.name, "--data", options.data]
    registry = tmp_path / "registry.json"
    registry.write_text(json.dumps({"models": {"exact": {"provider": "openai", "id": "exact"}}}))
    for name, flags in (("exact", ["--mock-from-truth", "--registry", registry]), ("baseline:blind", [])):
        assert cli("run", *truth, "--models", name, *flags, "--out", tmp_path, "--run-id", "run").code == 0
    files = [
        shutil.copy(log, tmp_path / f"{json.loads(log.read_text().splitlines()[0])['model']}.jsonl")
        for log in sorted(tmp_path.glob("run/models/*/*/raw_responses.jsonl"), reverse=True)
    ]
    assert cli("report", tmp_path / "run", "--out", tmp_path / "a").code == 0
    assert cli("report", *files, *truth, "--out", tmp_path / "b").code == 0

    def written(folder):
        rows = csv.DictReader((folder / "leaderboard.csv").read_text().splitlines())
        page = re.sub(r"<(header|footer)>.*?</\1>", "", (folder / "report.html").read_text(), flags=re.S)
        return [row | {"run_id": None} for row in rows], (folder / "leaderboard.md").read_text(), page

    assert written(tmp_path / "a") == written(tmp_path / "b")
    assert "data:image/" in written(tmp_path / "b")[-1]


def test_an_option_that_the_task_would_ignore_is_refused(loaded, tmp_path):
    task, options = loaded
    write_json_lines(tmp_path / "truth.jsonl", truth_records(task.truth))
    changes = {name: {name: value} for name, value in NOT_DEFAULT.items()}
    changes |= {mode.value: {"prompt_mode": mode} for mode in PromptMode}
    changes["cot_score"]["judged"] = True
    refusals = {}
    for name, change in changes.items():
        try:
            reopen_task(task.name, tmp_path / "truth.jsonl", replace(options, **change))
        except InputError as error:
            refusals[name] = str(error)
    assert changes.keys() - refusals.keys() == ACCEPTED[task.name]
    assert not [message for message in refusals.values() if task.name not in message or "--" in message]


@pytest.mark.slow
def test_looking_up_one_task_imports_no_other():
    code = (
        "import sys; from _chartbench.runners.tasks.catalog import TASKS, task_entry; task_entry('read');"
        "print(*(name for name, module in TASKS.items() if module in sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["read"]


def test_a_new_task_goes_through_run_score_compare_and_report(trial, cli, monkeypatch, tmp_path):
    monkeypatch.setitem(TASKS, "sums", "tests.runners.tasks.toy_task")
    write_json_lines(tmp_path / "sums.jsonl", ({"sample_id": f"s{a}", "a": a, "b": 4} for a in range(8)))
    task = ["--task", "sums", "--data", "sums.jsonl"]
    trial.model = lambda received: str((int(received.text[0]) + 4) % 10)  # drops the carry of 6+4 and 7+4

    assert trial.run(*task, "--blind").code == 2
    assert trial.run(*task).code == 0
    assert trial.report()["exact"] == 6 / 8
    assert trial.report()["slices"]["carry"]["yes"]["exact"] == 0

    assert trial.score(*task, "--pred", trial.file("pred.jsonl")) == trial.report() | {"unknown_ids": 0}

    write_json_lines(tmp_path / "right.jsonl", ({"sample_id": f"s{a}", "response": a + 4} for a in range(8)))
    assert cli("compare", trial.folder, "right.jsonl", *task, "--out", "comparison.json").code == 0
    assert json.loads((tmp_path / "comparison.json").read_text())["difference"] == 2 / 8

    assert cli("report", trial.folder, "--out", "again").code == 0
    [row] = csv.DictReader((tmp_path / "again/leaderboard.csv").read_text().splitlines())
    assert (row["task"], float(row["exact"])) == ("sums", 6 / 8)
    assert "7 + 4" in (tmp_path / "again/report.html").read_text()
