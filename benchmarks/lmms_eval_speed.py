"""The time of `chartbench-e run --run-eval` against lmms-eval, for the same charts and loopback server.

Run it with the Python of an environment that has both, such as the one from `make check-tools`:

.venv-tools/lmms_eval/bin/python -m benchmarks.lmms_eval_speed [--data mini]
"""

import argparse
import asyncio
import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.hosted import COMMAND, DELAY_SECONDS, ROUNDS, measure, serve

WORKERS = 32  # lmms-eval's default


def compare(folder: Path, url: str, data: str, rounds: int) -> None:
    measure([*COMMAND, "export", "--data", data, "--format", "lmms-eval", "--out", folder / "task"])
    [task] = (path.stem for path in folder.glob("task/*.yaml"))
    commands = {
        "run --run-eval": [
            *(*COMMAND, "run", "--data", data, "--models", "openai:any", "--max-workers", WORKERS),
            *("--run-eval", "--out", folder / "ours"),
        ],
        "lmms-eval": [
            *(sys.executable, "-m", "lmms_eval", "--include_path", folder / "task", "--tasks", task),
            *("--model", "openai", "--model_args", f"model=any,base_url={url},num_concurrent={WORKERS}"),
            *("--log_samples", "--output_path", folder / "theirs"),
        ],
    }
    taken = [[measure(command) for command in commands.values()] for _ in range(rounds)]
    ours, theirs = (min(measures, key=lambda each: each.seconds) for measures in zip(*taken, strict=True))

    # lmms-eval exits with 0 even if it fails, so its results are the proof that it ran.
    report = json.loads(max(folder.glob("ours/*/models/*/repeat_01/report.json")).read_text())
    results = [
        json.loads(path.read_text())["results"][task] for path in folder.glob("theirs/*/*results.json")
    ]
    if len(results) != rounds or any(each["failed_requests,none"] for each in results):
        raise SystemExit("lmms-eval did not finish every round without a failed request.")

    print(f"{report['n']:,} charts, {WORKERS} workers, replies after {DELAY_SECONDS} s; the best of {rounds}")
    for name, each, scores in zip(commands, (ours, theirs), (report, _plain(results[0])), strict=True):
        wall = f"{each.seconds:5.1f} s ({each.seconds / ours.seconds:.1f}x)"
        cpu = f"{each.cpu_seconds:5.1f} s ({each.cpu_seconds / ours.cpu_seconds:.1f}x)"
        figures = f"oa {scores['oa']:.6f}, spr {scores['spr']:.6f}"
        print(f"{name:15} wall {wall}, CPU {cpu}, {each.megabytes:5.0f} MB, {figures}")


def _plain(results: dict[str, float]) -> dict[str, float]:
    return {name.removesuffix(",none"): value for name, value in results.items()}


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="mini")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    options = parser.parse_args()
    async with await asyncio.start_server(serve, "127.0.0.1", 0, backlog=4 * WORKERS) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        with TemporaryDirectory() as folder:
            os.environ.update(OPENAI_API_KEY="none", OPENAI_BASE_URL=url, HF_HUB_OFFLINE="1")
            os.environ.update(LMMS_EVAL_DATASETS_CACHE=folder, WANDB_MODE="disabled")
            await asyncio.to_thread(compare, Path(folder), url, options.data, options.rounds)


if __name__ == "__main__":
    asyncio.run(main())
