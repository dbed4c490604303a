"""Whether two formulas say the same: as numbers, expressions, points, intervals or equations."""

import cmath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import product

from lark import Token, Tree

from _chartbench.runners.tasks.mathverse.grading.claims import RADIAN, Claim, Unit
from _chartbench.runners.tasks.mathverse.grading.formula import PRECISION, Formula, evaluate, parse, variables

_TRIALS = range(12)  # points at which expressions are compared
_NEAR = 0.01  # relative: a number this close may be right but for its rounding, or for π = 3.14

# "x =", "f(x) =", "∠ABC =" or "(x, y) =", which only says what the value is called.
_NAME = r"(?:m? ?[A-Z][A-Z ]*|[a-zα-ορ-ω])(?:_\w|_\{\w+\})?(?: ?\( ?[a-z] ?\))?|\( ?x ?, ?y ?\)"
_NAMED = re.compile(rf"(?P<name>{_NAME}) ?[=≈] ?(?P<value>.+)|(?P<first>[^a-zA-Z]+?) ?= ?(?P<last>{_NAME})")
_DIVISOR_BEFORE_FACTOR = re.compile(r"(/ ?[\d.]+) ?(?=[A-Za-zα-ω√∛(|])")  # the 2 of 1/2x
_FLIPPED = {"=": "=", "<": ">", ">": "<", "≤": "≥", "≥": "≤"}


class Verdict(Enum):
    RIGHT = auto()
    WRONG = auto()
    UNDECIDED = auto()


_WORST_FIRST = (Verdict.WRONG, Verdict.UNDECIDED, Verdict.RIGHT)


@dataclass(frozen=True, slots=True)
class _Statement:
    """The statement A = 3π ≈ 9.4 has the name A, two sides, and a relation between them."""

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


@dataclass(frozen=True, slots=True)
class _Relation:
    difference: Formula  # the left side minus the right
    sign: str  # its relation to 0


def all_of(verdicts: Iterable[Verdict]) -> Verdict:
    """The worst of the verdicts."""
    return min(verdicts, key=_WORST_FIRST.index, default=Verdict.WRONG)


def any_of(verdicts: Iterable[Verdict]) -> Verdict:
    """The best of the verdicts."""
    return max(verdicts, key=_WORST_FIRST.index, default=Verdict.UNDECIDED)


def compare(given: Claim, gold: Claim) -> Verdict:
    """Where a slash or a missing unit allows two readings, either may be the one that is meant."""
    readings = product(_readings(given.text), _readings(gold.text), _scales(given, gold))
    return any_of(_compare_texts(*reading) for reading in readings)


def is_exactly(given: Claim, gold: Claim) -> bool:
    """Whether both hold the same number, with no rounding."""
    cases = product(_side_values(given), _side_values(gold), _scales(given, gold))
    return any(_equal(value * scale, true) for value, true, scale in cases)


def _side_values(claim: Claim) -> list[complex]:
    statement = _statement(claim.text)
    return [value for value in map(evaluate, statement.sides if statement else ()) if value is not None]


def _readings(text: str) -> set[str]:
    """1/2x is 1/(2x) to the grammar, and more often x/2 to its writer."""
    return {text, _DIVISOR_BEFORE_FACTOR.sub(r"\1*", text)}


def _scales(given: Claim, gold: Claim) -> list[float]:
    """The factors that may turn the given value into the gold one's unit. There may be none."""
    if given.unit and gold.unit:
        return _conversions(given.unit, gold.unit)
    if given.unit and (size := _implied_size(gold, given.unit.quantity)):
        return [1, given.unit.size / size]
    if gold.unit and (size := _implied_size(given, gold.unit.quantity)):
        return [1, size / gold.unit.size]
    return [1]


def _conversions(given: Unit, gold: Unit) -> list[float]:
    if (given.quantity, given.size) == (gold.quantity, gold.size):
        return [1]  # whatever the powers, which some gold answers have wrong
    if (given.quantity, given.power) != (gold.quantity, gold.power):
        return []
    return [(given.size / gold.size) ** gold.power]


def _implied_size(bare: Claim, quantity: str) -> float | None:
    """The sizes of the units that a claim without one may be in: 0.13 is 13%, and π/3 is 60°."""
    if quantity == "angle":
        return RADIAN.size if "π" in bare.text else 1
    return 1 if quantity == "share" else None


def _compare_texts(given_text: str, gold_text: str, scale: float) -> Verdict:
    if scale == 1 and given_text.replace(" ", "") == gold_text.replace(" ", ""):
        return Verdict.RIGHT
    given, gold = _statement(given_text), _statement(gold_text)
    if given is None or gold is None:
        return Verdict.UNDECIDED
    if {given.name, gold.name} == {"x", "y"}:
        return Verdict.UNDECIDED  # two names for one length, or a vertical line for a horizontal one
    if given.is_value and gold.is_value:
        return _compare_values(given, gold, scale)
    return _compare_relations(given, gold)


def _statement(text: str) -> _Statement | None:
    name = None
    if named := _NAMED.fullmatch(text):
        name, text = named["name"] or named["last"], named["value"] or named["first"]
    chain = parse(text)
    if chain is None:  # the working may be unparsable while its result is simple
        result = re.split("[=≈]", text)[-1]
        chain = None if re.search("[<>≤≥]", text) else parse(result)
    if chain is None:
        return None
    sides = [child for child in chain.children if isinstance(child, Tree)]
    return _Statement(name, sides, [str(child).replace("≈", "=") for child in chain.children[1::2]])


def _compare_values(given: _Statement, gold: _Statement, scale: float) -> Verdict:
    """The last side is the answer. An earlier side counts too where the last one only rounds it."""
    if len(gold.sides) > 1:  # each of the gold's forms is an answer, but none may be misstated
        fits = (any_of(_compare(side, form, scale) for form in gold.sides) for side in given.sides)
        return Verdict.RIGHT if all_of(fits) is Verdict.RIGHT else Verdict.UNDECIDED
    last = given.sides[-1]
    forms = [last, *(side for side in given.sides[-2:-1] if _rounds(last, side))]
    verdicts = [_compare(form, gold.sides[0], scale) for form in forms]
    return Verdict.RIGHT if Verdict.RIGHT in verdicts else verdicts[0]


def _rounds(rounded: Formula, exact: Formula) -> bool:
    places, exact_value, rounded_value = _decimal_places(rounded), evaluate(exact), evaluate(rounded)
    return bool(places and exact_value and rounded_value and _rounds_to(exact_value, rounded_value, places))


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
    known = [(value, true) for value, true in pairs if value is not None and true is not None]
    if len(known) < len(_TRIALS) / 2:
        return Verdict.UNDECIDED
    return Verdict.RIGHT if all(_equal(value * scale, true) for value, true in known) else Verdict.WRONG


def _parts(formula: Formula) -> list[Formula]:
    return [child for child in formula.children if isinstance(child, Tree)]


def _in_order(union: Formula) -> list[Formula]:
    return sorted(_parts(union), key=lambda group: (evaluate(_parts(group)[0]) or 0j).real)


def _compare_parts(given: Sequence[Formula], gold: Sequence[Formula]) -> Verdict:
    return all_of(map(_compare, given, gold)) if len(given) == len(gold) else Verdict.WRONG


def _compare_numbers(given: Formula, gold: Formula, scale: float) -> Verdict:
    written, true = evaluate(given), evaluate(gold)
    if written is None or true is None:
        return Verdict.UNDECIDED
    value = written if scale == 1 else written * scale  # multiplying a complex infinity gives NaN
    places, gold_places = _decimal_places(given), _decimal_places(gold)
    if places == gold_places == 0 and scale == 1:  # whole numbers, however long
        return Verdict.RIGHT if value == true else Verdict.WRONG
    if _equal(value, true):
        return Verdict.RIGHT
    # Each rounding is judged in the unit in which it was written.
    given_is_rounding = places is not None and _rounds_to(true / scale, written, places)
    gold_is_rounding = gold_places is not None and _rounds_to(value, true, gold_places)
    near = cmath.isclose(value, true, rel_tol=_NEAR)
    if gold_places is None and places and given_is_rounding:  # 10.9 for 4 + 4√3
        has_two_digits = abs(written) * 10**places >= 10
        return Verdict.RIGHT if has_two_digits else Verdict.UNDECIDED
    if gold_places and near and gold_is_rounding:  # 25π for 78.54
        return Verdict.RIGHT
    return Verdict.UNDECIDED if near or given_is_rounding or gold_is_rounding else Verdict.WRONG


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
    return cmath.isclose(first, second, rel_tol=PRECISION)


def _compare_relations(given: _Statement, gold: _Statement) -> Verdict:
    """Equations and inequalities agree if one is the other, rearranged and multiplied by a constant."""
    if gold.sides[-1].data == "group" and (interval := _as_interval(given)):
        return _compare(interval, gold.sides[-1])
    stated, true = _as_relation(given), _as_relation(gold)
    if stated is None or true is None or variables(stated.difference) != variables(true.difference):
        return Verdict.UNDECIDED
    pairs = [(evaluate(stated.difference, trial), evaluate(true.difference, trial)) for trial in _TRIALS]
    ratios = [left / right for left, right in pairs if left is not None and right]
    if len(ratios) < len(_TRIALS) / 2:
        return Verdict.UNDECIDED
    if not ratios[0] or not all(_equal(ratio, ratios[0]) for ratio in ratios):
        solved = stated.sign == "=" and (given.name or gold.name)  # y = √x may stand for y^2 = x
        return Verdict.UNDECIDED if solved else Verdict.WRONG
    sign = stated.sign if ratios[0].real > 0 else _FLIPPED[stated.sign]
    return Verdict.RIGHT if sign == true.sign else Verdict.WRONG


def _as_relation(statement: _Statement) -> _Relation | None:
    if statement.name and not statement.relations:
        name = "y" if statement.name.endswith(")") else statement.name  # f(x) is y
        return _Relation(Tree("subtract", [Tree("symbol", [Token("SYMBOL", name)]), statement.sides[0]]), "=")
    if len(statement.relations) == 1 and not statement.name:
        return _Relation(Tree("subtract", list(statement.sides)), statement.relations[0])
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
