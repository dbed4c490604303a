"""Which of a reply's lists and tables is its answer.

1. A list is a candidate unless the reply offers it as something else (see `roles`).
2. The last candidate that is given as the answer wins. With none, the plain candidates must agree.
3. Doubt is unread: a later plain candidate that differs, an "or", or two sibling objects that differ.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .brackets import Form, Listing, find_listings
from .cells import has_number, read_cells
from .labelled import Block, find_blocks
from .matrix import Matrix, Names, Shape, fits
from .reasoning import is_refusal
from .roles import INTRODUCTION_LENGTH, Role, announces_correction, has_values_key, role_of, speaks_of_values

_NO_VALUES = re.compile(r"""(["']values["']\s*+:\s*+)(?:null\b|None\b|\[\s*+\])""")
_LINE_END = re.compile(r"[ \t`*$.}]{0,20}(?:\n|\Z)")
_OPENING = re.compile(r"""\s*+(?:```\w*\s*+)?(?:\{?\s*+["']?values["']?\s*+[:=]\s*+)?""", re.IGNORECASE)
_SIBLING_OBJECT = re.compile(r'[^][{}]*+\}\s*+,\s*+(?:"[^"]*+"\s*+:\s*+)?\{[^][{}]*+')
_INNER_OBJECT = re.compile(r"\s*+,[^{}]*+\{[^{}]*+")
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
    candidates = list(_candidates(text, shape, names))
    if any(each.form and fits(each.cells, shape) and each.role is not Role.ASIDE for each in candidates):
        # Beside a list of the right shape, a table that is not called the answer is working or explanation.
        candidates = [each for each in candidates if each.form or each.role is Role.ANSWER]
    answers = [each for each in candidates if each.role is Role.ANSWER]
    fitting = [each for each in candidates if fits(each.cells, shape)]
    if answers:
        answer = answers[-1]
        later = [each for each in fitting if each.start > answer.start and each.role is not Role.ASIDE]
        return _agreed([answer, *later])
    plain = [each for each in fitting if each.role is not Role.ASIDE]
    if plain or fitting:
        return _agreed(plain or fitting)
    return candidates[-1] if candidates else None


def _agreed(candidates: Sequence[Candidate]) -> Candidate | None:
    first = candidates[0]
    return first if all(each.cells == first.cells for each in candidates) else None


def _candidates(text: str, shape: Shape, names: Names | None) -> Iterator[Candidate]:
    refuses = is_refusal(text)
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
                or (refuses and _is_in_passing(candidate, introduction, text))
            ):
                candidate = None
            # A bracket that never closes may have run on into the key of the next list.
            position = found.start + 1 if found.form in (Form.BROKEN, Form.UNFINISHED) else found.end
        if candidate and answer and candidate.role is Role.ANSWER:
            candidate = candidate._replace(role=_role_after(text, answer, candidate))
        if candidate and candidate.role is not Role.OTHER:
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
    cells = read_cells(listing.rows)
    words = {cell.lower() for row in listing.rows for cell in row if isinstance(cell, str)}
    is_blank = keyed and words <= _GAP_WORDS and listing.form is not Form.BROKEN
    if not (has_number(cells) or is_blank) or (listing.form is Form.BROKEN and not keyed):
        return None  # the prompt's format example, or a bracket in prose
    role = role_of(introduction, keyed=keyed, answered=answered)
    is_one_of_several_rows = listing.form is not Form.NESTED and shape[0] > 1
    if role is Role.ANSWER and is_one_of_several_rows and not keyed:
        role = Role.PLAIN
    elided = any("..." in word or "…" in word for word in words)
    return Candidate(listing.start, listing.end, role, cells, listing.form, keyed, elided)


def _repeats_categories(candidate: Candidate, names: Names | None) -> bool:
    return names is not None and not candidate.keyed and candidate.cells == read_cells([names.categories])


def _is_in_passing(candidate: Candidate, introduction: str, text: str) -> bool:
    """Whether a reply that declines to answer merely mentions this list."""
    if candidate.role is not Role.PLAIN:
        return candidate.role is not Role.ANSWER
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
