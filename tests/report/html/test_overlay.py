import pytest

from _chartbench.dataset.geometry import Axis, AxisKind, Geometry
from _chartbench.dataset.taxonomy import Scale
from _chartbench.report.html.overlay import mark_of


def axis(kind, point_low, point_high, low=0, high=100, scale=Scale.LINEAR):
    return Axis(kind=kind, scale=scale, low=low, high=high, point_low=point_low, point_high=point_high)


def mark(axis, anchor, true, read):
    geometry = Geometry(anchors=[[anchor]], resolution=[[1]], colors=["#000000"], axes=[axis], axis_of=[0])
    return mark_of(geometry, 0, 0, true, read)


UP = axis(AxisKind.Y, (50, 500), (50, 100))
LOG = axis(AxisKind.Y, (50, 500), (50, 100), 1, 10_000, Scale.LOG)
PIE = axis(AxisKind.ANGLE, (300, 300), (300, 100))


@pytest.mark.parametrize(
    ("axis", "anchor", "true", "read", "expected"),
    [
        pytest.param(UP, (200, 300), 50, 75, (200, 200), id="y"),
        pytest.param(axis(AxisKind.X, (100, 450), (500, 450)), (300, 80), 50, 25, (200, 80), id="x"),
        pytest.param(
            axis(AxisKind.Y, (50, 500), (50, 100), 40, 80), (9, 400), 50, 70, (9, 200), id="truncated"
        ),
        pytest.param(LOG, (200, 400), 10, 1000, (200, 200), id="log"),
        pytest.param(UP, (200, 220), 20, 30, (200, 180), id="a segment on top of 50"),
        pytest.param(UP, (200, 900), 50, 75, (200, 800), id="a bar in a lower panel"),
        pytest.param(UP, (200, 380), -20, -40, (200, 460), id="a step down from 50"),
        pytest.param(
            axis(AxisKind.RADIUS, (300, 300), (300, 100)), (400, 300), 50, 80, (460, 300), id="radius"
        ),
        pytest.param(PIE, (470, 300), 25, 50, (300, 470), id="a quarter read as a half"),
        pytest.param(axis(AxisKind.COLOUR, (700, 500), (700, 100)), (9, 9), 50, 25, (700, 400), id="colour"),
    ],
)
def test_a_reading_lies_where_that_value_would_have_been_drawn(axis, anchor, true, read, expected):
    found = mark(axis, anchor, true, read)
    assert (found.read_at, found.beyond) == (expected, False)


@pytest.mark.parametrize(
    ("axis", "true", "read", "y"),
    [(UP, 50, 1e308, 88), (UP, 50, -1e308, 512), (LOG, 100, 0, 512), (LOG, 100, -5, 512)],
)
def test_a_reading_off_the_axis_is_drawn_just_past_its_end(axis, true, read, y):
    found = mark(axis, (200, 300), true, read)
    assert (found.read_at, found.beyond) == ((200, y), True)


def test_a_slice_read_too_small_is_linked_by_an_arc_against_the_clock():
    assert mark(PIE, (300, 470), 50, 25).link == "M300 470A170.0 170.0 0 0 0 470.0 300.0"


def test_an_unread_value_is_marked_at_its_truth():
    found = mark(UP, (200, 300), 50, None)
    assert (found.true_at, found.read_at) == ((200, 300), None)


def test_an_axis_of_no_length_gets_no_mark():
    assert mark(axis(AxisKind.Y, (0, 0), (0, 0)), (0, 0), 50, 60) is None
