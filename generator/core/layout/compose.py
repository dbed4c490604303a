"""Spec -> scene -> geometry, without a renderer or a font."""

from dataclasses import dataclass
from functools import lru_cache

from _chartbench.dataset.geometry import Geometry, Point, PrintedLabel, Rectangle
from _chartbench.dataset.taxonomy import Perturbation
from _chartbench.generator.core.charts.catalog import KINDS
from _chartbench.generator.core.layout.labels import place_labels
from _chartbench.generator.core.layout.occlusion import place_patches
from _chartbench.generator.core.sampling.styles import Style
from _chartbench.generator.core.spec import ChartSpec
from _chartbench.generator.drawing.scene import Box, Drawing, Text


@dataclass(frozen=True, slots=True, kw_only=True)
class Scene:
    style: Style
    drawing: Drawing
    labels: dict[tuple[int, int], Text]  # by row and column; one that found no room is absent
    patches: list[Box]

    @property
    def texts(self) -> list[Text]:
        return [*self.drawing.frame.texts, *self.labels.values()]


@lru_cache(maxsize=32)  # the fairness check, the row and the image each ask for the same scene
def compose(spec: ChartSpec) -> Scene:
    drawing = KINDS[spec.chart_type].draw(spec)
    labels = place_labels(spec, drawing)
    occluded = Perturbation.OCCLUSION in spec.perturbations
    patches = place_patches(spec, drawing, labels.values()) if occluded else []
    return Scene(style=spec.style, drawing=drawing, labels=labels, patches=patches)


def geometry_of(scene: Scene) -> Geometry:
    drawing, style = scene.drawing, scene.style
    return Geometry(
        anchors=[[_point(cell.anchor) for cell in row] for row in drawing.cells],
        resolution=[[float(f"{cell.resolution:.6g}") for cell in row] for row in drawing.cells],
        colors=list(drawing.colors),
        axes=list(drawing.axes),
        axis_of=drawing.axis_of or [0] * len(drawing.cells),
        plot=_rectangle(drawing.frame.plot),
        background=drawing.background or style.backdrop.plot,
        slots=[[_point(cell.slot) for cell in row] for row in drawing.cells],
        mark_size=round(float(drawing.mark_size), 2),
        fall_color=drawing.fall_color,
        labels=[
            PrintedLabel(row=row, column=column, box=_rectangle(label.box))
            for (row, column), label in scene.labels.items()
        ],
        font=style.font.regular,
        font_size=next((label.size for label in scene.labels.values()), style.type_size),
    )


def _point(point: Point) -> Point:
    return round(float(point[0]), 2), round(float(point[1]), 2)


def _rectangle(box: Box) -> Rectangle:
    return (*_point((box.left, box.top)), *_point((box.right, box.bottom)))
