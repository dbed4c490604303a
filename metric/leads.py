"""What the text that leads up to a list says about it: that it is the answer, or something else."""

import re
from enum import Enum, auto
from functools import lru_cache

from .brackets import Form

LEAD_LENGTH = 120  # characters
BOX = "\f\n"  # stands for a token that opens a box. It is white space, so it may lie anywhere in a list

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
_BOXED = re.compile(rf"{BOX}\s*\Z")
_RETRACTED = re.compile(
    r"\b(?:I misread|(?:my|made a) mistake|that(?:'s| is| was) (?:wrong|incorrect)|oops|let me fix)\b",
    re.IGNORECASE,
)


class Claim(Enum):
    """How a reply offers a list."""

    KEYED = auto()  # under the key that the prompt asks for
    REVISED = auto()  # as a correction, or as final
    CONCLUDING = auto()  # boxed, called the answer, or after a retraction: corrects any earlier list
    BARE = auto()


@lru_cache(maxsize=1024)  # a model leads up to its answers in few ways
def claim_of(dressed_lead: str, form: Form, *, opens_reply: bool, ends_line: bool) -> Claim | None:
    lead = _DRESSING.sub("", dressed_lead)
    if _VALUES_KEY.search(lead):
        return Claim.BARE if _ASIDE.search(dressed_lead) else Claim.KEYED
    if form is Form.BROKEN or _names_something_else(lead):
        return None
    if _REVISED.search(lead):
        return Claim.REVISED
    if _OTHER_NAME.search(lead) and not (form is Form.NESTED and _SYNONYM_KEY.search(lead)):
        return None
    if _ANSWERED.search(lead) or (form is Form.NESTED and (_BOXED.search(lead) or _RETRACTED.search(lead))):
        return Claim.CONCLUDING
    if form is not Form.FLAT or _PRESENTED.search(lead):
        return Claim.BARE
    # In a sentence, a flat list is as likely a range or a citation.
    starts_line = opens_reply or lead.rstrip(" \t").endswith("\n")
    return Claim.BARE if starts_line and ends_line else None


def _names_something_else(lead: str) -> bool:
    """As "the years are" does, and "the values for all years" does not."""
    subject = _OTHER_SUBJECT.search(lead)
    return subject is not None and not subject["preposition"]


def announces_revision(lead: str) -> bool:
    return bool(_REVISED.search(_VALUES_KEY.sub("", _DRESSING.sub("", lead[-LEAD_LENGTH:]))))
