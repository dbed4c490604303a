"""The `match` probe: each chart in both directions, with adversarial and with random distractors.

The options are made first, all by the same process, and the true one is then picked at random.
So the options alone give no hint of the answer.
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

_DISTRACTOR_INDEXES = (10**8, 10**9)  # indexes of charts that no build reaches
_LETTERS = option_letters(OPTIONS)
_PLACEHOLDERS = [f"(image {number + 1})" for number in range(OPTIONS)]  # in a row's prompt


def draft_match(recipe: CoreRecipe, split: Split, index: int) -> list[Draft]:
    rng = random_stream(recipe, split, f"match {index}")
    family = sample_family(recipe, split, index)
    true = family[_balanced_position(recipe, split, index, "rank")]
    option_sets = {
        Distractors.ADVERSARIAL: family,
        Distractors.RANDOM: _with_random_distractors(true, recipe, split, rng),
    }
    draw = cache(render)  # the true chart is in all four items
    drafts = []
    for variant, options in option_sets.items():
        row = variant_row(true.spec, variant, recipe, split, index)
        for direction in DIRECTIONS:
            shown = rng.sample([each for each in options if each is not true], OPTIONS - 1)
            shown.insert(_balanced_position(recipe, split, index, f"{variant} {direction}"), true)
            drafts.append(_draft(row, direction, true, shown, draw))
    return drafts


def _balanced_position(recipe: CoreRecipe, split: Split, index: int, purpose: str) -> int:
    """A random position among the options. Each block of five charts uses all five positions."""
    block, turn = divmod(index, OPTIONS)
    return random_stream(recipe, split, f"{purpose} {block}").sample(range(OPTIONS), OPTIONS)[turn]


def _with_random_distractors(
    true: Captioned, recipe: CoreRecipe, split: Split, rng: Random
) -> list[Captioned]:
    """The true chart and four unrelated ones. Their titles differ, so each caption fits one chart only."""
    by_title = {true.spec.subject.title: true}
    while len(by_title) < OPTIONS:
        other = rng.choice(sample_family(recipe, split, rng.randrange(*_DISTRACTOR_INDEXES)))
        by_title.setdefault(other.spec.subject.title, other)
    return list(by_title.values())


def _draft(
    row: Row,
    direction: Direction,
    true: Captioned,
    options: Sequence[Captioned],
    draw: Callable[[ChartSpec], bytes],
) -> Draft:
    sample_id = f"{row.sample_id}_{direction}"
    if direction is Direction.CHART_TO_CAPTION:
        question, captions = "Which caption is true of the chart?", [each.caption for each in options]
        charts = {f"images/{sample_id}.png": true.spec}
        row = replace(row, image=next(iter(charts)), options=captions)
    else:
        question, captions = f'Of which chart is this caption true? "{true.caption}"', [""] * OPTIONS
        charts = {
            f"images/{sample_id}_{letter}.png": each.spec
            for letter, each in zip(_LETTERS, options, strict=True)
        }
        row = replace(row, image=None, geometry=None, options=[f"Chart {letter}" for letter in _LETTERS])
    content = [direction, true.spec.fingerprint, *(each.spec.fingerprint for each in options)]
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
        answer=_LETTERS[options.index(true)],
    )
    return Draft(row, {name: partial(draw, spec) for name, spec in charts.items()})
