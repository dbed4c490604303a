"""Replies that are a matrix and nothing else, but were not written as one list."""

import re

from .matrix import Shape

_NUMBER = r"-?\d++(?:\.\d++)?[kM%]?"
_ROW = re.compile(r"""\[[-+\d.,\s"'kM%]++\]""")
_ROW_OBJECT = rf'\{{\s*+"values"\s*+:\s*+{_ROW.pattern}\s*+\}}'
_FENCE = re.compile(r"```\w*+")

_NUMBERS = re.compile(rf"{_NUMBER}(?:(?:, |,?\r?\n){_NUMBER})*+\.?")  # 1, 2, 3. Or one on each line
_ROWS = re.compile(rf"(?:{_ROW.pattern}[,\s]*+){{2,}}+\.?")  # [1, 2], [3, 4]
_ROW_OBJECTS = re.compile(rf"\[\s*+(?:{_ROW_OBJECT}[,\s]*+){{2,}}+\]\.?")  # [{"values": [1, 2]}, ...]


def as_one_list(reply: str, shape: Shape, *, cut_off: bool | None) -> str:
    """Such a reply in brackets, and any other as it is.

    Rows with names are left to `labelled`, which can check their order.
    """
    if cut_off:
        return reply
    text = _FENCE.sub("", reply).strip()
    if _NUMBERS.fullmatch(text):
        has_ended = text.endswith(".") or cut_off is not None  # else 18 may be the start of 18.4
        return f"[{', '.join(re.findall(_NUMBER, text))}]" if has_ended else reply
    rows, _ = shape
    if rows > 1 and (_ROWS.fullmatch(text) or _ROW_OBJECTS.fullmatch(text)):
        return f"[{', '.join(_ROW.findall(text))}]"
    return reply
