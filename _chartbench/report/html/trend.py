"""The layout of the page's trend: the models' scores in the user's order."""

import math
from dataclasses import dataclass

from _chartbench.report.leaderboard import Leaderboard

_NAME_ROOM = 64  # characters that fit under the plot; with more, the models are numbered
_MAX_NUMBERS = 12


@dataclass(frozen=True, slots=True)
class Trend:
    """In a box of 100 by 100."""

    line: str  # SVG points
    dots: str  # an SVG path
    intervals: str  # an SVG path
    floor: float | None  # the y of the blind floor, if the axis reaches it
    ticks: dict[str, float]  # the y of each score on the axis
    labels: dict[str, float]  # the x of each model's name, or of some of their numbers
    numbered: bool
    stretched: bool


def trend_plot(board: Leaderboard) -> Trend:
    entries, floor = board.entries, board.shared["floor"]
    axis = board.score_axis(entry.interval for entry in entries)

    def y_of(fraction: float) -> float:
        return round(100 - 100 * axis.position(100 * fraction), 2)

    xs = [round(100 * (place + 0.5) / len(entries), 2) for place in range(len(entries))]
    points, intervals = [], []
    for x, entry in zip(xs, entries, strict=True):
        if entry.score is not None and entry.interval:
            points.append(f"{x},{y_of(entry.score)}")
            intervals.append(f"M{x} {y_of(entry.interval[0])}V{y_of(entry.interval[1])}")
    numbered = len(entries) * max(len(entry.name) for entry in entries) > _NAME_ROOM
    step = math.ceil(len(entries) / _MAX_NUMBERS)
    names = [str(number) if numbered else entry.name for number, entry in enumerate(entries, 1)]
    return Trend(
        line=" ".join(points),
        dots="".join(f"M{point}h0" for point in points),
        intervals="".join(intervals),
        floor=y_of(floor) if floor is not None and 100 * floor in axis else None,
        ticks={f"{tick:g}": y_of(tick / 100) for tick in axis.ticks},
        labels=dict(zip(names[::step], xs[::step], strict=True)),
        numbered=numbered,
        stretched=axis.stretched,
    )
