"""Fit the blind guess of `realistic` on train charts, and report its score on test charts.

python benchmarks/realistic_floor.py [--charts N] [--write]

Only specs are sampled, so nothing is drawn.
"""

import argparse
import json
from statistics import fmean

import numpy as np

from _chartbench.dataset.taxonomy import Split
from _chartbench.generator.realistic.figures.catalog import FIGURES
from _chartbench.generator.realistic.specs import make_figure, sample_spec
from _chartbench.generator.realistic.suite import FLOOR_FILE, RealisticRecipe

FRACTIONS = np.arange(1, 100) / 100


def mean_scores(name: str, split: Split, count: int) -> np.ndarray:
    """The score of each fraction on one figure type."""
    recipe, scores = RealisticRecipe(chart_types=(name,)), []
    for index in range(count):
        figure, hits = make_figure(sample_spec(recipe, split, index)), []
        for series, cells in zip(figure.series, figure.cells, strict=True):
            axis = figure.value_axis(series)
            guesses = np.array([axis.value_at(1 - f if axis.reversed else f) for f in FRACTIONS])
            hits += [abs(guesses - cell.value) <= axis.margin_at(cell.value) for cell in cells]
        scores.append(np.mean(hits, axis=0))
    return np.mean(scores, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--charts", type=int, default=480, help="for each figure and split")
    parser.add_argument("--write", action="store_true", help="replace the shipped fractions")
    arguments = parser.parse_args()
    fractions, floors = {}, {}
    for name in FIGURES:
        best = mean_scores(name, Split.TRAIN, arguments.charts).argmax()
        fractions[name], floors[name] = FRACTIONS[best], mean_scores(name, Split.TEST, arguments.charts)[best]
        print(f"{name:12} guesses {fractions[name]:.2f} of the axis, and scores {floors[name]:.3f}")
    print(f"Overall: {fmean(floors.values()):.3f}")
    if arguments.write:
        FLOOR_FILE.write_text(json.dumps(fractions, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
