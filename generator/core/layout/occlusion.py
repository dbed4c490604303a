"""Places patches over parts of a chart that show no value."""

from collections.abc import Iterable
from random import Random

from _chartbench.dataset.geometry import Point
from _chartbench.generator.core.spec import ChartSpec
from _chartbench.generator.drawing.scene import Box, Drawing, Line, Marker, Polygon, Text

CLEARANCE = 14  # pixels between a patch and any anchor

_TRIES = 60


def place_patches(spec: ChartSpec, drawing: Drawing, labels: Iterable[Text]) -> list[Box]:
    """Up to four patches inside the plot, never on a legend or colour bar. They shrink until they fit."""
    rng = Random(spec.seed + 1)
    plot, wanted = drawing.frame.plot, 2 + round(2 * spec.style.severity)
    kept_clear = [text.box.grown(3) for text in (*drawing.frame.texts, *labels)]
    kept_clear += [Box(*anchor, *anchor).grown(CLEARANCE) for anchor in drawing.anchors]
    kept_clear += [box.grown(CLEARANCE) for box in drawing.kept_clear]
    bodies = [mark for mark in drawing.marks if not isinstance(mark, Marker)]
    patches: list[Box] = []
    for attempt in range(_TRIES):
        size = (60 + 40 * spec.style.severity) * (1 - 0.7 * attempt / _TRIES)
        width, height = size * rng.uniform(0.8, 1.5), size * rng.uniform(0.5, 0.9)
        on_a_mark = bodies and attempt < 0.75 * _TRIES  # failing that, on the grid
        centre = _point_on(rng, rng.choice(bodies)) if on_a_mark else _point_in(rng, plot)
        patch = Box(*map(round, Box.beside(centre, width, height)))
        if plot.holds(patch) and not any(map(patch.overlaps, kept_clear)):
            patches.append(patch)
            kept_clear.append(patch.grown(CLEARANCE))
        if len(patches) == wanted:
            break
    return patches


def _point_in(rng: Random, box: Box) -> Point:
    return rng.uniform(box.left, box.right), rng.uniform(box.top, box.bottom)


def _point_on(rng: Random, body: Line | Polygon) -> Point:
    """Between two neighbouring points of a line, or two opposite corners of a polygon."""
    start = rng.randrange(1, len(body.points))
    end = start - (1 if isinstance(body, Line) else len(body.points) // 2)
    (x0, y0), (x1, y1), share = body.points[start], body.points[end], rng.uniform(0.2, 0.8)
    return x0 + (x1 - x0) * share, y0 + (y1 - y0) * share
