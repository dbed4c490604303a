"""The paired comparison of two models on the questions that both answered, overall and by slice."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from _chartbench.analysis.outcome import Outcome
from _chartbench.analysis.stats.intervals import Difference
from _chartbench.analysis.stats.paired import Pair, pair_up, paired_test
from _chartbench.analysis.summary import Slices, header, slice_indices
from _chartbench.errors import InputError

# Precise models' errors differ by a fraction of a point, which the default for scores would hide.
_MIN_PSEUDO_OBSERVATION = 0.001


def compare(
    a: Sequence[Outcome], b: Sequence[Outcome], *, headline: str, measures: Sequence[str] = ()
) -> dict[str, Any]:
    """B minus A in the headline score. The tests of slices are Bonferroni-corrected for their number.

    Each of the secondary `measures` is tested overall, under its own key.
    """
    _check_same_questions(a, b)
    pairs = pair_up(a, b)
    if not pairs:
        raise InputError("A and B have no answered sample in common. Compare two runs on the same charts.")
    facets = slice_indices([pair.outcome for pair in pairs])
    slices: Slices = {}
    for (dimension, value), indices in facets.items():
        in_slice = [pairs[index] for index in indices]
        slices.setdefault(dimension, {})[value] = pair_figures(in_slice, comparisons=len(facets))
    both = [*a, *b]
    return {
        **header(both, headline),
        **pair_figures(pairs),
        **{key: _measure_figures(a, b, key) for key in measures},
        "unpaired": len({outcome.sample_id for outcome in both}) - len(pairs),
        "comparisons": len(facets),
        "slices": slices,
    }


def regression_check(comparison: Mapping[str, Any], *, max_drop: float) -> dict[str, Any]:
    """Whether B is significantly more than `max_drop` below A, which means that the whole interval is."""
    return {"max_drop": max_drop, "found": comparison["interval"][1] < -max_drop}


def pair_figures(pairs: Sequence[Pair], *, comparisons: int = 1) -> dict[str, Any]:
    return _figures(pairs, paired_test(pairs, comparisons=comparisons))


def _measure_figures(a: Sequence[Outcome], b: Sequence[Outcome], key: str) -> dict[str, Any] | None:
    """The test of a secondary measure, on the questions where both sides have it. None if there are none."""

    def as_scores(outcomes: Sequence[Outcome]) -> list[Outcome]:
        values = (outcome.measures().get(key) for outcome in outcomes)
        return [
            replace(outcome, score=value, floor=None)
            for outcome, value in zip(outcomes, values, strict=True)
            if value is not None
        ]

    pairs = pair_up(as_scores(a), as_scores(b))
    return _figures(pairs, paired_test(pairs, min_pseudo=_MIN_PSEUDO_OBSERVATION)) if pairs else None


def _figures(pairs: Sequence[Pair], difference: Difference) -> dict[str, Any]:
    floors = [pair.outcome.floor for pair in pairs if pair.outcome.floor is not None]
    return {
        **difference.as_dict(),
        "n": len(pairs),
        "significant": difference.significant,
        "a": fmean(pair.before for pair in pairs),
        "b": fmean(pair.after for pair in pairs),
        "floor": fmean(floors) if len(floors) == len(pairs) else None,
    }


def _check_same_questions(a: Sequence[Outcome], b: Sequence[Outcome]) -> None:
    in_a = {outcome.sample_id: outcome for outcome in a}
    for outcome in b:
        if outcome.sample_id in in_a and (what := _mismatch(in_a[outcome.sample_id], outcome)):
            raise InputError(
                f"{outcome.sample_id} has different {what} in A and B, so they answered different "
                "charts. Ids repeat across seeds and levels: compare two runs on the same build."
            )


def _mismatch(a: Outcome, b: Outcome) -> str | None:
    if a.fingerprint and b.fingerprint and a.fingerprint != b.fingerprint:
        return "fingerprints"
    # A user's own index may have no fingerprints.
    return "true values or margins" if a.truth != b.truth else None
