"""RMS-F1, the relative mapping similarity of DePlot (Liu et al., 2023)."""

from .cells import read_cell
from .labels import text_likeness
from .reasoning import without_reasoning
from .tables import Table

_TEXT_THRESHOLD = 0.5
_NUMBER_THRESHOLD = 0.1

Entry = tuple[str, str]  # "<row label> <column header>", and the cell


def rms_f1(prediction: str, reference: str) -> float:
    """How alike two tables are, from 0 to 1, whatever their order of rows and columns or orientation.

    A table is lines of cells split by `|`: an optional `title | ...` line, a header, and the rows.
    Markdown, HTML and CSV tables are read too. A prediction without a table scores 0, and a reference
    without one is an error.
    """
    true = _entries(Table.from_text(reference))
    if not true:
        raise ValueError(
            f"The reference {reference!r:.60} is not a table. Give a header and at least one row, "
            "each on a line of its own, with | between the cells."
        )
    predicted = Table.from_text(without_reasoning(prediction or ""))
    return max(entries_f1(_entries(layout), true) for layout in (predicted, predicted.transposed()))


def _entries(table: Table) -> list[Entry]:
    header, *body = table.lines or [[]]
    cells = [
        (f"{line[0]} {column}".lower(), cell)
        for line in body
        for column, cell in zip(header[1:], line[1:], strict=False)
        if cell
    ]
    return [("title", table.title), *cells] if table.title and cells else cells


def entries_f1(predicted: list[Entry], true: list[Entry]) -> float:
    from scipy.optimize import linear_sum_assignment  # a third of a second, which most scoring never needs

    if not predicted:
        return 0.0
    keys = [[_text_similarity(key, other) for other, _ in predicted] for key, _ in true]
    total: float = sum(
        keys[row][column] * _value_similarity(predicted[column][1], true[row][1])
        for row, column in zip(*linear_sum_assignment(keys, maximize=True), strict=True)
    )
    return 2 * total / (len(predicted) + len(true))  # the harmonic mean of precision and recall


def _text_similarity(first: str, second: str) -> float:
    likeness = text_likeness(first, second)
    return likeness if likeness > _TEXT_THRESHOLD else 0.0


def _value_similarity(predicted: str, true: str) -> float:
    read, number = read_cell(predicted), read_cell(true)
    if read is None or number is None:
        return _text_similarity(predicted.lower(), true.lower()) if read is number else 0.0
    if number == 0:
        return float(read == 0)
    error = abs(read - number) / abs(number)
    return 1 - error if error < _NUMBER_THRESHOLD else 0.0
