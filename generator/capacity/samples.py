"""Recipe, split and index -> a chart and its row."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec
from numpy.random import RandomState

from _chartbench.dataset.subset import round_robin
from _chartbench.dataset.taxonomy import AnnotationMode, Ladder, Scale, Split
from _chartbench.errors import InputError, option
from _chartbench.generator.capacity.chart import Chart
from _chartbench.generator.capacity.ladders import LADDERS
from _chartbench.generator.capacity.subjects import sample_style, sample_subject
from _chartbench.generator.capacity.suite import NAME, VERSION, CapacityRecipe, CapacityRow, is_within
from _chartbench.generator.drawing.png import encode_png
from _chartbench.generator.samples import Draft, fingerprint_of, sample_id, seeded_random
from _chartbench.prompts.builder import build_prompt
from _chartbench.prompts.templates import OUR_TEMPLATES

_TEMPLATES = OUR_TEMPLATES / NAME


class Rung(NamedTuple):
    ladder: Ladder
    number: int  # from 1
    size: int


@lru_cache(maxsize=16)
def schedule(recipe: CapacityRecipe) -> list[Rung]:
    """The rungs that a build cycles through. The ladders take turns, so that any prefix is balanced."""
    rungs = [
        rung
        for ladder in recipe.ladders
        for rung in _in_turn(ladder)
        if is_within(recipe.sizes, rung.size) and is_within(recipe.rungs, rung.number)
    ]
    if not rungs:
        sizes = (f"{ladder}: {', '.join(map(str, LADDERS[ladder].sizes()))}" for ladder in recipe.ladders)
        given = " and ".join(option(name) for name in ("sizes", "rungs") if getattr(recipe, name))
        raise InputError(f"No rung is within {given}. From rung 1, the sizes are {'; '.join(sizes)}.")
    return round_robin(rungs, lambda rung: (rung.ladder,))


def _in_turn(ladder: Ladder) -> list[Rung]:
    """A ladder's rungs in steps of five, from its own start, so that a short prefix spans all sizes."""
    rungs = [Rung(ladder, number, size) for number, size in enumerate(LADDERS[ladder].sizes(), 1)]
    start = 2 * list(LADDERS).index(ladder)
    return [rungs[(start + 5 * turn) % len(rungs)] for turn in range(len(rungs))]


def sample_chart(recipe: CapacityRecipe, split: Split, index: int) -> tuple[Rung, Chart]:
    """The nth chart of a rung is the same whatever the filters."""
    rungs = schedule(recipe)
    repeat, turn = divmod(index, len(rungs))
    rung = rungs[turn]
    key = seeded_random(NAME, VERSION, recipe.seed, split, rung.ladder, rung.size, repeat)
    # RandomState, because numpy promises that its stream will never change.
    rng = RandomState([key.getrandbits(32) for _ in range(4)])
    ladder = LADDERS[rung.ladder]
    return rung, ladder.sample(rng, ladder.sizes()[rung.size], sample_subject(rng), sample_style(rng))


def draft_samples(recipe: CapacityRecipe, split: Split, index: int) -> list[Draft]:
    rung, chart = sample_chart(recipe, split, index)
    question, name = chart.question(), sample_id("cap", split, index)
    image, columns = f"images/{name}.png", len(question.categories)
    identity = (rung.ladder, rung.size, chart.title, question.series_names, question.categories)
    row = CapacityRow(
        sample_id=name,
        fingerprint=fingerprint_of(msgspec.json.encode((*identity, question.values))),
        image=image,
        prompt=ladder_prompt(rung.ladder, question.series_names, question.categories),
        values=question.values,
        margins=[[margin] * columns for margin in question.margins],
        series_names=question.series_names,
        categories=question.categories,
        labeled=[[False] * columns for _ in question.values],
        title=chart.title,
        unit=chart.subject.measure.unit,
        theme_domain=chart.subject.domain,
        chart_type=str(chart.chart_type),
        annotation_mode=str(AnnotationMode.UNLABELED),
        axis_scale=str(Scale.LINEAR),
        geometry=question.geometry,
        split=str(split),
        seed=recipe.seed,
        generator_version=VERSION,
        ladder=str(rung.ladder),
        size=rung.size,
        rung=rung.number,
        other_marks=question.other_marks,
    )
    return [Draft(row, {image: lambda: encode_png(chart.draw())})]


def ladder_prompt(ladder: str, series_names: Sequence[str], categories: Sequence[str]) -> str:
    return build_prompt(ladder, series_names, categories, directory=_TEMPLATES)
