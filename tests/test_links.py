"""Every relative link and anchor in the project's Markdown files leads somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "docs" / "reference"
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("metric/*.md"), *ROOT.glob("docs/**/*.md")])


def prose(page):
    """The page without its code blocks, where `#` starts a comment and `](` is no link."""
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    """The (file, anchor) of each relative link and image, in Markdown or in HTML."""
    found = re.findall(r'(?:\]\(|\b(?:src|href)=")(?!\w+:)([^)"#]*)#?([^)"]*)', prose(page))
    return [(page.parent / path if path else page, anchor) for path, anchor in found]


def broken_links(page):
    return [
        (target.name, anchor)
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    assert broken_links(page) == []


def test_a_missing_file_and_a_missing_heading_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        '# The `run` command\n```sh\n# comment\n```\n<img src="lost.png">\n'
        "[a](#the-run-command) [b](page.md#comment) [c](gone.md) [d](https://example.org/x.md)",
        "utf-8",
    )
    assert broken_links(page) == [("lost.png", ""), ("page.md", "comment"), ("gone.md", "")]


def test_the_index_lists_every_reference_page():
    index = REFERENCE / "README.md"
    assert set(REFERENCE.glob("*.md")) - {target for target, _ in links(index)} == {index}
