"""Random draws that the subjects share."""

import math
from collections.abc import Sequence
from random import Random
from typing import Protocol, TypeVar

from _chartbench.dataset.taxonomy import AxisCare

Range = tuple[float, float]

LEAST_MULTIPLIED = 30_000  # above the smallest multiplier of every language
MOST_WRITTEN_OUT = 3_000_000  # nobody prints larger numbers on ticks in full
_DIGITS = 6


class Subject(Protocol):
    @property
    def size(self) -> Range:
        """The range of the largest value."""

    @property
    def care(self) -> AxisCare | None:
        """An offset or a reversal, if that is usual for the subject."""


SubjectT = TypeVar("SubjectT", bound=Subject)


def choose_subject(rng: Random, subjects: Sequence[SubjectT], care: AxisCare | None) -> SubjectT:
    if care is AxisCare.AXIS_MULTIPLIER:
        return rng.choice([subject for subject in subjects if subject.size[1] > 2 * LEAST_MULTIPLIED])
    small = (subject for subject in subjects if subject.size[0] < MOST_WRITTEN_OUT)
    return rng.choice([subject for subject in small if care in (None, subject.care)])


def sample_size(rng: Random, subject: Subject, care: AxisCare | None) -> float:
    low, high = subject.size
    if care is AxisCare.AXIS_MULTIPLIER:
        return log_uniform(rng, max(low, LEAST_MULTIPLIED), high)
    return log_uniform(rng, low, min(high, MOST_WRITTEN_OUT))


def log_uniform(rng: Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def wander(rng: Random, count: int, memory: float) -> list[float]:
    """A first-order autoregressive process with a standard deviation of 1."""
    values = [rng.gauss(0, 1)]
    for _ in range(count - 1):
        values.append(memory * values[-1] + math.sqrt(1 - memory**2) * rng.gauss(0, 1))
    return values


def rounded(value: float, spread: float | None = None) -> float:
    """To six significant digits: its own, or those of a smaller `spread` within which it varies."""
    size = min(abs(value), spread or math.inf)
    return round(value, _DIGITS - 1 - math.floor(math.log10(size))) if size else 0.0
