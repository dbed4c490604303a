"""A real Ray cluster of two nodes on loopback, which sends nothing off the machine."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

_OFFLINE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # With statistics off, a head still reports that they are off. This is no address, so nothing is sent.
    "RAY_USAGE_STATS_REPORT_URL": "nowhere",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # takes the loopback address, and probes no route
}
# A node that found a TPU would ask a cloud's metadata address about it.
_NODE_OPTIONS = [
    "--block",
    "--num-cpus=1",
    "--num-gpus=0",
    '--resources={"TPU": 0}',
    "--object-store-memory=80000000",
]


@dataclass(frozen=True)
class Cluster:
    environment: dict  # for a command that is to use the cluster
    nodes: list  # the head's process, then the other node's

    def start(self, *arguments, **options):
        """`chartbench-e` as a process of its own, so that the tests' process never joins a cluster."""
        command = [sys.executable, "-m", "_chartbench", *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, **options)

    def workers(self, node, task=""):
        """A node's processes that are running a task or an actor whose name holds `task`."""
        found = []
        for process in psutil.Process(self.nodes[node].pid).children(recursive=True):
            with suppress(psutil.Error):
                title = " ".join(process.cmdline())
                if title.startswith("ray::") and "IDLE" not in title and task in title:
                    found.append(process)
        return found


@contextmanager
def two_nodes():
    # Not pytest's folder: Ray's socket paths may be only about a hundred characters long.
    with TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as name, ExitStack() as stack:
        home, port = Path(name), _free_port()
        (home / "ray_bootstrap_config.yaml").write_text("{}")  # or the head asks which cloud it is on
        environment = os.environ | _OFFLINE | {"HOME": name, "RAY_TMPDIR": name, "OMP_NUM_THREADS": "1"}
        environment.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
        environment["RAY_ADDRESS"] = f"127.0.0.1:{port}"
        roles = (["--head", f"--port={port}", "--include-dashboard=false"], [f"--address=127.0.0.1:{port}"])
        nodes = [
            stack.enter_context(_node(role, environment, home / f"{n}.log")) for n, role in enumerate(roles)
        ]
        yield Cluster(environment, nodes)


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


@contextmanager
def _node(role, environment, log):
    ports = [f"--{name}=0" for name in ("dashboard-agent-listen-port", "min-worker-port", "max-worker-port")]
    command = [sys.executable, "-m", "ray.scripts.scripts", "start", *role, *_NODE_OPTIONS, *ports]
    with log.open("w") as output:
        environment = environment | {"PYTHONUNBUFFERED": "1"}
        node = subprocess.Popen(
            command, env=environment, stdout=output, stderr=output, start_new_session=True
        )
    try:
        wait_until(lambda: node.poll() is not None or "Ray runtime started" in log.read_text())
        assert node.poll() is None, log.read_text()
        yield node
    finally:
        _kill_family(node)


def _kill_family(node):
    """`ray stop` would end every cluster on the machine."""
    with suppress(psutil.NoSuchProcess):
        for process in psutil.Process(node.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                process.kill()
    with suppress(ProcessLookupError):
        os.killpg(node.pid, signal.SIGKILL)
    node.wait()


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
