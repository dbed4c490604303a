"""`--probe match`: each chart in both directions, with adversarial and with random distractors.

The options are made first, all by the same process, and the true one is then drawn from them by lot.
So nothing in the options alone can tell which it is.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from random import Random

from _chartbench.dataset.row import Row, RowTask
from _chartbench.dataset.taxonomy import Direction, Distractors, Split
from _chartbench.generator.core.probes.bases import variant_row
from _chartbench.generator.core.probes.match_charts import OPTIONS, Captioned, sample_family
from _chartbench.generator.core.recipe import DIRECTIONS, CoreRecipe
from _chartbench.generator.core.render import render
from _chartbench.generator.core.sampling.specs import random_stream
from _chartbench.generator.core.spec import ChartSpec
from _chartbench.generator.samples import Draft, fingerprint_of
from _chartbench.prompts.choice import choice_parts, option_letters

_STRANGERS = (10**8, 10**9)  # indexes of charts that no build reaches
_LETTERS = option_letters(OPTIONS)
_PLACEHOLDERS = [f"(image {number + 1})" for number in range(OPTIONS)]  # in a row's prompt


def draft_match(recipe: CoreRecipe, split: Split, index: int) -> list[Draft]:
    rng = random_stream(recipe, split, f"match {index}")
    family = sample_family(recipe, split, index)
    true = family[_lot(recipe, split, index, "rank")]
    offers = {Distractors.ADVERSARIAL: family, Distractors.RANDOM: _among_strangers(true, recipe, split, rng)}
    draw = cache(render)  # the true chart is in all four items
    drafts = []
    for variant, offer in offers.items():
        row = variant_row(true.spec, variant, recipe, split, index)
        for direction in DIRECTIONS:
            shown = rng.sample([each for each in offer if each is not true], OPTIONS - 1)
            shown.insert(_lot(recipe, split, index, f"{variant} {direction}"), true)
            drafts.append(_draft(row, direction, true, shown, draw))
    return drafts


def _lot(recipe: CoreRecipe, split: Split, index: int, purpose: str) -> int:
    """A place among the options. Each five charts take all five, so even a small build is balanced."""
    block, turn = divmod(index, OPTIONS)
    return random_stream(recipe, split, f"{purpose} {block}").sample(range(OPTIONS), OPTIONS)[turn]


def _among_strangers(true: Captioned, recipe: CoreRecipe, split: Split, rng: Random) -> list[Captioned]:
    """Their titles differ, so each caption is true of one chart only."""
    by_title = {true.spec.subject.title: true}
    while len(by_title) < OPTIONS:
        stranger = rng.choice(sample_family(recipe, split, rng.randrange(*_STRANGERS)))
        by_title.setdefault(stranger.spec.subject.title, stranger)
    return list(by_title.values())


def _draft(
    row: Row,
    direction: Direction,
    true: Captioned,
    offer: Sequence[Captioned],
    draw: Callable[[ChartSpec], bytes],
) -> Draft:
    sample_id = f"{row.sample_id}_{direction}"
    if direction is Direction.CHART_TO_CAPTION:
        question, captions = "Which caption is true of the chart?", [each.caption for each in offer]
        charts = {f"images/{sample_id}.png": true.spec}
        row = replace(row, image=next(iter(charts)), options=captions)
    else:
        question, captions = f'Of which chart is this caption true? "{true.caption}"', [""] * OPTIONS
        charts = {
            f"images/{sample_id}_{letter}.png": each.spec
            for letter, each in zip(_LETTERS, offer, strict=True)
        }
        row = replace(row, image=None, geometry=None, options=[f"Chart {letter}" for letter in _LETTERS])
    content = [direction, true.spec.fingerprint, *(each.spec.fingerprint for each in offer)]
    row = replace(
        row,
        sample_id=sample_id,
        fingerprint=fingerprint_of("/".join(content).encode()),
        task=RowTask.MATCH,
        prompt="".join(choice_parts(question, captions, [] if row.image else _PLACEHOLDERS)),
        pattern=None,  # one value has moved, so the series may no longer follow it
        pattern_family=None,
        direction=str(direction),
        question=question,
        images=list(charts),
        answer=_LETTERS[offer.index(true)],
    )
    return Draft(row, {name: partial(draw, spec) for name, spec in charts.items()})
