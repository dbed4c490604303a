"""The named mistakes, each with a function that simulates it on one series of a chart."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import accumulate

from _chartbench.analysis import outcome
from _chartbench.analysis.read.rule import Cells, Rule
from _chartbench.dataset.geometry import Axis, Geometry
from _chartbench.dataset.taxonomy import Scale


class Mistake(StrEnum):
    SCALE = auto()
    CUMULATIVE = auto()
    SERIES_SWAPPED = auto()
    SHIFTED = auto()
    SIGN = auto()
    LOG_AS_LINEAR = auto()
    ZERO_BASELINE = auto()
    WRONG_AXIS = auto()
    TRANSPOSED = auto()
    WRONG_MARK = auto()
    MISSED_MULTIPLIER = auto()
    MISSED_OFFSET = auto()
    UNEXPLAINED = outcome.UNEXPLAINED


MEANINGS = {
    Mistake.SCALE: "values off by a power of ten",
    Mistake.CUMULATIVE: "running totals given for segments",
    Mistake.SERIES_SWAPPED: "one series taken for another",
    Mistake.SHIFTED: "values shifted by one category",
    Mistake.SIGN: "values with the wrong sign",
    Mistake.LOG_AS_LINEAR: "a log axis read as linear",
    Mistake.ZERO_BASELINE: "a truncated axis read as if from zero",
    Mistake.WRONG_AXIS: "a series read on the other axis",
    Mistake.TRANSPOSED: "rows and columns exchanged",
    Mistake.WRONG_MARK: "the values of neighbouring marks, or of another line",
    Mistake.MISSED_MULTIPLIER: "tick labels copied without the axis's multiplier",
    Mistake.MISSED_OFFSET: "tick labels copied without the axis's offset",
    Mistake.UNEXPLAINED: "no single mistake fits",
}

_GROSS_ERROR = 0.8  # a tenth of the true value is 0.9 off, and its opposite 2


@dataclass(frozen=True, slots=True)
class Case:
    """A wrongly read chart, as the simulations need it."""

    truth: Sequence[Cells]
    read: Sequence[Cells]
    errors: Sequence[Cells]  # in the rule's unit
    rule: Rule
    wrong: dict[int, int]  # the number of wrong cells, for each series that has any
    geometry: Geometry | None
    # For each axis, if the row's suite has them: a value is its tick label, times the one, plus the other.
    multipliers: Sequence[float] = ()
    offsets: Sequence[float] = ()

    def axis(self, series: int) -> Axis | None:
        geometry = self.geometry
        return geometry.axes[geometry.axis_of[series]] if geometry else None

    def notation(self, series: int) -> tuple[float, float]:
        """The multiplier and the offset of a series' axis."""
        notations = dict(enumerate(zip(self.multipliers, self.offsets, strict=False)))
        return notations.get(self.geometry.axis_of[series] if self.geometry else 0, (1.0, 0.0))


Misreader = Callable[[Case, int], Iterator[Iterable[float]]]  # each way to make one mistake in a series


def possible_mistakes(case: Case) -> Iterator[tuple[Mistake, Misreader]]:
    """The mistakes that can occur on this chart. Trying only these halves the time of a diagnosis."""
    cells = (cell for row in case.wrong for cell in zip(case.truth[row], case.read[row], strict=True))
    if any(abs(read - true) > _GROSS_ERROR * abs(true) for true, read in cells):
        yield Mistake.SCALE, _scale
        yield Mistake.SIGN, _sign
    if any(multiplier != 1 for multiplier in case.multipliers):
        yield Mistake.MISSED_MULTIPLIER, _missed_multiplier
    if any(case.offsets):
        yield Mistake.MISSED_OFFSET, _missed_offset
    axes = case.geometry.axes if case.geometry else []
    if len(axes) > 1:
        yield Mistake.WRONG_AXIS, _wrong_axis
    if any(axis.scale is Scale.LOG for axis in axes):
        yield Mistake.LOG_AS_LINEAR, _log_as_linear
    if any(map(_is_truncated, axes)):
        yield Mistake.ZERO_BASELINE, _zero_baseline
    yield Mistake.CUMULATIVE, _cumulative
    if len(case.truth) > 1:
        yield Mistake.TRANSPOSED, _transposed
        yield Mistake.SERIES_SWAPPED, _series_swapped
    if len(case.truth[0]) > 2:
        yield Mistake.SHIFTED, _shifted


def _scale(case: Case, series: int) -> Iterator[Iterable[float]]:
    yield map(_at_nearest_power, case.truth[series], case.read[series])


def _at_nearest_power(true: float, read: float) -> float:
    ratio = read / true if true else math.nan
    return true * 10.0 ** round(math.log10(ratio)) if 1e-15 < ratio < 1e15 else true


def _missed_multiplier(case: Case, series: int) -> Iterator[Iterable[float]]:
    multiplier, offset = case.notation(series)
    if multiplier not in (0, 1):
        printed = [(value - offset) / multiplier for value in case.truth[series]]
        yield printed
        if offset:
            yield (value + offset for value in printed)


def _missed_offset(case: Case, series: int) -> Iterator[Iterable[float]]:
    _, offset = case.notation(series)
    if offset:
        yield (value - offset for value in case.truth[series])


def _sign(case: Case, series: int) -> Iterator[Iterable[float]]:
    yield map(math.copysign, case.truth[series], case.read[series])


def _cumulative(case: Case, series: int) -> Iterator[Iterable[float]]:
    yield accumulate(case.truth[series])  # the steps of a waterfall, or the slices of a pie
    for stack in (case.truth[: series + 1], case.truth[series:]):
        if len(stack) > 1:
            yield map(sum, zip(*stack, strict=True))


def _series_swapped(case: Case, series: int) -> Iterator[Iterable[float]]:
    return (case.truth[other] for other in case.wrong if other != series)


def _shifted(case: Case, series: int) -> Iterator[Iterable[float]]:
    truth = case.truth[series]
    yield [*truth[1:], math.nan]
    yield [math.nan, *truth[:-1]]


def _transposed(case: Case, series: int) -> Iterator[Iterable[float]]:
    """The values column by column, reshaped to the shape that was asked for."""
    rows, columns = len(case.truth), len(case.truth[0])
    indices = range(series * columns, (series + 1) * columns)
    yield (case.truth[index % rows][index // rows] for index in indices)


def _log_as_linear(case: Case, series: int) -> Iterator[Iterable[float]]:
    axis = case.axis(series)
    if axis and axis.scale is Scale.LOG:
        truth = case.truth[series]
        yield (axis.low + _fraction(axis, value) * (axis.high - axis.low) for value in truth)
        yield map(_linear_within_decade, truth)


def _linear_within_decade(value: float) -> float:
    decade, fraction = divmod(math.log10(value) if value > 0 else math.nan, 1)
    return math.pow(10, decade) * (1 + 9 * fraction)


def _zero_baseline(case: Case, series: int) -> Iterator[Iterable[float]]:
    axis = case.axis(series)
    if axis and _is_truncated(axis):
        near, far = sorted((axis.low, axis.high), key=abs)
        lengths = [value - near for value in case.truth[series]]
        yield (length * far / (far - near) for length in lengths)  # the axis stretched to start at zero
        yield lengths  # the axis shifted to start at zero


def _wrong_axis(case: Case, series: int) -> Iterator[Iterable[float]]:
    if case.geometry and (own := case.axis(series)):
        for other in case.geometry.axes:
            if other is not own:
                yield [other.value_at(_fraction(own, value)) for value in case.truth[series]]


def _is_truncated(axis: Axis) -> bool:
    return axis.scale is Scale.LINEAR and axis.low * axis.high > 0


def _fraction(axis: Axis, value: float) -> float:
    return axis.fraction_of(value) if value > 0 or axis.scale is Scale.LINEAR else math.nan
