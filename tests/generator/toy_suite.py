"""A whole suite in one file: horizontal strips, each as long as its value."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import Image

from _chartbench.dataset.geometry import Axis, AxisKind, Geometry
from _chartbench.dataset.row import SuiteRow
from _chartbench.dataset.subset import round_robin
from _chartbench.dataset.suites import Recipe, Suite
from _chartbench.dataset.taxonomy import Scale
from _chartbench.generator.audit.check import margin_auditor
from _chartbench.generator.drawing.png import encode_png
from _chartbench.generator.options import name_filter
from _chartbench.generator.samples import Draft, fingerprint_of, sample_id, seeded_random

SHADES = {"black": 0, "grey": 100}
SIZES = (2, 3, 4)
STRIP = 10  # pixels high
AXIS = Axis(kind=AxisKind.X, scale=Scale.LINEAR, low=0, high=100, point_low=(0, 0), point_high=(100, 0))


@dataclass(frozen=True, slots=True, kw_only=True)
class ToyRecipe(Recipe):
    suite = "toy"

    shades: tuple[str, ...] = tuple(SHADES)


@dataclass(frozen=True, slots=True, kw_only=True)
class ToyRow(SuiteRow):
    suite: str = "toy"
    shade: str
    size: int


def draft_samples(recipe, split, index):
    kinds = round_robin([(shade, size) for shade in recipe.shades for size in SIZES], lambda kind: kind)
    shade, size = kinds[index % len(kinds)]
    rng, name = seeded_random("toy", 3, recipe.seed, split, index), sample_id("toy", split, index)
    values = [float(rng.randint(10, 90)) for _ in range(size)]
    row = ToyRow(
        sample_id=name,
        fingerprint=fingerprint_of(repr((shade, values)).encode()),
        image=f"images/{name}.png",
        prompt=f"How long are the {size} strips?",
        values=[values],
        margins=[[2.0] * size],
        chart_type="strips",
        geometry=Geometry(
            anchors=[[(value, STRIP * place) for place, value in enumerate(values)]],
            resolution=[[1.0] * size],
            colors=["#000000"],
            axes=[AXIS],
            axis_of=[0],
        ),
        split=str(split),
        seed=recipe.seed,
        generator_version=3,
        shade=shade,
        size=size,
    )
    return [Draft(row, {row.image: partial(draw, values, shade)})]


def draw(values, shade):
    image = Image.new("RGB", (100, STRIP * len(values)), "white")
    for place, value in enumerate(values):
        image.paste((SHADES[shade],) * 3, (0, STRIP * place, int(value), STRIP * (place + 1)))
    return encode_png(image)


def read_values(row, pixels):
    return [np.sum(pixels[::STRIP, :, 0] == SHADES[row.shade], axis=1).tolist()]


AUDITOR = margin_auditor(
    read_values,
    lambda row: [[x for x, _ in row.geometry.anchors[0]]],
    least_readable=0.9,
    least_by_group={("shade",): 0.8, ("shade", "size"): 0.8},
)

SUITE = Suite(
    name="toy",
    version=3,
    recipe=ToyRecipe,
    options={"shades": name_filter(tuple(SHADES), "shade", column="shade")},
    default_size=lambda recipe: 2 * len(recipe.shades) * len(SIZES),
    row=ToyRow,
    slices=("shade", "size"),
    strata=("shade", "size"),
    floor=lambda row: [[50.0] * row.size],
    sampler=f"{__name__}:draft_samples",
    auditor=f"{__name__}:AUDITOR",
)
