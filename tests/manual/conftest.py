"""Small stand-ins for the sets, hosted models, checkpoints and earlier results that examples use."""

import re
import shutil
import socket
from contextlib import chdir
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from _chartbench.cli import demo
from _chartbench.dataset import suites
from _chartbench.runners.models.registry import PROVIDERS
from tests.manual.pages import ROOT, read_blocks
from tests.manual.terminal import run_blocks
from tests.runners.loopback import Loopback, completion

CHARTS = 4  # in a named set, and in place of a larger count. A count above 4,000 is divided by 1,000.
_COUNT = re.compile(r"((?:total|train|validation|num)[-_]samples[ =])(\d[\d_]*)")
_SAMPLE_ID = re.compile(r"\bcb_(\d{7})")
_LOCAL_SERVER = re.compile(r"http://(?:localhost|127\.0\.0\.1):\d+/v1")
_CHECKPOINT = re.compile(r"\b(?:Qwen|HuggingFaceTB|google)/[\w.-]+|(?<=hf:)output/[\w./-]+")
_CLONE = ("metric", "prompts", "scripts", "chartbench_e.py")

# A reference page may use these without making them. A guide makes all that it uses.
_EARLIER_RESULTS = r"""```sh
chartbench-e build --out output/charts --total-samples 18
chartbench-e run --data output/charts --models gpt-5.2,baseline:blind --run-id first --run-eval
chartbench-e run --data output/charts --models gpt-5.2-high --run-id second --run-eval
cp output/bench_runs/first/models/gpt-5.2/repeat_01/pred.jsonl a.jsonl
cp output/bench_runs/first/models/baseline-*/repeat_01/pred.jsonl b.jsonl
cp a.jsonl predictions.jsonl
mkdir -p my/images my/tables
cp output/charts/images/cb_0000001.png my/images/trade.png
printf 'Year,Imports,Exports\n2019,12.5,9\n2020,14,11\n2021,17,15\n' >my/tables/trade.csv
```"""
_USERS_FILES = ("a.jsonl", "b.jsonl", "predictions.jsonl", "my/images", "my/tables")
_MADE_BY = {  # each with a pattern for a page that makes it itself
    "output/charts": r"--out output/charts\s",
    "output/bench_runs/first": r"run[-_]id\W+first\b",
    "output/bench_runs/second": r"run[-_]id\W+second\b",
    **{name: f"file: {name}" for name in _USERS_FILES},
}


@pytest.fixture(scope="module")
def provider():
    """A loopback server in place of every provider. No other address can be reached."""
    connect = socket.socket.connect

    def connect_to_server(self, address):
        if self.family != socket.AF_UNIX and address != server.server_address:
            pytest.fail(f"An example connects to {address}. Mark it as `not run`.")
        return connect(self, address)

    with (
        Loopback(lambda _: completion('{"values": [[1, 2, 3]]}')) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr(socket.socket, "connect", connect_to_server)
        patch.setenv("NO_PROXY", "*")
        for each in PROVIDERS.values():
            patch.setenv(each.url_variable, server.url)
        yield server


@pytest.fixture(scope="module")
def small_sets(tmp_path_factory):
    """Named sets of a few charts, in caches of their own, drawn in this process."""
    caches = tmp_path_factory.mktemp("caches")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", caches / "assets")
        patch.setattr("datasets.config.HF_DATASETS_CACHE", caches / "datasets")
        patch.setattr("evaluate.config.HF_METRICS_CACHE", caches / "metrics")
        patch.setattr("os.sched_getaffinity", lambda _: {0}, raising=False)
        patch.setattr(demo, "_DRAWN", 12)
        patch.setattr(suites, "_imported", cache(lambda path, real=suites._imported: _small(real(path))))
        yield


def _small(suite):
    subsets = {name: replace(subset, build_size=CHARTS) for name, subset in suite.subsets.items()}
    return replace(suite, default_size=lambda _: CHARTS, subsets=subsets)


@pytest.fixture(scope="module")
def earlier_results(provider, small_sets, tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    with chdir(folder), pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_API_KEY", "none")
        run_blocks(read_blocks(_EARLIER_RESULTS, "conftest.py"))
    return folder


@pytest.fixture
def follow(provider, small_sets, request, tmp_path, monkeypatch):
    """Runs a page's text in a folder that stands for a fresh clone."""

    def run(text, name):
        monkeypatch.chdir(tmp_path)
        for entry in _CLONE:
            Path(entry).symlink_to(ROOT / entry)
        blocks = read_blocks(_LOCAL_SERVER.sub(provider.url, _shrunk(text)), name)
        code = "\n".join(block.code for block in blocks if block.is_example)
        for checkpoint in _checkpoints_in(code):
            monkeypatch.setattr("_chartbench.runners.models.hf.readers.images._DEFAULT_PIXELS", 128 * 128)
            tiny_model = request.getfixturevalue("tiny_model")  # only here, since it imports torch
            # A folder wins over a Hub id of the same name.
            shutil.copytree(tiny_model("qwen3_vl" if "Qwen3" in checkpoint else "qwen2_5_vl"), checkpoint)
        if name.startswith("docs/reference/"):
            for each in PROVIDERS.values():
                monkeypatch.setenv(each.key_variable, "none")
            for path, making in _MADE_BY.items():
                if path in code and not re.search(making, text):
                    source = request.getfixturevalue("earlier_results") / path
                    (shutil.copytree if source.is_dir() else shutil.copy)(source, path)
        run_blocks(blocks)

    return run


def _checkpoints_in(code):
    return set(_CHECKPOINT.findall(code.replace("chartbench-e demo", demo.MODELS)))


def _shrunk(text):
    text = _SAMPLE_ID.sub(lambda found: f"cb_{int(found[1]) % CHARTS + 1:07}", text)
    return _COUNT.sub(lambda found: found[1] + str(_fewer(int(found[2]))), text)


def _fewer(count):
    return min(count, max(CHARTS, count // 1000))
