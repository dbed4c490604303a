"""The peak memory of `chartbench-e report` on replies with long inline reasoning, against none at all.

python benchmarks/report_memory.py [--charts 5040] [--models 10] [--repeats 3] [--kilobytes 20]

The defaults give 151,200 replies, and need 6 GB of temporary disk space.
"""

import argparse
import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from _chartbench.dataset.row import Row, row_fields
from _chartbench.dataset.taxonomy import Split
from _chartbench.generator.options import make_recipe
from _chartbench.generator.samples import make_rows
from _chartbench.io.writing import write_json_lines
from _chartbench.runners.store.config import ModelConfig, RunConfig, now, write_config
from _chartbench.runners.store.folder import ANSWERS, TRUTH, repeat_folder
from _chartbench.runners.store.journal import Entry
from _chartbench.runners.tasks.options import TaskOptions

DISTINCT_CHARTS = 540  # repeated under new ids
NOISE = 0.04
# The "≈" makes Python store two bytes for each character, as real reasoning often does.
THOUGHT = "The bar ends a little above the second gridline, so its value is ≈ 41. "


def entries(rows: Sequence[Row], model: str, repeat: int, kilobytes: int) -> Iterator[Entry]:
    rng = random.Random(f"{model}/{repeat}")
    thought = f"<think>{THOUGHT * (kilobytes * 1000 // len(THOUGHT))}</think>" if kilobytes else ""
    for row in rows:
        values = [[round((v or 0) * rng.gauss(1, NOISE), 3) for v in series] for series in row.values]
        response = thought + json.dumps({"values": values})
        yield Entry(sample_id=row.sample_id, request_id=row.sample_id, model=model, response=response)


def write_run(folder: Path, rows: Sequence[Row], models: int, repeats: int, kilobytes: int) -> None:
    configs = [ModelConfig(name=f"model-{n}", repeats=repeats, settings={}) for n in range(models)]
    config = RunConfig(
        command="", date=now(), versions={}, run_id="run", task="read", options=TaskOptions(), models=configs
    )
    write_config(folder, config)
    write_json_lines(folder / TRUTH, map(row_fields, rows))
    for model in configs:
        for repeat in range(1, repeats + 1):
            log = repeat_folder(folder, model.key, repeat) / ANSWERS
            write_json_lines(log, entries(rows, model.name, repeat, kilobytes))


def measure_report(*arguments: object) -> tuple[float, float]:
    """The command's peak resident memory in MB, and its CPU seconds."""
    command = [sys.executable, "-m", "_chartbench", "report", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("charts", 5040), ("models", 10), ("repeats", 3), ("kilobytes", 20)):
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    indexes = range(min(DISTINCT_CHARTS, given.charts))
    charts = [row for index in indexes for row in make_rows(make_recipe(), Split.TEST, index)]
    rows = [replace(row, sample_id=f"cb_{n:07}") for n, row in zip(range(given.charts), cycle(charts))]
    print(f"{given.charts * given.models * given.repeats:,} replies")
    print(f"{'reasoning':12}{'input':18}{'peak':>10}{'CPU':>9}{'ratio':>7}")
    without = None
    for kilobytes in (0, given.kilobytes):
        with TemporaryDirectory() as scratch:
            run = Path(scratch, "run")
            write_run(run, rows, given.models, given.repeats, kilobytes)
            inputs: dict[str, list[object]] = {"a run folder": [run]}
            if kilobytes:
                files = sorted(run.glob(f"models/*/*/{ANSWERS}"))
                inputs["prediction files"] = [*files, "--truth", run / TRUTH, "--out", Path(scratch, "out")]
            for name, arguments in inputs.items():
                peak, seconds = measure_report(*arguments)
                without = without or peak
                print(
                    f"{kilobytes:3} kB      {name:18}{peak:7,.0f} MB{seconds:7.0f} s{peak / without:7.2f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
