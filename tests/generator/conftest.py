import pytest

from _chartbench.dataset.taxonomy import ChallengeLevel, Split
from _chartbench.generator.compose import compose
from _chartbench.generator.recipe import Recipe
from _chartbench.generator.rows import make_row
from _chartbench.generator.sampling import sample_spec


@pytest.fixture(scope="session")
def charts():
    """The spec, scene and row of each type in each annotation mode twice, at every level in turn."""
    found = []
    for recipe in (Recipe(challenge_level=level) for level in ChallengeLevel):
        for index in range(108):
            spec = sample_spec(recipe, Split.TEST, index)
            found.append((spec, compose(spec), make_row(spec, recipe, Split.TEST, str(index))))
    return found


@pytest.fixture(scope="session")
def specs(charts):
    return [spec for spec, _, _ in charts]


@pytest.fixture(scope="session")
def rows(charts):
    return [row for _, _, row in charts]
