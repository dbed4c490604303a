from statistics import fmean

import pytest

from _chartbench.dataset.geometry import Axis, AxisKind, Geometry
from _chartbench.dataset.row import Row
from _chartbench.dataset.taxonomy import ChallengeLevel, Scale, Split
from _chartbench.generator.core.floor import FRACTIONS_FILE, blind_guess, fit_fractions
from _chartbench.generator.core.recipe import CHART_TYPES, CoreRecipe
from _chartbench.generator.samples import make_rows
from _chartbench.io.records import read_json
from _chartbench.metric.scoring import score_chart


def chart(values, *ends):
    axes = [
        Axis(kind=AxisKind.Y, scale=scale, low=low, high=high, point_low=(0, 9), point_high=(0, 0))
        for scale, low, high in ends
    ]
    geometry = Geometry(anchors=[], resolution=[], colors=[], axes=axes, axis_of=list(range(len(axes))))
    return Row(sample_id="a", chart_type="ours", values=values, geometry=geometry)


def floor_of(recipe, count):
    rows = [row for index in range(count) for row in make_rows(recipe, Split.TEST, index)]
    return fmean(score_chart(blind_guess(row), row.values, 0.05).score for row in rows)


def test_a_type_without_a_fitted_fraction_gets_the_middle_of_each_axis():
    row = chart([[1, 2], [3, 4]], (Scale.LINEAR, 20, 60), (Scale.LOG, 1, 100))
    assert blind_guess(row) == [[40, 40], [10, 10]]


def test_there_is_no_floor_without_geometry():
    assert blind_guess(Row(sample_id="a", values=[[1]])) is None


def test_the_fit_finds_the_fraction_that_most_values_lie_at():
    assert fit_fractions([chart([[10, 10, 80]], (Scale.LINEAR, 0, 100))]) == {"ours": 0.1}


def test_every_chart_type_has_a_fitted_fraction():
    assert set(read_json(FRACTIONS_FILE, dict[str, float])) == set(CHART_TYPES)


@pytest.mark.slow
@pytest.mark.parametrize("level", ChallengeLevel)
def test_guessing_earns_few_points(level):
    assert 0.03 < floor_of(CoreRecipe(challenge_level=level), 108) <= 0.15
    assert floor_of(CoreRecipe(challenge_level=level, require_tag="truncated_axis"), 72) <= 0.25
