"""How often the diagnosis says `wrong_mark` on the `capacity` suite: of guesses, and of real wrong marks.

python benchmarks/wrong_mark.py [--charts 3600] [--seed 42]
"""

import argparse
from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from _chartbench.analysis.read.floor import blind_guess
from _chartbench.analysis.read.mistakes import Mistake
from _chartbench.analysis.read.outcome import Prediction, chart_outcome
from _chartbench.analysis.stats.intervals import Floats
from _chartbench.dataset.row import Row
from _chartbench.dataset.taxonomy import Ladder, Split
from _chartbench.generator.capacity.suite import MARGINS_IN_RANGE, CapacityRecipe
from _chartbench.generator.samples import make_rows

Reader = Callable[[Row, Generator], Floats]


def blind_baseline(row: Row, rng: Generator) -> Floats:
    return np.array(blind_guess(row))


def random_guess(row: Row, rng: Generator) -> Floats:
    """Uniform over the range that values are drawn from."""
    margins = np.array(row.margins)
    return blind_baseline(row, rng) + margins * MARGINS_IN_RANGE * rng.uniform(-0.5, 0.5, margins.shape)


def imprecise(row: Row, rng: Generator) -> Floats:
    """The right marks, with noise of two margins."""
    return np.array(row.values) + rng.normal(0, 2 * np.array(row.margins))


def wrong_mark(row: Row, rng: Generator) -> Floats:
    """One offset or line, with noise of a third of a margin. Where it has no mark, a random guess."""
    others = [marks.values for marks in getattr(row, "other_marks", ())]
    values = np.array(others[rng.integers(len(others))], dtype=float)
    return np.where(np.isnan(values), random_guess(row, rng), rng.normal(values, np.array(row.margins) / 3))


READERS: tuple[Reader, ...] = (blind_baseline, random_guess, imprecise, wrong_mark)


def share_named(rows: Sequence[Row], reader: Reader) -> float:
    rng, named = np.random.default_rng(0), 0
    for row in rows:
        prediction = Prediction(sample_id=row.sample_id, values=reader(row, rng).tolist())
        named += chart_outcome(row, prediction).diagnosis is Mistake.WRONG_MARK
    return named / len(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--charts", type=int, default=3600)
    parser.add_argument("--seed", type=int, default=42)
    arguments = parser.parse_args()
    print(f"{'ladder':9}" + "".join(f"{reader.__name__:>16}" for reader in READERS))
    for ladder in Ladder:
        recipe = CapacityRecipe(seed=arguments.seed, ladders=(ladder,))
        indices = range(arguments.charts // len(Ladder))
        rows = [row for index in indices for row in make_rows(recipe, Split.TEST, index)]
        print(f"{ladder:9}" + "".join(f"{share_named(rows, reader):16.1%}" for reader in READERS))


if __name__ == "__main__":
    main()
