from dataclasses import replace

import pytest

from _chartbench.dataset.taxonomy import ChartType
from _chartbench.errors import InputError
from _chartbench.generator.core.audit.clues import clues_of
from _chartbench.generator.core.layout.compose import compose, geometry_of


def test_the_clues_stay_the_same_when_the_values_change_places(specs):
    for spec in specs[:18]:
        mirrored = replace(spec, values=tuple(series[::-1] for series in spec.values))
        first, second = geometry_of(compose(spec)), geometry_of(compose(mirrored))
        # A waterfall's running totals, and so its axis, depend on the order of its steps.
        assert clues_of(spec.chart_type, first) == clues_of(spec.chart_type, replace(second, axes=first.axes))


@pytest.mark.parametrize("chart_type", [ChartType.BAR_V, ChartType.BAR_H])
def test_a_slot_does_not_reveal_where_its_mark_ends(rows, chart_type):
    geometry = next(row.geometry for row in rows if row.chart_type == chart_type)
    assert clues_of(chart_type, replace(geometry, slots=geometry.anchors)) == clues_of(chart_type, geometry)


@pytest.mark.parametrize(
    ("chart_type", "change", "complaint"),
    [
        (ChartType.LINE, {"slots": None}, "lacks `slots`"),
        (ChartType.LINE, {"slots": [[(1, 1)]]}, "differ in shape"),
        (ChartType.LINE, {"colors": []}, "a colour for each series"),
        (ChartType.LINE, {"background": "white"}, "#rrggbb"),
        (ChartType.LINE, {"mark_size": 0}, "not positive"),
        (ChartType.BAR_H, {}, "no axis of the kind y"),
        (ChartType.BOX, {}, "cannot have 1 rows"),
    ],
)
def test_geometry_that_cannot_be_followed_is_refused(rows, chart_type, change, complaint):
    geometry = next(row.geometry for row in rows if row.chart_type == "line")
    with pytest.raises(InputError, match=complaint):
        clues_of(chart_type, replace(geometry, **change))
