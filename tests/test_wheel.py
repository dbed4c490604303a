"""The wheel, installed outside the checkout and used beside a researcher's own modules of the same names."""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from configparser import ConfigParser
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

import pytest

from _chartbench.dataset.truth import read_rows
from tests.runners.loopback import Loopback, completion

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
LINKED = ("generator", "metric", "prompts", "runners")
PACKAGING = ("LICENSE", "README.md", "chartbench_e.py", "pyproject.toml", "setup.cfg")


def call(*command, cwd=None, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    finished = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy without the links, as Git for Windows checks it out."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("_chartbench", *LINKED):
        shutil.copytree(
            ROOT / name, folder / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in LINKED:
        (folder / "_chartbench" / name).unlink()
    for name in PACKAGING:
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, source)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """Runs a program of a new environment, which has the wheel and borrows only our dependencies."""
    home = tmp_path_factory.mktemp("installed")
    venv.create(home / "venv", symlinks=True)
    programs = home / "venv" / "bin"
    call(sys.executable, "-m", "pip", "--python", programs / "python", "install", "--no-deps", wheel)
    # Paths added this way bring their packages, but not the hook of the editable install.
    packages = Path(sysconfig.get_path("purelib", vars={"base": home / "venv"}))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    work = home / "work"
    (work / "runners").mkdir(parents=True)
    for name in ("metric.py", "generator.py", "prompts.py", "runners/__init__.py"):
        (work / name).write_text("raise SystemExit('the researcher\\'s own module was imported')")

    def run(program, *arguments):
        caches = dict.fromkeys(("HF_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"), str(home / "cache"))
        return call(programs / program, *arguments, cwd=work, PYTHONPATH=".", LOCAL_API_KEY="none", **caches)

    run("chartbench-e", "build", "--out", "charts", "--total-samples", "3", "--workers", "1")
    return run, work


def test_the_wheel_holds_every_file_and_two_top_level_names(source, wheel):
    def files(folder):
        return [
            path.relative_to(source).as_posix() for path in (source / folder).rglob("*") if path.is_file()
        ]

    linked = [f"_chartbench/{name}" for folder in LINKED for name in files(folder)]
    packed = {name for name in ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == {"chartbench_e.py", *files("_chartbench"), *linked}


def test_the_core_install_asks_for_no_torch_and_bounds_all_it_asks_for():
    setup = ConfigParser()
    setup.read(ROOT / "setup.cfg")
    core = setup["options"]["install_requires"].split()
    assert not [requirement for requirement in core if requirement.startswith(("torch", "transformers"))]
    assert [requirement for requirement in core if ">=" not in requirement] == []


def test_the_commands_run(installed):
    run, work = installed
    models = ("--models", "gpt-5.2", "--mock-from-truth")
    run(
        "chartbench-e",
        "run",
        "--truth-index",
        "charts",
        *models,
        "--out",
        "runs",
        "--run-id",
        "r",
        "--run-eval",
    )
    predictions = next((work / "runs").rglob("pred.jsonl"))
    run("chartbench-e", "score", "--truth", "charts", "--pred", predictions, "--out", "report.json")
    assert json.loads((work / "report.json").read_text())["oa"] == 1
    (work / "runs/r/report.html").unlink()
    run("chartbench-e", "report", "runs/r")
    assert "gpt-5.2" in (work / "runs/r/report.html").read_text()


def test_the_metric_loads(installed):
    run, work = installed
    program = """
import _chartbench, chartbench_e
print(_chartbench.__file__)
print(chartbench_e.load_metric().compute(predictions=["[[1, 3]]"], references=[[[1, 2]]])["oa"])
"""
    location, score = run("python", "-c", program).split()
    assert Path(location).is_relative_to(work.parent)
    assert score == "0.5"


@pytest.mark.skipif(version("openai").startswith("2."), reason="the provider needs openai 3.4, and we do not")
def test_inspect_reads_our_charts_through_a_provider_of_its_own(installed):
    run, work = installed
    first, *_ = read_rows(work / "charts/metadata/index.jsonl")
    with Loopback(lambda _: completion(json.dumps(first.values))) as server:
        model = ("--model", "openai-api/local/reader", "--model-base-url", server.url)
        logs = ("--log-dir", "logs", "--log-format", "json")
        run(
            "python",
            "-m",
            "inspect_ai._cli.main",
            "eval",
            "chartbench_e/read",
            "-T",
            "data=charts",
            *model,
            *logs,
        )
    [log] = (work / "logs").glob("*_read_*.json")
    samples = json.loads(log.read_text())["samples"]
    assert [sample["scores"]["chart_score"]["value"] for sample in samples] == [1, 0, 0]
