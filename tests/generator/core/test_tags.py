"""Each trap is checked against the geometry or the scene, and the tier against its documented points."""

from itertools import combinations

import numpy as np

from _chartbench.generator.drawing.colors import distance


def test_an_axis_is_tagged_truncated_exactly_when_it_leaves_out_zero(rows):
    for row in rows:
        for axis in row.geometry.axes:
            truncated = axis.scale == "linear" and not axis.low <= 0 <= axis.high
            assert row.y_axis_truncated == truncated == ("truncated_axis" in row.semantic_risk_tags)
            assert not truncated or axis.high >= 1.5 * axis.low


def test_log_and_dual_axes_are_tagged_exactly_where_they_are(rows):
    for row in rows:
        axes = row.geometry.axes
        assert (
            ("log_scale" in row.semantic_risk_tags) == (axes[0].scale == "log") == (row.axis_scale == "log")
        )
        assert ("dual_axis" in row.semantic_risk_tags) == (len(axes) == 2)


def test_a_chart_is_compositional_exactly_when_its_anchors_show_running_totals(rows):
    for row in rows:
        axis = row.geometry.axes[row.geometry.axis_of[-1]]
        if axis.kind in "xy":
            along = "xy".index(axis.kind)
            start, end = axis.point_low[along], axis.point_high[along]
            read = [
                axis.value_at((point[along] - start) / (end - start)) for point in row.geometry.anchors[-1]
            ]
            values = np.array(row.values)
            totals = values.cumsum() if row.chart_type == "waterfall" else values.sum(axis=0)
            expected = totals if "compositional_reasoning" in row.semantic_risk_tags else values[-1]
            assert all(abs(read - expected) <= 0.02 * np.array(row.geometry.resolution[-1]))


def test_a_confusing_legend_has_similar_colours_in_another_order(charts):
    closest = {False: [], True: []}
    for _, scene, row in charts:
        if len(set(row.geometry.colors)) < 2 or row.chart_type == "combo":
            continue
        names = row.categories if row.chart_type == "pie" else row.series_names
        entries = [text for text in scene.texts if text.text in names]
        in_reading_order = [
            text.text for text in sorted(entries, key=lambda text: (text.box.top, text.box.left))
        ]
        confusing = "legend_confusion" in row.semantic_risk_tags
        assert sorted(in_reading_order) == sorted(names)
        assert (in_reading_order != names) == confusing
        closest[confusing].append(min(distance(*pair) for pair in combinations(row.geometry.colors, 2)))
    assert 14 <= min(closest[True]) < np.median(closest[True]) < np.median(closest[False]) / 2


def test_the_annotation_mode_says_how_many_values_are_printed(rows):
    for row in rows:
        share = np.mean(row.labeled)
        assert row.annotation_mode == {0: "unlabeled", 1: "labeled"}.get(share, "partial")


def test_the_tier_follows_from_the_documented_points(rows):
    for row in rows:
        cells = np.size(row.values)
        added = {"truncated_axis", "log_scale", "legend_confusion"} & set(row.semantic_risk_tags)
        points = (cells > 10) + (cells > 20) + ["labeled", "partial", "unlabeled"].index(row.annotation_mode)
        points += len(row.event_tags) + 2 * len(added) + 3 * len(row.perceptual_tags)
        assert row.difficulty_tier == f"L{1 + (points > 2) + (points > 4) + (points > 6)}"
