"""Small charts and outcomes, written out in full."""

import json

from _chartbench.analysis.outcome import Outcome
from _chartbench.analysis.read.outcome import Prediction, chart_outcome
from _chartbench.dataset.geometry import Axis, AxisKind, Geometry
from _chartbench.dataset.row import Row
from _chartbench.dataset.taxonomy import Scale
from _chartbench.metric.matrix import Status


def axis(low, high, scale=Scale.LINEAR):
    return Axis(kind=AxisKind.Y, scale=scale, low=low, high=high, point_low=(0, 500), point_high=(0, 0))


def chart(values, *axes, sample_id="a", **fields):
    """With several axes, each series has its own."""
    geometry = Geometry(
        anchors=[[(0, 0)] * len(series) for series in values],
        resolution=[[0.1] * len(series) for series in values],
        colors=["#000000"] * len(values),
        axes=list(axes),
        axis_of=[min(series, len(axes) - 1) for series in range(len(values))],
    )
    return Row(sample_id=sample_id, values=values, geometry=geometry if axes else None, **fields)


def read(row, values=None, tolerance=None, **fields):
    return chart_outcome(row, Prediction(sample_id=row.sample_id, values=values, **fields), tolerance)


def outcomes(scores, **fields):
    """A score of None is a request that failed."""
    return [
        Outcome(
            sample_id=f"q{number}",
            unit=f"q{number}",
            status=Status.REQUEST_FAILED if score is None else Status.OK,
            score=score or 0.0,
            answer=score,
            **fields,
        )
        for number, score in enumerate(scores)
    ]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
