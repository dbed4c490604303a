"""The audit of `capacity`: each ladder's reader answers the row's question from the pixels."""

from _chartbench.dataset.taxonomy import Ladder
from _chartbench.errors import InputError
from _chartbench.generator.audit.check import margin_auditor
from _chartbench.generator.audit.tracks import Pixels
from _chartbench.generator.capacity.canvas import WIDTH
from _chartbench.generator.capacity.chart import Chart, Clues
from _chartbench.generator.capacity.ladders import LADDERS
from _chartbench.generator.capacity.samples import ladder_prompt
from _chartbench.generator.capacity.suite import CapacityRow
from _chartbench.generator.drawing.scene import Box
from _chartbench.generator.options import one_of
from _chartbench.metric.matrix import Matrix


def read_values(row: CapacityRow, pixels: Pixels) -> Matrix:
    """Nothing is read where the prompt asks for other marks than the row names, or the image was resized."""
    ladder = LADDERS[one_of(Ladder, row.ladder, "ladder")]
    clues = _clues(row, ladder)
    is_asked = row.prompt == ladder_prompt(row.ladder, clues.series_names, clues.categories)
    if not is_asked or pixels.shape[:2] != (ladder.height, WIDTH):
        return [[None] * len(series) for series in row.values]
    return ladder.read(pixels, clues)


def _clues(row: CapacityRow, ladder: type[Chart]) -> Clues:
    geometry, sizes = row.geometry, ladder.sizes()
    if not (row.series_names and row.categories and geometry and geometry.plot and geometry.background):
        raise InputError("the audit needs `series_names`, `categories` and the whole `geometry`")
    plot = Box(*geometry.plot)
    if not (Box(0, 0, WIDTH, ladder.height).holds(plot) and plot.width > WIDTH / 2 and plot.height >= 1):
        raise InputError("`geometry.plot` is not the box of a plot in this image")
    if row.size not in sizes:
        raise InputError(f"the ladder {row.ladder} has no rung of size {row.size}")
    return Clues(
        shape=sizes[row.size],
        series_names=row.series_names,
        categories=row.categories,
        plot=plot,
        axes=geometry.axes,
        background=geometry.background,
        color=geometry.colors[0],
    )


AUDITOR = margin_auditor(
    read_values, None, least_readable=0.995, least_by_group={("ladder",): 0.98, ("ladder", "size"): 0.98}
)
