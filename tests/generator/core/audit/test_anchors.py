import numpy as np
import pytest

from _chartbench.dataset.taxonomy import ChartType
from _chartbench.generator.core.audit.anchors import anchored_values

pytestmark = pytest.mark.slow


def test_the_anchors_of_a_built_chart_stand_for_its_values(rows):
    for row in rows:
        if row.chart_type != "heatmap":
            errors = np.subtract(anchored_values(ChartType(row.chart_type), row.geometry), row.values)
            assert (abs(errors) < 0.02 * np.array(row.geometry.resolution)).all(), row.chart_type
