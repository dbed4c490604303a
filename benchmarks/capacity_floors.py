"""What a blind guess scores on each ladder of `capacity`, and what a reader of the wrong mark scores.

python benchmarks/capacity_floors.py [--seed N] [--charts-per-rung N]

The wrong mark is the next bar or column, the line that starts next, or another marker of the same colour.
Cells that have no such mark are left out.
"""

import argparse
from collections.abc import Callable, Sequence

import numpy as np

from _chartbench.dataset.taxonomy import Ladder, Split
from _chartbench.generator.capacity.samples import draft_samples, schedule
from _chartbench.generator.capacity.suite import SUITE, CapacityRecipe, CapacityRow
from _chartbench.metric.matrix import Matrix

_WRONG_MARKS = ("1 bar right", "1 column right", "another marker of the same colour")


def wrong_mark(row: CapacityRow) -> Matrix | None:
    if row.ladder == Ladder.TRACE:
        return row.other_marks[0].values  # they are listed from the nearest start
    return next((other.values for other in row.other_marks if other.name in _WRONG_MARKS), None)


def share_right(rows: Sequence[CapacityRow], reader: Callable[[CapacityRow], Matrix | None]) -> float:
    errors = np.concatenate(
        [
            (abs(np.array(answer, float) - row.values) / row.margins).ravel()
            for row in rows
            if (answer := reader(row))
        ]
    )
    return float(np.mean(errors[~np.isnan(errors)] <= 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=42)
    parser.add_argument("--charts-per-rung", type=int, default=100)
    arguments = parser.parse_args()
    print("ladder   reader      all rungs  first rung  highest on a rung")
    for ladder in Ladder:
        recipe = CapacityRecipe(seed=arguments.seed, ladders=(ladder,))
        count = arguments.charts_per_rung * len(schedule(recipe))
        rows = [draft.row for index in range(count) for draft in draft_samples(recipe, Split.TEST, index)]
        rungs = [[row for row in rows if row.rung == rung.number] for rung in sorted(schedule(recipe))]
        for name, reader in (("blind", SUITE.floor), ("wrong mark", wrong_mark)):
            shares = [share_right(some, reader) for some in rungs]
            print(f"{ladder:9}{name:12}{share_right(rows, reader):9.3f}{shares[0]:12.3f}{max(shares):19.3f}")


if __name__ == "__main__":
    main()
