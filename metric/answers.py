"""Which of a reply's lists is its answer. Drafts, echoed templates and axis ranges are not."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from .brackets import Form, Listing, find_listings
from .cells import has_number, plain_characters, read_cells
from .leads import BOX, LEAD_LENGTH, Claim, announces_revision, claim_of
from .matrix import Matrix, Shape, fits
from .reasoning import is_refusal

_BOX_TOKEN = re.compile(r"<\|begin_of_box\|>|<answer>|\\boxed\{")
_SPECIAL_TOKEN = re.compile(r"<\|[\w ▁]{1,40}\|>|</?(?:answer|s|eos|pad|end_of_\w{1,20})>")
_NO_VALUES = re.compile(r"""(["']values["']\s*+:\s*+)(?:null\b|None\b|\[\s*+\])""")
_ESCAPE = re.compile(r'\\(["\\]|[nrt](?!imes))')

_LINE_END = re.compile(r"[ \t\r`*$.}]{0,20}(?:\n|\Z)")
_OPENING_LEAD = re.compile(r"""\s*+(?:```\w*\s*+)?(?:\{?\s*+["']?values["']?\s*+[:=]\s*+)?""", re.I)
_NEXT_SIBLING = re.compile(r'[^][{}]*+\}\s*+,\s*+"(?P<key>[^"]*+)"\s*+:\s*+\{[^][{}]*+')
_FINAL_KEY = re.compile("final|correct|revis|answer|result", re.IGNORECASE)
_GAP_WORDS = frozenset(("", "-", "?", "null", "none", "nan", "n/a", "na", "unknown"))


class Answer(NamedTuple):
    listing: Listing
    cells: Matrix
    elided: bool  # has "..." for some cells, so the places of the others are unknown
    opens_reply: bool
    ends_line: bool


def find_answer(speech: str, shape: Shape) -> Answer | None:
    """The list that the speech settles on, whether or not it has the shape.

    The shape only tells apart lists that the speech itself does not rank.
    """
    text = _SPECIAL_TOKEN.sub("\n", _BOX_TOKEN.sub(BOX, plain_characters(speech)))
    text = _NO_VALUES.sub(r"\1[null]", text)
    answer = _choose(text, shape)
    if answer is None and '\\"' in text:  # serialised twice
        return _choose(_ESCAPE.sub(lambda escape: escape[1] if escape[1] in '"\\' else "\n", text), shape)
    return answer


def _choose(text: str, shape: Shape) -> Answer | None:
    claimed: Answer | None = None
    bare: list[Answer] = []
    for claim, answer in _offers(text):
        if claim is Claim.BARE or (claim is Claim.CONCLUDING and not (claimed or bare)):
            bare.append(answer)
        elif claimed and _are_rivals(text, claimed, answer):
            return None
        elif claimed is None or _replaces(text, claimed.listing, answer.listing):
            claimed = answer
    if claimed or not bare:
        return claimed
    if is_refusal(text):
        bare = [answer for answer in bare if answer.listing.form is Form.NESTED and answer.ends_line]
    fitting = [answer for answer in bare if fits(answer.cells, shape)]
    if not fitting:
        return bare[-1] if bare else None
    return fitting[0] if all(answer.cells == fitting[0].cells for answer in fitting) else None


def _offers(text: str) -> Iterator[tuple[Claim, Answer]]:
    previous_end = 0
    for listing in find_listings(text):
        lead = text[max(previous_end, listing.start - LEAD_LENGTH) : listing.start]
        opens_reply = previous_end == 0 and bool(_OPENING_LEAD.fullmatch(text, 0, listing.start))
        ends_line = bool(_LINE_END.match(text, listing.end))
        if claim := claim_of(lead, listing.form, opens_reply=opens_reply, ends_line=ends_line):
            cells = read_cells(listing.rows)
            words = {cell.lower() for row in listing.rows for cell in row if isinstance(cell, str)}
            is_blank = claim is Claim.KEYED and words <= _GAP_WORDS and listing.form is not Form.BROKEN
            if has_number(cells) or is_blank:  # anything else is a template, with names for numbers
                elided = any("..." in word or "…" in word for word in words)
                yield claim, Answer(listing, cells, elided, opens_reply, ends_line)
        # A bracket that never closes may have run on into the key of the next list.
        previous_end = listing.start + 1 if listing.form in (Form.BROKEN, Form.UNFINISHED) else listing.end


def _are_rivals(text: str, earlier: Answer, later: Answer) -> bool:
    """Whether they differ and lie in sibling objects, of which the later is not called final."""
    sibling = _NEXT_SIBLING.fullmatch(text, earlier.listing.end, later.listing.start)
    return sibling is not None and earlier.cells != later.cells and not _FINAL_KEY.search(sibling["key"])


def _replaces(text: str, earlier: Listing, later: Listing) -> bool:
    """The last answer counts, unless it only repeats the earlier or lies deeper in the same object."""
    between = text[earlier.end : min(later.start, earlier.end + 2000)]
    if between.lstrip().startswith(","):
        depths = list(accumulate(1 if mark == "{" else -1 for mark in between if mark in "{}"))
        if depths and min(depths) >= 0 and depths[-1] > 0:
            return False
    repeats = text.startswith(text[later.start : later.end].rstrip(), earlier.start)
    if repeats and later.form is Form.UNFINISHED:
        return announces_revision(between)
    return not repeats
