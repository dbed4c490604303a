"""Finds the formulas in a sentence, each with its unit and the words that lead up to it."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from _chartbench.runners.tasks.mathverse.grading.formula import FUNCTIONS, MAX_LENGTH


@dataclass(frozen=True, slots=True)
class Unit:
    quantity: str  # "length" also for areas and volumes, which differ in `power`
    size: float  # of one unit, before its power: in metres, grams, degrees or wholes
    power: int = 1


@dataclass(frozen=True, slots=True)
class Claim:
    lead: str  # the words since the previous claim, in lower case
    text: str
    sequel: str  # the words that follow
    unit: Unit | None = None
    continues: bool = False  # it follows an equals sign, as the 12 does in "3 cm * 4 cm = 12 cm^2"


class _Run(NamedTuple):
    """A stretch of mathematics, and the unit that follows it."""

    start: int
    end: int
    unit: re.Match[str] | None


RADIAN = Unit("angle", math.degrees(1))

_SEQUEL = 20  # characters
_NUMERAL = re.compile(r"[\dπ]")
_SAYS_SOMETHING = re.compile(r"[\dπ∞√⁄]|\w ?[-+*/^<>≤≥=] ?\w")
_UNITS = {
    r"mm|millimet(?:er|re)s?": Unit("length", 0.001),
    r"cm|centimet(?:er|re)s?": Unit("length", 0.01),
    r"km|kilomet(?:er|re)s?": Unit("length", 1000),
    r"m|[Mm]et(?:er|re)s?|米": Unit("length", 1),
    r"inch(?:es)?": Unit("length", 0.0254),
    r"ft|feet|foot": Unit("length", 0.3048),
    r"yd|yards?": Unit("length", 0.9144),
    r"m[lL]|millilit(?:er|re)s?": Unit("length", 0.01, 3),
    r"[Ll]it(?:er|re)s?": Unit("length", 0.1, 3),
    r"kg|kilograms?": Unit("mass", 1000),
    r"g|grams?": Unit("mass", 1),
    r"°(?: ?T)?": Unit("angle", 1),
    r"rad(?:ians?)?": RADIAN,
    r"%": Unit("share", 0.01),
    r"units?": None,
}
_POWERS = {"square": 2, "sq": 2, "squared": 2, "cubic": 3, "cubed": 3, "2": 2, "3": 3}
_UNIT = re.compile(
    rf"(?<=[\dπ)}}a-z]) ?(?:(?P<before>square|sq|cubic)\.? )?(?<![A-Za-z'])(?P<name>{'|'.join(_UNITS)})"
    r"(?: ?\^? ?\{? ?(?P<power>[23])(?![\d.]\d|\d)(?: ?\})?| (?P<after>squared|cubed))?"
    r"(?: ?/ ?[hs]\b)?(?![A-Za-z(])"
)
_TOKEN = re.compile(
    rf"(?P<maths>(?:(?:{'|'.join(FUNCTIONS)})x?|[xyz]{{2,3}}|[A-Z]+)(?![a-z'])|"  # sin, sinx, xy or AB
    r"\d+(?:\.\d+)?(?:e[-+]?\d+)?|\.\d+|"
    r"(?<![A-Za-z])(?![aI] [a-z]{2}|a \d)[a-z](?![A-Za-z']|-[a-z]{3})|"  # a variable, but no "a" or "y-axis"
    r"(?<=\d)(?!in|mi|hr|lb|oz)[a-z]{2}(?![A-Za-z'])|"  # the factors of 3ab, but no unit
    r"(?<=[\dπ}]):(?= ?[\dπ√⁄])|(?<=[\dπ}] ):(?= ?[\dπ√⁄])|"
    r"(?<=\d)!(?= ?[-+*/)}=])|"  # a ratio; a factorial, but no exclamation
    r"[-+*/^_=≈<>≤≥±√∛⁄∪∞α-ω|(){}\[\] ])|"
    r"[A-Za-z']+|.",  # no mathematics: a word, or any other character
    re.DOTALL,
)
# Numbers that are not answers.
_ASIDE = re.compile(
    r"\b\d+ ?(?:decimal(?: places?)?|d\.? ?p\b\.?|s\.? ?f\b\.?|sig\w*\.? fig\w*|significant digits?)|"
    r"\b(?i:angle|case|option|side|line|point|row|bar|equation|problem|answer|solution) \d(?=: )|"  # no ratio
    r"\bnearest [\d.]+|\b(?:[Ss]tep|[Ff]igure|[Qq]uestion|[Pp]art) \d+\b|\b\d+(?:st|nd|rd|th|D)\b|"
    r"\([^()]*\b(?:using|with|taking) π[^()]*\)|^(?:\d+[.)]|[-*•]) (?=[A-Za-z]{2})",
    re.MULTILINE,
)
# The bracket in "9.24 (5 + 3√2)", which is no factor.
_BRACKETED_RESTATEMENT = re.compile(r"(?<=[\d}π°]) \((?= ?[≈=]|[^a-zA-Z(),]*\)(?! ?[-+*/^=≈(]))")
_TRAILING_REMARK = re.compile(r"(?<=[\dπ)}]) (?:\([A-Z]\)|\([a-z ]*)$")  # such as the option in "75 (C)"


def find_claims(sentence: str) -> list[Claim]:
    """The formulas that hold a number or an operation. A bare name, such as x or AB, is only a word."""
    sentence = _BRACKETED_RESTATEMENT.sub(" that is (", _ASIDE.sub(" … ", sentence))
    claims, lead_start = [], 0
    for run in _runs(sentence):
        stretch = sentence[run.start : run.end]
        text = _trimmed(stretch) if len(stretch) <= MAX_LENGTH else stretch  # too long to parse anyway
        if _SAYS_SOMETHING.search(text):
            unit_end = run.unit.end() if run.unit else run.end
            claim = Claim(
                lead=sentence[lead_start : run.start].lower(),
                text=text,
                sequel=sentence[unit_end : unit_end + _SEQUEL],
                unit=_unit(run.unit) if run.unit else None,
                continues=stretch.lstrip().startswith(("=", "≈")),
            )
            claims.append(claim)
            lead_start = unit_end
    return claims


def _runs(sentence: str) -> Iterator[_Run]:
    """Stretches of mathematics, which a word, a unit, or a comma outside brackets ends."""
    start = position = depth = 0
    while token := _TOKEN.match(sentence, position):
        unit = _UNIT.match(sentence, position) if _NUMERAL.search(sentence, start, position) else None
        if unit and _is_inner_degree_sign(sentence[position : position + 3], depth):
            position += 1
        elif not unit and (token["maths"] or (token[0] == "," and depth > 0)):
            depth += (token[0] in ("(", "[")) - (token[0] in (")", "]"))
            position = token.end()
        else:
            yield _Run(start, position, unit)
            start = position = (unit or token).end()
            depth = 0
    yield _Run(start, position, None)


def _is_inner_degree_sign(text: str, depth: int) -> bool:
    """As in 180° - 40°, or in (90°, 5)."""
    return bool(re.match(r"° ?[-+*/,)]" if depth else r"° ?[-+*/]", text))


def _unit(found: re.Match[str]) -> Unit | None:
    unit = next(unit for names, unit in _UNITS.items() if re.fullmatch(names, found["name"]))
    power = _POWERS.get(found["before"] or found["power"] or found["after"])
    return Unit(unit.quantity, unit.size, power) if unit and power else unit


def _trimmed(run: str) -> str:
    """Without what belongs to the words around it: stray brackets, dashes and a leading equals sign."""
    previous = None
    while run != previous:
        previous = run
        run = re.sub(r"^(?:[ ,*/^_)\]}=≈>]|- (?=[A-Za-z]+ ?=))+|[ ,*/^_(\[{=≈<+-]+$", "", run)
        surplus = sum(map(run.count, "([{")) - sum(map(run.count, ")]}"))
        if surplus > 0 and run[0] in "([{":
            run = run[1:]
        elif surplus < 0 and run[-1] in ")]}":
            run = run[:-1]
    return _TRAILING_REMARK.sub("", run)
