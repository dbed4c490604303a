from itertools import combinations, pairwise

import pytest

from _chartbench.generator.core.sampling import styles
from _chartbench.generator.drawing.colors import RAMPS, distance, ramp_color, ramp_steps


def test_distance_is_cie76():
    assert distance("#000000", "#ffffff") == pytest.approx(100, abs=0.01)
    # Lab (53.24, 80.09, 67.20) and (32.30, 79.19, -107.86).
    assert distance("#ff0000", "#0000ff") == pytest.approx(176.3, abs=0.1)


@pytest.mark.parametrize("ramp", RAMPS)
def test_a_ramp_has_its_stated_resolution_all_along(ramp):
    colors = [ramp_color(ramp, step / 50) for step in range(51)]
    strides = [distance(*pair) for pair in pairwise(colors)]
    fifths = [sum(strides[start : start + 10]) for start in range(0, 50, 10)]
    assert fifths == pytest.approx([2.3 * ramp_steps(ramp) / 5] * 5, rel=0.05)


@pytest.mark.parametrize(
    ("palettes", "backdrops"),
    [(styles.LIGHT_PALETTES, styles.LIGHT_BACKDROPS), (styles.DARK_PALETTES, styles.DARK_BACKDROPS)],
)
def test_a_palette_s_colours_stand_apart_from_each_other_and_from_the_page(palettes, backdrops):
    greys = {color for backdrop in backdrops for color in (backdrop.plot, backdrop.grid, backdrop.patch)}
    for colors in map(str.split, palettes):
        assert min(distance(*pair) for pair in combinations(colors, 2)) > 25
        assert min(distance(color, grey) for color in colors for grey in greys) > 25
