"""A table of plain text, and the same table as Markdown and LaTeX."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

# Control characters move the cursor, direction marks reorder a line, and lone surrogates cannot be encoded.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKDOWN_SPECIALS = re.compile(r"[\\`*_\[\]|~$]")
_HTML_SPECIALS = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX_SPECIALS = str.maketrans(
    {char: "\\" + char for char in "&%$#_{}"}
    | {char: "{" + char + "}" for char in "[]*"}  # after a row's \\, these would start its argument
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",  # the default text font has no straight double quote
        "–": "--",
        "×": r"$\times$",
    }
)
_LIGATURE = re.compile("(?<=-)(?=-)|(?<=,)(?=,)|(?<=')(?=')")  # TeX would join --, ,, and '' into one glyph


@dataclass(frozen=True, slots=True)
class Column:
    title: str
    numeric: bool = True


@dataclass(frozen=True, slots=True)
class Table:
    """Every string is plain text: each format escapes what it would take for markup."""

    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()


def printable(text: str) -> str:
    """The text on one line, with control characters written as escapes."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def as_markdown(table: Table) -> str:
    def escaped(text: str) -> str:
        return _MARKDOWN_SPECIALS.sub(r"\\\g<0>", printable(text)).translate(_HTML_SPECIALS)

    rows = [
        [escaped(column.title) for column in table.columns],
        ["---:" if column.numeric else ":---" for column in table.columns],
        *([escaped(cell) for cell in row] for row in table.rows),
    ]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join([f"**{escaped(table.title)}**", grid, *map(escaped, table.notes)]) + "\n"


def as_latex(table: Table) -> str:
    def escaped(text: str) -> str:
        return r"\kern0pt ".join(part.translate(_LATEX_SPECIALS) for part in _LIGATURE.split(printable(text)))

    def line(cells: Sequence[str]) -> str:
        return "    " + " & ".join(map(escaped, cells)) + r" \\"

    alignment = "".join("r" if column.numeric else "l" for column in table.columns)
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table*}",
        r"  \centering\small\setlength{\tabcolsep}{4pt}",
        rf"  \caption{{{escaped(' '.join([table.title + '.', *table.notes]))}}}",
        r"  \smallskip",
        r"  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{% shrinks only a table too wide",
        rf"  \begin{{tabular}}{{{alignment}}}",
        r"    \toprule",
        line([column.title for column in table.columns]),
        r"    \midrule",
        *map(line, table.rows),
        r"    \bottomrule",
        r"  \end{tabular}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"
