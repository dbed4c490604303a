"""What rules that never see an image score on the match probe. No image is drawn.

    python benchmarks/match_blind_rules.py [--items 2000] [--seed 42] [--challenge-level standard]

Exits with 1 if a rule beats chance by over 5 points on the items that it applies to.
"""

import argparse
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean

from rapidfuzz.fuzz import ratio

from _chartbench.dataset.row import Row
from _chartbench.dataset.taxonomy import ChallengeLevel, Direction, Probe, Split
from _chartbench.generator.core.probes.match_charts import OPTIONS
from _chartbench.generator.core.recipe import CoreRecipe
from _chartbench.generator.samples import make_rows
from _chartbench.prompts.choice import option_letters

Rule = Callable[[Sequence[str]], int]  # from the options to the place of one

ITEMS_PER_CHART = 4


def number_in(caption: str) -> float:
    return float(re.findall(r"about (−?[\d,]+(?:\.\d+)?)", caption)[-1].replace(",", "").replace("−", "-"))


def ranked(key: Callable[[str], float], rank: int, options: Sequence[str]) -> int:
    return sorted(range(len(options)), key=lambda place: key(options[place]))[rank]


def most_alike(options: Sequence[str]) -> int:
    return ranked(lambda option: sum(ratio(option, other) for other in options), -1, options)


def roundness(caption: str) -> float:
    return -len(f"{abs(number_in(caption)):f}".replace(".", "").strip("0"))


CAPTION_RULES: dict[str, Rule] = {
    "the longest option": partial(ranked, len, -1),
    "the shortest option": partial(ranked, len, 0),
    **{f"number {rank + 1} in rising order": partial(ranked, number_in, rank) for rank in range(OPTIONS)},
    "the roundest number": partial(ranked, roundness, -1),
    "the most alike": most_alike,
}


def accuracies(rows: Sequence[Row]) -> dict[str, float]:
    letters = option_letters(OPTIONS)
    captioned = [row for row in rows if row.direction == Direction.CHART_TO_CAPTION]
    return {f"always {letter}": fmean(row.answer == letter for row in rows) for letter in letters} | {
        name: fmean(row.answer == letters[rule(row.options or ())] for row in captioned)
        for name, rule in CAPTION_RULES.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--items", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=42)
    parser.add_argument("--challenge-level", type=ChallengeLevel, default=ChallengeLevel.STANDARD)
    arguments = parser.parse_args()
    recipe = CoreRecipe(seed=arguments.seed, challenge_level=arguments.challenge_level, probe=Probe.MATCH)
    charts = range(arguments.items // ITEMS_PER_CHART)
    rows = [row for index in charts for row in make_rows(recipe, Split.TEST, index)]
    everywhere = accuracies(rows)
    adversarial = accuracies([row for row in rows if row.variant == "adversarial"])
    print(f"{len(rows)} items; chance is {1 / OPTIONS:.0%}\n     all  adversarial")
    for name, accuracy in everywhere.items():
        print(f"{accuracy:8.1%} {adversarial[name]:12.1%}  {name}")
    sys.exit(max(*everywhere.values(), *adversarial.values()) > 1 / OPTIONS + 0.05)


if __name__ == "__main__":
    main()
