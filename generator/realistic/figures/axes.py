"""Builds axes: their limits, ticks and labels, and any multiplier or offset."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from _chartbench.dataset.taxonomy import AxisCare, Scale
from _chartbench.generator.realistic.figure import Axis, Numbers, UnfairError
from _chartbench.generator.realistic.figures.context import Context
from _chartbench.generator.realistic.styles.fonts import superscript
from _chartbench.generator.realistic.subjects.locale import Quantity
from _chartbench.generator.realistic.subjects.sampling import LEAST_MULTIPLIED

_STEPS = (1, 2, 2.5, 5, 10, 20, 25, 50)
_LABEL_GAP = 9  # between neighbours along a horizontal axis
_LONGEST_SIDE_LABEL = 170
_WIDEST_DIGIT = 11
_LEAST_ROOM = 24  # for a category: a line of the largest type, slanted


def value_axis(
    context: Context,
    values: Sequence[float],
    quantity: Quantity,
    *,
    from_zero: bool = True,
    headroom: float = 0.04,
    intervals: tuple[int, int] = (6, 9),
    horizontal: bool = False,
    scientific: bool = False,
    labelled: bool = False,
    beside: Axis | None = None,
) -> Axis:
    """A linear axis between round numbers, which needs the care that the context names.

    `headroom` is a share of the values' range, kept free beyond them. `intervals` bounds the number of steps.
    If the marks are `labelled` with values, a multiplier goes in the title, where it plainly covers them.
    An axis `beside` another has as many ticks, so that the grid serves both.
    """
    rng, care = context.rng, context.care
    if labelled:
        headroom = 0.28 if horizontal else 0.1
    low, high = (min(*values, 0), max(*values, 0)) if from_zero else (min(values), max(values))
    span = high - low or abs(high) or 1
    low -= span * (headroom if high <= 0 else 0.05) * (low != 0)
    high += span * headroom * (high != 0 or low == 0)
    low = max(low, 0) if min(values) >= 0 else low
    count = len(beside.ticks) - 1 if beside else rng.randint(*intervals)
    ticks = _round_ticks(low, high, count, exactly=bool(beside))
    axis = Axis(
        low=ticks[0],
        high=ticks[-1],
        reversed=care is AxisCare.REVERSED_AXIS,
        ticks=ticks,
        minor_ticks=_minor_ticks(context, ticks),
        title=axis_title(context, quantity),
    )
    in_corner = rng.random() < (0.55 if scientific else 0.25) and not (horizontal or labelled)
    if care is AxisCare.AXIS_MULTIPLIER:
        axis = _with_multiplier(context, axis, quantity, in_corner=in_corner, scientific=scientific)
    elif care is AxisCare.AXIS_OFFSET:
        axis = _with_offset(axis)
    labels = numerals([(tick - axis.offset) / axis.multiplier for tick in ticks], grouped=not scientific)
    if not (scientific or axis.corner_text):
        labels = tuple(map(quantity.with_symbol, labels))
    if horizontal:
        return replace(axis, labels=_thinned(context, labels))
    is_subtitle = context.styling.style.editorial and not scientific
    title = axis.title if is_subtitle else context.styling.wrap(axis.title, 0.95 * context.height)
    return replace(axis, labels=labels, title=title)


def number_axis(context: Context, ticks: Numbers, quantity: Quantity, padding: float = 0) -> Axis:
    """A horizontal axis with the given ticks, and `padding` of a step beyond them at each end."""
    beyond, labels = padding * (ticks[1] - ticks[0]), numerals(ticks)
    if context.width / (len(ticks) - 1 + 2 * padding) < _WIDEST_DIGIT * max(map(len, labels)) + _LABEL_GAP:
        raise UnfairError("there is no room for a label at every tick")
    return Axis(
        low=round(ticks[0] - beyond, 9),
        high=round(ticks[-1] + beyond, 9),
        ticks=ticks,
        labels=labels,
        minor_ticks=_minor_ticks(context, ticks),
        title=axis_title(context, quantity),
    )


def log_axis(context: Context, first: int, last: int, quantity: Quantity, padding: float = 0) -> Axis:
    """From one power of ten to another, with `padding` decades beyond them at each end."""
    low, high = (float(f"{10**power:.3g}") for power in (first - padding, last + padding))
    minor = (float(f"{digit}e{power}") for power in range(first - 1, last + 1) for digit in range(2, 10))
    return Axis(
        low=low,
        high=high,
        scale=Scale.LOG,
        ticks=tuple(float(f"1e{power}") for power in range(first, last + 1)),
        labels=tuple(map(power_of_ten, range(first, last + 1))),
        minor_ticks=tuple(tick for tick in minor if low < tick < high),
        title=axis_title(context, quantity),
    )


def category_axis(context: Context, names: Sequence[str], *, sideways: bool = False) -> Axis:
    """Labels that are too long for their room are wrapped, or else slanted."""
    styling, count = context.styling, len(names)
    room = (context.height if sideways else context.width) / count
    if room < _LEAST_ROOM:
        raise UnfairError(f"there is no room for the labels of {count} categories")
    axis = Axis(low=-0.5, high=count - 0.5, categorical=True, ticks=tuple(range(count)), labels=tuple(names))
    wrapped = tuple(
        styling.wrap(name, _LONGEST_SIDE_LABEL if sideways else room - _LABEL_GAP) for name in names
    )
    lines = 1 + max(label.count("\n") for label in wrapped)
    if sideways:
        fits = 1.35 * lines * styling.font_size < room
        return replace(axis, reversed=True, labels=wrapped if fits else axis.labels)
    if lines <= 2 and _fit(context, wrapped, room):
        return replace(axis, labels=wrapped)
    return replace(axis, label_angle=45 if room < 55 else 30)


def axis_title(context: Context, quantity: Quantity) -> str:
    pattern = context.locale.with_unit if quantity.unit else "{name}"
    return pattern.format(name=quantity.name, unit=quantity.unit)


def steps(first: float, last: float, step: float) -> Numbers:
    return tuple(
        float(f"{round(first / step + i, 9) * step:.12g}") for i in range(round((last - first) / step) + 1)
    )


def numerals(values: Sequence[float], *, grouped: bool = False) -> tuple[str, ...]:
    """All with the same number of decimals: the fewest that show every one."""
    slack = 1e-6 * max(map(abs, values))
    decimals = next(d for d in range(20) if all(abs(round(value, d) - value) <= slack for value in values))
    return tuple(f"{value:z{',' * grouped}.{decimals}f}".replace("-", "−") for value in values)


def power_of_ten(power: int) -> str:
    return "10" + superscript(power)


def _round_ticks(low: float, high: float, count: int, *, exactly: bool) -> Numbers:
    """The finest round ticks that cover the range in `count` steps, or in fewer."""
    decade = math.pow(10, math.floor(math.log10((high - low) / count)))
    sizes = (factor * decade for factor in _STEPS)
    step = next(size for size in sizes if math.ceil(high / size) - math.floor(low / size) <= count)
    first = math.floor(low / step)
    return steps(first * step, (first + count if exactly else math.ceil(high / step)) * step, step)


def _minor_ticks(context: Context, ticks: Numbers) -> Numbers:
    return tuple((a + b) / 2 for a, b in pairwise(ticks)) if context.styling.style.minor_ticks else ()


def _with_multiplier(
    context: Context, axis: Axis, quantity: Quantity, *, in_corner: bool, scientific: bool
) -> Axis:
    locale, largest = context.locale, max(abs(axis.low), abs(axis.high))
    if largest < LEAST_MULTIPLIED:
        raise UnfairError("the values are too small for a multiplier")
    power = math.floor(math.log10(largest))
    if in_corner or (scientific and context.styling.reduced):  # where an exponent would be too small
        return replace(axis, multiplier=10**power, corner_text=f"1e{power}")
    if scientific:
        multiplier, unit = 10**power, f"{power_of_ten(power)} {quantity.unit}".strip()
        unit = unit if quantity.unit else f"×{unit}"
    else:
        word, multiplier = [item for item in locale.multipliers.items() if 2 * item[1] <= largest][-1]
        pattern = locale.multiplied_unit if quantity.unit else locale.multiplied
        unit = pattern.format(unit=quantity.unit, word=word)
    return replace(axis, multiplier=multiplier, title=axis_title(context, Quantity(quantity.name, unit)))


def _with_offset(axis: Axis) -> Axis:
    """As matplotlib does it: the digits that all the ticks share move to the corner."""
    unit = math.pow(10, math.ceil(math.log10(axis.high - axis.low)))
    offset = float(f"{math.floor(round(axis.low / unit, 9)) * unit:.12g}")
    if offset < 10 * unit:
        raise UnfairError("the values vary too much for an offset")
    digits, power = f"{offset:.10e}".split("e")
    return replace(axis, offset=offset, corner_text=f"+{digits.rstrip('0').rstrip('.')}e{int(power)}")


def _fit(context: Context, labels: Sequence[str], room: float) -> bool:
    widths = map(context.styling.width_of, labels)
    return all((a + b) / 2 + _LABEL_GAP <= room for a, b in pairwise(widths))


def _thinned(context: Context, labels: tuple[str, ...]) -> tuple[str, ...]:
    room = context.width / (len(labels) - 1)
    stride = next(n for n in range(1, len(labels) + 1) if _fit(context, labels[::n], n * room))
    return tuple("" if index % stride else label for index, label in enumerate(labels))
