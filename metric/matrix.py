"""The words that the parser and the scorer share."""

from enum import StrEnum, auto

Matrix = list[list[float | None]]  # None: an unread cell in a prediction, a gap in a truth
Shape = tuple[int, int]  # rows, columns


class Status(StrEnum):
    """What became of one question."""

    OK = auto()
    NO_ANSWER = auto()
    WRONG_SHAPE = auto()
    TRUNCATED = auto()
    REFUSED = auto()
    REQUEST_FAILED = auto()
    MISSING = auto()

    @property
    def answered(self) -> bool:
        """False where we never heard from the model, which makes a report incomplete."""
        return self not in (Status.REQUEST_FAILED, Status.MISSING)


def shape_of(matrix: Matrix) -> Shape:
    return len(matrix), len(matrix[0])


def fits(matrix: Matrix, shape: Shape) -> bool:
    rows, columns = shape
    return len(matrix) == rows and all(len(row) == columns for row in matrix)
