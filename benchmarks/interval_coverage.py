"""How often the 95% intervals hold the true score, in simulated benchmarks.

python benchmarks/interval_coverage.py [--charts 200] [--trials 4000]
"""

import argparse
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from _chartbench.analysis.stats.intervals import Floats, paired_difference, wilson_interval

TRUE_SCORES = (0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95)
REPEATS = 3

Reader = Callable[[Generator, float, int], Floats]  # gives scores as [chart][repeat]


def all_or_nothing(rng: Generator, true: float, charts: int) -> Floats:
    return (rng.random((charts, 1)) < true).astype(float)


def independent_cells(rng: Generator, true: float, charts: int) -> Floats:
    cells = rng.integers(4, 30, (charts, 1))
    return rng.binomial(cells, true) / cells


def easy_and_hard_charts(rng: Generator, true: float, charts: int, repeats: int = 1) -> Floats:
    cells, ease = rng.integers(4, 30, (charts, 1)), rng.beta(2 * true, 2 * (1 - true), (charts, 1))
    return rng.binomial(cells, ease, (charts, repeats)) / cells


def three_repeats(rng: Generator, true: float, charts: int) -> Floats:
    return easy_and_hard_charts(rng, true, charts, REPEATS)


READERS: tuple[Reader, ...] = (all_or_nothing, independent_cells, easy_and_hard_charts, three_repeats)


def score_coverage(reader: Reader, true: float, charts: int, trials: int) -> float:
    rng, hits = np.random.default_rng(0), 0
    for _ in range(trials):
        scores = reader(rng, true, charts)
        low, high = wilson_interval(scores.ravel(), np.repeat(np.arange(charts), scores.shape[1]))
        hits += low <= true <= high
    return hits / trials


def difference_coverage(true: float, charts: int, trials: int) -> float:
    """Of a model that scores `true` minus one that scores 0.5."""
    rng, hits = np.random.default_rng(0), 0
    for _ in range(trials):
        gains = easy_and_hard_charts(rng, true, charts) - easy_and_hard_charts(rng, 0.5, charts)
        low, high = paired_difference(gains.ravel(), range(charts)).interval
        hits += low <= true - 0.5 <= high
    return hits / trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--charts", type=int, default=200)
    parser.add_argument("--trials", type=int, default=4000)
    size = vars(parser.parse_args())
    print(f"{'true score':22}", *(f"{true:5.2f}" for true in TRUE_SCORES))
    for reader in READERS:
        print(f"{reader.__name__:22}", *(f"{score_coverage(reader, t, **size):5.1%}" for t in TRUE_SCORES))
    print(f"{'paired_difference':22}", *(f"{difference_coverage(t, **size):5.1%}" for t in TRUE_SCORES))


if __name__ == "__main__":
    main()
