"""Each pattern and event is checked against the finished values, by definitions written apart from ours."""

from itertools import pairwise

import numpy as np
import pytest

from _chartbench.dataset.taxonomy import Event, Pattern
from _chartbench.generator.core.sampling.patterns import find_events

pytestmark = pytest.mark.slow


def trend(values):
    return np.corrcoef(np.arange(len(values)), values)[0, 1]


def turns(values):
    steps = np.diff(values)
    return int(np.sum(steps[1:] * steps[:-1] < 0))


def has_one_summit(values):
    summit, slack = int(np.argmax(values)), 0.02 * np.ptp(values)
    steps = np.diff(values)
    return 0 < summit < len(values) - 1 and min(steps[:summit]) > -slack and max(steps[summit:]) < slack


def is_exponential(values):
    return trend(np.log(values)) > 0.97 and values[-1] > 4.5 * values[0]


def is_s_shaped(values):
    steps = np.diff(values)
    return min(steps) >= 0 and max(steps[0], steps[-1]) < max(steps) / 3


def levels_off(values):
    return np.ptp(values[-3:]) < 0.1 * np.ptp(values) and np.argmin(values) == 0


def repeats(values):
    periods = range(3, len(values) // 2 + 1)
    return turns(values) >= 2 and any(
        np.std(values[p:] - values[:-p]) < 0.12 * np.ptp(values) for p in periods
    )


def is_sawtooth(values):
    steps = np.diff(values)
    return repeats(values) and np.mean(steps > 0) > 0.6 and -min(steps) > 0.75 * np.ptp(values)


def wanders(values):
    return turns(values) >= 1 and max(abs(np.diff(values))) < 0.75 * np.ptp(values)


def swings_ever_wider(values):
    swings = abs(np.diff(values))
    return turns(values) == len(values) - 2 and swings[-2:].mean() > 1.5 * swings[:2].mean()


def stands_out(values):
    others = np.delete(values, np.argmax(values))
    return max(values) - max(others) > 1.9 * np.ptp(others) and 0 < np.argmax(values) < len(values) - 1


def shifts(values):
    steps = np.sort(abs(np.diff(values)))
    return steps[-1] > 1.9 * steps[-2] and 2 <= np.argmax(abs(np.diff(values))) <= len(values) - 4


def ties(values):
    third, second, first = np.sort(values)[-3:]
    return 0.9799 <= second / first < 1 and third / first < 0.91


def has_long_tail(values):
    steps = np.diff(values)
    return max(steps) <= 0.02 * values[0] and np.argmin(steps) == 0 and values[0] > 4.5 * values[-1]


SHAPES = {
    Pattern.LINEAR_UP: lambda values: trend(values) > 0.93,
    Pattern.LINEAR_DOWN: lambda values: trend(values) < -0.93,
    Pattern.EXPONENTIAL_GROWTH: is_exponential,
    Pattern.EXPONENTIAL_DECAY: lambda values: is_exponential(values[::-1]),
    Pattern.PEAK: has_one_summit,
    Pattern.VALLEY: lambda values: has_one_summit(-values),
    Pattern.S_CURVE: is_s_shaped,
    Pattern.PLATEAU: levels_off,
    Pattern.SEASONAL: repeats,
    Pattern.SEASONAL_TREND: lambda values: repeats(values) and trend(values) > 0.4,
    Pattern.SAWTOOTH: is_sawtooth,
    Pattern.RANDOM_WALK: wanders,
    Pattern.WHITE_NOISE: lambda values: turns(values) >= 1,
    Pattern.GROWING_VOLATILITY: swings_ever_wider,
    Pattern.SPIKE: stands_out,
    Pattern.DIP: lambda values: stands_out(-values) and min(values) < np.median(values) / 2,
    Pattern.REGIME_SHIFT: shifts,
    Pattern.NEAR_TIE: ties,
    Pattern.LONG_TAIL: has_long_tail,
}
EVENTS = {Event.OUTLIER_SPIKE: stands_out, Event.NEAR_TIE: ties, Event.REGIME_SHIFT: shifts}


def lead_series(row):
    return np.array(row.values[2 if row.chart_type == "box" else 0])


@pytest.mark.parametrize("pattern", SHAPES)
def test_a_pattern_is_true_of_the_charts_that_carry_it(rows, pattern):
    tagged = [lead_series(row) for row in rows if row.pattern == pattern]
    assert tagged
    assert [values for values in tagged if not SHAPES[pattern](values)] == []


def test_the_first_two_series_of_a_crossover_change_places_once(rows):
    tagged = [row for row in rows if row.pattern == Pattern.CROSSOVER]
    assert tagged
    for row in tagged:
        ahead = [first > second for first, second in zip(*row.values[:2], strict=True)]
        assert sum(before != after for before, after in pairwise(ahead)) == 1


@pytest.mark.parametrize("event", Event)
def test_an_event_is_true_of_the_charts_that_carry_it(rows, event):
    tagged = [lead_series(row) for row in rows if event in row.event_tags]
    assert tagged
    assert [values for values in tagged if not EVENTS[event](values)] == []


@pytest.mark.parametrize(
    ("series", "events"),
    [
        ([10, 11, 40, 12, 10], ["outlier_spike"]),
        ([10, 11, 12, 10, 40], []),  # at the end it may be the start of a trend
        ([50, 100, 70, 99], ["near_tie"]),
        ([50, 100, 70, 100], []),  # a tie, not a near one
        ([99, 100, 98, 99.5], []),  # the whole chart is tied
        ([10, 11, 10, 20, 21, 20], ["regime_shift"]),
        ([10, 12, 14, 16, 18, 20], []),
    ],
)
def test_events_are_found_from_the_values(series, events):
    assert find_events(series) == events
