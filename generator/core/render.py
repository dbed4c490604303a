"""Spec -> PNG."""

from PIL import Image

from _chartbench.generator.core.layout.compose import Scene, compose
from _chartbench.generator.core.spec import ChartSpec
from _chartbench.generator.drawing.agg import Canvas, paint
from _chartbench.generator.drawing.perturb import perturb
from _chartbench.generator.drawing.png import encode_png
from _chartbench.generator.drawing.scene import Polygon


def render(spec: ChartSpec) -> bytes:
    image = paint_scene(compose(spec))
    return encode_png(perturb(image, spec.perturbations, severity=spec.style.severity, seed=spec.seed))


def paint_scene(scene: Scene) -> Image.Image:
    """The scene in RGB, before noise, blur and JPEG."""
    style, drawing = scene.style, scene.drawing
    patches = [Polygon(patch.corners, style.backdrop.patch) for patch in scene.patches]
    canvas = Canvas(style.width, style.height, style.backdrop.canvas, style.font)
    return paint(canvas, [*drawing.frame.shapes, *drawing.marks, *patches], scene.texts)
