"""Paired tests between two sets of outcomes, matched question by question."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from _chartbench.analysis.outcome import Outcome
from _chartbench.analysis.stats.intervals import MIN_PSEUDO_OBSERVATION, Difference, paired_difference

Key = Callable[[Outcome], Hashable]

_SAMPLE_ID: Key = attrgetter("sample_id")


@dataclass(frozen=True, slots=True)
class Pair:
    """One question's score on both sides, each a mean over the repeats."""

    outcome: Outcome  # one from before, for its unit, facets and floor
    before: float
    after: float


def pair_up(before: Iterable[Outcome], after: Iterable[Outcome], *, key: Key = _SAMPLE_ID) -> list[Pair]:
    """The questions that both sides answered. Failed and missing requests are left out."""
    earlier, later = _complete_by_key(before, key), _complete_by_key(after, key)
    return [
        Pair(outcomes[0], mean_score(outcomes), mean_score(later[name]))
        for name, outcomes in earlier.items()
        if name in later
    ]


def paired_test(
    pairs: Sequence[Pair], *, comparisons: int = 1, min_pseudo: float = MIN_PSEUDO_OBSERVATION
) -> Difference:
    """After minus before, over one or more pairs."""
    return paired_difference(
        [pair.after - pair.before for pair in pairs],
        (pair.outcome.unit for pair in pairs),
        comparisons=comparisons,
        min_pseudo=min_pseudo,
    )


def paired_tests(contrasts: Mapping[str, Sequence[Pair]]) -> dict[str, dict[str, Any]]:
    """The test of each named set of pairs as a report holds it, Bonferroni-corrected for their number."""
    return {
        name: paired_test(pairs, comparisons=len(contrasts)).as_dict() for name, pairs in contrasts.items()
    }


def _complete_by_key(outcomes: Iterable[Outcome], key: Key) -> dict[Hashable, list[Outcome]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        if outcome.complete:
            groups[key(outcome)].append(outcome)
    return groups


def mean_score(outcomes: Sequence[Outcome]) -> float:
    return sum(outcome.score for outcome in outcomes) / len(outcomes)
