from functools import cache

import pytest

from _chartbench.dataset.taxonomy import Language, Medium, Renderer, Split
from _chartbench.generator.options import make_recipe
from _chartbench.generator.realistic.samples import draft, draw
from _chartbench.generator.realistic.specs import Spec, make_figure, sample_spec


@pytest.fixture(scope="session")
def spec_of():
    def spec(
        chart_type,
        renderer="matplotlib",
        medium="digital",
        language="en",
        style="matplotlib",
        care=None,
        seed=1,
    ):
        factors = {"renderer": Renderer(renderer), "medium": Medium(medium), "language": Language(language)}
        return Spec(chart_type=chart_type, style=style, care=care, seed=seed, **factors)

    return spec


@pytest.fixture(scope="session")
def drawn(spec_of):
    """Gives a chart and its row. Tests do not change them."""

    @cache
    def chart_and_row(*names, **options):
        spec = spec_of(*names, **options)
        chart = draw(spec, make_figure(spec))
        return chart, draft(chart, "chart", Split.TEST, 0).row

    return chart_and_row


@pytest.fixture(scope="session")
def default_build():
    """The specs and figures of the default build, not drawn."""
    specs = [sample_spec(make_recipe("realistic"), Split.TEST, index) for index in range(720)]
    return [(spec, make_figure(spec)) for spec in specs]
