"""The 20 shapes that a series can take, and the events that can be found in one."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from random import Random
from statistics import median

from _chartbench.dataset.taxonomy import Event, Pattern, PatternFamily

Shape = Callable[[Random, int], list[float]]  # any units: `sample_shape` scales it


@dataclass(frozen=True, slots=True)
class PatternRule:
    family: PatternFamily
    shape: Shape
    least_points: int
    spread: float = 1.35  # the least ratio of largest to smallest value that shows the pattern
    geometric: bool = False  # the shape is that of the values' logarithms
    needs_time: bool = True  # only for categories that are times
    event: Event | None = None  # what the pattern is sure to hold

    @property
    def steep(self) -> bool:
        return self.spread > 2

    @property
    def can_cross_zero(self) -> bool:
        """Signed values leave a gap around zero, to stay readable, and that would distort some patterns."""
        return not (self.steep or self.family is PatternFamily.COMPARISON or self.shape is _seasonal_trend)


def sample_shape(pattern: Pattern, rng: Random, count: int) -> list[float]:
    """From exactly 0 to exactly 1."""
    shape = RULES[pattern].shape(rng, count)
    low, high = min(shape), max(shape)
    return [(height - low) / (high - low) for height in shape]


def find_events(series: Sequence[float]) -> list[Event]:
    tests = {Event.OUTLIER_SPIKE: _has_spike, Event.NEAR_TIE: _has_tie, Event.REGIME_SHIFT: _has_shift}
    return [event for event, holds in tests.items() if holds(series)]


def _has_spike(series: Sequence[float]) -> bool:
    """One inner value is twice the median, and far above all the others."""
    least, *_, second, top = sorted(series)
    inner = len(series) >= 5 and top not in (series[0], series[-1])
    return inner and top >= 2 * median(series) > 0 and top - second >= 2 * (second - least)


def _has_tie(series: Sequence[float]) -> bool:
    """The two largest values differ by at most 2%, and the third is 10% below."""
    *_, third, second, top = sorted(series)
    return 0 < top - second <= 0.02 * top and third <= 0.9 * top


def _has_shift(series: Sequence[float]) -> bool:
    """Two runs of three or more lie apart by twice their own ranges, and a fifth of the largest value."""
    for split in range(3, len(series) - 2):
        lower, upper = sorted((sorted(series[:split]), sorted(series[split:])))
        scatter = max(lower[-1] - lower[0], upper[-1] - upper[0])
        if upper[0] - lower[-1] >= max(2 * scatter, 0.2 * max(map(abs, series))):
            return True
    return False


def _jitter(rng: Random, shape: Sequence[float], amount: float) -> list[float]:
    return [height + rng.uniform(-amount, amount) for height in shape]


def _upside_down(shape: Shape) -> Shape:
    return lambda rng, count: [-height for height in shape(rng, count)]


def _rise(rng: Random, count: int) -> list[float]:
    return _jitter(rng, range(count), 0.22)


def _peak(rng: Random, count: int) -> list[float]:
    summit = rng.randint(max(2, count // 3), min(count - 3, 2 * count // 3))
    start, end = rng.uniform(0.75, 1), rng.uniform(0.75, 1)
    up = [-start * (1 - index / summit) ** 1.3 for index in range(summit)]
    down = [-end * (index / (count - 1 - summit)) ** 1.3 for index in range(count - summit)]
    return _jitter(rng, up + down, 0.02)


def _s_curve(rng: Random, count: int) -> list[float]:
    middle, steepness = rng.uniform(0.44, 0.56), rng.uniform(8, 11)
    return [1 / (1 + math.exp(-steepness * (index / (count - 1) - middle))) for index in range(count)]


def _plateau(rng: Random, count: int) -> list[float]:
    knee = rng.randint(count // 2, count - 3)
    return _jitter(rng, [min(index / knee, 1) for index in range(count)], 0.02)


def _seasonal(rng: Random, count: int) -> list[float]:
    period, phase = rng.randint(4, count // 2), rng.uniform(0, math.tau)
    return _jitter(rng, [math.sin(math.tau * index / period + phase) for index in range(count)], 0.08)


def _seasonal_trend(rng: Random, count: int) -> list[float]:
    climb = rng.uniform(3.2, 4.2) / count
    return [height + climb * index for index, height in enumerate(_seasonal(rng, count))]


def _sawtooth(rng: Random, count: int) -> list[float]:
    period = rng.randint(3, count // 2)
    return _jitter(rng, [index % period for index in range(count)], 0.1)


def _random_walk(rng: Random, count: int) -> list[float]:
    """Drawn again until it both rises and falls, and no step is most of its range."""
    while True:
        walk = list(accumulate(rng.uniform(-1, 1) for _ in range(count)))
        steps = [after - before for before, after in pairwise(walk)]
        reach = max(walk) - min(walk)
        if -reach / 2 < min(steps) < -reach / 10 and reach / 10 < max(steps) < reach / 2:
            return walk


def _white_noise(rng: Random, count: int) -> list[float]:
    """Redrawn if it happens to be nearly monotonic."""
    while True:
        noise = [rng.random() for _ in range(count)]
        turns = sum((b - a) * (c - b) < 0 for a, b, c in zip(noise, noise[1:], noise[2:], strict=False))
        if 2 * turns >= count - 2:
            return noise


def _growing_volatility(rng: Random, count: int) -> list[float]:
    side = rng.choice((-1, 1))
    return [side * (-1) ** index * (index + 0.5) ** 1.3 * rng.uniform(0.75, 1) for index in range(count)]


def _spike(rng: Random, count: int) -> list[float]:
    shape = [rng.uniform(0, 0.2) for _ in range(count)]
    shape[rng.randint(1, count - 2)] = 1
    return shape


def _regime_shift(rng: Random, count: int) -> list[float]:
    split, side = rng.randint(3, count - 3), rng.choice((-1, 1))
    return _jitter(rng, [side * (index >= split) for index in range(count)], 0.1)


def _near_tie(rng: Random, count: int) -> list[float]:
    shape = [1, 1 - rng.uniform(0.012, 0.024), 0, *(rng.uniform(0.05, 0.65) for _ in range(count - 3))]
    rng.shuffle(shape)
    return shape


def _long_tail(rng: Random, count: int) -> list[float]:
    return [-math.log(rank) for rank in _jitter(rng, range(1, count + 1), 0.15)]


RULES = {
    Pattern.LINEAR_UP: PatternRule(PatternFamily.TREND, _rise, 3, needs_time=False),
    Pattern.LINEAR_DOWN: PatternRule(PatternFamily.TREND, _upside_down(_rise), 3, needs_time=False),
    Pattern.EXPONENTIAL_GROWTH: PatternRule(PatternFamily.TREND, _rise, 5, spread=5, geometric=True),
    Pattern.EXPONENTIAL_DECAY: PatternRule(
        PatternFamily.TREND, _upside_down(_rise), 5, spread=5, geometric=True
    ),
    Pattern.PEAK: PatternRule(PatternFamily.CURVE, _peak, 5),
    Pattern.VALLEY: PatternRule(PatternFamily.CURVE, _upside_down(_peak), 5),
    Pattern.S_CURVE: PatternRule(PatternFamily.CURVE, _s_curve, 7),
    Pattern.PLATEAU: PatternRule(PatternFamily.CURVE, _plateau, 6),
    Pattern.SEASONAL: PatternRule(PatternFamily.PERIODIC, _seasonal, 8),
    Pattern.SEASONAL_TREND: PatternRule(PatternFamily.PERIODIC, _seasonal_trend, 8),
    Pattern.SAWTOOTH: PatternRule(PatternFamily.PERIODIC, _sawtooth, 7),
    Pattern.RANDOM_WALK: PatternRule(PatternFamily.VOLATILE, _random_walk, 6),
    Pattern.WHITE_NOISE: PatternRule(PatternFamily.VOLATILE, _white_noise, 3, needs_time=False),
    Pattern.GROWING_VOLATILITY: PatternRule(PatternFamily.VOLATILE, _growing_volatility, 7),
    Pattern.SPIKE: PatternRule(
        PatternFamily.EVENT,
        _spike,
        5,
        spread=2.6,
        geometric=True,
        needs_time=False,
        event=Event.OUTLIER_SPIKE,
    ),
    Pattern.DIP: PatternRule(PatternFamily.EVENT, _upside_down(_spike), 5, spread=2.6, needs_time=False),
    Pattern.REGIME_SHIFT: PatternRule(
        PatternFamily.EVENT, _regime_shift, 6, spread=1.6, event=Event.REGIME_SHIFT
    ),
    Pattern.NEAR_TIE: PatternRule(
        PatternFamily.COMPARISON, _near_tie, 4, spread=1.6, needs_time=False, event=Event.NEAR_TIE
    ),
    Pattern.LONG_TAIL: PatternRule(
        PatternFamily.COMPARISON, _long_tail, 5, spread=5, geometric=True, needs_time=False
    ),
    # Every second series runs the other way.
    Pattern.CROSSOVER: PatternRule(PatternFamily.COMPARISON, _rise, 4, spread=1.6),
}
