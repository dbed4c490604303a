"""Parses and evaluates a formula in the notation of `notation.plain`.

The grammar is LALR, so parsing takes linear time, and the arithmetic is floating-point, so 9^9^9^9 and
1000000! overflow at once. That makes a timeout needless, and a verdict the same on every machine.
"""

import cmath
import math
import operator
import re
from collections.abc import Callable
from functools import cache, lru_cache
from random import Random
from typing import Any

from lark import Lark, LarkError, Token, Tree
from mpmath import fp

Formula = Tree[Token]

PRECISION = 1e-9  # relative: values this close count as equal
MAX_LENGTH = 300  # characters; this also bounds the depth of a formula's tree
FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    **{name: getattr(fp, name) for name in ("sin", "cos", "tan", "cot", "sec", "csc", "exp", "ln")},
    **{f"arc{name}": getattr(fp, f"a{name}") for name in ("sin", "cos", "tan")},
    "log": lambda number: fp.log(number, 10),
    "abs": abs,
}

_GRAMMAR = r"""
chain: side (RELATION side)*
?side: sum | group | union | sum ":" sum -> divide
union: group ("∪" group)+
!group: ("(" | "[") sum ("," sum)+ (")" | "]")
?sum: product | sum "+" product -> add | sum "-" product -> subtract
?product: signed | product "*" signed -> multiply | product "/" signed -> divide
?signed: term | "-" signed -> negate | "+" signed
?term: factors | call | factors call -> multiply
call: FUNCTION argument | FUNCTION argument call -> calls
?argument: factors
?factors: power | factors tail -> multiply
?power: NUMBER -> number | NUMBER "^" exponent -> number_power | NUMBER "!" -> factorial | tail
?tail: atom | atom "^" exponent -> raise
?exponent: operand | "-" operand -> negate | operand "^" exponent -> raise
?operand: atom | NUMBER -> number
?atom: SYMBOL -> symbol | "(" sum ")" | "{" sum "}" | "[" sum "]"
     | "√" operand -> root | "∛" operand -> cube_root | "⁄" operand operand -> divide
     | APPLIED sum ")" -> call
RELATION: /[=≈<>≤≥]/
APPLIED.3: /(FUNCTIONS) ?\(/
FUNCTION.2: /FUNCTIONS/
NUMBER: /(\d+\.?\d*|\.\d+)(e[-+]?\d+)?/
SYMBOL: /[A-Z]+|[a-zα-ω∞]/ /(_(\w|\{\w+\}))?/
%ignore " "
""".replace("FUNCTIONS", "|".join(FUNCTIONS))

_LARGEST = 1e100  # leaves room to subtract, divide and convert values
_SMALLEST = 1e-100  # a product of two such values does not yet underflow to 0
_ROUNDING_ERROR = 1e-14  # relative to an operand: a smaller result, such as that of sin(π), is 0


def _add(first: complex, second: complex) -> complex:
    smaller, larger = sorted((abs(first), abs(second)))
    if 0 < smaller < larger * PRECISION:
        raise ArithmeticError  # the smaller term would be lost, so that 1 - 3^-40 would equal 1
    return 0.0 if abs(first + second) < larger * _ROUNDING_ERROR else first + second


def _power(base: complex, exponent: complex) -> Any:
    result = fp.power(base, exponent)
    if base and not result:
        raise ArithmeticError  # underflow
    return result


def _call(function: Callable[[Any], Any], argument: complex) -> Any:
    result = function(argument)
    is_periodic = function in (fp.sin, fp.cos, fp.tan, fp.cot)
    return 0.0 if is_periodic and abs(result) < abs(argument) * _ROUNDING_ERROR else result


_CONSTANTS = {"π": fp.pi, "e": fp.e, "∞": fp.inf}
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": _add,
    "subtract": lambda first, second: _add(first, -second),
    "multiply": operator.mul,
    "divide": operator.truediv,
    "negate": operator.neg,
    "raise": _power,
    "number_power": _power,
    "factorial": fp.factorial,
    "root": fp.sqrt,
    "cube_root": math.cbrt,  # the real one, also of a negative number
    "number": lambda number: number,
    "symbol": lambda number: number,
    "call": _call,
    "calls": lambda function, argument, rest: _call(function, argument) * rest,
}


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="chain", parser="lalr")


@lru_cache(maxsize=4096)
def parse(text: str) -> Formula | None:
    """A `chain`, whose children are sides with a relation between each two; None if it is no formula."""
    if len(text) > MAX_LENGTH:
        return None
    try:
        return _parser().parse(re.sub(r"\|([^|]+)\|", r" abs(\1)", text.replace("°", "")))
    except LarkError:
        return None


def variables(formula: Formula) -> set[str]:
    return _symbols(formula) - _CONSTANTS.keys()


def evaluate(formula: Formula, trial: int = 0) -> complex | None:
    """The value, with each variable at a number that its name and the trial fix. None if there is none."""
    try:
        value = complex(_value(formula, trial))
    except (ArithmeticError, ValueError, TypeError, KeyError, RecursionError):
        return None
    overflowed = max(abs(value.real), abs(value.imag)) > _LARGEST and "∞" not in _symbols(formula)
    return None if cmath.isnan(value) or overflowed else value


def _symbols(formula: Formula) -> set[str]:
    return {str(symbol.children[0]) for symbol in formula.find_data("symbol")}


def _value(node: Formula | Token, trial: int) -> Any:
    if isinstance(node, Tree):
        value = _OPERATIONS[node.data](*(_value(child, trial) for child in node.children))
        if 0 < abs(value) < _SMALLEST:
            raise ArithmeticError
        return value
    if node.type == "NUMBER":
        mantissa, _, exponent = node.partition("e")
        return float(node) if float(node) else float(mantissa) * _power(10, int(exponent or 0))
    if node.type == "SYMBOL":
        return _CONSTANTS.get(node) or _variable(re.sub("[{}]", "", node), trial)
    return FUNCTIONS[node.rstrip(" (")]


@lru_cache(maxsize=4096)
def _variable(name: str, trial: int) -> float:
    """Either sign, and sizes from 0.3 to 30, so that every bend of a school function is straddled."""
    draw = Random(f"{name}:{trial}")
    return float(draw.choice((-3, 3)) * 10 ** draw.uniform(-1, 1))
