"""Fit the blind baseline's fractions on train charts, and report its score on test charts.

python benchmarks/fit_floor.py [--charts N]
"""

import argparse
import json
from statistics import fmean

from _chartbench.dataset.row import Row
from _chartbench.dataset.taxonomy import ChallengeLevel, Split
from _chartbench.generator.core.floor import FRACTIONS_FILE, blind_guess, fit_fractions
from _chartbench.generator.core.recipe import CoreRecipe
from _chartbench.generator.samples import make_rows
from _chartbench.metric.scoring import DEFAULT_TOLERANCE, score_chart

FEWEST_CHARTS = 360


def rows_of(level: ChallengeLevel, split: Split, count: int) -> list[Row]:
    return [
        row for index in range(count) for row in make_rows(CoreRecipe(challenge_level=level), split, index)
    ]


def floor_of(rows: list[Row]) -> float:
    return fmean(score_chart(blind_guess(row), row.values, DEFAULT_TOLERANCE).score for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--charts", type=int, default=900, help="for each level and split")
    count = parser.parse_args().charts
    if count < FEWEST_CHARTS:
        parser.error(f"--charts must be {FEWEST_CHARTS} or more, since the fit replaces the shipped one")
    fractions = fit_fractions(row for level in ChallengeLevel for row in rows_of(level, Split.TRAIN, count))
    FRACTIONS_FILE.write_text(json.dumps(fractions, indent=2) + "\n", encoding="utf-8")
    for level in ChallengeLevel:
        rows = rows_of(level, Split.TEST, count)
        truncated = [row for row in rows if row.y_axis_truncated]
        print(
            f"{level}: OA {floor_of(rows):.3f}; on {len(truncated)} truncated axes {floor_of(truncated):.3f}"
        )


if __name__ == "__main__":
    main()
