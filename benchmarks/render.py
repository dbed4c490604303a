"""A build on one core against plain pyplot on the same specs: CPU time and file size, in one run.

python benchmarks/render.py [--charts N] [--level LEVEL]

Our time is that of a whole build: sampling, rows, images, index and Parquet. Pyplot is handed the specs,
and only draws and saves.
"""

import argparse
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

import matplotlib
from pyplot_charts import save_with_pyplot

from _chartbench.dataset.taxonomy import ChallengeLevel, Split
from _chartbench.generator.build import build
from _chartbench.generator.core.recipe import CoreRecipe
from _chartbench.generator.core.sampling.specs import sample_spec

_WARM_UP = 18  # charts: one of each type, so that neither side pays for its imports


def cpu_seconds(work: Callable[[], object]) -> float:
    """Of this process and its children."""
    before = sum(os.times()[:4])
    work()
    return sum(os.times()[:4]) - before


def measure(recipe: CoreRecipe, count: int) -> dict[str, tuple[float, float]]:
    """Milliseconds and kilobytes for a chart, for each side."""
    with tempfile.TemporaryDirectory() as scratch:
        ours, plain = Path(scratch, "ours"), Path(scratch, "pyplot")
        plain.mkdir()
        our_time = cpu_seconds(lambda: build(recipe, ours, {Split.TEST: count}, workers=1))
        specs = [sample_spec(recipe, Split.TEST, index) for index in range(count)]
        plain_time = cpu_seconds(lambda: [save_with_pyplot(s, plain / f"{s.fingerprint}.png") for s in specs])
        return {
            name: (
                1000 * seconds / count,
                sum(f.stat().st_size for f in folder.rglob("*.png")) / 1000 / count,
            )
            for name, seconds, folder in (("build", our_time, ours), ("pyplot", plain_time, plain))
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--charts", type=int, default=540)
    parser.add_argument("--level", type=ChallengeLevel, default=ChallengeLevel.STANDARD)
    arguments = parser.parse_args()
    matplotlib.use("agg")
    measure(CoreRecipe(seed=0, challenge_level=arguments.level), _WARM_UP)
    figures = measure(CoreRecipe(challenge_level=arguments.level), arguments.charts)
    for name, (milliseconds, kilobytes) in figures.items():
        print(f"{name:7}{milliseconds:7.1f} ms of CPU and {kilobytes:6.1f} kB a chart")
    (our_time, our_size), (plain_time, plain_size) = figures.values()
    print(f"{plain_time / our_time:.1f} times as fast; files {our_size / plain_size:.2f} times as large")


if __name__ == "__main__":
    main()
