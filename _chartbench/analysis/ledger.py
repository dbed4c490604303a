"""Outcomes as columns, so that a hundred slices of 20,000 charts take a moment."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from _chartbench.analysis.outcome import Facet, Outcome
from _chartbench.analysis.stats.intervals import Codes, Floats, coded_interval, unit_codes
from _chartbench.metric.matrix import Status

_STATUS_CODES = {status: code for code, status in enumerate(Status)}


@dataclass(frozen=True, slots=True, kw_only=True)
class Ledger:
    """An entry per outcome in each column. NaN stands where a measure or the floor does not apply."""

    measures: dict[str, Floats]  # the headline first
    floors: Floats
    samples: Codes
    units: Codes
    statuses: Codes
    settled: NDArray[np.bool_]

    @classmethod
    def of(cls, outcomes: Sequence[Outcome], headline: str) -> Self:
        further = [outcome.measures() for outcome in outcomes]
        columns = {headline: [None if outcome.unjudged else outcome.score for outcome in outcomes]}
        names = dict.fromkeys(chain.from_iterable(further))
        columns |= {name: [each.get(name) for each in further] for name in names}
        return cls(
            measures={name: np.array(column, dtype=float) for name, column in columns.items()},
            floors=np.array([outcome.floor for outcome in outcomes], dtype=float),
            samples=unit_codes(outcome.sample_id for outcome in outcomes),
            units=unit_codes(outcome.unit for outcome in outcomes),
            statuses=np.array([_STATUS_CODES[outcome.status] for outcome in outcomes], dtype=np.intp),
            settled=np.array([outcome.settled for outcome in outcomes], dtype=bool),
        )

    def figures(self, places: Codes | slice = slice(None)) -> dict[str, Any]:
        """What a report says of the outcomes at these places: the whole, or one slice."""
        units, floors = self.units[places], self.floors[places]
        means, intervals = {}, {}
        for name, column in self.measures.items():
            values = column[places]
            known = ~np.isnan(values)
            means[name] = float(values[known].mean()) if known.any() else None
            intervals[name] = coded_interval(values[known], units[known]) if known.any() else None
        counts = dict(zip(Status, np.bincount(self.statuses[places], minlength=len(Status)), strict=True))
        replies = sum(count for status, count in counts.items() if status.answered)
        return {
            **means,
            "n": int(np.count_nonzero(np.bincount(self.samples[places]))),
            "intervals": intervals,
            "floor": float(floors.mean()) if len(floors) and not np.isnan(floors).any() else None,
            "complete": bool(self.settled[places].all()),
            "status_counts": {status.value: int(count) for status, count in counts.items()},
            "truncated_share": float(counts[Status.TRUNCATED] / replies) if replies else None,
        }


def facet_places(outcomes: Sequence[Outcome]) -> Iterator[tuple[Facet, Codes]]:
    """Each slice with the places of its outcomes: dimensions as they first appear, values sorted."""
    places: dict[Facet, list[int]] = defaultdict(list)
    for place, outcome in enumerate(outcomes):
        for facet in outcome.facets:
            places[facet].append(place)
    dimensions = list(dict.fromkeys(dimension for dimension, _ in places))
    for facet in sorted(places, key=lambda facet: (dimensions.index(facet[0]), facet[1])):
        yield facet, np.array(places[facet], dtype=np.intp)
