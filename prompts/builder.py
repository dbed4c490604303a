"""Fills a prompt template. It is told a chart's names and never its values, so a prompt cannot leak one."""

import json
from collections.abc import Sequence
from pathlib import Path

from _chartbench.prompts.templates import (
    IMPORTED_TEMPLATES,
    OUR_TEMPLATES,
    TABLE,
    Placeholder,
    find_template,
    read_template,
)

# A word, not a number, so that a reply that repeats the example does not count as an answer.
_EXAMPLE_CELL = "number"


def build_prompt(
    chart_type: str | None,
    series_names: Sequence[str] | None,
    categories: Sequence[str] | None,
    *,
    shape: tuple[int, int] | None = None,
    directory: Path | None = None,
) -> str:
    """The prompt for a chart type, or the unified prompt for None and for a type that has none.

    `shape` is needed only where the names are unknown. `directory` holds a user's own templates.
    """
    rows, columns = shape or (len(series_names or ()), len(categories or ()))
    return find_template(chart_type, directory).fill(
        {
            Placeholder.SERIES_NAMES: _listing(series_names, rows),
            Placeholder.CATEGORIES: _listing(categories, columns),
            Placeholder.NUM_SERIES: str(rows),
            Placeholder.NUM_CATEGORIES: str(columns),
            Placeholder.JSON_EXAMPLE: _json_example(rows, columns),
        }
    )


def table_prompt(*, imported: bool) -> str:
    """The prompt that asks for a table. It says nothing about the chart."""
    return read_template((IMPORTED_TEMPLATES if imported else OUR_TEMPLATES) / TABLE).text


def _listing(names: Sequence[str] | None, count: int) -> str:
    if not names:
        return f"the {count} that the chart shows, in its order"
    return ", ".join(json.dumps(name, ensure_ascii=False) for name in names)


def _json_example(rows: int, columns: int) -> str:
    row = f"[{', '.join([_EXAMPLE_CELL] * columns)}]"
    return f'{{"values": [{", ".join([row] * rows)}]}}'
