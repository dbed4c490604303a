from dataclasses import replace
from io import BytesIO

import matplotlib
import numpy as np
import pytest
from PIL import Image, ImageColor

from _chartbench.dataset.taxonomy import Perturbation
from _chartbench.generator.core.layout.compose import compose
from _chartbench.generator.core.render import paint_scene, render


def pixels_of(spec):
    return np.asarray(Image.open(BytesIO(render(spec)))).astype(int)


def test_the_png_holds_exactly_what_was_painted(specs):
    spec = replace(specs[5], perturbations=())
    Image.open(BytesIO(render(spec))).verify()
    assert pixels_of(spec).shape == (spec.style.height, spec.style.width, 3)
    assert np.array_equal(pixels_of(spec), paint_scene(compose(spec)))


def test_a_series_colour_lies_at_each_of_its_anchors(charts):
    for _, scene, row in charts[:36]:
        if row.chart_type == "heatmap":
            continue
        pixels, geometry = np.asarray(paint_scene(scene)), row.geometry
        for series, anchors in enumerate(geometry.anchors):
            for column, (x, y) in enumerate(anchors):
                color = geometry.colors[column if row.chart_type == "pie" else series]
                if geometry.fall_color and row.values[series][column] < 0:
                    color = geometry.fall_color
                near = pixels[int(y) - 4 : int(y) + 5, int(x) - 4 : int(x) + 5]
                assert (near == ImageColor.getrgb(color)).all(axis=2).any(), (row.chart_type, series, column)


def test_all_ink_lies_in_the_texts_boxes(specs):
    for spec in specs[:18]:
        scene = compose(spec)
        frame = replace(scene.drawing.frame, texts=[])
        bare = replace(scene, labels={}, drawing=replace(scene.drawing, frame=frame))
        ink = (np.asarray(paint_scene(scene)) != np.asarray(paint_scene(bare))).any(axis=2)
        boxes = [
            np.s_[int(t) - 2 : int(b) + 3, int(x) - 1 : int(r) + 2]
            for x, t, r, b in (t.box for t in scene.texts)
        ]
        assert all(ink[box].any() for box in boxes)
        for box in boxes:
            ink[box] = False
        assert not ink.any()


@pytest.mark.parametrize("perturbation", Perturbation)
def test_a_perturbation_changes_the_image_the_same_way_each_time(specs, perturbation):
    clean = replace(specs[5], perturbations=())
    perturbed = replace(clean, perturbations=(perturbation,))
    assert np.mean(abs(pixels_of(perturbed) - pixels_of(clean)) > 8) > 0.002
    assert render(perturbed) == render(perturbed)


def test_the_user_s_matplotlib_settings_change_no_byte(specs):
    settings = {
        "path.simplify_threshold": 1,
        "path.snap": True,
        "path.sketch": (3, 9, 2),
        "agg.path.chunksize": 5,
    }
    some = specs[:18:3]
    with matplotlib.rc_context(settings):
        under_settings = list(map(render, some))
    assert under_settings == list(map(render, some))
