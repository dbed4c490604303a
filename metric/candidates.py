"""Which of a reply's lists and tables is its answer.

1. A list is a candidate unless the reply offers it as something else (see `roles`).
2. The last declared answer wins, or else the last conclusion. With neither, the candidates must agree.
3. Doubt is unread: a later candidate that differs, other numbers after "Wait", or an admitted mistake.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from .brackets import Form, Listing, find_listings
from .cells import has_number, read_cells
from .labelled import Block, find_blocks
from .matrix import Matrix, Names, Shape, fits
from .reasoning import is_refusal
from .roles import (
    INTRODUCTION_LENGTH,
    Role,
    announces_correction,
    has_values_key,
    retracts,
    role_of,
    second_thought_in,
    speaks_of_values,
)

_NO_VALUES = re.compile(r"""(["']values["']\s*+:\s*+)(?:null\b|None\b|\[\s*+\])""")
_LINE_END = re.compile(r"[ \t`*$.}]{0,20}(?:\n|\Z)")
_OPENING = re.compile(r"""\s*+(?:```\w*\s*+)?(?:\{?\s*+["']?values["']?\s*+[:=]\s*+)?""", re.IGNORECASE)
_SIBLING_OBJECT = re.compile(r'[^][{}]*+\}\s*+,\s*+(?:"[^"]*+"\s*+:\s*+)?\{[^][{}]*+')
_INNER_OBJECT = re.compile(r"\s*+,[^{}]*+\{[^{}]*+")
_WHOLE_NUMBER = re.compile(r"\d+")
_GAP_WORDS = frozenset(("", "-", "?", "null", "none", "nan", "n/a", "na", "unknown"))


class Candidate(NamedTuple):
    start: int
    end: int
    role: Role
    cells: Matrix
    form: Form | None = None  # None for numbers that were placed by their labels
    keyed: bool = False  # in the format that the prompt asks for
    elided: bool = False  # has "..." for some cells, so the places of the others are unknown
    opens_reply: bool = False


def find_answer(text: str, shape: Shape, names: Names | None) -> Candidate | None:
    """The candidate that the text settles on, whether or not it has the shape."""
    text = _NO_VALUES.sub(r"\1[null]", text)
    everything = list(_candidates(text, shape, names))
    candidates = [each for each in everything if each.role is not Role.OTHER]
    answer = _settled(_without_working(candidates, shape), shape)
    return None if answer is None or _is_withdrawn(answer, everything, text) else answer


def _without_working(candidates: list[Candidate], shape: Shape) -> list[Candidate]:
    """Beside a list of the right shape, a table is working. So is a flat list before a matrix."""
    lists = [
        each for each in candidates if each.form and fits(each.cells, shape) and each.role is not Role.ASIDE
    ]
    if not lists:
        return candidates
    is_matrix = lists[-1].form is Form.NESTED and lists[-1].role is Role.PLAIN
    working = (None, Form.FLAT) if is_matrix else (None,)
    return [each for each in candidates if each.form not in working or each.role is Role.ANSWER]


def _settled(candidates: Sequence[Candidate], shape: Shape) -> Candidate | None:
    """An aside, or a list of another shape, counts only as the last of a reply that has nothing better."""
    meant = [each for each in candidates if fits(each.cells, shape) and each.role is not Role.ASIDE]
    last_of = {each.role: each for each in candidates}
    if answer := last_of.get(Role.ANSWER) or last_of.get(Role.CONCLUSION):
        meant = [answer, *(each for each in meant if each.start > answer.start)]
    elif not meant:
        last = max(candidates, key=lambda each: each.end, default=None)
        if last is None or not fits(last.cells, shape):
            return last
        meant = [each for each in candidates if fits(each.cells, shape)]
    return meant[0] if all(each.cells == meant[0].cells for each in meant) else None


def _is_withdrawn(answer: Candidate, everything: Sequence[Candidate], text: str) -> bool:
    """Whether the reply goes on to admit a mistake, or to reconsider and give another row of numbers."""
    end = max(each.end for each in everything if each.cells == answer.cells)
    reconsidered = second_thought_in(text, end)
    rows = [row for each in everything if each.end > reconsidered for row in each.cells if None not in row]
    return retracts(text[end:]) or any(
        len(row) == len(answer.cells[0]) and row not in answer.cells for row in rows
    )


def _candidates(text: str, shape: Shape, names: Names | None) -> Iterator[Candidate]:
    refuses = cache(lambda: is_refusal(text))
    answer: Candidate | None = None
    candidate: Candidate | None
    position = 0
    for found in _lists_and_blocks(text, names):
        introduction = text[max(position, found.start - INTRODUCTION_LENGTH) : found.start]
        opens_reply = position == 0 and bool(_OPENING.fullmatch(text, 0, found.start))
        if isinstance(found, Block):
            candidate = _from_block(found, introduction, answered=answer is not None)
            position = found.end if found.complete else position
        else:
            candidate = _from_list(found, introduction, shape, answered=answer is not None)
            if candidate and (
                _repeats_categories(candidate, names)
                or (refuses() and _is_in_passing(candidate, introduction, text))
            ):
                candidate = None
            # A bracket that never closes may have run on into the key of the next list.
            position = found.start + 1 if found.form in (Form.BROKEN, Form.UNFINISHED) else found.end
        if candidate and answer and candidate.role is Role.ANSWER:
            candidate = candidate._replace(role=_role_after(text, answer, candidate))
        if candidate:
            candidate = candidate._replace(opens_reply=opens_reply)
            answer = candidate if candidate.role is Role.ANSWER else answer
            yield candidate


def _lists_and_blocks(text: str, names: Names | None) -> Iterator[Listing | Block]:
    """In reading order. The lists inside a complete block belong to it."""
    listings = list(find_listings(text))
    everything: list[Listing | Block] = [*(find_blocks(text, listings, names) if names else ()), *listings]
    covered = 0
    for found in sorted(everything, key=lambda each: each.start):
        if found.start >= covered:
            covered = found.end if isinstance(found, Block) and found.complete else covered
            yield found


def _from_block(block: Block, introduction: str, *, answered: bool) -> Candidate:
    role = role_of(introduction, keyed=block.keyed or has_values_key(introduction), answered=answered)
    if not block.complete:
        role = Role.ASIDE
    elif role is Role.OTHER:  # its labels say what it holds
        role = Role.PLAIN
    return Candidate(block.start, block.end, role, block.cells, keyed=block.in_format)


def _from_list(listing: Listing, introduction: str, shape: Shape, *, answered: bool) -> Candidate | None:
    keyed = has_values_key(introduction)
    if listing.form is Form.BROKEN and not keyed:
        return None  # a bracket in prose
    cells = read_cells(listing.rows)
    words = {cell.lower() for row in listing.rows for cell in row if isinstance(cell, str)}
    is_blank = keyed and words <= _GAP_WORDS and listing.form is not Form.BROKEN
    if not (has_number(cells) or is_blank):
        return None  # the prompt's format example
    role = role_of(introduction, keyed=keyed, nested=listing.form is Form.NESTED, answered=answered)
    is_one_of_several_rows = listing.form is not Form.NESTED and shape[0] > 1
    if role in (Role.ANSWER, Role.CONCLUSION) and is_one_of_several_rows and not keyed:
        role = Role.PLAIN
    elided = any("..." in word or "…" in word for word in words)
    return Candidate(listing.start, listing.end, role, cells, listing.form, keyed, elided)


def _repeats_categories(candidate: Candidate, names: Names | None) -> bool:
    """Whether it lists the categories, or as a flat list their numbers: [7, 70] for "Day 7" and "Day 70"."""
    if names is None or candidate.keyed:
        return False
    numbers = (
        zip(*map(_WHOLE_NUMBER.findall, names.categories), strict=False)
        if candidate.form is Form.FLAT
        else ()
    )
    return any(candidate.cells == read_cells([row]) for row in (names.categories, *numbers))


def _is_in_passing(candidate: Candidate, introduction: str, text: str) -> bool:
    """Whether a reply that declines to answer merely mentions this list."""
    if candidate.role is not Role.PLAIN:
        return candidate.role not in (Role.ANSWER, Role.CONCLUSION)
    stands_alone = candidate.form is Form.NESTED and _LINE_END.match(text, candidate.end)
    return not (stands_alone or speaks_of_values(introduction))


def _role_after(text: str, earlier: Candidate, later: Candidate) -> Role:
    """A later answer replaces an earlier one, unless it repeats it or is a part of the same JSON value."""
    between = text[earlier.end : min(later.start, earlier.end + INTRODUCTION_LENGTH)]
    if announces_correction(between) and later.cells != earlier.cells:
        return Role.ANSWER
    if text.startswith(text[later.start : later.end].rstrip(), earlier.start):
        return Role.OTHER
    if _INNER_OBJECT.fullmatch(between):
        return Role.OTHER
    return Role.RIVAL if _SIBLING_OBJECT.fullmatch(between) else Role.ANSWER
