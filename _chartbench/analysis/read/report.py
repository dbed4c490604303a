"""The read task's `report.json`."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from _chartbench.analysis.findings import list_findings
from _chartbench.analysis.read.capacity import capacity_figures
from _chartbench.analysis.read.diagnosis import is_looked_for
from _chartbench.analysis.read.effects import probe_figures
from _chartbench.analysis.read.mistakes import Mistake
from _chartbench.analysis.read.outcome import ChartOutcome
from _chartbench.analysis.read.presentation import PRESENTATION
from _chartbench.analysis.stats.intervals import cluster_codes, wilson_interval
from _chartbench.analysis.summary import summarize
from _chartbench.dataset.named_sets import set_name
from _chartbench.dataset.row import RowTask
from _chartbench.metric.scoring import aggregate, is_right

HEADLINE = "oa"


def read_report(outcomes: Sequence[ChartOutcome], *, unknown_ids: int = 0) -> dict[str, Any]:
    """The report of one repeat, or of several together. There must be at least one outcome."""
    summary = summarize(outcomes, task=RowTask.READ.value, headline=HEADLINE)
    slices = summary.pop("slices")
    suites = {outcome.row.suite for outcome in outcomes}
    report = {
        **summary,
        **aggregate([outcome.chart_score for outcome in outcomes]),  # identical to the metric's, bit for bit
        "n": summary["n"],  # a chart counts once, however many repeats it has
        "set": set_name(list({outcome.sample_id: outcome.row for outcome in outcomes}.values())),
        "suite": min(suites) if len(suites) == 1 else None,
        "unknown_ids": unknown_ids,
        "ignored_format": sum(outcome.ignored_format for outcome in outcomes),
        "diagnosis": _count_mistakes(outcomes),
        "tolerance_curve": _tolerance_curve(outcomes),
        **probe_figures(outcomes),
        **capacity_figures(outcomes),
    }
    findings = list_findings(outcomes, report, PRESENTATION.advice, PRESENTATION.noun)
    return report | {"findings": [finding.as_dict() for finding in findings], "slices": slices}


def _count_mistakes(outcomes: Sequence[ChartOutcome]) -> dict[str, int]:
    counts = Counter(outcome.diagnosis for outcome in outcomes)
    rows = [outcome.row for outcome in outcomes]
    return {each.value: counts[each] for each in Mistake if is_looked_for(each, rows)}


def _tolerance_curve(outcomes: Sequence[ChartOutcome]) -> list[dict[str, Any]]:
    """OA at other limits: relative errors, or multiples of the margin."""
    # Any: `is_right` is one comparison, and so takes an array as well as a number.
    errors: Any = np.fromiter(chain.from_iterable(outcome.errors for outcome in outcomes), dtype=float)
    sizes = np.array([len(outcome.errors) for outcome in outcomes])
    charts = np.repeat(np.arange(len(outcomes)), sizes)
    units = cluster_codes(outcome.unit for outcome in outcomes)
    rule, curve = outcomes[0].rule, []
    for tolerance in sorted({*rule.curve, rule.limit}):
        right = np.bincount(charts[is_right(errors, tolerance)], minlength=len(outcomes))
        scores = right / np.maximum(sizes, 1)
        curve.append(
            {
                "tolerance": tolerance,
                HEADLINE: float(scores.mean()),
                "interval": wilson_interval(scores, units),
            }
        )
    return curve
