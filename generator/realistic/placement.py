"""Where a figure's axes and marks are: on the page as the library laid it out, and in the final image."""

import math
from dataclasses import dataclass
from itertools import cycle

from _chartbench.dataset.geometry import Axis as ImageAxis
from _chartbench.dataset.geometry import AxisKind, Geometry, Point
from _chartbench.generator.realistic.clues import AuditClues, MarkKind, Track
from _chartbench.generator.realistic.figure import MARGIN, Axis, Cell, Direction, Figure, Series, Target
from _chartbench.generator.realistic.renderers.page import Page
from _chartbench.generator.realistic.styles.media import Matrix3, project
from _chartbench.generator.realistic.styles.styling import Styling

_KINDS = {
    Direction.X: AxisKind.X,
    Direction.Y: AxisKind.Y,
    Direction.RIGHT: AxisKind.Y,
    Direction.ANGLE: AxisKind.ANGLE,
}


@dataclass(frozen=True, slots=True)
class Placement:
    figure: Figure
    styling: Styling
    page: Page
    transform: Matrix3  # from page units to the final image

    @property
    def axes(self) -> list[Axis]:
        """The value axes, in the order of `geometry.axes`."""
        return [self.figure.value_axis(series) for series in self._axis_owners]

    def geometry(self) -> Geometry:
        figure = self.figure
        rows = list(zip(figure.series, figure.cells, strict=True))
        return Geometry(
            anchors=[
                [self._in_image(self._on_page(series, cell.x, cell.y)) for cell in cells]
                for series, cells in rows
            ],
            resolution=[[self._resolution(series, cell) for cell in cells] for series, cells in rows],
            colors=self._colors(),
            axes=[self._axis(series) for series in self._axis_owners],
            axis_of=[self._axis_index(series) for series in figure.series],
            background=self.styling.style.plot,
        )

    def audit_clues(self) -> AuditClues:
        page = self.page
        return AuditClues(
            transform=[float(f"{number:.9g}") for number in self.transform.ravel()],
            page=(round(page.image.width / page.zoom, 2), round(page.image.height / page.zoom, 2)),
            paper=self.styling.style.paper,
            legends=[(round(a, 2), round(b, 2), round(c, 2), round(d, 2)) for a, b, c, d in page.legends],
            tracks=[self._track(target) for target in self.figure.targets],
        )

    def _colors(self) -> list[str]:
        """Of each row's first mark, or of each slice of a donut."""
        targets = self.figure.targets
        if targets[0].kind is MarkKind.RING:
            return [ink.color for ink in targets[0].inks]
        pairs = (pair for target in targets for pair in zip(target.cells, cycle(target.inks)))
        by_row = {cell.row: ink.color for cell, ink in pairs if cell.column == 0}
        return [by_row[row] for row in sorted(by_row)]

    @property
    def _axis_owners(self) -> list[Series]:
        """One series for each value axis."""
        return list({(series.panel, series.direction): series for series in self.figure.series}.values())

    def _axis_index(self, series: Series) -> int:
        places = [(each.panel, each.direction) for each in self._axis_owners]
        return places.index((series.panel, series.direction))

    def _on_page(self, series: Series, x: float, y: float) -> Point:
        panel, (left, top, right, bottom) = self.figure.panels[series.panel], self.page.plots[series.panel]
        y_axis = self.figure.value_axis(series) if series.direction is Direction.RIGHT else panel.y
        return left + (right - left) * panel.x.fraction_of(x), bottom - (bottom - top) * y_axis.fraction_of(y)

    def _in_image(self, point: Point) -> Point:
        x, y = project(self.transform, *point)
        return round(x, 2), round(y, 2)

    def _axis(self, series: Series) -> ImageAxis:
        panel, axis = self.figure.panels[series.panel], self.figure.value_axis(series)
        ends: dict[Direction, list[Point]] = {
            Direction.X: [
                (end, panel.y.high if panel.y.reversed else panel.y.low) for end in (axis.low, axis.high)
            ],
            Direction.Y: [(panel.x.low, end) for end in (axis.low, axis.high)],
            Direction.RIGHT: [(panel.x.high, end) for end in (axis.low, axis.high)],
            Direction.ANGLE: [(0, 0), (0, 1)],
        }
        point_low, point_high = (
            self._in_image(self._on_page(series, *end)) for end in ends[series.direction]
        )
        kind, low, high = _KINDS[series.direction], float(axis.low), float(axis.high)
        return ImageAxis(
            kind=kind, scale=axis.scale, low=low, high=high, point_low=point_low, point_high=point_high
        )

    def _resolution(self, series: Series, cell: Cell) -> float:
        """The value of one pixel of the image, from a step of one margin away from the mark."""
        step, turn = self.figure.value_axis(series).margin_at(cell.value), math.tau * MARGIN
        moved = {
            Direction.X: (cell.x - step, cell.y),
            Direction.ANGLE: (cell.x - turn * cell.y, cell.y + turn * cell.x),
        }.get(series.direction, (cell.x, cell.y - step))
        ends = (
            project(self.transform, *self._on_page(series, *point)) for point in ((cell.x, cell.y), moved)
        )
        return float(f"{step / math.dist(*ends):.5g}")

    def _track(self, target: Target) -> Track:
        cell = target.cells[0]
        series = self.figure.series[cell.row]
        x, y = self._on_page(series, cell.x, cell.y)
        if series.direction is Direction.ANGLE:
            position = math.dist((x, y), self._on_page(series, 0, 0))
        elif target.kind is MarkKind.CLOUD:
            position = 0  # it is searched for in the whole plot
        else:
            position = y if series.direction is Direction.X else x + target.inset
        return Track(
            kind=target.kind,
            position=round(position, 2),
            breadth=round(target.breadth, 2),
            inks=list(target.inks),
            cells=[(each.row, each.column) for each in target.cells],
        )
