"""How often the diagnosis names a mistake that was made on purpose, and how often it names mere noise.

python benchmarks/diagnosis.py [--charts 1800] [--challenge-level advanced]
"""

import argparse
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from _chartbench.analysis.read.outcome import Prediction, chart_outcome
from _chartbench.analysis.stats.intervals import Floats
from _chartbench.dataset.row import Row
from _chartbench.dataset.taxonomy import ChallengeLevel, Split
from _chartbench.generator.core.recipe import CoreRecipe
from _chartbench.generator.samples import make_rows

# Makes a mistake in a chart's values, by sums of its own, or leaves them alone where it cannot be made.
Injection = Callable[[Row, Floats, Generator], Floats]


def bounds(row: Row, series: int = 0) -> tuple[float, float]:
    assert row.geometry is not None
    axis = row.geometry.axes[row.geometry.axis_of[series]]
    return axis.low, axis.high


def scale(row: Row, values: Floats, rng: Generator) -> Floats:
    return values * float(rng.choice([0.001, 0.01, 0.1, 10, 100, 1000]))


def cumulative(row: Row, values: Floats, rng: Generator) -> Floats:
    if row.chart_type == "waterfall":
        return values.cumsum(axis=1)
    return values.cumsum(axis=0) if row.morphology == "stacked" else values


def series_swapped(row: Row, values: Floats, rng: Generator) -> Floats:
    if len(values) > 1:
        two = rng.choice(len(values), 2, replace=False)
        values[two] = values[two[::-1]]
    return values


def shifted(row: Row, values: Floats, rng: Generator) -> Floats:
    """Left or right. The freed cell wraps around, repeats its neighbour or is left unread."""
    padded = np.pad(values, [(0, 0), (1, 1)], mode="wrap" if rng.random() < 0.5 else "edge")
    if rng.random() < 1 / 3:
        padded[:, [0, -1]] = np.nan
    return padded[:, 2:] if rng.random() < 0.5 else padded[:, :-2]


def sign(row: Row, values: Floats, rng: Generator) -> Floats:
    return np.abs(values) if (values < 0).any() else -values


def log_as_linear(row: Row, values: Floats, rng: Generator) -> Floats:
    if row.axis_scale != "log":
        return values
    return np.interp(np.log(values), np.log(bounds(row)), bounds(row))


def zero_baseline(row: Row, values: Floats, rng: Generator) -> Floats:
    for series in range(len(values) if row.y_axis_truncated else 0):
        low, high = bounds(row, series)
        values[series] = np.interp(values[series], (low, high), (min(low, 0), max(high, 0)))
    return values


def wrong_axis(row: Row, values: Floats, rng: Generator) -> Floats:
    if row.chart_type == "combo":
        values[-1] = np.interp(values[-1], bounds(row, -1), bounds(row, 0))
    return values


def transposed(row: Row, values: Floats, rng: Generator) -> Floats:
    return values.T


def no_mistake(row: Row, values: Floats, rng: Generator) -> Floats:
    return values


INJECTIONS: tuple[Injection, ...] = (
    *(scale, cumulative, series_swapped, shifted, sign),
    *(log_as_linear, zero_baseline, wrong_axis, transposed),
)


def generated_rows(count: int, level: ChallengeLevel = ChallengeLevel.ADVANCED) -> list[Row]:
    return [row for n in range(count) for row in make_rows(CoreRecipe(challenge_level=level), Split.TEST, n)]


def names_given(rows: Sequence[Row], inject: Injection, noise: float) -> Counter[str]:
    """The diagnoses of the charts that come out wrong. `noise` is a relative standard deviation."""
    rng, names = np.random.default_rng(0), Counter[str]()
    for row in rows:
        values = inject(row, np.array(row.values), rng)
        prediction = Prediction(sample_id=row.sample_id, values=values * rng.normal(1, noise, values.shape))
        if diagnosis := chart_outcome(row, prediction).diagnosis:
            names[diagnosis.value] += 1
    return names


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--charts", type=int, default=1800)
    parser.add_argument("--challenge-level", type=ChallengeLevel, default=ChallengeLevel.ADVANCED)
    arguments = parser.parse_args()
    rows = generated_rows(arguments.charts, arguments.challenge_level)
    print(f"{'mistake':16}{'noise':>6}{'wrong':>7}{'named rightly':>15}  other names")
    trials = [*((inject, 0.01, inject.__name__) for inject in INJECTIONS), (no_mistake, 0.15, "unexplained")]
    for inject, noise, expected in trials:
        names = names_given(rows, inject, noise)
        wrong, rightly = names.total(), names.pop(expected, 0)
        print(f"{inject.__name__:16}{noise:6.0%}{wrong:7}{rightly / max(wrong, 1):15.1%}  {dict(names)}")


if __name__ == "__main__":
    main()
