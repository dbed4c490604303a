"""The result of `compare` as a table."""

from _chartbench.analysis.presentation import Presentation
from _chartbench.analysis.wording import Figures, counted, percent, points, points_range, spoken
from _chartbench.report.tables.scorecard import CAVEAT_NOTES, caveats, title_of, unknown_ids_note
from _chartbench.report.tables.table import Column, Table

DIFFERENCE_TITLES = ("n", "Floor", "A", "B", "B - A", "95% interval", "p")
COMPARISON_CAVEAT_NOTES = CAVEAT_NOTES | {
    "incomplete": "Incomplete: some replies or judgements are missing. They are left out of the comparison."
}


def comparison_table(comparison: Figures, presentation: Presentation) -> Table:
    """The overall difference, then the slices in which A and B differ significantly."""
    differing = [
        difference_line(f"{spoken(dimension)}: {value}", figures)
        for dimension, slices in comparison["slices"].items()
        for value, figures in slices.items()
        if figures["significant"]
    ]
    return Table(
        title=title_of(comparison, presentation, caveats(comparison)),
        columns=[
            Column(presentation.measure(comparison["headline"]).label, numeric=False),
            *map(Column, DIFFERENCE_TITLES),
        ],
        rows=[difference_line("overall", comparison), *differing],
        notes=_notes(comparison, len(differing), presentation.noun),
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


def _notes(comparison: Figures, differing: int, noun: str) -> list[str]:
    notes = [
        *(f"{side.upper()}: {name}" for side, name in comparison["names"].items()),
        overall_verdict(comparison),
    ]
    if slices := comparison["comparisons"]:
        notes.append(f"They differ in {differing} of {counted(slices, 'slice')}, corrected for that number.")
    if unpaired := comparison["unpaired"]:
        notes.append(f"Left out, as one side has no reply: {counted(unpaired, noun)}.")
    return [
        *notes,
        *unknown_ids_note(comparison),
        *(COMPARISON_CAVEAT_NOTES[caveat] for caveat in caveats(comparison)),
    ]
