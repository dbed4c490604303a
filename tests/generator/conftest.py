import numpy as np
import pytest
from PIL import Image

from _chartbench.dataset.taxonomy import ChallengeLevel, Split
from _chartbench.dataset.truth import read_rows
from _chartbench.generator.core.layout.compose import compose
from _chartbench.generator.core.recipe import CoreRecipe
from _chartbench.generator.core.rows import make_row
from _chartbench.generator.core.sampling.specs import sample_spec


@pytest.fixture(scope="session")
def charts():
    """The spec, scene and row of each type in each annotation mode twice, at every level in turn."""
    found = []
    for recipe in (CoreRecipe(challenge_level=level) for level in ChallengeLevel):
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


@pytest.fixture(scope="session")
def pictured(built_set):
    """Each row of the built set, with its pixels."""
    rows = read_rows(built_set / "metadata/index.jsonl")
    return [(row, np.asarray(Image.open(built_set / row.image))) for row in rows]
