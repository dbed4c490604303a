"""Finds the bracketed lists in a text, in one pass. Syntax errors that move no cell are ignored."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple


class Form(Enum):
    FLAT = auto()  # [1, 2]
    NESTED = auto()  # [[1, 2], [3, 4]]
    IRREGULAR = auto()  # closed, but deeper than a matrix, with cells beside its rows, or with a cell in two
    BROKEN = auto()  # gave way to something that no list holds
    UNFINISHED = auto()  # the text ended inside it


class Listing(NamedTuple):
    start: int
    end: int
    form: Form
    rows: list[list[object]]  # numbers, and the text of every other cell


_OPENING = re.compile(r"\[(?<!\\\[)(?!\s*+\])")  # not \[, which opens display maths, nor an empty list
PLAIN_MATRIX = re.compile(r"\[\s*+(?:\[[-0-9.,\s]++\][,\s]*+)++\]")
# Strings and line comments are bounded, so that one that never ends cannot make the scan quadratic.
_TOKEN = re.compile(
    r"""\s*+(?:
        (?P<open>\[++) | (?P<close>\]) | (?P<comma>,) | (?P<semicolon>;) | (?P<brace>\})
      | (?P<comment>(?://|\#)[^\n]{0,300}+\n|/\*(?s:.*?)(?:\*/|\Z))
      | "(?P<double>[^"\n]{0,200}+)" | '(?P<single>[^'\n]{0,200}+)'
      | (?P<bare>(?:[^][,;{}:=`"'/\#]|/(?![/*])|(?<=\w)')++)
    )""",
    re.VERBOSE,
)
_SPACED_NUMBERS = re.compile(r"[-+]?[\d.]++(?:e[-+]?\d++)?(?:[ \t\r\n]++[-+]?[\d.]++(?:e[-+]?\d++)?)++")
_DIGIT_GROUP = re.compile(r"0\d\d\b")  # the end of an unquoted 1,050
_BLANK_END = re.compile(r"""\s*+(?:["'][^\n]{0,200}+)?\Z""")


def find_listings(text: str) -> Iterator[Listing]:
    """Each outermost list, from left to right."""
    position = 0
    while opening := _OPENING.search(text, position):
        listing = _plain_matrix(text, opening.start()) or _Reader().read(text, opening.start())
        yield listing
        position = listing.end


def _plain_matrix(text: str, start: int) -> Listing | None:
    """Most answers are valid JSON, which the standard library reads ten times as fast."""
    if plain := PLAIN_MATRIX.match(text, start):
        with suppress(ValueError):
            return Listing(start, plain.end(), Form.NESTED, json.loads(plain[0]))
    return None


@dataclass(slots=True)
class _Reader:
    depth: int = 0
    deepest: int = 0
    rows: list[list[object]] = field(default_factory=list)
    loose: list[object] = field(default_factory=list)  # cells of the outermost list
    cell: list[str] = field(default_factory=list)  # the pieces of the cell being read
    quoted: bool = False
    torn: bool = False  # a comma stood inside a cell, so the cells after it are out of place

    def read(self, text: str, start: int) -> Listing:
        position = start
        while (token := _TOKEN.match(text, position)) and self._take(token):
            position = token.end()
            if self.depth == 0:
                return self._listing(start, position, self._closed_form())
        self._end_cell(last=True)
        ended = _BLANK_END.match(text, position)
        return self._listing(start, position, Form.UNFINISHED if ended else Form.BROKEN)

    def _take(self, token: re.Match[str]) -> bool:
        """Advance by one token, or say that the list cannot hold it."""
        between_rows = self.depth == 1 and bool(self.rows) and not self.cell
        match kind := token.lastgroup:
            case "open" if not self.cell:
                self.depth += len(token["open"])
                self.deepest = max(self.deepest, self.depth)
                self.rows += [[]] if self.depth > 1 else []
            case "close":
                self._end_cell(last=True)
                self.depth -= 1
            case "comma" | "semicolon" if between_rows:
                pass
            case "comma":
                self._end_cell(last=False)
            case "brace" if between_rows:  # {"values": [[1, 2]}
                self.depth = 0
            case "bare" | "double" | "single":
                self.cell.append(token[kind].strip())
                self.quoted = kind != "bare"
            case _:
                return kind == "comment"
        return True

    def _end_cell(self, *, last: bool) -> None:
        row = self.rows[-1] if self.depth > 1 else self.loose
        text = " ".join(self.cell)
        if not self.quoted and (text.count("(") != text.count(")") or _DIGIT_GROUP.match(text)):
            self.torn = True
        if (len(self.cell) > 1 or not self.quoted) and _SPACED_NUMBERS.fullmatch(text):
            # NumPy prints a row without commas. Among commas, "1 200" may be one number or two.
            row += text.split() if last and not row else [""]
        elif self.cell or not last:  # a trailing comma adds no cell
            row.append(text)
        self.cell, self.quoted = [], False

    def _closed_form(self) -> Form:
        if self.torn or self.deepest > 2 or (self.rows and self.loose):
            return Form.IRREGULAR
        return Form.NESTED if self.rows else Form.FLAT

    def _listing(self, start: int, end: int, form: Form) -> Listing:
        return Listing(start, end, form, [*self.rows, self.loose] if self.loose else self.rows or [[]])
