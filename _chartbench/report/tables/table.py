"""A table of plain text, and the same table as Markdown, HTML and LaTeX."""

import math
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
        "−": "$-$",
        "×": r"$\times$",
    }
)
_LIGATURE = re.compile("(?<=-)(?=-)|(?<=,)(?=,)|(?<=')(?=')")  # TeX would join --, ,, and '' into one glyph
_NOT_LATIN = re.compile("[^\x00-\u017f\u2013\u2014\u2018\u2019\u201c\u201d\u2026]")  # pdfLaTeX stops at one
_MAX_FOLDED_COLUMNS = 9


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


def as_html(table: Table) -> str:
    """For a notebook, which aligns cells to the right, and would take two dollar signs for a formula."""

    def escaped(text: str) -> str:
        return printable(text).translate(_HTML_SPECIALS)

    def line(tag: str, cells: Sequence[str]) -> str:
        styles = ("" if column.numeric else ' style="text-align: left"' for column in table.columns)
        elements = (
            f"<{tag}{style}>{escaped(cell)}</{tag}>" for style, cell in zip(styles, cells, strict=True)
        )
        return f"<tr>{''.join(elements)}</tr>"

    head = line("th", [column.title for column in table.columns])
    body = "".join(line("td", row) for row in table.rows)
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escaped(table.title)}</b></p>'
        f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"
        f"<p><small>{'<br>'.join(map(escaped, table.notes))}</small></p></div>"
    )


def as_latex(table: Table, *, fold: bool = False) -> str:
    """With `fold`, a wide table continues in further blocks, each of which repeats the first column."""

    def escaped(text: str) -> str:
        return r"\kern0pt ".join(part.translate(_LATEX_SPECIALS) for part in _LIGATURE.split(printable(text)))

    def line(cells: Sequence[str]) -> str:
        return "    " + " & ".join(map(escaped, cells)) + r" \\"

    grid = [[column.title for column in table.columns], *table.rows]
    blocks = _folded(grid) if fold else [grid]
    body: list[str] = []
    for heading, *rows in blocks:
        body += [
            r"    \midrule" if body else r"    \toprule",
            line(heading),
            r"    \midrule",
            *map(line, rows),
        ]
    alignment = "".join("r" if column.numeric else "l" for column in table.columns[: len(blocks[0][0])])
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table*}",
        r"  \centering\small\setlength{\tabcolsep}{4pt}",
        rf"  \caption{{{escaped(' '.join([table.title + '.', *table.notes]))}}}",
        r"  \smallskip",
        r"  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{% shrinks only a table too wide",
        rf"  \begin{{tabular}}{{{alignment}}}",
        *body,
        r"    \bottomrule",
        r"  \end{tabular}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def needs_unicode_engine(latex: str) -> bool:
    return _NOT_LATIN.search(latex) is not None


def _folded(grid: list[Sequence[str]]) -> list[list[Sequence[str]]]:
    columns = len(grid[0]) - 1
    step = math.ceil(columns / math.ceil(columns / _MAX_FOLDED_COLUMNS))
    return [[[row[0], *row[start : start + step]] for row in grid] for start in range(1, columns + 1, step)]
