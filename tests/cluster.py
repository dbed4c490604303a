"""A real Ray cluster of two nodes on loopback, which sends nothing off the machine.

Run as a program, this file is the process that holds the cluster.
"""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory

import psutil

_OFFLINE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # With statistics off, a head still reports that they are off. This is no address, so nothing is sent.
    "RAY_USAGE_STATS_REPORT_URL": "nowhere",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # takes the loopback address, and probes no route
}
_READY = "ready"


@dataclass(frozen=True)
class Cluster:
    environment: dict  # for a command that is to use the cluster
    nodes: list  # each node's raylet process, the head's first

    def start(self, *arguments, **options):
        """`chartbench-e` as a process of its own, so that the tests' process never joins a cluster."""
        command = [sys.executable, "-m", "_chartbench", *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, **options)

    def workers(self, node, task=""):
        """A node's processes that are running a task or an actor whose name holds `task`."""
        found = []
        for process in self.nodes[node].children(recursive=True):
            with suppress(psutil.Error):
                title = " ".join(process.cmdline())
                if title.startswith("ray::") and "IDLE" not in title and task in title:
                    found.append(process)
        return found


@contextmanager
def two_nodes():
    # Not pytest's folder: Ray's socket paths may be only about a hundred characters long.
    with TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")  # or the head asks which cloud it is on
        environment = os.environ | _OFFLINE | {"HOME": home, "RAY_TMPDIR": home, "OMP_NUM_THREADS": "1"}
        environment |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": token_hex()}
        environment.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-P", __file__], env=environment, **pipes) as holder:
            try:
                ready = next((line for line in holder.stdout if line.startswith(_READY)), None)
                assert ready, "the cluster did not start"
                _, address, *raylets = ready.split()
                yield Cluster(
                    environment | {"RAY_ADDRESS": address}, [psutil.Process(int(p)) for p in raylets]
                )
            finally:
                for process in psutil.Process(holder.pid).children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        process.kill()


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def _hold_cluster():
    from ray.cluster_utils import Cluster

    assert _OFFLINE.items() <= os.environ.items(), "start this through two_nodes"
    cluster = Cluster()
    # A node that found a TPU would ask a cloud's metadata address about it.
    options = {"num_cpus": 1, "include_dashboard": False, "dashboard_agent_listen_port": 0}
    nodes = [cluster.add_node(resources={"TPU": 0}, **options) for _ in range(2)]
    print(
        _READY, cluster.address, *(node.all_processes["raylet"][0].process.pid for node in nodes), flush=True
    )
    sys.stdin.read()  # until the tests end, however they end


if __name__ == "__main__":
    _hold_cluster()
