"""Decides which values are printed, and places each label so that it hides nothing and is unambiguous."""

from collections.abc import Sequence
from itertools import pairwise, product
from random import Random

from _chartbench.dataset.geometry import Point
from _chartbench.dataset.taxonomy import AnnotationMode
from _chartbench.generator.core.charts.page import numerals
from _chartbench.generator.core.spec import ChartSpec
from _chartbench.generator.drawing.colors import ink_on
from _chartbench.generator.drawing.fonts import SMALLEST_TYPE
from _chartbench.generator.drawing.scene import Box, Cell, Drawing, Line, Spot, Text

_OWN_CLEARANCE = 4  # pixels between a label and its own anchor
_LANE_CLEARANCE = 10  # pixels between a label in its mark's own lane and any other anchor
_LEAD = 7  # pixels by which a free label must be nearer its own anchor than any other


def labeled_cells(spec: ChartSpec) -> list[tuple[int, int]]:
    """Rows and columns. A partly labelled chart prints about two values in five."""
    cells = list(product(range(spec.shape[0]), range(spec.shape[1])))
    if spec.annotation_mode is AnnotationMode.PARTIAL:
        return sorted(Random(spec.seed).sample(cells, round(0.4 * len(cells))))
    return cells if spec.annotation_mode is AnnotationMode.LABELED else []


def place_labels(spec: ChartSpec, drawing: Drawing) -> dict[tuple[int, int], Text]:
    """The labels, in the largest font at which all fit. If some never fit, `fairness` rejects the chart."""
    wanted = labeled_cells(spec)
    if not wanted:
        return {}
    printed = _numerals(spec, drawing)
    smallest = round(SMALLEST_TYPE / spec.style.font.breadth)
    for size in sorted({max(spec.style.type_size - less, smallest) for less in (0, 2, 4, 6)}, reverse=True):
        placer = _Placer(spec, drawing, size)
        labels = {}
        for row, column in wanted:
            label = placer.place(printed[row][column], drawing.cells[row][column])
            if label is None:
                break
            labels[row, column] = label
        if len(labels) == len(wanted):
            break
    return labels


def _numerals(spec: ChartSpec, drawing: Drawing) -> list[list[str]]:
    """The values on one axis share their unit and decimals."""
    if drawing.axis_of:
        return [
            numerals(spec, series, axis) for series, axis in zip(spec.values, drawing.axis_of, strict=True)
        ]
    printed, columns = numerals(spec, spec.numbers), spec.shape[1]
    return [printed[start : start + columns] for start in range(0, len(printed), columns)]


class _Placer:
    """Places labels of one size, each clear of those before it."""

    def __init__(self, spec: ChartSpec, drawing: Drawing, size: int) -> None:
        self.style, self.size = spec.style, size
        self.ground = drawing.background or spec.style.backdrop.plot
        self.plot = drawing.frame.plot.grown(-2)
        self.anchors = drawing.anchors
        self.segments = [
            pair for mark in drawing.marks if isinstance(mark, Line) for pair in pairwise(mark.points)
        ]
        self.taken = [text.box for text in drawing.frame.texts]

    def place(self, numeral: str, cell: Cell) -> Text | None:
        """The label at the first free spot that no line crosses, or else at the first free spot."""
        width = self.style.font.width(numeral, self.size)
        best = None
        for spot in cell.spots:
            box = Box.beside(spot.point, width, self.size + 2, spot.side)
            if self._is_free(box, spot, cell.anchor):
                if not _is_crossed(box, self.segments):
                    best = spot, box
                    break
                best = best or (spot, box)
        if best is None:
            return None
        spot, box = best
        self.taken.append(box.grown(2))
        ink = ink_on(spot.fill) if spot.fill else self.style.backdrop.ink
        return Text(numeral, box, self.size, ink, plate=spot.fill or self.ground)

    def _is_free(self, box: Box, spot: Spot, anchor: Point) -> bool:
        if not (spot.within or self.plot).holds(box) or any(map(box.overlaps, self.taken)):
            return False
        own = box.distance_to(anchor)
        left, top, right, bottom = box.grown(_LANE_CLEARANCE if spot.within else own + _LEAD)
        return own >= _OWN_CLEARANCE and not any(
            left < x < right and top < y < bottom and (x, y) != anchor for x, y in self.anchors
        )


def _is_crossed(box: Box, segments: Sequence[tuple[Point, Point]]) -> bool:
    box = box.grown(1)
    left, top, right, bottom = box
    for (x0, y0), (x1, y1) in segments:
        if (x0 < left and x1 < left) or (x0 > right and x1 > right):
            continue
        if (y0 < top and y1 < top) or (y0 > bottom and y1 > bottom):
            continue
        sides = {(x1 - x0) * (y - y0) > (y1 - y0) * (x - x0) for x, y in box.corners}
        if len(sides) == 2:  # the box has corners on both sides of the line
            return True
    return False
