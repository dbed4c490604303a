import json
import shlex
import subprocess
import sys

import psutil
import pytest

from _chartbench.dataset.folder.layout import INDEX, SUMMARY, WORK
from tests.cluster import wait_until
from tests.dataset.charts import contents

pytestmark = pytest.mark.slow

AS_BUILT_SET = ("--total-samples", "54")


def batches_done(out):
    return len(list((out / WORK / "rows").glob("*.jsonl")))


def test_a_small_build_is_the_start_of_a_large_one(cli, built_set, tmp_path):
    assert cli("build", "--out", tmp_path, "--total-samples", 2).code == 0
    assert (built_set / INDEX).read_bytes().startswith((tmp_path / INDEX).read_bytes())
    assert contents(tmp_path / "images").items() <= contents(built_set / "images").items()


def test_the_command_in_the_summary_makes_the_same_bytes(cli, tmp_path):
    options = (
        "--train-samples 2 --validation-samples 1 --seed 7 --challenge-level advanced --task-mode random"
    )
    filters = "--chart-types bar_v,line --tiers l3 --tiers L4 --annotation-modes unlabeled --require-tag blur"
    assert cli("build", "--out", tmp_path / "first", *options.split(), *filters.split()).code == 0
    summary = json.loads((tmp_path / "first" / SUMMARY).read_text())
    assert summary["splits"] == {"validation": 1, "train": 2}
    assert summary["distributions"]["train"]["perceptual_tags"]["blur"] == 2
    _, *words = shlex.split(summary["origin"]["command"])
    assert cli(*(tmp_path / "second" if word == "DIR" else word for word in words)).code == 0
    assert contents(tmp_path / "second") == contents(tmp_path / "first")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--total-samples -5", "--total-samples is -5"),
        ("--train-samples -1", "--train-samples is -1"),
        ("--total-samples 0", "No split has any charts"),
        ("--workers 0", "--workers is 0"),
        ("--seed -1", "The seed is -1"),
        ("--chart-types pie,donut", "Unknown chart type 'donut'. Give one of: line,"),
        ("--chart-types ,", "No chart type is named"),
        ("--tiers L5", "L1, L2, L3, L4"),
        ("--require-tag shiny", "log_scale"),
        ("--chart-types pie --require-tag log_scale", "log_scale"),
    ],
)
def test_bad_options_leave_nothing_behind(cli, tmp_path, arguments, message):
    done = cli("build", "--out", tmp_path / "out", *arguments.split())
    assert (done.code, message in done.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


def test_a_killed_build_of_two_workers_ends_with_the_bytes_of_one(cli, built_set, tmp_path):
    arguments = ["build", "--out", str(tmp_path), *AS_BUILT_SET, "--workers", "2"]
    with subprocess.Popen([sys.executable, "-m", "_chartbench", *arguments]) as first:
        wait_until(lambda: batches_done(tmp_path))
        workers = psutil.Process(first.pid).children()
        first.kill()
    wait_until(lambda: not any(map(is_alive, workers)))
    assert not (tmp_path / SUMMARY).exists()
    assert "Charts: 0/" not in cli(*arguments).stderr
    assert contents(tmp_path) == contents(built_set)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_ray_gives_the_local_bytes_though_a_worker_is_killed(ray_cluster, built_set, tmp_path):
    with ray_cluster.start("build", "--out", tmp_path, *AS_BUILT_SET, "--engine", "ray") as build:
        wait_until(lambda: any((tmp_path / "images").glob("*.png")))
        wait_until(lambda: ray_cluster.workers(1, "_run_job"))[0].kill()
        assert batches_done(tmp_path) < 6
    assert build.returncode == 0
    assert contents(tmp_path) == contents(built_set)


@pytest.mark.parametrize(("suite", "charts"), [("capacity", 12), ("realistic", 4)])
def test_ray_builds_the_same_charts_of_other_suites(ray_cluster, cli, tmp_path, suite, charts):
    build = ("build", "--suite", suite, "--total-samples", charts, "--out")
    assert ray_cluster.start(*build, tmp_path / "ray", "--engine", "ray").wait() == 0
    assert cli(*build, tmp_path / "local", "--workers", 1).code == 0
    assert contents(tmp_path / "ray") == contents(tmp_path / "local")
