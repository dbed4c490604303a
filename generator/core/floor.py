"""The blind guess of `core`: a fixed fraction of the axis, fitted for each chart type."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec

from _chartbench.dataset.geometry import Geometry
from _chartbench.dataset.row import Row
from _chartbench.metric.matrix import Matrix
from _chartbench.metric.scoring import DEFAULT_TOLERANCE, score_chart

FRACTIONS_FILE = Path(__file__).with_name("floor_fractions.json")  # written by benchmarks/fit_floor.py

_CANDIDATES = [step / 100 for step in range(1, 100)]
_UNFITTED = 0.5  # for a chart type of the user's own


def blind_guess(row: Row) -> Matrix | None:
    """One fixed fraction of the axis for every value. None where the axes are unknown."""
    if row.geometry is None:
        return None
    return _guess(row, row.geometry, _fractions().get(row.chart_type or "", _UNFITTED))


def fit_fractions(rows: Iterable[Row]) -> dict[str, float]:
    """For each chart type, the fraction that scores best on these rows."""
    totals: dict[str, dict[float, float]] = defaultdict(lambda: dict.fromkeys(_CANDIDATES, 0.0))
    for row in rows:
        if row.geometry and row.chart_type:
            for fraction in _CANDIDATES:
                guess = _guess(row, row.geometry, fraction)
                totals[row.chart_type][fraction] += score_chart(guess, row.values, DEFAULT_TOLERANCE).score
    return {chart_type: max(scores, key=scores.__getitem__) for chart_type, scores in totals.items()}


def _guess(row: Row, geometry: Geometry, fraction: float) -> Matrix:
    columns = len(row.values[0])
    return [[geometry.axes[axis].value_at(fraction)] * columns for axis in geometry.axis_of]


@cache
def _fractions() -> dict[str, float]:
    return msgspec.json.decode(FRACTIONS_FILE.read_bytes(), type=dict[str, float])
