"""The blind floor: what a guess scores that sees a chart's axes and none of its marks."""

from _chartbench.dataset.row import Row
from _chartbench.dataset.suites import suite_of
from _chartbench.metric.matrix import Matrix


def blind_guess(row: Row) -> Matrix | None:
    """Each suite has its own guess. None where the axes are unknown."""
    return suite_of(row).floor(row)
