"""A probe's results: the paired effect of each variant, and the model's reliance on text over the image."""

from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from statistics import fmean
from typing import Any

from _chartbench.analysis.compare import pair_figures
from _chartbench.analysis.read.outcome import ChartOutcome
from _chartbench.analysis.stats.intervals import mean_interval
from _chartbench.analysis.stats.paired import pair_up
from _chartbench.dataset.taxonomy import Version

_PAIR_ID = attrgetter("row.pair_id")  # not the unit, which holds every base that shows the same table


def probe_figures(outcomes: Sequence[ChartOutcome]) -> dict[str, Any]:
    """The keys that a probe adds to the report: none for ordinary charts."""
    by_variant = defaultdict(list)
    for outcome in outcomes:
        if outcome.row.variant and outcome.row.pair_id:
            by_variant[outcome.row.variant].append(outcome)
    figures: dict[str, Any] = {"effects": _effects(by_variant)} if by_variant else {}
    if Version.CONFLICT in by_variant:
        figures["text_reliance"] = _text_reliance(by_variant[Version.CONFLICT])
    return figures


def _effects(by_variant: dict[str, list[ChartOutcome]]) -> dict[str, dict[str, Any]]:
    """Each variant minus its base, corrected for the number of variants."""
    bases = by_variant.get(Version.BASE, [])
    pairings = {
        variant: pairs
        for variant, outcomes in sorted(by_variant.items())
        if variant != Version.BASE and (pairs := pair_up(bases, outcomes, key=_PAIR_ID))
    }
    return {variant: pair_figures(pairs, comparisons=len(pairings)) for variant, pairs in pairings.items()}


def _text_reliance(conflicts: Sequence[ChartOutcome]) -> dict[str, Any] | None:
    """Where the table and the image disagree, the share of cells that follow each."""
    answered = [outcome for outcome in conflicts if outcome.complete and outcome.row.text_values]
    if not answered:
        return None
    units = [outcome.unit for outcome in answered]
    text, image = zip(*map(_shares_following, answered), strict=True)
    shares = {"follows_text": text, "follows_image": image}
    return {
        **{side: fmean(values) for side, values in shares.items()},
        "intervals": {side: mean_interval(values, units) for side, values in shares.items()},
        "n": len(set(units)),
    }


def _shares_following(outcome: ChartOutcome) -> tuple[float, float]:
    """The shares of cells that match the text and the image. One that matches both counts for the nearer."""
    if outcome.answer is None or outcome.row.text_values is None:
        return 0.0, 0.0
    rule = outcome.rule
    cells = list(zip(rule.errors(outcome.answer, outcome.row.text_values), outcome.errors, strict=True))
    to_text = sum(rule.is_right(text) and text < image for text, image in cells)
    to_image = sum(rule.is_right(image) and image <= text for text, image in cells)
    return to_text / len(cells), to_image / len(cells)
