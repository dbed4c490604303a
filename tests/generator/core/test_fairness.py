from dataclasses import replace
from itertools import combinations

import pytest

from _chartbench.dataset.taxonomy import AnnotationMode, ChartType, Perturbation
from _chartbench.generator.core.fairness import find_flaw, is_fair
from _chartbench.generator.core.layout.compose import compose
from _chartbench.generator.core.sampling.themes import Quantity, Subject
from _chartbench.generator.core.spec import AxisMode

pytestmark = pytest.mark.slow

_MULTIPLES = {"k": "e3", "M": "e6"}


@pytest.fixture
def bars(specs):
    subject = Subject(
        domain="retail",
        title="Orders",
        quantities=(Quantity("Orders", "orders", 100),),
        series_names=("Orders",),
        categories=("A", "B", "C", "D"),
        category_title="Store",
    )
    return replace(
        specs[0],
        chart_type=ChartType.BAR_V,
        subject=subject,
        values=((60.0, 100.0, 80.0, 70.0),),
        annotation_mode=AnnotationMode.UNLABELED,
        axis_mode=AxisMode.ZERO,
        legend_confusion=False,
        perturbations=(),
    )


def meet(first, second):
    return all(min(first[i + 2], second[i + 2]) - max(first[i], second[i]) > 1e-6 for i in (0, 1))


def test_each_value_is_printed_or_large_enough_to_measure(rows):
    for row in rows:
        for cells in zip(row.values, row.geometry.resolution, row.labeled, strict=True):
            assert all(
                printed or 0.05 * abs(v) >= 2 * per_pixel > 0
                for v, per_pixel, printed in zip(*cells, strict=True)
            )


def test_a_printed_label_equals_the_truth_exactly(charts):
    for spec, scene, _ in charts:
        for (row, column), label in scene.labels.items():
            numeral = label.text.translate(str.maketrans({"−": "-", **_MULTIPLES, **dict.fromkeys("$€£%,")}))
            assert float(numeral) == spec.values[row][column]


def test_no_text_is_clipped_tiny_or_in_another_s_way(charts):
    for spec, scene, _ in charts:
        texts = scene.texts
        for (left, top, right, bottom), size in ((text.box, text.size) for text in texts):
            assert 0 < left < right < spec.style.width
            assert 0 < top < bottom < spec.style.height
            assert size >= 14
        assert not any(meet(first.box, second.box) for first, second in combinations(texts, 2))


def test_no_legend_entry_lies_over_the_plot(charts):
    for spec, scene, _ in charts:
        names = spec.subject.categories if spec.chart_type is ChartType.PIE else spec.subject.series_names
        frame = scene.drawing.frame
        entries = [text for text in frame.texts if text.text in names and len(names) > 1]
        assert not any(meet(entry.box, frame.plot) for entry in entries)


def test_no_patch_or_text_hides_an_anchor_and_no_patch_a_text(charts):
    for spec, scene, _ in charts:
        assert bool(scene.patches) == (Perturbation.OCCLUSION in spec.perturbations)
        assert not any(meet(patch, text.box) for patch in scene.patches for text in scene.texts)
        for x, y in (cell.anchor for row in scene.drawing.cells for cell in row):
            assert not any(meet(patch, (x - 12, y - 12, x + 12, y + 12)) for patch in scene.patches)
            assert not any(meet(text.box, (x - 2, y - 2, x + 2, y + 2)) for text in scene.texts)


def test_a_small_value_is_fair_only_with_a_label_or_a_log_axis(bars):
    steep = replace(bars, values=((2.0, 100.0, 80.0, 70.0),))
    assert not is_fair(steep)
    assert is_fair(replace(steep, annotation_mode=AnnotationMode.LABELED))
    assert is_fair(replace(steep, axis_mode=AxisMode.LOG))


@pytest.mark.parametrize(
    ("change", "flaw"),
    [
        ({"values": ((0.0, 100.0, 80.0, 70.0),)}, "neither printed nor large enough"),
        ({"values": ((-60.0, 100.0, 80.0, 70.0),), "axis_mode": AxisMode.LOG}, "not positive"),
        ({"values": ((10.0, 100.0, 80.0, 70.0),), "axis_mode": AxisMode.TRUNCATED}, "reaches zero"),
        ({"values": ((-60.0, 100.0, 80.0, 70.0),), "chart_type": ChartType.RADAR}, "negative"),
        ({"legend_confusion": True}, "no legend"),
        ({"chart_type": ChartType.PIE}, "shares of 100"),
        ({"chart_type": ChartType.STACKED_BAR_V}, "that many series"),
        ({"chart_type": ChartType.AREA, "axis_mode": AxisMode.LOG}, "that axis"),
    ],
)
def test_an_unfair_variant_is_told_why(bars, change, flaw):
    assert flaw in find_flaw(replace(bars, **change))


def test_markers_that_meet_are_unfair_but_bars_of_one_height_are_not(bars):
    subject = replace(bars.subject, series_names=("Leeds", "York"))
    tied = replace(bars, subject=subject, values=(*bars.values, (30.0, 99.0, 50.0, 40.0)))
    assert is_fair(replace(tied, chart_type=ChartType.GROUPED_BAR_V))
    assert "hide each other" in find_flaw(replace(tied, chart_type=ChartType.MULTI_LINE))


def test_a_label_wider_than_its_step_stays_centred_on_it(bars):
    subject = replace(bars.subject, categories=tuple("ABCDEFGHIJKLMN"))
    values = (tuple(10_250.0 * number for number in range(2, 16)),)
    stairs = replace(bars, chart_type=ChartType.STEP, subject=subject, values=values)
    scene = compose(replace(stairs, annotation_mode=AnnotationMode.PARTIAL))
    assert scene.labels
    for (_, column), label in scene.labels.items():
        assert label.box.width > scene.drawing.mark_size
        assert label.box.centre[0] == pytest.approx(scene.drawing.cells[0][column].anchor[0])


def test_names_too_long_for_the_canvas_are_unfair(bars):
    assert "clipped" in find_flaw(replace(bars, subject=replace(bars.subject, title="Orders " * 30)))
    names = ("A", "Llanfairpwllgwyngyll" * 2, "Llanfairpwllgwyngyll" * 2, "D")
    assert "collide" in find_flaw(replace(bars, subject=replace(bars.subject, categories=names)))


@pytest.mark.parametrize(
    "change",
    [
        {"annotation_mode": AnnotationMode.LABELED},
        {"axis_mode": AxisMode.TRUNCATED},
        {"axis_mode": AxisMode.LOG},
        {"perturbations": tuple(Perturbation)},
        {"values": ((6.5, 10.0, 8.0, 7.25),)},
    ],
)
def test_a_variant_keeps_its_plot_rectangle(bars, change):
    variant = replace(bars, **change)
    assert is_fair(variant)
    assert compose(variant).drawing.frame.plot == compose(bars).drawing.frame.plot
    assert variant.fingerprint != bars.fingerprint
