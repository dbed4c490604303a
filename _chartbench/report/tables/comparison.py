"""The result of `compare` as tables."""

from collections.abc import Iterator, Mapping
from itertools import starmap

from _chartbench.analysis.presentation import Presentation
from _chartbench.analysis.wording import Figures, counted, percent, points, points_range, spoken
from _chartbench.report.tables.breakdown import breakdown_tables
from _chartbench.report.tables.scorecard import (
    CAVEAT_NOTES,
    abbreviations_note,
    caveats,
    title_of,
    unknown_ids_note,
)
from _chartbench.report.tables.table import Column, Table

DIFFERENCE_TITLES = ("n", "Floor", "A", "B", "B - A", "95% interval", "p")
COMPARISON_CAVEAT_NOTES = CAVEAT_NOTES | {
    "incomplete": "Incomplete: some replies or judgements are missing. They are left out of the comparison.",
    "lower bound": "Lower bound: replies that the rules could not grade count as wrong, "
    "so the true scores may be higher, and their difference larger or smaller. "
    "A judge can grade these undecided replies.",
}


def comparison_tables(comparison: Figures, presentation: Presentation) -> list[Table]:
    """The table of differences, then each of the task's breakdowns with a row for A and for B."""
    keys = [breakdown.key for breakdown in presentation.breakdowns if breakdown.key in comparison]
    sides = {
        side.upper(): {
            "image_size": comparison.get("image_size", {}).get(side),
            **{key: {name: both[side] for name, both in comparison[key].items()} for key in keys},
        }
        for side in "ab"
    }
    return [_difference_table(comparison, presentation), *breakdown_tables(sides, presentation)]


def _difference_table(comparison: Figures, presentation: Presentation) -> Table:
    """The overall difference, the slices in which A and B differ significantly, and other tested measures."""
    headline = presentation.measure(comparison["headline"])
    tested = {key: each for key, each in presentation.measures.items() if each.compared and comparison[key]}
    measures = {measure.label: comparison[key] for key, measure in tested.items()}
    differing = [
        difference_line(f"{spoken(dimension)}: {value}", figures)
        for dimension, slices in comparison["slices"].items()
        for value, figures in slices.items()
        if figures["significant"]
    ]
    return Table(
        title=title_of(comparison, presentation, caveats(comparison)),
        columns=[Column(headline.label, numeric=False), *map(Column, DIFFERENCE_TITLES)],
        rows=[
            difference_line("overall", comparison),
            *differing,
            *starmap(difference_line, measures.items()),
        ],
        notes=[
            *abbreviations_note([headline, *tested.values()]),
            *_notes(comparison, measures, len(differing), presentation.noun),
        ],
    )


def difference_line(name: str, figures: Figures) -> list[str]:
    return [
        name,
        f"{figures['n']:,}",
        *(percent(figures[key]) for key in ("floor", "a", "b")),
        points(figures["difference"]),
        points_range(figures["interval"]),
        "<0.001" if figures["p_value"] < 0.001 else f"{figures['p_value']:.3f}",
    ]


def overall_verdict(comparison: Figures) -> str:
    if not comparison["significant"]:
        return "Overall, A and B cannot be told apart."
    return "B beats A." if comparison["difference"] > 0 else "A beats B."


def _notes(comparison: Figures, measures: Mapping[str, Figures], differing: int, noun: str) -> Iterator[str]:
    yield from (f"{side.upper()}: {name}" for side, name in comparison["names"].items())
    yield overall_verdict(comparison)
    if slices := comparison["comparisons"]:
        yield f"They differ in {differing} of {counted(slices, 'slice')}, corrected for that number."
    for label, figures in measures.items():
        direction = "higher than" if figures["difference"] > 0 else "lower than"
        relation = f"significantly {direction}" if figures["significant"] else "within chance of"
        yield f"B's {label} is {relation} A's, over the {counted(figures['n'], noun)} where both have one."
    if unpaired := comparison["unpaired"]:
        yield f"Left out, as one side has no reply: {counted(unpaired, noun)}."
    yield from unknown_ids_note(comparison)
    yield from comparison["notices"]
    yield from (COMPARISON_CAVEAT_NOTES[caveat] for caveat in caveats(comparison))
    if check := comparison.get("regression"):
        allowance = f" by more than {100 * check['max_drop']:g} points" if check["max_drop"] else ""
        yield (
            f"Regression: B is significantly worse than A{allowance}."
            if check["found"]
            else f"B is not shown to be worse than A{allowance}."
        )
