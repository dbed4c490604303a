import os
import subprocess
import sys
from collections import Counter
from itertools import product

import pytest

from _chartbench.dataset.taxonomy import (
    TAGS,
    AnnotationMode,
    ChallengeLevel,
    ChartType,
    Pattern,
    Split,
    TaskMode,
    Tier,
)
from _chartbench.generator.core import tags
from _chartbench.generator.core.recipe import CoreRecipe
from _chartbench.generator.core.sampling.specs import choices_of, choose_factors, random_stream, sample_spec


def factors(recipe, count):
    streams = (random_stream(recipe, Split.TEST, index) for index in range(count))
    return [choose_factors(recipe, Split.TEST, index, rng) for index, rng in enumerate(streams)]


@pytest.mark.slow
def test_another_process_that_works_backward_makes_the_same_charts(specs):
    program = (
        "from _chartbench.generator.core.sampling.specs import CoreRecipe, Split, sample_spec\n"
        "print(*(sample_spec(CoreRecipe(), Split.TEST, index).fingerprint for index in range(35, -1, -1)))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "12345"}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert printed.split()[::-1] == [spec.fingerprint for spec in specs[:36]]


def test_splits_and_neighbouring_seeds_share_no_chart():
    places = list(product((41, 42, -42), Split, range(6)))
    values = {sample_spec(CoreRecipe(seed=seed), split, index).values for seed, split, index in places}
    assert len(values) == len(places)


def test_a_benchmark_prefix_holds_each_type_in_each_mode_equally():
    chosen = factors(CoreRecipe(), 108)
    assert [chart_type for chart_type, _, _ in chosen[:18]] == list(ChartType)
    counts = Counter((chart_type, mode) for chart_type, mode, _ in chosen)
    assert counts == dict.fromkeys(product(ChartType, AnnotationMode), 2)


def test_random_mode_draws_every_type_in_no_order():
    types = [chart_type for chart_type, _, _ in factors(CoreRecipe(task_mode=TaskMode.RANDOM), 300)]
    assert set(types) == set(ChartType)
    assert types[:18] != types[18:36]


@pytest.mark.parametrize("level", ChallengeLevel)
def test_each_tier_is_a_twentieth_or_more_of_every_type(level):
    counts = Counter(
        (chart_type, tier) for chart_type, _, tier in factors(CoreRecipe(challenge_level=level), 1800)
    )
    assert min(counts[pair] for pair in product(ChartType, Tier)) >= 5


def test_higher_levels_are_denser_and_more_perturbed(specs):
    levels = [specs[start : start + 108] for start in (0, 108, 216)]
    clean = [sum(not spec.perturbations for spec in level) / 108 for level in levels]
    cells = [sum(len(spec.numbers) for spec in level) for level in levels]
    assert clean[0] > 0.6 > clean[1] > 0.35 > clean[2]
    assert cells == sorted(cells)


def test_every_factor_and_style_occurs(specs, rows):
    assert {row.pattern for row in rows} == set(Pattern)
    assert {
        tag for row in rows for tag in row.event_tags + row.perceptual_tags + row.semantic_risk_tags
    } == set(TAGS)
    assert len({row.theme_domain for row in rows}) >= 10
    for look in ("width", "backdrop", "palette", "font", "grid", "legend_place", "number_format"):
        assert len({getattr(spec.style, look) for spec in specs}) >= 3
    numbers = [number for spec in specs for number in spec.numbers]
    assert min(numbers) < 0
    assert any(0 < number < 0.1 for number in numbers)
    assert max(numbers) > 1e6


@pytest.mark.slow
@pytest.mark.parametrize("tag", TAGS)
def test_every_chart_carries_the_required_tag(tag):
    for index in range(0, 18, 4):
        spec = sample_spec(CoreRecipe(require_tag=tag), Split.TRAIN, index)
        assert tag in (*tags.events(spec), *tags.traps(spec), *spec.perturbations)


@pytest.mark.slow
@pytest.mark.parametrize(("mode", "tier"), list(product(AnnotationMode, Tier)))
def test_every_type_can_be_had_in_every_mode_and_tier(mode, tier):
    recipe = CoreRecipe(annotation_modes=(mode,), tiers=(tier,))
    # Fifteen values without labels already make a box plot L2.
    absent = {ChartType.BOX} if (mode, tier) == (AnnotationMode.UNLABELED, Tier.L1) else set()
    specs = [sample_spec(recipe, Split.TRAIN, index) for index in range(len(choices_of(recipe)))]
    assert {spec.chart_type for spec in specs} == set(ChartType) - absent
    assert {(spec.annotation_mode, tags.tier(spec)) for spec in specs} == {(mode, tier)}
