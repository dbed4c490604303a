"""Whether two formulas say the same: as numbers, expressions, points, intervals or equations."""

import cmath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from lark import Token, Tree

from _chartbench.runners.tasks.maths.claims import Claim
from _chartbench.runners.tasks.maths.formula import Formula, evaluate, parse, variables

_TRIALS = range(12)  # points at which expressions are compared
_EXACT = 1e-9  # relative
_NEAR = 0.01  # relative: a number this close may be right but for its rounding, or for π = 3.14

# "x =", "f(x) =", "∠ABC =" or "(x, y) =", which only says what the value is called.
_NAME = r"(?:m? ?[A-Z][A-Z ]*|[a-zα-ορ-ω])(?:_\w|_\{\w+\})?(?: ?\( ?[a-z] ?\))?|\( ?x ?, ?y ?\)"
_NAMED = re.compile(rf"(?P<name>{_NAME}) ?[=≈] ?(?P<value>.+)|(?P<first>[^a-zA-Z]+?) ?= ?(?P<last>{_NAME})")
_FLIPPED = {"=": "=", "<": ">", ">": "<", "≤": "≥", "≥": "≤"}


class Verdict(Enum):
    RIGHT = auto()
    WRONG = auto()
    UNDECIDED = auto()


@dataclass(frozen=True, slots=True)
class _Statement:
    name: str | None
    sides: list[Formula]
    relations: list[str]

    @property
    def is_value(self) -> bool:
        """True of "x = 2 + 3 = 5" and of "2x + 1"; false of "2x + y = 5" and of "y < 3"."""
        if set(self.relations) - {"="}:
            return False
        return bool(self.name or not self.relations or not self._constrains)

    @property
    def _constrains(self) -> bool:
        return len(self.sides) == 2 and {"x", "y"} <= variables(self.sides[0]) | variables(self.sides[1])


def all_of(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    return next(
        each for each in (Verdict.WRONG, Verdict.UNDECIDED, Verdict.RIGHT) if each in found or not found
    )


def compare(given: Claim, gold: Claim) -> Verdict:
    scale = _conversion(given, gold)
    if scale is None:
        return Verdict.UNDECIDED
    if scale == 1 and given.text.replace(" ", "") == gold.text.replace(" ", ""):
        return Verdict.RIGHT
    ours, theirs = _statement(given.text), _statement(gold.text)
    if ours is None or theirs is None:
        return Verdict.UNDECIDED
    if {ours.name, theirs.name} == {"x", "y"}:
        return Verdict.UNDECIDED  # two names for one length, or a vertical line for a horizontal one
    if not theirs.is_value or not ours.is_value:
        return _compare_relations(ours, theirs)
    verdict = _compare_values(ours, theirs, scale)
    if verdict is Verdict.WRONG and (share := _as_share(given, gold)):
        return _compare_values(ours, theirs, share)
    return verdict


def _conversion(given: Claim, gold: Claim) -> float | None:
    """What turns the given unit into the gold one. None if nothing does."""
    if not given.unit or not gold.unit:
        return 1
    if (given.unit.quantity, given.unit.size) == (gold.unit.quantity, gold.unit.size):
        return 1  # whatever the powers, which some gold answers have wrong
    if (given.unit.quantity, given.unit.power) != (gold.unit.quantity, gold.unit.power):
        return None
    return (given.unit.size / gold.unit.size) ** gold.unit.power


def _as_share(given: Claim, gold: Claim) -> float | None:
    """13% is also 0.13."""
    if given.unit and given.unit.quantity == "share" and not gold.unit:
        return 0.01
    return 100 if gold.unit and gold.unit.quantity == "share" and not given.unit else None


def _statement(text: str) -> _Statement | None:
    name = None
    if named := _NAMED.fullmatch(text):
        name, text = named["name"] or named["last"], named["value"] or named["first"]
    chain = parse(text)
    if chain is None:  # the working may be beyond us, and its result plain
        result = re.split("[=≈]", text)[-1]
        chain = None if re.search("[<>≤≥]", text) else parse(result)
    if chain is None:
        return None
    sides = [child for child in chain.children if isinstance(child, Tree)]
    return _Statement(name, sides, [str(child).replace("≈", "=") for child in chain.children[1::2]])


def _compare_values(given: _Statement, gold: _Statement, scale: float) -> Verdict:
    """The last side is the answer. An earlier side counts too where the last one only rounds it."""
    if len(gold.sides) > 1:  # each of the gold's forms is an answer, but none may be misstated
        fits = (any(_compare(side, form) is Verdict.RIGHT for form in gold.sides) for side in given.sides)
        return Verdict.RIGHT if all(fits) else Verdict.UNDECIDED
    last = given.sides[-1]
    forms = [last, *(side for side in given.sides[-2:-1] if _rounds(last, side))]
    verdicts = [_compare(form, gold.sides[0], scale) for form in forms]
    return Verdict.RIGHT if Verdict.RIGHT in verdicts else verdicts[0]


def _rounds(rounded: Formula, exact: Formula) -> bool:
    places, first, second = _decimal_places(rounded), evaluate(exact), evaluate(rounded)
    return bool(places and first and second and _rounds_to(first, second, places))


def _compare(given: Formula, gold: Formula, scale: float = 1) -> Verdict:
    if given.data == gold.data == "union":
        return _compare_parts(_in_order(given), _in_order(gold))
    if given.data == gold.data == "group":
        same_brackets = all(str(given.children[end]) == str(gold.children[end]) for end in (0, -1))
        return _compare_parts(_parts(given), _parts(gold)) if same_brackets else Verdict.WRONG
    if {given.data, gold.data} & {"group", "union"}:
        return Verdict.WRONG if {given.data, gold.data} == {"group", "union"} else Verdict.UNDECIDED
    if variables(given) != variables(gold):
        return Verdict.UNDECIDED
    if not variables(gold):
        return _compare_numbers(given, gold, scale)
    pairs = [(evaluate(given, trial), evaluate(gold, trial)) for trial in _TRIALS]
    known = [(ours, theirs) for ours, theirs in pairs if ours is not None and theirs is not None]
    if len(known) < len(_TRIALS) / 2:
        return Verdict.UNDECIDED
    return Verdict.RIGHT if all(_equal(ours * scale, theirs) for ours, theirs in known) else Verdict.WRONG


def _parts(formula: Formula) -> list[Formula]:
    return [child for child in formula.children if isinstance(child, Tree)]


def _in_order(union: Formula) -> list[Formula]:
    return sorted(_parts(union), key=lambda group: (evaluate(_parts(group)[0]) or 0j).real)


def _compare_parts(given: Sequence[Formula], gold: Sequence[Formula]) -> Verdict:
    return all_of(map(_compare, given, gold)) if len(given) == len(gold) else Verdict.WRONG


def _compare_numbers(given: Formula, gold: Formula, scale: float) -> Verdict:
    ours, theirs = evaluate(given), evaluate(gold)
    if ours is None or theirs is None:
        return Verdict.UNDECIDED
    ours = ours if scale == 1 else ours * scale  # multiplying a complex infinity gives NaN
    if _equal(ours, theirs):
        return Verdict.RIGHT
    places, gold_places = _decimal_places(given), _decimal_places(gold)
    near = cmath.isclose(ours, theirs, rel_tol=_NEAR)
    if gold_places is None and places and _rounds_to(theirs, ours, places):
        return Verdict.RIGHT if abs(ours) * 10**places >= 10 else Verdict.UNDECIDED  # two digits at least
    if gold_places and near and _rounds_to(ours, theirs, gold_places):
        return Verdict.RIGHT
    if places == gold_places == 0:
        return Verdict.WRONG
    coarser = min((count for count in (places, gold_places) if count is not None), default=None)
    return (
        Verdict.UNDECIDED
        if near or (coarser is not None and _rounds_to(ours, theirs, coarser))
        else Verdict.WRONG
    )


def _decimal_places(formula: Formula) -> int | None:
    """None for an exact form, such as a fraction or a root."""
    if formula.data == "negate":
        return _decimal_places(_parts(formula)[0])
    digits = str(formula.children[0])
    return len(digits.partition(".")[2]) if formula.data == "number" and "e" not in digits else None


def _rounds_to(exact: complex, rounded: complex, places: int) -> bool:
    """Halves round away from zero."""
    return abs(exact * (1 + 1e-12) - rounded) <= 0.5 * 10.0**-places


def _equal(first: complex, second: complex) -> bool:
    return cmath.isclose(first, second, rel_tol=_EXACT, abs_tol=1e-12)


def _compare_relations(given: _Statement, gold: _Statement) -> Verdict:
    """Equations and inequalities agree if one is the other, rearranged and multiplied by a constant."""
    if gold.sides[-1].data == "group" and (interval := _as_interval(given)):
        return _compare(interval, gold.sides[-1])
    ours, theirs = _as_relation(given), _as_relation(gold)
    if ours is None or theirs is None or variables(ours[0]) != variables(theirs[0]):
        return Verdict.UNDECIDED
    pairs = [(evaluate(ours[0], trial), evaluate(theirs[0], trial)) for trial in _TRIALS]
    ratios = [left / right for left, right in pairs if left is not None and right]
    if len(ratios) < len(_TRIALS) / 2:
        return Verdict.UNDECIDED
    if not ratios[0] or not all(_equal(ratio, ratios[0]) for ratio in ratios):
        return Verdict.WRONG if ours[1] != "=" or not (given.name or gold.name) else Verdict.UNDECIDED
    relation = ours[1] if ratios[0].real > 0 else _FLIPPED[ours[1]]
    return Verdict.RIGHT if relation == theirs[1] else Verdict.WRONG


def _as_relation(statement: _Statement) -> tuple[Formula, str] | None:
    """The left side minus the right, and how that stands to 0."""
    if statement.name and not statement.relations:
        name = "y" if statement.name.endswith(")") else statement.name
        return Tree("subtract", [Tree("symbol", [Token("SYMBOL", name)]), statement.sides[0]]), "="
    if len(statement.relations) == 1 and not statement.name:
        return Tree("subtract", list(statement.sides)), statement.relations[0]
    return None


def _as_interval(statement: _Statement) -> Formula | None:
    """-2 < x ≤ 1 as (-2, 1], and x ≥ 0 as [0, ∞)."""
    sides, relations = statement.sides, statement.relations
    if set(relations) <= {">", "≥"}:
        sides, relations = sides[::-1], [_FLIPPED[relation] for relation in reversed(relations)]
    infinity: Formula = Tree("symbol", [Token("SYMBOL", "∞")])
    if len(sides) == 2 and variables(sides[0]):
        sides, relations = [Tree("negate", [infinity]), *sides], ["<", *relations]
    elif len(sides) == 2:
        sides, relations = [*sides, infinity], [*relations, "<"]
    if len(sides) != 3 or sides[1].data != "symbol" or not set(relations) <= {"<", "≤"}:
        return None
    opening, closing = "(" if relations[0] == "<" else "[", ")" if relations[1] == "<" else "]"
    return Tree("group", [Token("BRACKET", opening), sides[0], sides[2], Token("BRACKET", closing)])
