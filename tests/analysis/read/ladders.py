"""Rows of the `capacity` suite, written out in full."""

from _chartbench.generator.capacity.suite import CapacityRow

SIZES = (4, 16, 64, 256)
VALUES = [[10, 20, 30, 40, 50, 60, 70, 80]]


def rung(ladder="heatmap", size=4, number=0, values=VALUES, other_marks=()):
    return CapacityRow(
        sample_id=f"{ladder}-{size}-{number}",
        values=values,
        margins=[[2] * len(series) for series in values],
        ladder=ladder,
        size=size,
        rung=SIZES.index(size) + 1,
        other_marks=list(other_marks),
    )


def ladder_rows(*ladders):
    return [rung(ladder, size, number) for ladder in ladders for size in SIZES for number in range(10)]


def up_to(**limits):
    """A reader that is exact up to a size on each ladder, and far off beyond it."""
    return lambda row: row.values if row.size <= limits[row.ladder] else [[999] * 8]
