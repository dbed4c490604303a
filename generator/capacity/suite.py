"""The entry of `capacity` in the table of suites: its options, its rows and its floor."""

import re
from dataclasses import dataclass
from functools import partial

from _chartbench.dataset.row import OtherMarks, SuiteRow
from _chartbench.dataset.suites import Option, Recipe, Suite
from _chartbench.dataset.taxonomy import Ladder
from _chartbench.errors import InputError, option
from _chartbench.generator.options import name_filter
from _chartbench.metric.matrix import Matrix

NAME = "capacity"
VERSION = 1
MARGINS_IN_RANGE = 20  # so a margin is 5% of the range that values are drawn from

_CHARTS_PER_RUNG = 10
_NUMBER = "([0-9]{1,9}|[0-9]{1,2},[0-9]{3})"  # so "100,200" is not taken for one
_BOUNDS = re.compile(f"{_NUMBER}(?: *[-–] *{_NUMBER})?")

Bounds = tuple[int, int]  # both are included


@dataclass(frozen=True, slots=True, kw_only=True)
class CapacityRow(SuiteRow):
    suite: str = NAME
    ladder: str
    size: int  # the number of marks
    rung: int  # the place of that size on its ladder, from 1
    other_marks: list[OtherMarks]


@dataclass(frozen=True, slots=True, kw_only=True)
class CapacityRecipe(Recipe):
    suite = NAME

    ladders: tuple[Ladder, ...] = tuple(Ladder)
    sizes: Bounds | None = None
    rungs: Bounds | None = None

    def check(self) -> None:
        _default_size(self)


def is_within(bounds: Bounds | None, number: int) -> bool:
    return bounds is None or bounds[0] <= number <= bounds[1]


def _default_size(recipe: CapacityRecipe) -> int:
    from _chartbench.generator.capacity.samples import schedule  # it loads the drawing libraries

    return _CHARTS_PER_RUNG * len(schedule(recipe))


def _parse_bounds(name: str, example: str, given: object) -> Bounds:
    """From "LOW-HIGH", one number, or a pair of numbers."""
    text = "-".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    if match := _BOUNDS.fullmatch(text.strip()):
        low, high = (int(number.replace(",", "")) for number in (match[1], match[2] or match[1]))
        if low <= high:
            return low, high
    raise InputError(f"{option(name)} is {given!r}. Give LOW-HIGH, such as {example}, or one whole number.")


def _bounds_filter(name: str, column: str, what: str, example: str) -> Option:
    return Option(
        help=f"Only {what} from LOW to HIGH, such as {example}.",
        parse=partial(_parse_bounds, name, example),
        text=lambda bounds: f"{bounds[0]}-{bounds[1]}",
        keeps=lambda bounds, row: is_within(bounds, getattr(row, column)),
    )


def _blind_guess(row: CapacityRow) -> Matrix | None:
    """Near the middle of the range that values are drawn from. They are uniform, so no guess is better."""
    if row.geometry is None:
        return None
    lows = (row.geometry.axes[axis].low for axis in row.geometry.axis_of)
    return [
        [low + MARGINS_IN_RANGE / 2 * margin for margin in margins]
        for low, margins in zip(lows, row.margins, strict=True)
    ]


SUITE = Suite(
    name=NAME,
    version=VERSION,
    recipe=CapacityRecipe,
    options={
        "ladders": name_filter(tuple(Ladder), "ladder", column="ladder"),
        "sizes": _bounds_filter("sizes", "size", "charts whose number of marks is", "100-2000"),
        "rungs": _bounds_filter("rungs", "rung", "each ladder's rungs", "1-2"),
    },
    default_size=_default_size,
    known_sets={(720, "efbff175862886ba"): NAME},
    row=CapacityRow,
    id_prefix="cap",
    slices=("ladder",),
    strata=("ladder", "size"),
    floor=_blind_guess,
    sampler="_chartbench.generator.capacity.samples:draft_samples",
    auditor="_chartbench.generator.capacity.audit:AUDITOR",
)
