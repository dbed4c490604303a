"""Which of a reply's lists is its answer. Drafts, echoed templates and axis ranges are not."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from .brackets import Form, Listing, find_listings
from .cells import has_number, plain_characters, read_cells
from .matrix import Matrix, Shape, fits
from .reasoning import is_refusal

_BOX = "\f\n"  # stands for a token that opens a box. It is white space, so it may lie anywhere in a list
_BOX_TOKEN = re.compile(r"<\|begin_of_box\|>|<answer>|\\boxed\{")
_SPECIAL_TOKEN = re.compile(r"<\|[\w ▁]{1,40}\|>|</?(?:answer|s|eos|pad|end_of_\w{1,20})>")
_NO_VALUES = re.compile(r"""(["']values["']\s*+:\s*+)(?:null\b|None\b|\[\s*+\])""")
_ESCAPE = re.compile(r'\\(["\\]|[nrt](?!imes))')

# The lead is the text that runs up to a list.
_LEAD_LENGTH = 120
_DRESSING = re.compile(r"```\w*|[`*$]|\\\[|(?:np|numpy|torch)\.(?:array|tensor)\($")
_VALUES_KEY = re.compile(r"""(?:(?<!\\)["']values["']|(?:^|[{,\n])\s*values)\s*[:=]\s*["']?\Z""", re.I)
_OTHER_NAME = re.compile(r"""(?:["']\s*:|\w\s*=|(?:\{|^,)\s*\w+:)\s*\Z|[\w.]\(\Z|(?a:\w)\Z""")
_OTHER_SUBJECT = re.compile(
    r"""(?P<preposition>\b(?:for|from|across|using|off|by|per|over)\ (?:[\w-]+\ ){0,4}(?:\w-)?)?
    \b(?:ticks?|ranges?|spans?|limits|bounds|categories|labels|years|pixels|coordinates|axis
        |(?:tick|axis|x)[-\ ]values)(?:\ (?:is|are|actually|should\ be))*:?\s*\Z""",
    re.VERBOSE | re.IGNORECASE,
)
_ASIDE = re.compile(
    r"""(?:(?<![\w:])//[^\n]* | /\*(?:(?!\*/)[\s\S])*
      | \b(?:instead\ of|rather\ than|not|example|e\.g\.)[:,\s{`*]*(?:["']?values["']?\s*[:=]\s*)?)\Z""",
    re.VERBOSE | re.IGNORECASE,
)
_SYNONYM_KEY = re.compile(r"""(?<![\w\\])["']?(?:answer|data|matrix|result)["']?\s*[:=]\s*\Z""", re.I)
_PRESENTED = re.compile(r"\b(?:values|readings|result|data|json)(?: is| are|:)[:\s]*\Z", re.I)
_REVISED = re.compile(
    r"""\b(?:final|finally|correct|corrected|correction|revised|updated|actually|instead|should\ be)\b
    (?:,?\ (?:it|is|are|the|my|answer|values|matrix|readings?|result|output|json|version))*[:,\s{]*\Z""",
    re.VERBOSE | re.IGNORECASE,
)
_ANSWERED = re.compile(r"(?:\banswer(?: is|:)|答案[:是为])[:\s]*\Z", re.I)
_BOXED = re.compile(rf"{_BOX}\s*\Z")
_RETRACTED = re.compile(
    r"\b(?:I misread|(?:my|made a) mistake|that(?:'s| is| was) (?:wrong|incorrect)|oops|let me fix)\b",
    re.IGNORECASE,
)
_LINE_END = re.compile(r"[ \t\r`*$.}]{0,20}(?:\n|\Z)")
_OPENING_LEAD = re.compile(r"""\s*+(?:```\w*\s*+)?(?:\{?\s*+["']?values["']?\s*+[:=]\s*+)?""", re.I)
_GAP_WORDS = frozenset(("", "-", "?", "null", "none", "nan", "n/a", "na", "unknown"))


class _Claim(Enum):
    """How a reply offers a list."""

    KEYED = auto()  # under the key that the prompt asks for
    REVISED = auto()  # as a correction, or as final
    CONCLUDING = auto()  # boxed, called the answer, or after a retraction: corrects any earlier list
    BARE = auto()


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
    text = _SPECIAL_TOKEN.sub("\n", _BOX_TOKEN.sub(_BOX, plain_characters(speech)))
    text = _NO_VALUES.sub(r"\1[null]", text)
    answer = _choose(text, shape)
    if answer is None and '\\"' in text:  # serialised twice
        return _choose(_ESCAPE.sub(lambda escape: escape[1] if escape[1] in '"\\' else "\n", text), shape)
    return answer


def _choose(text: str, shape: Shape) -> Answer | None:
    claimed: Answer | None = None
    bare: list[Answer] = []
    for claim, answer in _offers(text):
        if claim is _Claim.BARE or (claim is _Claim.CONCLUDING and not (claimed or bare)):
            bare.append(answer)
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


def _offers(text: str) -> Iterator[tuple[_Claim, Answer]]:
    previous_end = 0
    for listing in find_listings(text):
        lead = text[max(previous_end, listing.start - _LEAD_LENGTH) : listing.start]
        opens_reply = previous_end == 0 and bool(_OPENING_LEAD.fullmatch(text, 0, listing.start))
        ends_line = bool(_LINE_END.match(text, listing.end))
        if claim := _claim(lead, listing.form, opens_reply=opens_reply, ends_line=ends_line):
            cells = read_cells(listing.rows)
            words = {cell.lower() for row in listing.rows for cell in row if isinstance(cell, str)}
            is_blank = claim is _Claim.KEYED and words <= _GAP_WORDS and listing.form is not Form.BROKEN
            if has_number(cells) or is_blank:  # anything else is a template, with names for numbers
                elided = any("..." in word or "…" in word for word in words)
                yield claim, Answer(listing, cells, elided, opens_reply, ends_line)
        # A bracket that never closes may have run on into the key of the next list.
        previous_end = listing.start + 1 if listing.form in (Form.BROKEN, Form.UNFINISHED) else listing.end


@lru_cache(maxsize=1024)  # a model leads up to its answers in few ways
def _claim(dressed_lead: str, form: Form, *, opens_reply: bool, ends_line: bool) -> _Claim | None:
    lead = _DRESSING.sub("", dressed_lead)
    if _VALUES_KEY.search(lead):
        return _Claim.BARE if _ASIDE.search(dressed_lead) else _Claim.KEYED
    if form is Form.BROKEN or _names_something_else(lead):
        return None
    if _REVISED.search(lead):
        return _Claim.REVISED
    if _OTHER_NAME.search(lead) and not (form is Form.NESTED and _SYNONYM_KEY.search(lead)):
        return None
    if _ANSWERED.search(lead) or (form is Form.NESTED and (_BOXED.search(lead) or _RETRACTED.search(lead))):
        return _Claim.CONCLUDING
    if form is not Form.FLAT or _PRESENTED.search(lead):
        return _Claim.BARE
    # In a sentence, a flat list is as likely a range or a citation.
    starts_line = opens_reply or lead.rstrip(" \t").endswith("\n")
    return _Claim.BARE if starts_line and ends_line else None


def _names_something_else(lead: str) -> bool:
    """As "the years are" does, and "the values for all years" does not."""
    subject = _OTHER_SUBJECT.search(lead)
    return subject is not None and not subject["preposition"]


def _replaces(text: str, earlier: Listing, later: Listing) -> bool:
    """The last answer counts, unless it only repeats the earlier or lies deeper in the same object."""
    between = text[earlier.end : min(later.start, earlier.end + 2000)]
    if between.lstrip().startswith(","):
        depths = list(accumulate(1 if mark == "{" else -1 for mark in between if mark in "{}"))
        if depths and min(depths) >= 0 and depths[-1] > 0:
            return False
    repeats = text.startswith(text[later.start : later.end].rstrip(), earlier.start)
    if repeats and later.form is Form.UNFINISHED:
        return bool(_REVISED.search(_VALUES_KEY.sub("", _DRESSING.sub("", between[-_LEAD_LENGTH:]))))
    return not repeats
