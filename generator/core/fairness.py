"""Whether every value of a spec can be read from its image. Decided without drawing a pixel."""

import math
from collections.abc import Iterator
from itertools import combinations, pairwise

from _chartbench.dataset.taxonomy import Perturbation
from _chartbench.generator.core.charts.catalog import KINDS
from _chartbench.generator.core.layout.axes import LEAST_TRUNCATED_RATIO
from _chartbench.generator.core.layout.compose import Scene, compose
from _chartbench.generator.core.layout.labels import labeled_cells
from _chartbench.generator.core.sampling.themes import Framing
from _chartbench.generator.core.spec import AxisMode, ChartSpec
from _chartbench.generator.drawing.colors import distance
from _chartbench.generator.drawing.scene import Box

READABLE_PIXELS = 40.01  # 5% of it is 2 pixels, even after the row has rounded its resolution
LEAST_COLOR_DISTANCE = 14  # CIE76: six just-noticeable steps

_LEAST_MARK = 10  # pixels
_TEXT_CLEARANCE = 11  # pixels between an anchor and a numeral inside the plot


def is_fair(spec: ChartSpec) -> bool:
    return find_flaw(spec) is None


def find_flaw(spec: ChartSpec) -> str | None:
    """The first reason why a chart should not be shown, or why its factors cannot go together."""
    if conflict := next(_conflicts(spec), None):
        return conflict
    scene = compose(spec)
    checks = (_unreadable_values, _confusable_marks, _bad_texts)
    return next((flaw for check in checks for flaw in check(spec, scene)), None)


def _conflicts(spec: ChartSpec) -> Iterator[str]:
    kind, rows, least = KINDS[spec.chart_type], len(spec.values), min(spec.numbers)
    if not kind.rows[0] <= rows <= kind.rows[1]:
        yield "the chart type cannot have that many series"
    if (kind.framing is Framing.TWO_MEASURES) != (len(spec.subject.quantities) == 2):
        yield "the chart type has another number of value axes"
    if spec.axis_mode not in kind.axis_modes:
        yield "the chart type cannot have that axis"
    if spec.legend_confusion and not kind.has_series_legend(rows):
        yield "there is no legend to confuse"
    if not any(spec.numbers):
        yield "every value is zero"
    if least <= 0 and spec.axis_mode is not AxisMode.ZERO:
        yield "the axis cannot show a value that is not positive"
    if least < 0 and not kind.can_be_negative:
        yield "the chart type cannot show a negative value"
    if kind.framing is Framing.SHARES and (least <= 0 or not math.isclose(sum(spec.numbers), 100)):
        yield "the values are not shares of 100"
    columns = zip(*spec.values, strict=True)
    if kind.framing is Framing.STATISTICS and any(a >= b for column in columns for a, b in pairwise(column)):
        yield "the statistics are out of order"


def _unreadable_values(spec: ChartSpec, scene: Scene) -> Iterator[str]:
    if len(scene.labels) < len(labeled_cells(spec)):
        yield "a label has no room"
    for row, cells in enumerate(scene.drawing.cells):
        for column, cell in enumerate(cells):
            small = abs(spec.values[row][column]) < READABLE_PIXELS * cell.resolution
            if small and (row, column) not in scene.labels:
                yield "a value is neither printed nor large enough to measure"
    for axis in scene.drawing.axes:
        if spec.axis_mode is AxisMode.TRUNCATED and not 0 < LEAST_TRUNCATED_RATIO * axis.low <= axis.high:
            yield "the truncated axis reaches zero, or is narrow enough to guess"


def _confusable_marks(spec: ChartSpec, scene: Scene) -> Iterator[str]:
    drawing = scene.drawing
    if drawing.mark_size < _LEAST_MARK:
        yield "the marks are too thin"
    for column in zip(*drawing.cells, strict=True):
        if any(math.dist(a.anchor, b.anchor) < drawing.clearance for a, b in combinations(column, 2)):
            yield "two marks hide each other"
    if spec.legend_confusion:
        colors = [*drawing.colors, spec.style.backdrop.patch]
        if any(distance(*pair) < LEAST_COLOR_DISTANCE for pair in combinations(colors, 2)):
            yield "two colours cannot be told apart"
        if any(distance(color, spec.style.backdrop.plot) < 2 * LEAST_COLOR_DISTANCE for color in colors):
            yield "a colour fades into the background"
    if Perturbation.OCCLUSION in spec.perturbations and not scene.patches:
        yield "a patch has no room"


def _bad_texts(spec: ChartSpec, scene: Scene) -> Iterator[str]:
    """Labels were placed clear of everything, so only the frame's texts are in doubt."""
    canvas, drawing = Box(0, 0, spec.style.width, spec.style.height).grown(-2), scene.drawing
    boxes = [text.box for text in drawing.frame.texts]
    if not all(map(canvas.holds, boxes)):
        yield "a text is clipped"
    if any(first.overlaps(second) for first, second in combinations(boxes, 2)):
        yield "two texts collide"
    in_plot = [box for box in boxes if box.overlaps(drawing.frame.plot)]
    if any(box.distance_to(anchor) < _TEXT_CLEARANCE for box in in_plot for anchor in drawing.anchors):
        yield "a text hides a mark"
