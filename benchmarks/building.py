"""Whole builds through the command: the gain from a second worker, memory, and the cost of a named set.

python benchmarks/building.py workers [--charts N]      (needs two idle cores)
python benchmarks/building.py memory [--charts N]       (builds N / 10, then N)
python benchmarks/building.py mini                      (from a cold cache, against a build of 360)
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    seconds: float  # on the clock, from start to exit
    cpu_seconds: float  # of all its processes
    peak_megabytes: float  # resident, in the largest of them
    disk_megabytes: float


def measure(charts: int, workers: int) -> Cost:
    with tempfile.TemporaryDirectory() as out:
        options = ["--out", out, "--total-samples", str(charts), "--workers", str(workers)]
        start = time.perf_counter()
        build = subprocess.Popen([sys.executable, "-m", "_chartbench", "build", *options], stdout=sys.stderr)
        _, status, usage = os.wait4(build.pid, 0)  # counts the workers, since the build waits for them
        seconds = time.perf_counter() - start
        if status:
            sys.exit("The build failed.")
        written = sum(path.stat().st_size for path in Path(out).rglob("*") if path.is_file())
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    cost = Cost(seconds, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6, written / 1e6)
    print(
        f"{charts:,} charts, {workers} worker(s): {cost.seconds:.1f} s, peak {cost.peak_megabytes:.0f} MB; "
        f"{1000 * cost.cpu_seconds / charts:.1f} ms of CPU and "
        f"{1000 * cost.disk_megabytes / charts:.0f} kB a chart"
    )
    return cost


def cpu_seconds(*arguments: str, assets: Path) -> float:
    environment = os.environ | {"HF_ASSETS_CACHE": str(assets)}
    command = [sys.executable, "-m", "_chartbench", *arguments]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=sys.stderr, env=environment).pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed.")
    return usage.ru_utime + usage.ru_stime


def compare_mini() -> None:
    """`subset` does little but open the set. Both commands use every CPU, and write image files only."""
    with tempfile.TemporaryDirectory() as name:
        run = partial(cpu_seconds, assets=Path(name, "assets"))
        build = run("build", "--out", f"{name}/charts", "--total-samples", "360", "--format", "files")
        cold, warm = (run("subset", "--data", "mini", "--out", f"{name}/mini.jsonl") for _ in range(2))
    print(
        f"CPU time: a build of 360 charts {build:.1f} s; mini {cold:.1f} s, then {warm:.1f} s from the cache."
    )
    print(f"From a cold cache, mini costs {cold / build:.2f} times the build.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["workers", "memory", "mini"])
    parser.add_argument("--charts", type=int, help="default: 2,000 for workers, 20,000 for memory")
    arguments = parser.parse_args()
    if arguments.what == "mini":
        compare_mini()
    elif arguments.what == "workers":
        one, two = (measure(arguments.charts or 2000, workers) for workers in (1, 2))
        print(f"Two workers are {one.seconds / two.seconds:.2f} times as fast as one.")
    else:
        charts = arguments.charts or 20_000
        small, large = (measure(count, 2) for count in (charts // 10, charts))
        print(
            f"Ten times the charts take {large.peak_megabytes / small.peak_megabytes:.2f} times the memory."
        )


if __name__ == "__main__":
    main()
