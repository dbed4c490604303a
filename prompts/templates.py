"""Finds, reads and checks prompt templates: ours, or those in a user's folder."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache
from pathlib import Path

from _chartbench.errors import InputError
from _chartbench.io.text import open_unicode
from _chartbench.progress import notify

OUR_TEMPLATES = Path(__file__).parent
IMPORTED_TEMPLATES = OUR_TEMPLATES / "imported"  # users' tables follow the scale of their charts
UNIFIED = "chart_reading_prompt.txt"
TABLE = "table_prompt.txt"
BY_TYPE = "chart_types"

_MAX_BYTES = 100_000

# A name in braces. JSON never looks like this, and LaTeX's \boxed{answer} is told by its command.
_SLOT = re.compile(r"(?P<latex>\\[A-Za-z]+)?\{(?P<doubled>\{)? *(?P<name>[A-Za-z_][\w -]*)\}(?(doubled)\})")


class Placeholder(StrEnum):
    SERIES_NAMES = auto()
    CATEGORIES = auto()
    NUM_SERIES = auto()
    NUM_CATEGORIES = auto()
    JSON_EXAMPLE = auto()


@dataclass(frozen=True, slots=True)
class Template:
    text: str

    def fill(self, fields: Mapping[str, str]) -> str:
        """Replace the placeholders in one pass, so that braces in a chart's names stay as they are."""

        def replacement(slot: re.Match[str]) -> str:
            name = slot["name"].strip()
            if slot["latex"]:
                return slot[0]
            return fields.get(name, f"{{{name}}}")

        return _SLOT.sub(replacement, self.text)


@cache
def _our_template(chart_type: str | None) -> Template:
    return read_template(_choose(OUR_TEMPLATES, chart_type) or OUR_TEMPLATES / UNIFIED)


def find_template(chart_type: str | None, directory: Path | None) -> Template:
    """The first that exists of: the folder's file for the type, the folder's unified file, and ours."""
    if directory is None:
        return _our_template(chart_type)
    if path := _choose(directory, chart_type):
        return read_template(path)
    if not directory.is_dir():
        raise InputError(f"{directory}: no such folder. Name one laid out like our prompts/ folder.")
    if chart_type is None or not any(_type_files(directory).keys() & _type_files(OUR_TEMPLATES).keys()):
        wanted = UNIFIED if chart_type is None else f"{UNIFIED} or {BY_TYPE}/{chart_type}.txt"
        raise InputError(f"{directory}: no prompt template found. Add {wanted}, or copy our prompts/ folder.")
    _note_fallback(directory, chart_type)
    return _our_template(chart_type)


def read_template(path: Path) -> Template:
    status = path.stat()
    return _read_template(path, status.st_size, status.st_mtime_ns)


@cache
def _read_template(path: Path, size: int, _modified: int) -> Template:
    if size > _MAX_BYTES:
        raise InputError(f"{path}: a prompt template may have {_MAX_BYTES:,} bytes at most. Shorten it.")
    text = _read_unicode(path)
    if not text.strip():
        raise InputError(f"{path}: the prompt template is empty. Write the prompt in it, or delete it.")
    for slot in _SLOT.finditer(text):
        name = slot["name"].strip()
        if not (slot["latex"] or slot["doubled"] or name in tuple(Placeholder)):
            line = text.count("\n", 0, slot.start()) + 1
            known = ", ".join(f"{{{placeholder}}}" for placeholder in Placeholder)
            raise InputError(
                f"{path}, line {line}: unknown placeholder {slot[0]}. "
                f"Use one of {known}, or write {{{slot[0]}}} to send it as text."
            )
    return Template(text.strip())


def _read_unicode(path: Path) -> str:
    with open_unicode(path) as file:
        text = file.read()
    if stray := re.search("[\0\udc80-\udcff]", text):
        line = text.count("\n", 0, stray.start()) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.")
    return text


def _choose(directory: Path, chart_type: str | None) -> Path | None:
    # Looked up among the files, never joined to the path: a chart type can come from a user's truth file.
    if chart_type and (path := _type_files(directory).get(chart_type)):
        return path
    return directory / UNIFIED if (directory / UNIFIED).is_file() else None


def _type_files(directory: Path) -> dict[str, Path]:
    """By chart type. A folder without `chart_types/` may hold these files itself."""
    folder = directory / BY_TYPE if (directory / BY_TYPE).is_dir() else directory
    return {path.stem: path for path in folder.glob("*.txt")}


@cache
def _note_fallback(directory: Path, chart_type: str) -> None:
    notify(f"{directory} has no template for {chart_type}, so the built-in one is used.")
