"""ChartBench-E as an `evaluate` module."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import datasets
import evaluate

# evaluate copies only the files that this one imports, so the helpers' helpers are named too.
# It takes a comment at the end of an import for an address.
# ruff: noqa: F401
from .brackets import find_listings
from .candidates import find_answer
from .cells import read_cell
from .labelled import find_blocks
from .loose import as_one_list
from .markup import plain_text
from .matrix import shape_of
from .parse import read_prediction
from .placing import place
from .reasoning import split_reasoning
from .references import PerChart, paired
from .roles import role_of
from .scoring import UNSTATED_TOLERANCE, score
from .tables import find_tables

_DESCRIPTION = "How well a model read the numbers in charts: SPR, NRA, OA and ARE."

_INPUTS = """
Args:
    predictions: for each chart a raw reply, a matrix (series x category) or None.
    references: for each chart the true matrix. A null cell is a gap, and is not scored.
    tolerance: the largest relative error of a right cell. Default 0.05.
    margins: for each chart the largest absolute error of each cell, in place of the tolerance.
    series_names, categories: for each chart its names, by which a labelled reply is placed.

Returns:
    spr: parsed charts / all charts.
    nra: the mean share of right cells, over parsed charts.
    oa: the same over all charts, an unparsed one counting 0. The headline.
    are: the mean relative error, each cell's capped at 1, over parsed charts.
    are_uncapped: the same without the cap.
    chart_accuracy: the share of all charts with every cell right.
    n: the number of charts.
    rule: "margins" if every chart had them, "mixed" if only some did.
"""

_PER_CHART = ("margins", "series_names", "categories")


class ChartBenchE(evaluate.Metric):
    """Arrow has no column that holds text, matrices and None alike, so inputs are stored as JSON."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # Separate processes that share a cache file collide, unless they are the ranks of one job.
        self.keep_in_memory = options.get("keep_in_memory") or self.num_process == 1

    def _info(self) -> Any:
        stored = datasets.Value("large_string")
        return evaluate.MetricInfo(
            description=_DESCRIPTION,
            citation="",
            inputs_description=_INPUTS,
            features=datasets.Features({"predictions": stored, "references": stored}),
            license="Apache-2.0",
        )

    def add(self, *, prediction: object = None, reference: object = None, **inputs: object) -> None:
        """Add one chart. As elsewhere in evaluate, `predictions` and `references` name the same."""
        prediction, reference = inputs.pop("predictions", prediction), inputs.pop("references", reference)
        if unknown := sorted(set(inputs) - set(_PER_CHART)):
            raise ValueError(f"Unknown inputs {unknown}. Give prediction and reference.")
        optional = {name: [value] for name, value in inputs.items()}
        self.add_batch(predictions=[prediction], references=[reference], **optional)

    def add_batch(
        self,
        *,
        predictions: Iterable[object],
        references: Iterable[object],
        margins: PerChart = None,
        series_names: PerChart = None,
        categories: PerChart = None,
    ) -> None:
        """Add several charts."""
        pairs = paired(
            predictions, references, margins=margins, series_names=series_names, categories=categories
        )
        super().add_batch(
            predictions=[json.dumps(chart.read(given)) for given, chart in pairs],
            references=[json.dumps([chart.values, chart.margins]) for _, chart in pairs],
        )

    def compute(self, *, predictions: Any = None, references: Any = None, **options: Any) -> Any:
        """Score the charts that were added, and any that are given here."""
        per_chart = {name: options.pop(name) for name in _PER_CHART if name in options}
        if predictions is not None or references is not None:
            self.add_batch(predictions=predictions, references=references, **per_chart)
        elif per_chart:
            raise ValueError(f"Give {' and '.join(per_chart)} with their charts, to add or add_batch.")
        return super().compute(**options)

    def _compute(
        self, predictions: Sequence[str], references: Sequence[str], tolerance: float = UNSTATED_TOLERANCE
    ) -> dict[str, Any]:
        charts = list(map(json.loads, references))
        values, margins = ([chart[part] for chart in charts] for part in (0, 1))
        return score(map(json.loads, predictions), values, tolerance, margins=margins)
