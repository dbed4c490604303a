"""The diagnosis of a wrong chart: simulate each known mistake on the truth, and pick the best fit."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from _chartbench.analysis.read.mistakes import Case, Misreader, Mistake, possible_mistakes
from _chartbench.analysis.read.rule import Cells, Misreading, Rule
from _chartbench.dataset.row import Row
from _chartbench.metric.matrix import Matrix, shape_of
from _chartbench.metric.scoring import is_right

_CAP = 20  # in multiples of the rule's `fit`: no cell's error counts for more
_OUTLIER_SHARE = 0.2  # of a series' cells may be further off
_MAJORITY = 0.6  # of the wrong cells must be explained
_MIN_CELLS = 2  # with fewer, a series too often fits by chance
_WRONG_MARK_SHARE = 0.8
_WRONG_MARK_MIN_CELLS = 4

# Mistakes that can give the same values. Where both fit, the first is the likelier cause.
_PRECEDENCE = (
    (Mistake.WRONG_AXIS, Mistake.SCALE),
    (Mistake.MISSED_MULTIPLIER, Mistake.SCALE),
    (Mistake.MISSED_MULTIPLIER, Mistake.WRONG_AXIS),
    (Mistake.MISSED_OFFSET, Mistake.ZERO_BASELINE),
)
# Mistakes that only some suites can show, with the column that each needs.
_NEEDED_COLUMNS = {
    Mistake.WRONG_MARK: "other_marks",
    Mistake.MISSED_MULTIPLIER: "axis_multipliers",
    Mistake.MISSED_OFFSET: "axis_offsets",
}


class _Fit(NamedTuple):
    """How well a mistake fits a reading. Fits are compared as tuples, and greater is better."""

    explained: int  # wrong cells
    gain: float  # how much nearer the reading is to the mistake than to the truth, summed over cells


_NO_FIT = _Fit(0, 0.0)


def diagnose(row: Row, read: Matrix, errors: Sequence[float], rule: Rule) -> Mistake:
    """The mistake in a wrong reading of the right shape. `errors` are in the rule's unit."""
    if _is_wrong_mark(row, read):
        return Mistake.WRONG_MARK
    case, fits = _case(row, read, errors, rule), {}
    for mistake, misreader in possible_mistakes(case):
        with suppress(OverflowError):  # a value far outside its axis, carried over to a log axis
            if (fit := _fit_chart(case, misreader)).explained:
                fits[mistake] = fit
    if not fits:
        return Mistake.UNEXPLAINED
    for specific, general in _PRECEDENCE:
        if fits.get(specific, _NO_FIT).explained >= fits.get(general, _NO_FIT).explained:
            fits.pop(general, None)
    return max(fits, key=fits.__getitem__)


def diagnose_shape(row: Row, misfit: Matrix | None, rule: Rule) -> Mistake:
    """The mistake in a reply of the wrong shape."""
    if not misfit or shape_of(misfit)[::-1] != shape_of(row.values):
        return Mistake.UNEXPLAINED
    errors = rule.errors([list(series) for series in zip(*misfit, strict=True)], row.values)
    fitting = sum(is_right(error, rule.fit) for error in errors)
    return Mistake.TRANSPOSED if fitting >= _MAJORITY * len(errors) else Mistake.UNEXPLAINED


def is_looked_for(mistake: Mistake, rows: Iterable[Row]) -> bool:
    """Whether any of the rows has what it takes to diagnose a mistake."""
    return mistake not in _NEEDED_COLUMNS or any(_evidence(row, mistake) for row in rows)


def _evidence(row: Row, mistake: Mistake) -> Sequence[Any]:
    return getattr(row, _NEEDED_COLUMNS[mistake], ())


def _is_wrong_mark(row: Row, read: Matrix) -> bool:
    """Whether one offset or one other line explains most cells, and more than the truth does.

    A cell that has no mark at the offset, as at a chart's edge, counts neither way.
    """
    if not (margins := row.margins):
        return False

    def matches(marks: Matrix) -> list[bool]:
        return [
            cell is not None and abs(cell - mark) <= margin
            for series in zip(read, marks, margins, strict=True)
            for cell, mark, margin in zip(*series, strict=True)
            if mark is not None
        ]

    needed = max(_WRONG_MARK_MIN_CELLS, sum(matches(row.values)) + 1)
    others = (each.values for each in _evidence(row, Mistake.WRONG_MARK))
    candidates = (matches(marks) for marks in others if shape_of(marks) == shape_of(read))
    return any(sum(found) >= max(needed, _WRONG_MARK_SHARE * len(found)) for found in candidates)


def _case(row: Row, read: Matrix, errors: Sequence[float], rule: Rule) -> Case:
    scored, limit = iter(errors), rule.limit
    by_series = [[math.nan if true is None else next(scored) for true in series] for series in row.values]
    counts = [sum([_is_misread(error, limit) for error in series]) for series in by_series]
    wrong = {series: count for series, count in enumerate(counts) if count}
    notation = _evidence(row, Mistake.MISSED_MULTIPLIER), _evidence(row, Mistake.MISSED_OFFSET)
    return Case(_with_nan(row.values), _with_nan(read), by_series, rule, wrong, row.geometry, *notation)


def _is_misread(error: float, limit: float) -> bool:
    """An unread cell, whose error is NaN, is scored as wrong, but is no evidence for any mistake."""
    return not (is_right(error, limit) or math.isnan(error))


def _with_nan(matrix: Matrix) -> list[Cells]:
    return [[math.nan if cell is None else cell for cell in series] for series in matrix]


def _fit_chart(case: Case, misreader: Misreader) -> _Fit:
    explained, unexplained, gain = 0, 0, 0.0
    max_unexplained = (1 - _MAJORITY) * sum(case.wrong.values())
    for series, count in case.wrong.items():
        best = _NO_FIT
        simulate = partial(_simulate, misreader, case, series)
        for simulated in case.rule.misreadings(simulate, case.truth, series):
            best = max(best, _fit_series(simulated, case.read[series], case.errors[series], case.rule))
        explained += best.explained
        unexplained += count - best.explained
        gain += best.gain
        if unexplained > max_unexplained:
            return _NO_FIT
    return _Fit(explained, gain)


def _simulate(
    misreader: Misreader, case: Case, series: int, truth: Sequence[Cells]
) -> Iterable[Iterable[float]]:
    return misreader(case if truth is case.truth else replace(case, truth=truth), series)


def _fit_series(simulated: Misreading, read: Cells, errors: Cells, rule: Rule) -> _Fit:
    """Most cells must fit the mistake, and the total residual must be under half the total error."""
    outliers, fit, cap = int(_OUTLIER_SHARE * len(read)), rule.fit, _CAP * rule.fit
    compared = explained = 0
    from_mistake = from_truth = 0.0
    for (expected, unit), cell, error in zip(simulated, read, errors, strict=True):
        if math.isnan(error):
            continue
        if math.isnan(expected):  # the cell at the end of a shift, which may hold anything
            explained += _is_misread(error, rule.limit)
            continue
        residual = abs(cell - expected) / (unit or abs(expected) or 1.0)
        if residual > fit:
            if (outliers := outliers - 1) < 0:
                return _NO_FIT
        elif residual < error and _is_misread(error, rule.limit):
            explained += 1
        compared += 1
        from_mistake += residual if residual < cap else cap  # three times as fast as `min`
        from_truth += error if error < cap else cap
    if compared < min(_MIN_CELLS, len(read)) or 2 * from_mistake >= from_truth:
        return _NO_FIT
    return _Fit(explained, from_truth - from_mistake)
