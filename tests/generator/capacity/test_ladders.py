"""The rules that make each ladder fair."""

import re
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy import ndimage

from _chartbench.dataset.taxonomy import Split
from _chartbench.generator.capacity import subjects
from _chartbench.generator.capacity.canvas import Canvas
from _chartbench.generator.capacity.ladders import LADDERS
from _chartbench.generator.capacity.samples import sample_chart
from _chartbench.generator.drawing import fonts
from _chartbench.generator.drawing.scene import Box
from _chartbench.generator.options import make_recipe

# The first size, and the least that the last may be.
SPANS = {
    "series": (4, 256),
    "heatmap": (4, 8000),
    "stack": (4, 4000),
    "panels": (4, 4000),
    "search": (8, 4000),
    "trace": (2, 64),
}


def sampled(ladder, rung, repeat=0):
    return sample_chart(make_recipe("capacity", ladders=ladder, rungs=rung), Split.TEST, repeat)[1]


def numbers_in(name):
    return [int(number) for number in re.findall(r"\d+", name)]


def share_right(rows, answer):
    """An answer's share of the cells within their margins. A cell that it leaves out does not count."""
    hits = [
        abs(read - true) <= margin
        for row in rows
        for series in zip(answer(row), row.values, row.margins, strict=True)
        for read, true, margin in zip(*series, strict=True)
        if read is not None
    ]
    return np.mean(hits)


@pytest.fixture
def calls(monkeypatch):
    """Records the arguments and the result of each call to one method of the canvas."""

    def record(name):
        method, made = getattr(Canvas, name), []

        def recording(canvas, *arguments, **options):
            made.append((*arguments[:2], method(canvas, *arguments, **options)))
            return made[-1][-1]

        monkeypatch.setattr(Canvas, name, recording)
        return made

    return record


@pytest.mark.parametrize("ladder", SPANS)
def test_twelve_rungs_of_about_equal_ratio_cover_the_span(ladder):
    sizes, (first, last) = list(LADDERS[ladder].sizes()), SPANS[ladder]
    assert (len(sizes), sizes[0], sizes[-1] >= last) == (12, first, True)
    mean_ratio = (sizes[-1] / sizes[0]) ** (1 / 11)
    assert [high / low for low, high in pairwise(sizes)] == pytest.approx([mean_ratio] * 11, rel=0.15)


@pytest.mark.parametrize("ladder", SPANS)
def test_the_canvas_is_the_same_along_a_ladder_and_at_most_1024_square(chart_of, ladder):
    [(height, width, _)] = {chart_of(ladder, rung)[1].shape for rung in (1, 6, 12)}
    assert max(height, width) <= 1024


def test_a_chart_asks_for_eight_different_values_or_all_that_it_has(default_rows):
    for row in default_rows:
        has_fewer = row.size < 8 and row.ladder != "trace"
        assert np.size(row.values) == (row.size if has_fewer else 8)
        assert len(set(row.categories)) == len(row.categories)


def test_a_margin_spans_two_pixels_or_two_steps_of_colour(default_rows):
    assert min(np.min(np.divide(row.margins, row.geometry.resolution)) for row in default_rows) >= 2


@pytest.mark.parametrize("rung", [11, 12])
@pytest.mark.parametrize("ladder", SPANS)
def test_a_margin_is_a_twentieth_of_the_range_of_the_values(ladder, rung):
    chart = sampled(ladder, rung)
    values = chart.values[:, 1] if ladder == "search" else chart.values
    assert chart.question().margins[-1] == pytest.approx(np.ptp(values) / 20, rel=0.02)


def test_values_are_not_round(default_rows):
    values = np.concatenate([np.ravel(row.values) for row in default_rows])
    assert np.mean([value == float(f"{value:.4g}") for value in values]) < 0.02  # one in a hundred by chance


@pytest.mark.parametrize("ladder", SPANS)
def test_subjects_colours_and_axes_vary_at_both_ends_of_a_ladder(default_rows, ladder):
    for rung in (1, 12):
        rows = [row for row in default_rows if (row.ladder, row.rung) == (ladder, rung)]
        assert len({row.theme_domain for row in rows}) >= 4
        assert len({row.geometry.axes[0].high for row in rows}) >= 4
        assert len({row.geometry.colors[0] for row in rows}) >= 3


@pytest.mark.parametrize("ladder", SPANS)
def test_a_reader_of_the_wrong_mark_scores_at_most_a_quarter(default_rows, ladder):
    rows = [row for row in default_rows if row.ladder == ladder]
    name = {"heatmap": "1 column right", "search": "another marker of the same colour", "trace": "line"}.get(
        ladder, "1 bar right"
    )

    def answer(row):
        others = (other.values for other in row.other_marks if other.name.startswith(name))
        return next(others, [[None] * len(row.categories)])

    assert share_right(rows, answer) <= 0.25
    assert share_right([row for row in rows if row.rung <= 2], answer) <= 0.25


@pytest.mark.parametrize(
    ("ladder", "name", "step"),
    [
        ("series", "2 bars left", [-2]),
        ("heatmap", "1 row up, 1 column right", [-1, 1]),
        ("stack", "1 segment up", [0, 1]),
        ("panels", "1 panel down", [5, 0]),  # rung 8 has five panels in a row
    ],
)
def test_other_marks_are_those_at_the_named_offset(ladder, name, step):
    chart = sampled(ladder, 8)
    question = chart.question()
    [values] = next(other.values for other in question.other_marks if other.name == name)
    by_name = {tuple(numbers_in(chart.name_of(at))): value for at, value in np.ndenumerate(chart.values)}
    expected = [by_name.get(tuple(np.add(numbers_in(asked), step))) for asked in question.categories]
    np.testing.assert_allclose(np.array(values, float), np.array(expected, float), rtol=1e-5)


@pytest.mark.parametrize("rung", range(1, 13))
@pytest.mark.parametrize("ladder", ["series", "heatmap", "stack", "panels"])
def test_an_asked_mark_lies_where_the_labelled_ticks_count_it(calls, ladder, rung):
    chart, below, beside = sampled(ladder, rung), calls("tick_below"), calls("tick_beside")
    chart.draw()
    question = chart.question()
    for name, (x, y) in zip(question.categories, question.geometry.anchors[0], strict=True):
        numbers, ticks = numbers_in(name), [(int(label), point[0]) for label, point, _ in below]
        if ladder == "panels":  # the ticks under this panel's column
            columns = chart.values.shape[1]
            ticks = np.array_split(ticks, columns)[(numbers[0] - 1) % columns]
        line = np.polyfit(*np.transpose(ticks), 1)
        assert np.polyval(line, numbers[0 if ladder == "stack" else -1]) == pytest.approx(x, abs=0.6)
        if ladder == "heatmap":
            rows = [(int(label), point[1]) for label, point, _ in beside if point[0] < 512]
            assert np.polyval(np.polyfit(*np.transpose(rows), 1), numbers[0]) == pytest.approx(y, abs=0.6)


@pytest.mark.parametrize("rung", [1, 12])
@pytest.mark.parametrize("ladder", SPANS)
def test_the_printed_scale_is_the_axis_that_the_audit_reads_by(calls, ladder, rung):
    chart, below, beside = sampled(ladder, rung), calls("tick_below"), calls("tick_beside")
    chart.draw()
    for axis in chart.question().geometry.axes:
        along, made = (0, below) if axis.kind == "x" else (1, beside)
        low, high = axis.point_low[along], axis.point_high[along]
        ticks = [
            (float(label.replace(",", "")), point[along])
            for label, point, _ in made
            if along == 0 or (abs(point[0] - axis.point_low[0]) < 20 and point[1] <= low)
        ]
        assert len(ticks) >= 3
        for value, place in ticks:
            assert place == pytest.approx(low + axis.fraction_of(value) * (high - low), abs=1.5)


@pytest.mark.parametrize("rung", [1, 9, 12])
@pytest.mark.parametrize("ladder", SPANS)
def test_no_text_touches_another_or_leaves_the_canvas(calls, ladder, rung):
    """With the broadest font, and the subjects that have the longest words and numerals."""
    texts, shape = calls("text"), LADDERS[ladder].rungs[rung - 1]
    style = replace(sampled(ladder, 1).style, font=fonts.SERIF)
    for subject in subjects.SUBJECTS:
        if subject.domain in ("retail", "environment", "manufacturing", "media"):
            widest = replace(subject.measure, spans=(max(subject.measure.spans),))
            texts.clear()
            chart = LADDERS[ladder].sample(
                np.random.RandomState(0), shape, replace(subject, measure=widest), style
            )
            canvas = Box(0, 0, *chart.draw().size)
            # A line's box has room above and below its ink.
            inks = [(text, box.grown(-0.2 * min(box.width, box.height))) for text, _, box in texts]
            assert [text for text, _, box in texts if not canvas.holds(box)] == []
            assert [(a, b) for (a, one), (b, other) in combinations(inks, 2) if one.overlaps(other)] == []


@pytest.mark.parametrize("rung", [1, 10, 11, 12])
def test_no_two_markers_of_a_search_touch(chart_of, rung):
    row, pixels = chart_of("search", rung)
    left, top, right, bottom = map(int, row.geometry.plot)
    is_colored = np.ptp(pixels[top:bottom, left:right], axis=2) > 50
    assert ndimage.label(is_colored, np.ones((3, 3)))[1] == row.size


@pytest.mark.parametrize("rung", [1, 12])
def test_neither_colour_nor_shape_alone_finds_an_asked_marker(rung):
    colors, symbols = sampled("search", rung).kinds
    for target in range(4):
        assert np.sum((colors == colors[target]) & (symbols == symbols[target])) == 1
        assert np.sum(colors == colors[target]) == np.sum(symbols == symbols[target]) == len(colors) / 4


def test_the_dots_of_a_trace_never_touch():
    for repeat in range(10):
        chart = sampled("trace", 12, repeat)
        pixels = chart.values / chart.question().geometry.resolution[0][0]
        assert np.diff(np.sort(pixels, axis=0), axis=0).min() >= 9


def test_no_bar_of_a_stack_is_cut_off_by_the_axis():
    for repeat in range(50):
        chart = sampled("stack", 12, repeat)
        assert chart.values.sum(axis=1).max() <= chart.scale.high
