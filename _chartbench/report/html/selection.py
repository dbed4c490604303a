"""The order in which charts earn a place in the browser, when not all of them fit."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from hashlib import blake2s
from itertools import chain, zip_longest

from _chartbench.analysis.outcome import Outcome
from _chartbench.analysis.weaknesses import verdict_of


def showing_order(models: Mapping[str, Sequence[Outcome]]) -> Iterator[str]:
    """Sample ids, taken in turn from each model's every verdict and from every slice.

    So any start of the order has examples for every filter, the rare mistakes included.
    """
    by_verdict: dict[Hashable, set[str]] = defaultdict(set)
    by_slice: dict[Hashable, set[str]] = defaultdict(set)
    for model, outcomes in models.items():
        for outcome in outcomes:
            by_verdict[model, verdict_of(outcome)].add(outcome.sample_id)
            for facet in outcome.facets:
                by_slice[facet].add(outcome.sample_id)
    lots = {name: blake2s(name.encode()).digest() for names in by_verdict.values() for name in names}
    seen: set[str] = set()

    def unseen(names: set[str]) -> Iterator[str]:
        for name in sorted(names, key=lots.__getitem__):  # by lot: the first ids are no fair sample
            if name not in seen:
                seen.add(name)
                yield name

    rounds = zip_longest(*map(unseen, [*by_verdict.values(), *by_slice.values()]))
    return (name for name in chain.from_iterable(rounds) if name is not None)
