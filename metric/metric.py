"""ChartBench-E as an `evaluate` module."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import datasets
import evaluate

# evaluate copies only the files that this one imports, so the helpers' helpers are named too.
# It takes a comment at the end of an import for an address.
# ruff: noqa: F401
from .answers import find_answer
from .brackets import find_listings
from .cells import read_cell
from .leads import claim_of
from .loose import as_one_list
from .matrix import shape_of
from .parse import read_prediction
from .reasoning import split_reasoning
from .scoring import DEFAULT_TOLERANCE, paired, score

_DESCRIPTION = "How well a model read the numbers in charts: SPR, NRA, OA and ARE."

_INPUTS = """
Args:
    predictions: for each chart a raw reply, a matrix (series x category) or None.
    references: for each chart the true matrix. A null cell is a gap, and is not scored.
    tolerance: the largest relative error of a right cell. Default 0.05.

Returns:
    spr: parsed charts / all charts.
    nra: the mean share of right cells, over parsed charts.
    oa: the same over all charts, an unparsed one counting 0. The headline.
    are: the mean relative error, each cell's capped at 1, over parsed charts.
    are_uncapped: the same without the cap.
    chart_accuracy: the share of all charts with every cell right.
    n: the number of charts.
"""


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

    def add(self, *, prediction: object = None, reference: object = None, **plural: object) -> None:
        """Add one chart. As elsewhere in evaluate, `predictions` and `references` name the same."""
        prediction, reference = plural.pop("predictions", prediction), plural.pop("references", reference)
        if plural:
            raise ValueError(f"Unknown inputs {sorted(plural)}. Give prediction and reference.")
        self.add_batch(predictions=[prediction], references=[reference])

    def add_batch(self, *, predictions: Iterable[object], references: Iterable[object]) -> None:
        """Add several charts."""
        pairs = paired(predictions, references)
        super().add_batch(
            predictions=[
                json.dumps(read_prediction(given, shape_of(truth)).values) for given, truth in pairs
            ],
            references=[json.dumps(truth) for _, truth in pairs],
        )

    def _compute(
        self, predictions: Sequence[str], references: Sequence[str], tolerance: float = DEFAULT_TOLERANCE
    ) -> dict[str, Any]:
        return score(map(json.loads, predictions), map(json.loads, references), tolerance)
