"""Rank ranges for a leaderboard, from pairwise tests with Holm's correction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from _chartbench.analysis.outcome import Outcome
from _chartbench.analysis.stats.intervals import ALPHA, Difference
from _chartbench.analysis.stats.paired import mean_score, pair_up, paired_test


@dataclass(frozen=True, slots=True, kw_only=True)
class Rank:
    rank: int  # by the score alone; equal scores share one
    best: int  # the range of ranks that no test rules out; it holds `rank`
    worst: int
    tied_with: tuple[str, ...]  # the models that do not differ significantly from this one


def rank_ranges(models: Mapping[str, Sequence[Outcome]]) -> dict[str, Rank]:
    """Each model's rank, best first."""
    scores = {name: _headline(outcomes) for name, outcomes in models.items()}
    order = sorted(models, key=lambda name: -scores[name])
    matches = {(a, b): pair_up(models[a], models[b]) for a, b in combinations(order, 2)}
    wins = _significant_wins({names: paired_test(pairs) for names, pairs in matches.items() if pairs})
    ranks = {}
    for name in order:
        rank = 1 + sum(score > scores[name] for score in scores.values())
        better = {winner for winner, loser in wins if loser == name}
        worse = {loser for winner, loser in wins if winner == name}
        # The score counts a missing reply as 0 and the tests leave it out, so the two can disagree.
        ranks[name] = Rank(
            rank=rank,
            best=min(rank, 1 + len(better)),
            worst=max(rank, len(order) - len(worse)),
            tied_with=tuple(other for other in order if other not in {name, *better, *worse}),
        )
    return ranks


def _headline(outcomes: Sequence[Outcome]) -> float:
    judged = [outcome for outcome in outcomes if not outcome.unjudged]
    return round(mean_score(judged), 12) if judged else 0.0  # the order of a sum must not break a tie


def _significant_wins(tests: Mapping[tuple[str, str], Difference]) -> set[tuple[str, str]]:
    """The (winner, loser) pairs that are significant under Holm's step-down procedure."""
    wins = set()
    for rejected, ((a, b), test) in enumerate(sorted(tests.items(), key=lambda each: each[1].p_value)):
        if test.p_value * (len(tests) - rejected) >= ALPHA:
            break
        wins.add((b, a) if test.difference > 0 else (a, b))
    return wins
