"""A report's figures again, for each kind of chart."""

from collections.abc import Sequence
from typing import Any

from _chartbench.analysis.ledger import Ledger, facet_places
from _chartbench.analysis.outcome import Outcome

FORMAT_VERSION = 1  # of reports, slice reports, stability files and comparisons

Slices = dict[str, dict[str, dict[str, Any]]]  # dimension -> value -> figures


def slice_figures(outcomes: Sequence[Outcome], ledger: Ledger) -> Slices:
    slices: Slices = {}
    for (dimension, value), places in facet_places(outcomes):
        slices.setdefault(dimension, {})[value] = ledger.figures(places)
    return slices


def standing(outcomes: Sequence[Outcome], headline: str) -> dict[str, Any]:
    """What opens every file of scores, so that none passes for more than it is."""
    return {
        "format_version": FORMAT_VERSION,
        "headline": headline,
        "mock": any(outcome.mock for outcome in outcomes),
        "complete": all(outcome.settled for outcome in outcomes),
    }


def slice_report(outcomes: Sequence[Outcome], *, headline: str) -> dict[str, Any]:
    """The content of `slice_report.json`."""
    return standing(outcomes, headline) | {"slices": slice_figures(outcomes, Ledger.of(outcomes, headline))}
