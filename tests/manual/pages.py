"""The code blocks of the project's Markdown pages.

Shell and Python blocks are run, unless a comment on the line above the block says otherwise:

    <!-- not run: REASON -->      it needs something that the tests lack, such as a GPU
    <!-- tested in: TEST FILE --> another test runs it
    <!-- file: PATH -->           it is a file that later blocks read
"""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "metric" / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
SHELLS = ("sh", "bash", "shell")

_BLOCK = re.compile(
    r"^(?: *<!-- (?P<mark>not run|tested in|file): (?P<note>.+) -->\n+)?"
    r"(?P<indent> *)```(?P<language>\w*)\n(?P<code>(?s:.*?))^ *```$",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Block:
    place: str  # the page and line
    language: str
    code: str
    mark: str | None
    note: str | None

    @property
    def is_example(self):
        return self.mark is None and self.language in (*SHELLS, "python", "pycon")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def read_blocks(text, name):
    return [
        Block(
            place=f"{name}:{len(text[: found.start('code')].splitlines()) + 1}",
            language=found["language"],
            code=re.sub(f"(?m)^{found['indent']}", "", found["code"]),
            mark=found["mark"],
            note=found["note"],
        )
        for found in _BLOCK.finditer(text)
    ]


def blocks_of(page):
    return read_blocks(page.read_text("utf-8"), name_of(page))


def example(page, containing):
    """The code of the page's only block that contains this text."""
    [code] = [block.code for block in blocks_of(ROOT / page) if containing in block.code]
    return code
