"""How near the estimated capacity is to the true one, and how often its interval holds it, by simulation.

python benchmarks/capacity_estimate.py [--trials 1000]

A simulated reader's skill is a logistic curve in log size. Its true capacity is drawn uniformly between
the second and the second-to-last rung, and its skill falls from 90% to 10% over a given number of rungs.
"""

import argparse
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from _chartbench.analysis.stats.threshold import find_threshold
from _chartbench.generator.capacity.ladders import LADDERS

CHARTS_PER_RUNG = 10  # as in the default set


class Reader(NamedTuple):
    rungs: int  # over which its skill falls from 90% to 10%
    trials_per_chart: int  # 1 if a chart is all right or all wrong, 8 if its cells are independent


class Accuracy(NamedTuple):
    within_one_rung: float
    coverage: float
    median_width: float  # of the interval, in rungs


READERS = (Reader(1, 1), Reader(3, 1), Reader(6, 8))


def simulate(reader: Reader, sizes: Sequence[int], trials: int, seed: int = 0) -> Accuracy:
    """A fit that never crosses 50% has no estimate, and counts as a miss on both measures."""
    rng, rungs = np.random.default_rng(seed), np.arange(len(sizes))
    near, covered, widths = 0, 0, []
    for true in rng.uniform(1, len(sizes) - 2, trials):
        skill = 1 / (1 + np.exp((rungs - true) * 2 * math.log(9) / reader.rungs))
        right = rng.binomial(reader.trials_per_chart, skill[:, None], (len(sizes), CHARTS_PER_RUNG))
        found = find_threshold(dict(zip(sizes, (right / reader.trials_per_chart).tolist(), strict=True)))
        if found.size and found.interval:
            estimate, low, high = np.interp(np.log([found.size, *found.interval]), np.log(sizes), rungs)
            near += abs(estimate - true) <= 1
            covered += low <= true <= high
            widths.append(high - low)
    return Accuracy(near / trials, covered / trials, float(np.median(widths)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    print("ladder   falls over  charts             within one rung  coverage  median width")
    for seed, (name, ladder) in enumerate(LADDERS.items()):
        for reader in READERS:
            near, coverage, width = simulate(reader, sorted(ladder.sizes()), trials, seed)
            charts = "all or nothing" if reader.trials_per_chart == 1 else "independent cells"
            case = f"{name:9}{f'{reader.rungs} rungs':12}{charts:19}"
            print(f"{case}{near:15.1%}{coverage:10.1%}{width:8.1f} rungs")


if __name__ == "__main__":
    main()
