import pytest

from _chartbench.dataset.taxonomy import ChartType
from _chartbench.metric.parse import parse_reply
from _chartbench.prompts.builder import build_prompt

SERIES, CATEGORIES = ["North", "South"], ["Jan", "Feb", "Mar"]


def test_each_chart_type_has_a_prompt_of_its_own():
    prompts = {build_prompt(kind, SERIES, CATEGORIES) for kind in [None, *ChartType]}
    assert len(prompts) == 19


@pytest.mark.parametrize("kind", [None, *ChartType])
def test_a_prompt_names_the_series_and_categories_in_order(kind):
    prompt = build_prompt(kind, SERIES, CATEGORIES)
    assert '"North", "South"' in prompt
    assert '"Jan", "Feb", "Mar"' in prompt


@pytest.mark.parametrize("kind", [None, *ChartType])
@pytest.mark.parametrize("categories", [["Jan"], ["2021", "2022", "2023"]])
@pytest.mark.parametrize("series", [["Sales"], ["1", "2"]])
def test_an_echoed_prompt_is_no_answer(kind, series, categories):
    prompt = build_prompt(kind, series, categories)
    shape = len(series), len(categories)
    assert parse_reply(prompt, shape) is None
    assert [line for line in prompt.splitlines() if parse_reply(line, shape)] == []


def test_a_type_without_a_template_gets_the_unified_prompt():
    unified = build_prompt(None, SERIES, CATEGORIES)
    assert build_prompt("sankey", SERIES, CATEGORIES) == unified
    assert build_prompt("../chart_types/pie", SERIES, CATEGORIES) == unified


def test_names_are_quoted_and_never_filled_in():
    prompt = build_prompt("line", ["{categories}"], ['5" disk, Zürich'])
    assert '"{categories}"' in prompt
    assert r'"5\" disk, Zürich"' in prompt


def test_without_names_the_prompt_gives_the_shape():
    prompt = build_prompt(None, None, None, shape=(2, 7))
    assert "the 2 that the chart shows" in prompt
    assert "the 7 that the chart shows" in prompt
