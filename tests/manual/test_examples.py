"""Every example in the manual is run, or else is marked with the reason and checked for syntax."""

import ast
import re

import pytest
import typer

from _chartbench.cli.main import COMMANDS, _application
from tests.manual.pages import PAGES, ROOT, SHELLS, blocks_of, name_of, read_blocks
from tests.manual.terminal import run_shell

_OUR_COMMAND = re.compile(r"^(?:\w+=\S+ )*(?:\.venv/bin/)?(chartbench-e (?:.*\\\n)*.*)", re.MULTILINE)
MARKED = [block for page in PAGES for block in blocks_of(page) if block.mark in ("not run", "tested in")]


def pages_with_examples():
    for page in PAGES:
        if code := "".join(block.code for block in blocks_of(page) if block.is_example):
            needs_torch = re.search("hf:|transformers|chartbench-e demo", code)
            yield pytest.param(page, id=name_of(page), marks=[pytest.mark.model] if needs_torch else [])


def parse(_program, name, *arguments):
    """Check a command's flags without running it."""
    command = typer.main.get_command(_application([name])).commands[name]
    command.make_context(name, list(arguments))
    return 0


def check_syntax(block):
    if block.language == "python":
        ast.parse(block.code, block.place)
    elif block.language in SHELLS:
        assert run_shell("\n".join(_OUR_COMMAND.findall(block.code)), parse) == 0


@pytest.mark.slow
@pytest.mark.parametrize("page", list(pages_with_examples()))
def test_a_page_works_from_top_to_bottom(page, follow):
    follow(page.read_text("utf-8"), name_of(page))


@pytest.mark.parametrize("block", MARKED, ids=lambda block: block.place)
def test_a_block_that_is_not_run_here_still_parses(block):
    check_syntax(block)
    if block.mark == "tested in":
        assert (ROOT / block.note).is_file()


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_prose_names_only_commands_that_exist(page):
    assert set(re.findall(r"`chartbench-e ([a-z]+)", page.read_text("utf-8"))) <= set(COMMANDS)


@pytest.mark.parametrize(
    "text",
    [
        "```sh\nchartbench-e models --no-such-flag\ntrue\n```",
        "```sh\nchartbench-e run --data mini --models gpt-5.2  # the page sets no key\n```",
        "```sh\ncat output/charts/README.md  # the page builds no charts\n```",
        "```python\nassert 1 + 1 == 3\n```",
        "```python\n>>> 1 + 1\n3\n```",
    ],
)
def test_a_broken_example_fails(follow, text):
    with pytest.raises(AssertionError):
        follow(text, "docs/broken.md")


def test_a_wrong_flag_is_found_in_a_block_that_is_not_run():
    [block] = read_blocks(
        "<!-- not run: a GPU -->\n```sh\nvllm serve\nA=1 chartbench-e run \\\n --gpu\n```", "x"
    )
    with pytest.raises(Exception, match="No such option"):
        check_syntax(block)


def test_the_readme_links_to_every_guide():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
