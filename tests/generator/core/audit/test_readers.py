"""Most pictures here are drawn with Pillow, so that the readers answer to more than our renderer."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from _chartbench.dataset.geometry import Axis, AxisKind
from _chartbench.dataset.taxonomy import ChartType, Scale
from _chartbench.generator.core.audit.clues import Clues, clues_of
from _chartbench.generator.core.audit.readers import read_values

pytestmark = pytest.mark.slow

DARK, PALE, PURPLE, PATCH = "#1b5e9e", "#8fb8e0", "#8562e0", "#9a9a9a"
SUPERSAMPLING = 4
# A value is its height in pixels above y = 220.
AXIS = Axis(kind=AxisKind.Y, scale=Scale.LINEAR, low=0, high=200, point_low=(10, 220), point_high=(10, 20))


def read(chart_type, colors, *shapes, axis=AXIS):
    """The values at x = 50 of a picture of shapes, each a kind, a colour and corners given as x, value."""
    image = Image.new("RGB", (100 * SUPERSAMPLING, 240 * SUPERSAMPLING), "white")
    for kind, color, (left, low, right, high) in shapes:
        x0, y0, x1, y1 = (SUPERSAMPLING * at for at in (left, 220 - high, right, 220 - low))
        getattr(ImageDraw.Draw(image), kind)((x0, y0, x1 - 1, y1 - 1), color)
    clues = Clues(
        chart_type=chart_type,
        axes=[axis] * len(colors),
        slots=[[(50, 220)]] * len(colors),
        colors=colors,
        fall_color=PURPLE,
        background="#ffffff",
        mark_size=40,
    )
    return [value for (value,) in read_values(np.asarray(image.reduce(SUPERSAMPLING)), clues)]


def bar(color, low, high, reach=20):
    return "rectangle", color, (50 - reach, low, 50 + reach, high)


def marker(color, value):
    return "ellipse", color, (43, value - 7, 57, value + 7)


@pytest.mark.parametrize("height", [80, 80.25, 80.5, 80.75])
def test_a_bars_end_is_found_to_a_tenth_of_a_pixel(height):
    assert read(ChartType.BAR_V, [DARK], bar(DARK, 0, height)) == pytest.approx([height], abs=0.1)


def test_a_height_becomes_a_value_through_a_log_axis():
    axis = replace(AXIS, scale=Scale.LOG, low=1, high=10_000)
    assert read(ChartType.BAR_V, [DARK], bar(DARK, 0, 150), axis=axis) == pytest.approx([1000], rel=0.01)


def test_a_bar_is_read_past_a_patch_that_hides_most_of_it():
    assert read(ChartType.BAR_V, [DARK], bar(DARK, 0, 170), bar(PATCH, 10, 156, 30)) == pytest.approx([170])


def test_a_patch_over_a_bars_end_is_not_seen_through():
    [value] = read(ChartType.BAR_V, [DARK], bar(DARK, 0, 170), bar(PATCH, 120, 190, 30))
    assert value == pytest.approx(120, abs=3)


def test_a_falling_step_is_negative():
    assert read(ChartType.WATERFALL, [DARK], bar(PURPLE, 60, 110)) == pytest.approx([-50], abs=0.1)


def test_white_strokes_on_a_dark_segment_do_not_pass_for_the_pale_one():
    strokes = [("rectangle", "white", (x, 44, x + 1, 57)) for x in range(38, 62, 2)]
    shapes = bar(PALE, 0, 150), bar(DARK, 0, 60), *strokes
    assert read(ChartType.STACKED_BAR_V, [DARK, PALE], *shapes) == pytest.approx([60, 90], abs=0.5)


def test_a_combos_line_may_cross_the_end_of_its_bar():
    lines = [("rectangle", PURPLE, (x, 60, x + 3, 130)) for x in (42, 55)]
    shapes = bar("#94b816", 0, 100), *lines, marker(PURPLE, 140)
    assert read(ChartType.COMBO, ["#94b816", PURPLE], *shapes) == pytest.approx([100, 140], abs=0.5)


def test_markers_of_one_hue_are_told_apart():
    shapes = marker(DARK, 100.5), marker(PALE, 120.25)
    assert read(ChartType.SCATTER, [DARK, PALE], *shapes) == pytest.approx([100.5, 120.25], abs=0.2)


def test_a_hidden_marker_is_not_found():
    assert read(ChartType.SCATTER, ["#ff7f0e"], marker("#ff7f0e", 100), bar(PATCH, 80, 120)) == [None]


def test_a_spine_is_not_the_cap_of_a_whisker():
    caps = bar(DARK, 38.5, 41.5, 13), bar(DARK, 168.5, 171.5, 13)
    shapes = bar("#1c2733", -1, 0, 50), *caps, bar(DARK, 70, 140), bar("white", 98.5, 101.5, 18)
    assert read(ChartType.BOX, [DARK] * 5, *shapes) == pytest.approx([40, 70, 100, 140, 170], abs=0.2)


def test_every_type_is_read_to_within_a_pixel_and_a_half(pictured):
    for row, pixels in pictured:
        values = np.array(read_values(pixels, clues_of(ChartType(row.chart_type), row.geometry)), float)
        truth, resolution = np.array(row.values), np.array(row.geometry.resolution)
        measurable = abs(truth) >= 40 * resolution
        assert (abs(values - truth) < 1.5 * resolution)[measurable].all(), row.sample_id


@pytest.mark.parametrize("size", [(1, 1), (1200, 1200)])
def test_nothing_is_read_from_a_blank_image(pictured, size):
    for row, _ in pictured[:18]:
        blank = np.asarray(Image.new("RGB", size, row.geometry.background))
        values = read_values(blank, clues_of(ChartType(row.chart_type), row.geometry))
        assert {value for series in values for value in series} == {None}, row.chart_type
