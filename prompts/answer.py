"""The answer that the prompts ask for: its text, its schema and its length."""

import json
from collections.abc import Sequence
from typing import Any

# Many tokenizers spend a token on each digit, and many models indent their JSON.
_TOKENS_PER_CELL = 14
_TOKENS_PER_ROW = 16
_TOKENS_AROUND = 96  # a code fence and a sentence or two
_MARKUP_TOKENS_PER_CELL = 10  # the tags of HTML, or the padding and rule of Markdown
_TITLE_TOKENS = 48


def answer_text(values: Sequence[Sequence[float | None]]) -> str:
    """The ideal reply. A whole number has no decimals, as on a chart's label."""
    cells = [[cell if cell is None or cell % 1 else int(cell) for cell in row] for row in values]
    return json.dumps({"values": cells})


def matrix_schema(shape: tuple[int, int]) -> dict[str, Any]:
    """The JSON schema of `{"values": [[...]]}` with exactly this many rows and columns."""
    rows, columns = shape
    row = {"type": "array", "items": {"type": "number"}, "minItems": columns, "maxItems": columns}
    return {
        "type": "object",
        "properties": {"values": {"type": "array", "items": row, "minItems": rows, "maxItems": rows}},
        "required": ["values"],
        "additionalProperties": False,
    }


def token_limit(shape: tuple[int, int]) -> int:
    """Enough tokens for a matrix of this shape, however it is laid out."""
    rows, columns = shape
    return _TOKENS_AROUND + rows * (_TOKENS_PER_ROW + columns * _TOKENS_PER_CELL)


def table_token_limit(series_names: Sequence[str], categories: Sequence[str]) -> int:
    """Enough tokens for a table with a title and these names, in any format and either way round."""
    lines, columns = len(categories) + 1, len(series_names) + 1
    labels = sum(len(name.encode()) for name in (*series_names, *categories))  # no token is under a byte
    cells = lines * columns * (_TOKENS_PER_CELL + _MARKUP_TOKENS_PER_CELL)
    return _TOKENS_AROUND + _TITLE_TOKENS + labels + cells + max(lines, columns) * _TOKENS_PER_ROW
