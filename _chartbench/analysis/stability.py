"""The stability of a model over its repeats: overall, by slice and by sample."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean, stdev
from typing import Any

from _chartbench.analysis.outcome import Outcome
from _chartbench.analysis.summary import header, overall_figures, slice_figures

Repeats = Sequence[Sequence[Outcome]]


def model_stability(repeats: Repeats, *, headline: str) -> dict[str, Any]:
    """The content of `model_stability.json`: each metric's mean and spread over the repeats."""
    pooled = _pooled(repeats)
    whole = overall_figures(pooled, headline)
    each = [overall_figures(outcomes, headline) for outcomes in repeats]
    agreements = [_agreement(outcomes) for outcomes in _by_sample(repeats).values()]
    return {
        **header(pooled, headline),
        "repeats": len(repeats),
        "n": whole["n"],
        "metrics": {name: _over_repeats(each, name) for name in whole["intervals"]},
        "intervals": whole["intervals"],
        "floor": whole["floor"],
        "agreement": _spread(agreements)["mean"],
    }


def slice_summary(repeats: Repeats, *, headline: str) -> dict[str, Any]:
    """The content of `slice_summary.json`: the slices of all repeats together, with the headline's spread."""
    pooled = _pooled(repeats)
    report = header(pooled, headline) | {"slices": slice_figures(pooled, headline)}
    each = [slice_figures(outcomes, headline) for outcomes in repeats]
    for dimension, slices in report["slices"].items():
        for value, figures in slices.items():
            in_repeats = [repeat.get(dimension, {}).get(value, {}) for repeat in each]
            figures["stability"] = _over_repeats(in_repeats, headline)
    return report | {"repeats": len(repeats)}


def sample_stability(repeats: Repeats) -> list[dict[str, Any]]:
    """The lines of `sample_stability.jsonl`. A repeat whose request failed has a null score."""
    lines = []
    for sample_id, outcomes in _by_sample(repeats).items():
        scores = [outcome.score if outcome.complete else None for outcome in outcomes]
        lines.append(
            {
                "sample_id": sample_id,
                "statuses": [outcome.status.value for outcome in outcomes],
                "scores": scores,
                **_spread(scores),
                "agreement": _agreement(outcomes),
            }
        )
    return lines


def _pooled(repeats: Repeats) -> list[Outcome]:
    return [outcome for outcomes in repeats for outcome in outcomes]


def _by_sample(repeats: Repeats) -> dict[str, list[Outcome]]:
    samples = defaultdict(list)
    for outcome in _pooled(repeats):
        samples[outcome.sample_id].append(outcome)
    return samples


def _agreement(outcomes: Sequence[Outcome]) -> float | None:
    """The mean agreement over all pairs of repeats that were answered. None if there is no such pair."""
    pairs = list(combinations([outcome for outcome in outcomes if outcome.complete], 2))
    return fmean(first.agreement_with(second) for first, second in pairs) if pairs else None


def _over_repeats(figures: Sequence[Mapping[str, Any]], name: str) -> dict[str, Any]:
    values = [repeat.get(name) for repeat in figures]
    return _spread(values) | {"values": values}


def _spread(values: Sequence[float | None]) -> dict[str, Any]:
    known = [value for value in values if value is not None]
    return {
        "mean": fmean(known) if known else None,
        "std": stdev(known) if len(known) > 1 else None,
        "min": min(known, default=None),
        "max": max(known, default=None),
    }
