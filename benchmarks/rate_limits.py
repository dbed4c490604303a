"""`chartbench-e run` against loopback servers that limit the rate or go down. All cases run side by side.

python -m benchmarks.rate_limits [--charts 360] [--requests 60] [--seconds 60] [--outage 120]
"""

import argparse
import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

from PIL import Image

from tests.runners.loopback import Loopback, completion, error
from tests.runners.rate_limits import FixedWindow, SlidingWindow, TokenBucket

REPLY_SECONDS = 0.5
LIMITS = {
    "fixed window": FixedWindow,
    "sliding window": SlidingWindow,
    "token bucket": TokenBucket,
    "bucket of one": partial(TokenBucket, burst=1),
}
WORKERS = {"default": [], "32": ["--max-workers", "32"]}


@dataclass(frozen=True)
class Measure:
    failed: int
    rejected: int
    admitted: list[float]  # seconds after the first request


def write_charts(folder: Path, count: int) -> Path:
    Image.new("RGB", (56, 28)).save(folder / "chart.png")
    row = {"image": "chart.png", "values": [[1]], "series_names": ["A"], "categories": ["B"]}
    index = folder / "metadata" / "index.jsonl"
    index.parent.mkdir()
    index.write_text("".join(json.dumps(row | {"sample_id": f"c{n}"}) + "\n" for n in range(count)))
    return index


def measure(index: Path, flags: list[str], reject: Callable[[float], Any]) -> Measure:
    """Run against a server that answers with `reject(seconds)` unless that is None."""
    admitted, lock = [], Lock()

    def respond(_: object) -> Any:
        with lock:
            now = time.monotonic() - server.requests[0].time
            if rejection := reject(now):
                return rejection
            admitted.append(now)
        time.sleep(REPLY_SECONDS)
        return completion('{"values": [[1]]}')

    with Loopback(respond) as server, TemporaryDirectory() as out:
        command = [
            "run",
            "--truth-index",
            str(index),
            "--models",
            "openai:any",
            "--out",
            out,
            "--run-id",
            "r",
        ]
        environment = os.environ | {"OPENAI_API_KEY": "none", "OPENAI_BASE_URL": server.url}
        subprocess.run(
            [sys.executable, "-m", "_chartbench", *command, *flags], env=environment, capture_output=True
        )
        [model] = json.loads(Path(out, "r", "run_summary.json").read_text())["models"]
    counts = model["status_counts"]
    return Measure(sum(counts.values()) - counts["ok"], len(server.requests) - len(admitted), admitted)


def limited(index: Path, options: argparse.Namespace, kind: str, workers: str, retry_after: bool) -> str:
    limit, ideal = (LIMITS[kind](options.requests, options.seconds) for _ in range(2))

    def reject(now: float) -> Any:
        wait = limit.wait(now)
        return error(429, headers={"Retry-After": math.ceil(wait)} if retry_after else {}) if wait else None

    result = measure(index, WORKERS[workers], reject)
    fastest = 0.0
    for _ in result.admitted:
        while wait := ideal.wait(fastest):
            fastest += wait + 1e-9
    seconds = result.admitted[-1] + REPLY_SECONDS
    rate = len(result.admitted) / seconds / (options.requests / options.seconds)
    return (
        f"{kind:15} workers {workers:8} Retry-After {'yes' if retry_after else 'no ':4} "
        f"{result.failed} failed, {result.rejected:3} throttled, {rate:4.0%} of the allowed rate, "
        f"{(fastest + REPLY_SECONDS) / seconds:4.0%} of the speed of a client that knows the limit"
    )


def outage(index: Path, options: argparse.Namespace, workers: str) -> str:
    start, end = 2, 2 + options.outage
    result = measure(index, WORKERS[workers], lambda now: error(503) if start <= now < end else None)
    delay = min((now - end for now in result.admitted if now >= end), default=math.nan)
    return (
        f"503 for {options.outage:g} s, workers {workers:8} {result.failed} failed, "
        f"{result.rejected:3} sent into the outage, resumed {delay:.1f} s after it"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--charts", type=int, default=360)
    parser.add_argument("--requests", type=int, default=60, help="allowed in each --seconds")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--outage", type=float, default=120)
    options = parser.parse_args()
    with TemporaryDirectory() as folder, ThreadPoolExecutor(32) as pool:
        index = write_charts(Path(folder), options.charts)
        cases = [partial(limited, index, options, *case) for case in product(LIMITS, WORKERS, (False, True))]
        cases += [partial(outage, index, options, workers) for workers in WORKERS]
        running = []
        for case in cases:
            running.append(pool.submit(case))
            time.sleep(2)  # so that the processes do not all start up at once
        for case in running:
            print(case.result(), flush=True)


if __name__ == "__main__":
    main()
