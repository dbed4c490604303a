"""The part of `report.json` that every task shares: means with intervals, overall and by slice."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from _chartbench.analysis.outcome import Facet, Outcome
from _chartbench.analysis.stats.intervals import Codes, Floats, cluster_codes, wilson_interval
from _chartbench.metric.matrix import Status
from _chartbench.metric.scoring import SCORER_VERSION

FORMAT_VERSION = 1  # of reports, slice reports, stability files and comparisons

Slices = dict[str, dict[str, dict[str, Any]]]  # dimension -> value -> figures

_STATUS_CODES = {status: code for code, status in enumerate(Status)}


def summarize(outcomes: Sequence[Outcome], *, task: str, headline: str) -> dict[str, Any]:
    """The summary of one repeat, or of several together. `headline` is the key of the mean score."""
    columns = _Columns.of(outcomes, headline)
    return {
        "task": task,
        **header(outcomes, headline),
        **columns.figures(),
        "slices": columns.by_slice(slice_indices(outcomes)),
    }


def header(outcomes: Sequence[Outcome], headline: str) -> dict[str, Any]:
    """Header fields shared by all score files."""
    return {
        "format_version": FORMAT_VERSION,
        "scorer_version": SCORER_VERSION,
        "headline": headline,
        **(outcomes[0].rule_keys() if outcomes else {}),
        "mock": any(outcome.mock for outcome in outcomes),
        "complete": all(outcome.complete for outcome in outcomes),
        "lower_bound": any(outcome.undecided for outcome in outcomes),
    }


def overall_figures(outcomes: Sequence[Outcome], headline: str) -> dict[str, Any]:
    """The mean and interval of each measure, with the floor and the counts of statuses."""
    return _Columns.of(outcomes, headline).figures()


def slice_figures(outcomes: Sequence[Outcome], headline: str) -> Slices:
    """The `overall_figures` of each slice."""
    return _Columns.of(outcomes, headline).by_slice(slice_indices(outcomes))


def slice_indices(outcomes: Sequence[Outcome]) -> dict[Facet, Codes]:
    """The indices of each slice's outcomes. Dimensions come in order of appearance, and values sorted."""
    indices: dict[Facet, list[int]] = defaultdict(list)
    for index, outcome in enumerate(outcomes):
        for facet in outcome.facets:
            indices[facet].append(index)
    dimensions = list(dict.fromkeys(dimension for dimension, _ in indices))
    facets = sorted(indices, key=lambda facet: (dimensions.index(facet[0]), facet[1]))
    return {facet: np.array(indices[facet], dtype=np.intp) for facet in facets}


@dataclass(frozen=True, slots=True, kw_only=True)
class _Columns:
    """Outcomes as arrays, which makes slicing fast. A measure or floor that does not apply is NaN."""

    measures: dict[str, Floats]  # the headline first
    floors: Floats
    samples: Codes
    units: Codes
    statuses: Codes
    complete: NDArray[np.bool_]

    @classmethod
    def of(cls, outcomes: Sequence[Outcome], headline: str) -> Self:
        secondary = [outcome.measures() for outcome in outcomes]
        columns = {headline: [None if outcome.unjudged else outcome.score for outcome in outcomes]}
        names = dict.fromkeys(chain.from_iterable(secondary))
        columns |= {name: [each.get(name) for each in secondary] for name in names}
        return cls(
            measures={name: np.array(column, dtype=float) for name, column in columns.items()},
            floors=np.array([outcome.floor for outcome in outcomes], dtype=float),
            samples=cluster_codes(outcome.sample_id for outcome in outcomes),
            units=cluster_codes(outcome.unit for outcome in outcomes),
            statuses=np.array([_STATUS_CODES[outcome.status] for outcome in outcomes], dtype=np.intp),
            complete=np.array([outcome.complete for outcome in outcomes], dtype=bool),
        )

    def by_slice(self, indices: dict[Facet, Codes]) -> Slices:
        slices: Slices = {}
        for (dimension, value), members in indices.items():
            slices.setdefault(dimension, {})[value] = self.figures(members)
        return slices

    def figures(self, members: Codes | slice = slice(None)) -> dict[str, Any]:
        units, floors = self.units[members], self.floors[members]
        means, intervals = {}, {}
        for name, column in self.measures.items():
            values = column[members]
            known = ~np.isnan(values)
            means[name] = float(values[known].mean()) if known.any() else None
            intervals[name] = wilson_interval(values[known], units[known]) if known.any() else None
        counts = dict(zip(Status, np.bincount(self.statuses[members], minlength=len(Status)), strict=True))
        replies = sum(count for status, count in counts.items() if status.answered)
        return {
            **means,
            "n": int(np.count_nonzero(np.bincount(self.samples[members]))),
            "intervals": intervals,
            "floor": float(floors.mean()) if len(floors) and not np.isnan(floors).any() else None,
            "complete": bool(self.complete[members].all()),
            "status_counts": {status.value: int(count) for status, count in counts.items()},
            "truncated_share": float(counts[Status.TRUNCATED] / replies) if replies else None,
        }
