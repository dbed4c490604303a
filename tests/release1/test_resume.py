"""Work that release 1 left unfinished resumes, and only what is missing is done."""

import os
import shutil
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

import pytest

import chartbench_e
from tests.release1.support import (
    STORED,
    assert_kept,
    chartbench,
    column_digests,
    copy_stored,
    digest,
    expected,
    provider,
    read,
)
from tests.runners.loopback import HANG, completion, error

BUILD = "build --out unfinished_build --total-samples 2 --train-samples 10 --workers 1"
# Each run's flags, and the number of requests that it needs in all.
RUNS = {
    "read": ("--truth-index charts --repeats 3", 6),
    "match": ("--task match --truth-index match --shuffle-options --repeats 3", 12),
    "scifibench": ("--task scifibench --data scifibench --split CS_Caption2Figure --repeats 2", 6),
    "mathverse": ("--task mathverse --data mathverse", 12),
}
ANSWERED, REFUSED, KILLED_AT = 3, 3, 5  # requests 1, 2 and 4 had replies, and the third an HTTP error


def command(run):
    return (
        f"run --models gpt-5.2 --out unfinished_runs --run-id {run} --max-workers 1 --run-eval {RUNS[run][0]}"
    )


def answer(request):
    """The right values of the stored pie chart, and B to a question."""
    return completion("[[7, 7, 5, 9, 6, 60, 6]]" if '"values"' in request.text else "The answer is B.")


def logs(run):
    return sorted(Path("unfinished_runs", run).glob("models/*/*/raw_responses.jsonl"))


def resume(run):
    with provider(answer) as server:
        chartbench(command(run))
    summary = read(f"unfinished_runs/{run}/run_summary.json")
    [model] = summary["models"]
    return {
        "requests": sorted(digest([each.text, *map(digest, each.images)]) for each in server.requests),
        "settings": {key: value for key, value in server.requests[0].body.items() if key != "messages"},
        "model": {key: model[key] for key in (summary["headline"], "complete", "status_counts", "usage")},
    }


def finish_build():
    chartbench(BUILD)
    return {
        "rows": column_digests(read("unfinished_build/metadata/index.jsonl")),
        "truth_fingerprint": read("unfinished_build/metadata/summary.json")["truth_fingerprint"],
    }


def kill_when(ready, arguments):
    """Start the command of the imported checkout, and kill it as soon as `ready()`."""
    environment = os.environ | {
        "PYTHONPATH": str(Path(chartbench_e.__file__).parent),
        "HF_ASSETS_CACHE": "cache",
    }
    with subprocess.Popen(
        [sys.executable, "-m", "_chartbench", *arguments.split()], env=environment
    ) as process:
        while not ready():
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()


def leave_unfinished():
    """Adds the unfinished folders to `stored/`, with `/elsewhere` for the working folder's path."""
    faults = {REFUSED: error(400), KILLED_AT: HANG}
    for run in RUNS:
        with provider(lambda request: faults.get(request.number) or answer(request)) as server:
            kill_when(lambda: len(server.requests) == KILLED_AT, command(run))
    kill_when(Path("unfinished_build/images/cb_train_0000001.png").exists, BUILD)
    for file in Path("unfinished_runs").glob("*/*.json*"):
        file.write_bytes(file.read_bytes().replace(os.fsencode(Path.cwd()), b"/elsewhere"))
    for name in ("unfinished_runs", "unfinished_build"):
        shutil.copytree(name, STORED / name, ignore=shutil.ignore_patterns(".lock"))


def record():
    copy_stored()
    if not Path("unfinished_runs").exists():
        leave_unfinished()
    return {"runs": {run: resume(run) for run in RUNS}, "build": finish_build()}


@pytest.mark.parametrize("run", RUNS)
def test_a_killed_run_asks_only_for_the_missing_replies_and_keeps_the_rest(stored, run):
    before = {log: log.read_bytes() for log in logs(run)}
    assert sum(line["response"] is not None for log in before for line in read(log)) == ANSWERED
    found = resume(run)
    assert len(found["requests"]) == RUNS[run][1] - ANSWERED
    assert_kept(expected("resume")["runs"][run], found)
    assert all(log.read_bytes().startswith(content) for log, content in before.items())


def test_a_killed_run_is_reported_as_incomplete(stored):
    chartbench("report unfinished_runs/read", code=1)
    assert read("unfinished_runs/read/run_summary.json")["complete"] is False


def test_a_killed_build_draws_only_the_missing_charts(stored):
    libraries = read("unfinished_build/.building/plan.json")["libraries"]
    del libraries["chartbench-e"]  # a later release must resume it too
    if others := [f"{name} {then}" for name, then in libraries.items() if version(name) != then]:
        pytest.skip(f"The build began on {', '.join(others)}, and resumes on no other version.")
    first, second = (Path(f"unfinished_build/images/cb_000000{number}.png") for number in (1, 2))
    shutil.copy(second, first)  # drawing it again would undo this
    assert_kept(expected("resume")["build"], finish_build())
    assert first.read_bytes() == second.read_bytes()
    assert len(list(Path("unfinished_build/images").iterdir())) == 12
    assert not Path("unfinished_build/.building").exists()
