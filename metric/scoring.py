"""From matrices to SPR, NRA, OA and ARE. The metric card states the definitions."""

import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

from .cells import read_truth
from .matrix import Matrix, shape_of
from .parse import read_prediction

DEFAULT_TOLERANCE = 0.05

UNREAD = math.nan  # the error of an unread cell: right at no tolerance, and 1 in a mean
_ROUNDING = 1e-12  # lets 1.05 be within 5% of 1, which in floats it is not
_LARGEST_ERROR = 1e200  # keeps the mean of absurd readings finite


class ChartScore(NamedTuple):
    parsed: bool
    score: float  # the share of right cells
    error: float | None = None  # the mean cell error, each capped at 1
    uncapped_error: float | None = None


def score(
    predictions: Iterable[object], references: Iterable[object], tolerance: float = DEFAULT_TOLERANCE
) -> dict[str, Any]:
    """Score raw replies, matrices or None against the true matrices, in the same order.

    Gives `spr`, `nra`, `oa`, `are`, `are_uncapped`, `chart_accuracy` and `n`.
    """
    check_tolerance(tolerance)
    scores = []
    for prediction, truth in paired(predictions, references):
        scores.append(score_chart(read_prediction(prediction, shape_of(truth)).values, truth, tolerance))
    return aggregate(scores)


def paired(predictions: Iterable[object], references: Iterable[object]) -> list[tuple[object, Matrix]]:
    """Each prediction with its checked truth."""
    for name, given in (("predictions", predictions), ("references", references)):
        if isinstance(given, str | Mapping) or not hasattr(given, "__iter__"):
            raise ValueError(f"{name} must be a list with an entry for each chart, not {given!r:.40}")
    predictions, references = list(predictions), list(references)
    if len(predictions) != len(references):
        raise ValueError(
            f"There are {len(predictions)} predictions for {len(references)} references. "
            "Give None for a chart without an answer."
        )
    pairs = []
    for index, (prediction, reference) in enumerate(zip(predictions, references, strict=True)):
        try:
            pairs.append((prediction, read_truth(reference)))
        except ValueError as error:
            raise ValueError(f"references[{index}]: {error}") from None
    return pairs


def check_tolerance(tolerance: object) -> None:
    if isinstance(tolerance, bool) or not (isinstance(tolerance, Real) and 0 <= float(tolerance) < math.inf):
        raise ValueError(f"The tolerance must be a fraction of 0 or more, such as 0.05, not {tolerance!r}.")


def cell_errors(prediction: Matrix, truth: Matrix) -> list[float]:
    """The relative error of each cell that has a truth, row by row; UNREAD where nothing was read."""
    return [
        UNREAD if read is None else abs(read - true) / (abs(true) or _magnitude(truth))
        for read_row, true_row in zip(prediction, truth, strict=True)
        for read, true in zip(read_row, true_row, strict=True)
        if true is not None
    ]


def _magnitude(truth: Matrix) -> float:
    return max((abs(true) for row in truth for true in row if true), default=1.0)


def is_right(error: float, tolerance: float) -> bool:
    return error <= tolerance + _ROUNDING


def score_chart(prediction: Matrix | None, truth: Matrix, tolerance: float) -> ChartScore:
    if prediction is None:
        return ChartScore(parsed=False, score=0.0)
    return score_errors(cell_errors(prediction, truth), tolerance)


def score_errors(errors: Sequence[float], tolerance: float) -> ChartScore:
    right, capped, uncapped = 0, 0.0, 0.0
    for error in errors:
        right += is_right(error, tolerance)
        capped += error if error < 1 else 1.0
        uncapped += 1.0 if math.isnan(error) else error
    cells = len(errors)
    return ChartScore(True, right / cells, capped / cells, min(uncapped / cells, _LARGEST_ERROR))


def aggregate(scores: Sequence[ChartScore]) -> dict[str, Any]:
    if not scores:
        raise ValueError("There are no charts to score.")
    parsed = [chart for chart in scores if chart.parsed]
    return {
        "spr": len(parsed) / len(scores),
        "nra": _mean([chart.score for chart in parsed]),
        "oa": _mean([chart.score for chart in scores]),
        "are": _mean([chart.error for chart in parsed if chart.error is not None]),
        "are_uncapped": _mean([chart.uncapped_error for chart in parsed if chart.uncapped_error is not None]),
        "chart_accuracy": sum(chart.score == 1 for chart in scores) / len(scores),
        "n": len(scores),
    }


def _mean(values: Sequence[float]) -> float | None:
    return math.fsum(values) / len(values) if values else None
