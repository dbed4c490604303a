"""The scoring rule of a chart, which decides whether a cell is right: a relative tolerance, or margins."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import ClassVar

from _chartbench.dataset.row import Row
from _chartbench.errors import InputError, option
from _chartbench.metric.matrix import Matrix
from _chartbench.metric.scoring import DEFAULT_TOLERANCE, cell_errors, is_right, margin_errors

Cells = Sequence[float]  # NaN stands for a gap, an unread cell, or a cell that a mistake does not determine
Simulation = Callable[[Sequence[Cells]], Iterable[Iterable[float]]]  # truth -> misreadings of one series
# Each cell's value, and the difference that is an error of 1. None stands for the size of that value.
Misreading = Iterable[tuple[float, float | None]]


class Rule(ABC):
    """Measures errors in a unit of its own. A cell is right if its error is at most `limit`."""

    name: ClassVar[str]
    fit: ClassVar[float]  # the largest residual of a cell that fits a mistake, whatever the limit
    curve: ClassVar[tuple[float, ...]]  # the limits of the tolerance curve

    @property
    @abstractmethod
    def limit(self) -> float: ...

    @abstractmethod
    def errors(self, read: Matrix, truth: Matrix) -> list[float]:
        """The error of each cell that has a truth, row by row. NaN where nothing was read."""

    @abstractmethod
    def distance(self, first: float, second: float, row: int, column: int) -> float:
        """The difference of two readings of one cell, neither of which is the truth."""

    @abstractmethod
    def misreadings(self, simulate: Simulation, truth: Sequence[Cells], row: int) -> Iterator[Misreading]:
        """What a mistake makes of one row, and how precisely a reader who makes it can be expected to."""

    def is_right(self, error: float) -> bool:
        return is_right(error, self.limit)


@dataclass(frozen=True, slots=True)
class Tolerance(Rule):
    """Errors are fractions of the true value."""

    tolerance: float

    name = "tolerance"
    fit = DEFAULT_TOLERANCE
    curve = (0.0, 0.005, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.5)

    @property
    def limit(self) -> float:
        return self.tolerance

    def errors(self, read: Matrix, truth: Matrix) -> list[float]:
        return cell_errors(read, truth)

    def distance(self, first: float, second: float, row: int, column: int) -> float:
        return abs(first - second) / (max(abs(first), abs(second)) or 1.0)

    def misreadings(self, simulate: Simulation, truth: Sequence[Cells], row: int) -> Iterator[Misreading]:
        return (zip(values, repeat(None)) for values in simulate(truth))


@dataclass(frozen=True, slots=True)
class Margins(Rule):
    """Errors are multiples of each cell's margin."""

    margins: Sequence[Cells]

    name = "margins"
    fit = 1.0
    curve = (0.0, 0.1, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 10.0)

    @property
    def limit(self) -> float:
        return 1.0

    def errors(self, read: Matrix, truth: Matrix) -> list[float]:
        return margin_errors(read, truth, self.margins)

    def distance(self, first: float, second: float, row: int, column: int) -> float:
        [error] = margin_errors([[first]], [[second]], [[self.margins[row][column]]])
        return error

    def misreadings(self, simulate: Simulation, truth: Sequence[Cells], row: int) -> Iterator[Misreading]:
        """A mistake applies to the margins too: values that are read in thousands have smaller margins.

        It may widen one only up to the default tolerance, or ten times a small value would fit any reading.
        """

        def with_margin(value: float, upper: float, own: float) -> tuple[float, float]:
            return value, min(abs(upper - value) or own, max(own, DEFAULT_TOLERANCE * abs(value)))

        uppers = [list(map(sum, zip(*rows, strict=True))) for rows in zip(truth, self.margins, strict=True)]
        for values, upper in zip(simulate(truth), simulate(uppers), strict=True):
            yield map(with_margin, values, upper, self.margins[row])


def rule_of(row: Row, tolerance: float | None) -> Rule:
    """The row's margins if it has them, and else the tolerance. None is a tolerance that was not given."""
    if row.margins is None:
        return Tolerance(DEFAULT_TOLERANCE if tolerance is None else tolerance)
    if tolerance is not None:
        raise InputError(
            f"{option('tolerance')} does not apply to the suite {row.suite}, whose charts are scored by "
            "their own margins. Leave it out: the report's tolerance curve has multiples of the margin."
        )
    return Margins(row.margins)


def check_one_rule(rows: Iterable[Row], tolerance: float | None) -> None:
    """Refuse rows that would be scored by different rules, since their mean would measure neither."""
    examples = {rule_of(row, None).name: row for row in rows}
    if len(examples) > 1:
        with_margins, without = examples[Margins.name], examples[Tolerance.name]
        raise InputError(
            f"{with_margins.sample_id} (suite {with_margins.suite}) is scored by its margins, and "
            f"{without.sample_id} by a tolerance. One score cannot mix the two: give each suite on its own."
        )
    for row in examples.values():
        rule_of(row, tolerance)
