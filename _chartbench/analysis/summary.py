"""What every task's `report.json` holds."""

from collections.abc import Sequence
from typing import Any

from _chartbench.analysis.ledger import Ledger
from _chartbench.analysis.outcome import Outcome
from _chartbench.analysis.slices import slice_figures, standing


def summarize(outcomes: Sequence[Outcome], *, task: str, headline: str) -> dict[str, Any]:
    """Summarize one repeat, or several together. `headline` is the key for the mean score."""
    ledger = Ledger.of(outcomes, headline)
    return {
        "task": task,
        **standing(outcomes, headline),
        **ledger.figures(),
        "slices": slice_figures(outcomes, ledger),
    }
