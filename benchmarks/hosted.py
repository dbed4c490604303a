"""The wall time of `chartbench-e run` against a bare SDK loop that sends the same images, and its memory.

python benchmarks/hosted.py [--requests 1280]
"""

import argparse
import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

WORKERS = 64
DELAY_SECONDS = 0.5
DISTINCT_CHARTS = 108  # copied under new names: a run remembers nothing from one file to the next
ROUNDS = 3

COMMAND = [sys.executable, "-m", "_chartbench"]
BARE_LOOP = f"""
import asyncio, base64, json, pathlib, sys, openai

async def main(index):
    client, slots = openai.AsyncOpenAI(), asyncio.Semaphore({WORKERS})
    async def ask(row):
        async with slots:
            image = base64.b64encode((index.parents[1] / row["image"]).read_bytes()).decode()
            content = [
                dict(type="image_url", image_url=dict(url="data:image/png;base64," + image)),
                dict(type="text", text=row["prompt"]),
            ]
            await client.chat.completions.create(model="any", messages=[dict(role="user", content=content)])
    await asyncio.gather(*(ask(json.loads(line)) for line in index.open()))

asyncio.run(main(pathlib.Path(sys.argv[1])))
"""
REPLY = json.dumps(
    {
        "model": "loopback",
        "choices": [{"finish_reason": "stop", "message": {"content": '{"values": [[1, 2, 3, 4, 5]]}'}}],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 20},
    }
).encode()


@dataclass(frozen=True)
class Measure:
    seconds: float
    cpu_seconds: float
    megabytes: float


async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    head = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n" % len(REPLY)
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while length := re.search(rb"(?i)content-length: (\d+)", await reader.readuntil(b"\r\n\r\n")):
            await reader.readexactly(int(length[1]))
            await asyncio.sleep(DELAY_SECONDS)
            writer.write(head + REPLY)
    writer.close()


def copy_charts(built: Path, count: int) -> Path:
    """Gives the index of `count` charts, each with an image file of its own."""
    rows = [json.loads(line) for line in (built / "metadata/index.jsonl").read_text().splitlines()]
    index = built / f"metadata/{count}.jsonl"
    with index.open("w") as file:
        for number, row in zip(range(count), cycle(rows)):
            copy = row | {"sample_id": f"copy_{number}", "image": f"images/copy_{number}.png"}
            shutil.copyfile(built / row["image"], built / copy["image"])
            print(json.dumps(copy), file=file)
    return index


def measure(command: Sequence[object]) -> Measure:
    start = monotonic()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise SystemExit(f"This failed: {command}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Measure(monotonic() - start, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)


def compare(folder: Path, requests: int, rounds: int) -> None:
    def run(index: Path) -> list[object]:
        flags = ["--models", "gpt-5.2", "--max-workers", WORKERS, "--out", folder / "runs"]
        return [*COMMAND, "run", "--truth-index", index, *flags]

    built = folder / "charts"
    measure([*COMMAND, "build", "--out", built, "--total-samples", DISTINCT_CHARTS, "--format", "files"])
    index = copy_charts(built, requests)
    commands = {
        "bare SDK loop": [sys.executable, "-c", BARE_LOOP, index],
        "run": run(index),
        "run --run-eval": [*run(index), "--run-eval"],
    }
    taken = [[measure(command) for command in commands.values()] for _ in range(rounds)]
    fastest = [min(measures, key=lambda each: each.seconds) for measures in zip(*taken, strict=True)]
    print(f"{requests:,} requests, {WORKERS} workers, replies after {DELAY_SECONDS} s; the best of {rounds}")
    for name, each in zip(commands, fastest, strict=True):
        wall = f"{each.seconds:5.1f} s ({each.seconds / fastest[0].seconds:.2f}x)"
        print(f"{name:15} {wall}, CPU {each.cpu_seconds:4.1f} s, {each.megabytes:.0f} MB")

    larger = measure(run(copy_charts(built, 3 * requests)))
    growth = 1000 * (larger.megabytes - fastest[1].megabytes) / (2 * requests)
    sizes = [path.stat().st_size / 1000 for path in built.glob("images/copy_*")]
    print(f"run, 3 times the charts: {larger.megabytes:.0f} MB, or {growth:.0f} kB more for each chart")
    print(f"an image has {sum(sizes) / len(sizes):.0f} kB")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=1280)
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    options = parser.parse_args()
    async with await asyncio.start_server(serve, "127.0.0.1", 0, backlog=4 * WORKERS) as server:
        port = server.sockets[0].getsockname()[1]
        os.environ.update(OPENAI_API_KEY="none", OPENAI_BASE_URL=f"http://127.0.0.1:{port}/v1")
        with TemporaryDirectory() as folder:
            await asyncio.to_thread(compare, Path(folder), options.requests, options.rounds)


if __name__ == "__main__":
    asyncio.run(main())
