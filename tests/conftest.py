import os
import signal
from dataclasses import dataclass
from functools import cache

import pytest

from _chartbench.cli.main import main
from _chartbench.runners.models.registry import PROVIDERS

# Tests reach no provider, and tell no library's makers that they ran.
for provider in PROVIDERS.values():
    os.environ.pop(provider.key_variable, None)
    os.environ.pop(provider.url_variable, None)
os.environ.update(HF_UPDATE_DOWNLOAD_COUNTS="0", HF_HUB_DISABLE_TELEMETRY="1")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the test processes have a core each

# A child inherits an ignored signal but not a handler, and some tests signal their children.
if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is signal.SIG_IGN:  # under nohup
    signal.signal(signal.SIGHUP, lambda *_: None)
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # in a background job
    signal.signal(signal.SIGINT, signal.default_int_handler)


@dataclass(frozen=True)
class Finished:
    code: int
    stdout: str
    stderr: str


@pytest.fixture
def cli(capsys):
    """Run `chartbench-e` in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Finished(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def built_set(tmp_path_factory):
    """A built folder with one chart of each type in each annotation mode. Tests do not change it."""
    folder = tmp_path_factory.mktemp("built") / "charts"
    with pytest.raises(SystemExit) as stop:
        main(["build", "--out", str(folder), "--total-samples", "54", "--workers", "1"])
    assert not stop.value.code
    return folder


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """Gives the folder of a "qwen2_5_vl" or "qwen3_vl" model with random weights. Tests do not change it."""
    from tests.runners.tiny_models import save_tiny_model

    return cache(lambda name: save_tiny_model(tmp_path_factory.mktemp(name), name))


@pytest.fixture
def bench(tmp_path, cli, monkeypatch):
    """Six tiny charts and a loopback provider, with OPENAI_* pointing at it."""
    from tests.runners.bench import serving

    with serving(tmp_path, cli, monkeypatch) as ready:
        yield ready


@pytest.fixture(scope="module")
def ray_cluster():
    """Two Ray nodes of one CPU each. See `tests.cluster.Cluster`."""
    from tests.cluster import two_nodes

    with two_nodes() as cluster:
        yield cluster
