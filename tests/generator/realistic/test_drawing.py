"""The renderers and the media, and the audit that reads their pixels."""

import math
from dataclasses import replace

import matplotlib
import numpy as np
import pytest

from _chartbench.dataset.taxonomy import AxisCare
from _chartbench.errors import InputError
from _chartbench.generator.audit.check import Cause, check_chart
from _chartbench.generator.realistic.audit.auditor import AUDITOR, read_values
from _chartbench.generator.realistic.figures.catalog import FIGURES
from _chartbench.generator.realistic.renderers import vega
from _chartbench.generator.realistic.renderers.faults import text_faults
from _chartbench.generator.realistic.samples import draw
from _chartbench.generator.realistic.specs import make_figure

# Every figure in both renderers; the media, languages and styles take turns.
MEDIA = ("digital", "scan", "thumbnail", "photo", "scan")
STYLES = ("newspaper", "journal", "ggplot2", "excel_2007", "latex", "matplotlib", "excel")
CASES = [
    (name, renderer, MEDIA[turn % 5], ("en", "zh", "zh")[turn % 3], STYLES[turn % 7])
    for turn, (name, renderer) in enumerate(
        (name, each) for name in FIGURES for each in ("matplotlib", "vega")
    )
]
every_figure = pytest.mark.parametrize("case", CASES, ids="-".join)


def misses(row, image):
    return check_chart(AUDITOR, row, np.asarray(image)).misses


@every_figure
def test_the_audit_recovers_every_value_from_the_final_pixels(drawn, case):
    chart, row = drawn(*case)
    assert misses(row, chart.image) == []


@every_figure
@pytest.mark.parametrize("margins", [2, -0.6])  # an accurate reading is still within a margin of the second
def test_a_forged_value_fails_the_audit(drawn, case, margins):
    chart, row = drawn(*case)
    forged = [list(series) for series in row.values]
    forged[-1][1] += margins * row.margins[-1][1]
    [miss] = misses(replace(row, values=forged), chart.image)
    assert (miss.row, miss.column, miss.cause) == (len(forged) - 1, 1, Cause.WRONG_TRUTH)


@every_figure
def test_the_audit_finds_nothing_on_blank_paper(drawn, case):
    chart, row = drawn(*case)
    blank = np.full_like(chart.image, 255)
    assert {value for series in read_values(row, blank) for value in series} == {None}


@every_figure
def test_no_text_is_clipped_or_collides(drawn, case):
    assert list(text_faults(drawn(*case)[0].placement.page)) == []


@every_figure
def test_the_plot_has_the_specs_size_and_a_margin_spans_two_pixels(drawn, case):
    chart, row = drawn(*case)
    sizes = [(right - left, bottom - top) for left, top, right, bottom in chart.placement.page.plots]
    assert np.allclose(
        sizes, [(panel.width, panel.height) for panel in chart.placement.figure.panels], atol=0.1
    )
    assert np.divide(row.margins, row.geometry.resolution).min() >= 2


@pytest.mark.parametrize("renderer", ["matplotlib", "vega"])
def test_labels_that_are_too_long_are_found_to_collide(spec_of, renderer):
    spec = spec_of("bar", renderer)
    figure = make_figure(spec)
    [panel] = figure.panels
    crowded = replace(
        panel.x, labels=("A label far too long for its room",) * len(panel.x.ticks), label_angle=0
    )
    page = draw(spec, replace(figure, panels=(replace(panel, x=crowded),))).placement.page
    assert any("collides" in fault for fault in text_faults(page))


@pytest.mark.parametrize("renderer", ["matplotlib", "vega"])
@pytest.mark.parametrize("care", AxisCare)
def test_the_printed_ticks_agree_with_the_rows_axis_multiplier_and_offset(drawn, renderer, care):
    chart, row = drawn("time_series", renderer, care=care)
    [axis], page = row.geometry.axes, chart.placement.page
    labels = [box for box in page.texts() if box.role == "tick" and box.corners[1][0] < page.plots[0][0]]
    assert len(labels) >= 4
    for box in labels:
        value = float(box.text.replace("−", "-")) * row.axis_multipliers[0] + row.axis_offsets[0]
        y = axis.point_low[1] + axis.fraction_of(value) * (axis.point_high[1] - axis.point_low[1])
        assert math.isclose(np.mean(box.corners, axis=0)[1] * page.zoom, y, abs_tol=5)
    assert care in row.semantic_risk_tags


def test_the_prompt_does_not_reveal_the_care_that_an_axis_needs(drawn):
    rows = [drawn("time_series", "vega", care=care)[1] for care in AxisCare]
    assert len({tuple(row.prompt.splitlines()[1:3]) for row in rows}) == 1


@pytest.mark.parametrize("change", [{"transform": [0] * 9}, {"transform": [1]}])
def test_a_row_with_broken_clues_is_refused_by_its_id(drawn, change):
    chart, row = drawn("line")
    with pytest.raises(InputError, match="chart: its geometry does not describe a chart"):
        misses(replace(row, audit_clues=replace(row.audit_clues, **change)), chart.image)


def test_a_mark_under_the_legend_counts_as_missed(drawn):
    chart, row = drawn("line")
    x, y = np.divide(row.geometry.anchors[0][2], chart.spec.zoom)
    covered = replace(row.audit_clues, legends=[(x - 9, y - 9, x + 9, y + 9)])
    assert [(miss.row, miss.column) for miss in misses(replace(row, audit_clues=covered), chart.image)] == [
        (0, 2)
    ]


def test_a_scan_is_grey_and_skewed(drawn):
    chart, row = drawn("bar", "matplotlib", "scan")
    assert np.ptp(chart.image, axis=2).max() == 0
    low, high = row.geometry.axes[0].point_low, row.geometry.axes[0].point_high
    assert np.abs(np.subtract(low, high)).min() > 2


def test_a_thumbnail_is_small_but_not_below_400_pixels(drawn):
    sizes = [max(drawn("survival", medium="thumbnail", seed=seed)[0].image.size) for seed in range(3)]
    assert 400 <= min(sizes) <= max(sizes) <= 560


def test_a_users_matplotlib_settings_change_nothing(drawn):
    chart, _ = drawn("line")
    with matplotlib.rc_context({"axes.grid": True, "font.weight": "bold", "lines.antialiased": False}):
        assert draw(chart.spec, make_figure(chart.spec)).image == chart.image


def test_a_page_that_vega_left_unfinished_is_an_error(spec_of):
    spec = spec_of("bar", "vega")
    figure = make_figure(spec)
    [panel] = figure.panels
    axis = replace(panel.x, labels=("constructor", *panel.x.labels[1:]))
    with pytest.raises(RuntimeError, match="did not finish"):
        vega.render(replace(figure, panels=(replace(panel, x=axis),)), spec.styling, 1)


@pytest.mark.parametrize("seed", [75, 179, 349])
def test_six_hatches_are_told_apart_in_a_scan_whose_black_is_grey(drawn, seed):
    style = ("statistics_site", "excel", "newspaper")[seed % 3]
    chart, row = drawn("donut", "vega", "scan", style=style, seed=seed)
    [shares] = read_values(row, np.asarray(chart.image))
    assert len(shares) == 6
    assert shares == pytest.approx(row.values[0], abs=2)
