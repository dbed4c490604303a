"""The paired comparison of two models on the questions that both answered, overall and by slice."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from _chartbench.analysis.outcome import Outcome
from _chartbench.analysis.stats.paired import Pair, pair_up, paired_test
from _chartbench.analysis.summary import Slices, header, slice_indices
from _chartbench.errors import InputError


def compare(a: Sequence[Outcome], b: Sequence[Outcome], *, headline: str) -> dict[str, Any]:
    """B minus A in the headline score. The tests of slices are Bonferroni-corrected for their number."""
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
        "unpaired": len({outcome.sample_id for outcome in both}) - len(pairs),
        "comparisons": len(facets),
        "slices": slices,
    }


def pair_figures(pairs: Sequence[Pair], *, comparisons: int = 1) -> dict[str, Any]:
    difference = paired_test(pairs, comparisons=comparisons)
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
    return "true values" if a.truth != b.truth else None  # a user's own index may have no fingerprints
