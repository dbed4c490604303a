import doctest
import re
from pathlib import Path

import pytest

import chartbench_e

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize(
    "page", [page for page in PAGES if ">>>" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_examples_print_what_they_show(page):
    text = page.read_text("utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(
        text, {"chartbench_e": chartbench_e}, page.name, str(page), 0
    )
    assert doctest.DocTestRunner().run(examples).failed == 0


@pytest.mark.slow
def test_the_readmes_python_goes_from_a_built_folder_to_a_score(built_set, tmp_path, monkeypatch, capsys):
    [program] = re.findall(r"```python\n(.*?)```", PAGES[0].read_text("utf-8"), re.DOTALL)
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path)
    exec(program.replace("output/demo/charts", str(built_set)), {})
    assert "'n': 54" in capsys.readouterr().out
