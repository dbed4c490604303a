"""Removes the markup around a reply's numbers: special tokens, JSON escapes, Markdown emphasis and LaTeX."""

import re

from .cells import plain_characters

BOX = "\f\n"  # stands for a token that opens an answer box; as white space, it may lie anywhere in a list

_MARKUP_SIGNS = ("<", "\\", "\r", "_", "{,}", "**")  # every pattern below needs one of these
_LATEX_MATRIX = re.compile(
    r"\\begin\{(?:[bp]?matrix|array)\}(?:\{[lcr| ]{1,40}\})?([^\\]*+(?:\\(?!begin|end)[^\\]*+)*+)\\end\{\w+\}"
)
_LATEX_TABLE = re.compile(r"\\begin\{tabular\}\{[lcr| ]{1,80}\}((?:[^\\]|\\(?!begin|end))*+)\\end\{tabular\}")
_REPLACEMENTS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"<\|begin_of_box\|>|<answer>|\\boxed\{", BOX),
        (r"<\|[\w ▁]{1,40}\|>|</?(?:answer|eos|pad|end_of_\w{1,20})>|</?s>|\r\n?", "\n"),
        (r"(?<=\d)(?:_|\\,|\{,\})(?=\d{3}(?!\d))", ""),  # digit groups: 1_200, 1\,200, 1{,}200
        (r"(?<!\d)\*\*|\*\*(?![-+]?\d)", ""),  # bold, but not 10**3
        (r"\\(?:text\w{0,2}|math(?:rm|bf|tt))\{([^{}]{0,200})\}", r"\1"),
        (r"\\left(?:\[|\()\s*+(?=\\begin)|(\\end\{\w+\})\s*+\\right[])]", r"\1"),
        (r"\\(?:left|right|[bB]igg?[lr]?|hline|(?:top|mid|bottom)rule)(?![a-z])", ""),
        (r"(?<!\\)\\(?:[,;:! ]|q?quad\b)", " "),
        (r"\\([%$_{}])", r"\1"),
    )
]
_BYTE_TOKENS = re.compile(r"(?:<0x[0-9A-F]{2}>)++")  # DePlot writes line breaks and rare characters as UTF-8
_UNICODE_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_STRING_ESCAPE = re.compile(r'\\(["\\]|[nrt](?!imes))')


def plain_text(text: str) -> str:
    """The text without markup. A LaTeX matrix becomes a list of rows, and a LaTeX table a piped one."""
    text = _BYTE_TOKENS.sub(_decoded, text)
    text = plain_characters(_UNICODE_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text))
    if not any(sign in text for sign in _MARKUP_SIGNS):
        return text
    for pattern, replacement in _REPLACEMENTS:
        text = pattern.sub(replacement, text)
    return _LATEX_MATRIX.sub(_as_lists, _LATEX_TABLE.sub(_as_lines, text))


def _decoded(tokens: re.Match[str]) -> str:
    return bytes.fromhex(tokens[0].replace("<0x", "").replace(">", "")).decode(errors="replace")


def _as_lines(table: re.Match[str]) -> str:
    rows = (" ".join(row.split()) for row in table[1].split("\\\\") if row.strip())
    return "\n".join(re.sub(r"(?<!\\)&", "|", row).replace("\\&", "&") for row in rows)


def _as_lists(matrix: re.Match[str]) -> str:
    rows = [f"[{row.replace('&', ',')}]" for row in matrix[1].split("\\\\") if row.strip()]
    return f"[{', '.join(rows)}]"


def unescaped(text: str) -> str:
    """A reply that was serialised as a JSON string, without that string's escapes."""
    return _STRING_ESCAPE.sub(lambda escape: escape[1] if escape[1] in '"\\' else "\n", text)
