"""From matrices to SPR, NRA, OA and ARE. The metric card states the definitions."""

import math
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, NamedTuple

from .matrix import Margins, Matrix
from .references import PerChart, Reference, paired

SCORER_VERSION = 2  # raise it whenever a stored reply could score differently


class _Unstated(float):
    """A default that can be told from the same number given by the caller."""


DEFAULT_TOLERANCE = 0.05
UNSTATED_TOLERANCE: float = _Unstated(DEFAULT_TOLERANCE)

UNREAD = math.nan  # the error of an unread cell: right at no tolerance, and 1 in a mean
_ROUNDING = 1e-12  # lets 1.05 be within 5% of 1, which in floats it is not
_LARGEST_ERROR = 1e200  # keeps the mean of absurd readings finite


class ChartScore(NamedTuple):
    parsed: bool
    score: float  # the share of right cells
    error: float | None = None  # the mean cell error, each capped at 1
    uncapped_error: float | None = None


def score(
    predictions: Iterable[object],
    references: Iterable[object],
    tolerance: float = UNSTATED_TOLERANCE,
    *,
    margins: PerChart = None,
    series_names: PerChart = None,
    categories: PerChart = None,
) -> dict[str, Any]:
    """Score raw replies, matrices or None against the true matrices, in the same order.

    Gives `spr`, `nra`, `oa`, `are`, `are_uncapped`, `chart_accuracy` and `n`; with margins, also `rule`.

    Args:
        tolerance: the largest relative error of a right cell.
        margins: for each chart, the largest absolute error of each cell. They replace the tolerance.
        series_names, categories: for each chart its names, by which a labelled reply is placed.
    """
    pairs = paired(predictions, references, margins=margins, series_names=series_names, categories=categories)
    figures = aggregate(score_pairs(pairs, tolerance))
    has_margins = [bool(chart.margins) for _, chart in pairs]
    return {**figures, "rule": "margins" if all(has_margins) else "mixed"} if any(has_margins) else figures


def score_pairs(pairs: Sequence[tuple[object, Reference]], tolerance: float) -> list[ChartScore]:
    check_tolerance(tolerance)
    if tolerance is not UNSTATED_TOLERANCE and any(chart.margins for _, chart in pairs):
        raise ValueError("Charts with margins are scored by them, and take no tolerance. Leave it out.")
    return [score_chart(chart.read(given), chart.values, tolerance, chart.margins) for given, chart in pairs]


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


def margin_errors(prediction: Matrix, truth: Matrix, margins: Margins) -> list[float]:
    """Like `cell_errors`, but in multiples of each cell's margin. A cell is right at 1 or less."""
    return [
        UNREAD if read is None else max(abs(read - true) - _rounding(true, margin), 0.0) / margin
        for rows in zip(prediction, truth, margins, strict=True)
        for read, true, margin in zip(*rows, strict=True)
        if true is not None and margin is not None
    ]


def _rounding(true: float, margin: float) -> float:
    """The most by which floats can misstate a difference of one margin. It matters on offset axes."""
    return 2 * math.ulp(abs(true) + margin)


def score_chart(
    prediction: Matrix | None, truth: Matrix, tolerance: float, margins: Margins | None = None
) -> ChartScore:
    """Margins, where a chart has them, decide which cells are right. The errors stay relative."""
    if prediction is None:
        return ChartScore(parsed=False, score=0.0)
    scored = score_errors(cell_errors(prediction, truth), tolerance)
    if margins is None:
        return scored
    return scored._replace(score=score_errors(margin_errors(prediction, truth, margins), 1.0).score)


def score_errors(errors: Sequence[float], tolerance: float) -> ChartScore:
    right, capped, uncapped, limit = 0, 0.0, 0.0, tolerance + _ROUNDING
    for error in errors:
        right += error <= limit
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
