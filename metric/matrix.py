"""The types that the parser and the scorer share."""

from collections.abc import Sequence
from enum import StrEnum, auto
from typing import NamedTuple

Matrix = list[list[float | None]]  # None: an unread cell in a prediction, a gap in a truth
Margins = Sequence[Sequence[float | None]]  # the largest absolute error of each cell
Shape = tuple[int, int]  # rows, columns


class Names(NamedTuple):
    """The names of a matrix's rows and columns."""

    series: Sequence[str]
    categories: Sequence[str]


class Status(StrEnum):
    """The result of asking one question."""

    OK = auto()
    NO_ANSWER = auto()
    WRONG_SHAPE = auto()
    TRUNCATED = auto()
    REFUSED = auto()
    REQUEST_FAILED = auto()
    MISSING = auto()

    @property
    def answered(self) -> bool:
        """False where the model gave no reply, which makes a report incomplete."""
        return self not in (Status.REQUEST_FAILED, Status.MISSING)


def shape_of(matrix: Matrix) -> Shape:
    return len(matrix), len(matrix[0])


def fits(matrix: Matrix, shape: Shape) -> bool:
    rows, columns = shape
    return len(matrix) == rows and all(len(row) == columns for row in matrix)
