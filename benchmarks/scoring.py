"""The CPU time of `chartbench-e score`, against that of merely decoding its two files with `json.loads`.

python benchmarks/scoring.py [--charts 20000]
"""

import argparse
import json
import random
import resource
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from _chartbench.dataset.row import Row, row_fields
from _chartbench.dataset.taxonomy import Split
from _chartbench.generator.core.recipe import CoreRecipe
from _chartbench.generator.samples import make_rows
from _chartbench.io.writing import write_json_lines

DISTINCT_CHARTS = 1080  # repeated under new ids: scoring remembers nothing from one chart to the next
NOISE = 0.15  # nearly every chart is wrong and has to be diagnosed, which is the slowest case
ROUNDS = 3


def write_files(folder: Path, charts: Sequence[Row], count: int, key: str) -> tuple[Path, Path]:
    rng = random.Random(0)

    def prediction(row: Row) -> dict[str, object]:
        values = [[round((v or 0) * rng.gauss(1, NOISE), 3) for v in series] for series in row.values]
        return {
            "sample_id": row.sample_id,
            key: values if key == "values" else json.dumps({"values": values}),
        }

    rows = [replace(row, sample_id=f"cb_{n:07}") for n, row in zip(range(count), cycle(charts))]
    truth, pred = folder / "index.jsonl", folder / "pred.jsonl"
    write_json_lines(truth, map(row_fields, rows))
    write_json_lines(pred, map(prediction, rows))
    return truth, pred


def decoding_seconds(truth: Path, pred: Path) -> float:
    start = process_time()
    with truth.open() as truth_file, pred.open() as pred_file:
        decoded = [[json.loads(line) for line in file] for file in (truth_file, pred_file)]
    seconds = process_time() - start
    del decoded  # freeing is not timed
    return seconds


def scoring_seconds(truth: Path, pred: Path) -> float:
    """The whole command, from the interpreter's start to the written report."""
    options = [f"--truth={truth}", f"--pred={pred}", f"--out={pred.with_name('report.json')}"]
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-m", "_chartbench", "score", *options], check=True, capture_output=True)
    return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start)


def fastest(measure: Callable[[Path, Path], float], files: tuple[Path, Path]) -> float:
    return min(measure(*files) for _ in range(ROUNDS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--charts", type=int, default=20_000)
    largest = parser.parse_args().charts
    charts = [row for index in range(DISTINCT_CHARTS) for row in make_rows(CoreRecipe(), Split.TEST, index)]
    print(f"{'predictions':12}{'charts':>8}{'json.loads':>12}{'score':>9}{'ratio':>7}")
    with TemporaryDirectory() as folder:
        for key in ("values", "response"):
            for count in (largest // 10, largest):
                files = write_files(Path(folder), charts, count, key)
                decoding, scoring = fastest(decoding_seconds, files), fastest(scoring_seconds, files)
                print(f"{key:12}{count:8,}{decoding:10.2f} s{scoring:7.2f} s{scoring / decoding:7.1f}")


if __name__ == "__main__":
    main()
