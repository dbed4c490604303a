from dataclasses import replace

import numpy as np
import pytest
from imagecodecs import png_decode

from _chartbench.dataset.taxonomy import ChallengeLevel, Split
from _chartbench.errors import InputError
from _chartbench.generator.audit.check import Cause, Method, check_chart
from _chartbench.generator.core.audit.auditor import AUDITOR
from _chartbench.generator.core.recipe import CoreRecipe
from _chartbench.generator.samples import make_samples

pytestmark = pytest.mark.slow


def changed(row, cell, value):
    values = np.array(row.values)
    values[cell] = value
    return replace(row, values=values.tolist())


def sizes_in_pixels(row):
    return abs(np.array(row.values)) / row.geometry.resolution


def smallest_and_largest(row):
    sizes = np.ma.masked_equal(sizes_in_pixels(row), 0)
    return [np.unravel_index(place, sizes.shape) for place in (sizes.argmin(), sizes.argmax())]


def covered(pixels, point):
    x, y = map(int, point)
    pixels = pixels.copy()
    pixels[y - 12 : y + 12, x - 12 : x + 12] = 154
    return pixels


@pytest.mark.parametrize(("extreme", "factor"), [(0, 1.1), (1, 0.9)], ids=["smallest", "largest"])
def test_one_value_changed_by_a_tenth_is_the_only_miss_and_is_not_excused(pictured, extreme, factor):
    for row, pixels in pictured:
        cell = smallest_and_largest(row)[extreme]
        [miss] = check_chart(
            AUDITOR, changed(row, cell, factor * row.values[cell[0]][cell[1]]), pixels
        ).misses
        assert (miss.row, miss.column) == cell
        assert miss.read == pytest.approx(row.values[miss.row][miss.column], rel=0.05)
        assert miss.cause is (Cause.WRONG_TRUTH if row.perceptual_tags else Cause.UNPERTURBED)


def test_a_value_too_small_to_measure_must_match_its_label_to_the_digit(pictured):
    row, pixels = next(chart for chart in pictured if 0 < sizes_in_pixels(chart[0]).min() < 30)
    cell = smallest_and_largest(row)[0]
    printed = row.values[cell[0]][cell[1]]
    [miss] = check_chart(AUDITOR, changed(row, cell, 1.01 * printed), pixels).misses
    assert (miss.method, miss.read) == (Method.LABEL, printed)


def test_a_label_does_not_stand_in_for_a_mark_that_is_large_enough_to_measure(pictured):
    row, pixels = next(c for c in pictured if (c[0].chart_type, c[0].annotation_mode) == ("line", "labeled"))
    _, column = smallest_and_largest(row)[1]
    pixels = covered(pixels, row.geometry.anchors[0][column])
    for tags, cause in (([], Cause.UNPERTURBED), (["occlusion"], Cause.PERTURBATION)):
        [miss] = check_chart(AUDITOR, replace(row, perceptual_tags=tags), pixels).misses
        assert (miss.column, miss.method, miss.cause) == (column, Method.MARK, cause)


def test_another_charts_image_is_not_excused_by_perturbations(pictured):
    for (row, _), (_, pixels) in zip(pictured[:18], pictured[18:], strict=False):
        causes = {
            miss.cause for miss in check_chart(AUDITOR, replace(row, perceptual_tags=["blur"]), pixels).misses
        }
        assert causes == {Cause.WRONG_IMAGE}, row.chart_type


def test_a_null_in_the_truth_is_not_counted(pictured):
    row, pixels = pictured[0]
    check = check_chart(AUDITOR, replace(row, values=[[None, *row.values[0][1:]]]), pixels)
    assert (check.values, check.misses) == (len(row.categories) - 1, [])


def test_a_negative_resolution_is_refused_with_the_chart_s_name(pictured):
    row, pixels = pictured[0]
    geometry = replace(row.geometry, resolution=np.negative(row.geometry.resolution).tolist())
    with pytest.raises(InputError, match=r"cb_0000001: `geometry\.resolution` is not positive"):
        check_chart(AUDITOR, replace(row, geometry=geometry), pixels)


def test_extreme_charts_are_read_after_their_perturbations():
    recipe = CoreRecipe(challenge_level=ChallengeLevel.EXTREME)
    samples = [sample for index in range(108) for sample in make_samples(recipe, Split.TEST, index)]
    checks = [
        check_chart(AUDITOR, sample.row, png_decode(sample.images[sample.row.image])) for sample in samples
    ]
    misses = [miss for check in checks for miss in check.misses]
    assert {miss.cause for miss in misses} <= {Cause.PERTURBATION}
    assert len(misses) <= 0.005 * sum(check.values for check in checks)
