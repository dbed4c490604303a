"""The answer that the prompts ask for, as a model's decoder needs to know it."""

from typing import Any

# Many tokenizers spend a token on each digit, and many models indent their JSON.
_TOKENS_PER_CELL = 14
_TOKENS_PER_ROW = 16
_TOKENS_AROUND = 96  # a code fence and a sentence or two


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
