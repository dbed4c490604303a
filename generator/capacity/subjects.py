"""What a chart is about and how it is styled. Both are sampled without regard to its size."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from numpy.random import RandomState

from _chartbench.generator.drawing import fonts

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Measure:
    name: str
    unit: str
    spans: tuple[float, ...]  # believable lengths for its axis

    @property
    def caption(self) -> str:
        return f"{self.name} ({self.unit})"


@dataclass(frozen=True, slots=True)
class Subject:
    domain: str
    measure: Measure  # can be added up, so that it can be stacked
    covariate: Measure  # the x axis of a scatter plot
    item: str  # what is numbered in rows, segments, panels and lines
    step: str  # what is numbered from left to right
    kinds: str  # four words, for a legend of marker shapes


@dataclass(frozen=True, slots=True, kw_only=True)
class Style:
    canvas: str
    plot: str
    ink: str
    grid: str
    color: str  # of the marks, where they share one
    font: fonts.Font
    centred_title: bool


# fmt: off
SUBJECTS = (
    Subject("retail", Measure("Sales", "USD", (400, 600, 800, 1000, 2000)),
            Measure("Floor area", "m²", (200, 400, 500)), "Store", "Day", "Mall Street Outlet Airport"),
    Subject("energy", Measure("Electricity use", "kWh", (40, 60, 120, 300, 500)),
            Measure("Peak load", "kW", (20, 50, 80)), "Meter", "Day", "Home Office Shop School"),
    Subject("environment", Measure("Rainfall", "mm", (30, 50, 60, 80, 120)),
            Measure("Elevation", "m", (600, 800, 2000)), "Station", "Week", "Coast Plain Forest Upland"),
    Subject("manufacturing", Measure("Downtime", "min", (20, 40, 60, 100)),
            Measure("Load", "kg", (300, 500, 800)), "Machine", "Shift", "Press Lathe Mill Drill"),
    Subject("technology", Measure("Network traffic", "GB", (20, 50, 160, 400, 800)),
            Measure("Response time", "ms", (120, 200, 600)), "Server", "Hour", "Web Cache Mail Search"),
    Subject("agriculture", Measure("Harvest", "kg", (160, 300, 600, 1200)),
            Measure("Irrigation", "mm", (80, 200, 400)), "Field", "Day", "Clay Loam Sand Peat"),
    Subject("transport", Measure("Fuel use", "L", (60, 100, 200, 400)),
            Measure("Distance", "km", (300, 600, 1000)), "Truck", "Day", "Tanker Tipper Flatbed Box"),
    Subject("health", Measure("Oxygen use", "m³", (20, 40, 60, 80)),
            Measure("Average stay", "hours", (60, 120, 160)), "Ward", "Day", "Acute Surgical Cardiac Renal"),
    Subject("media", Measure("Listening time", "hours", (100, 300, 500, 1600)),
            Measure("Episode length", "min", (40, 60, 120)), "Podcast", "Week", "News Sport Music Comedy"),
    Subject("finance", Measure("Fee income", "EUR", (200, 500, 800, 1200)),
            Measure("Average wait", "min", (20, 30, 40)), "Branch", "Day", "City Suburb Town Rural"),
)
# fmt: on

_WHITE = ("#ffffff", "#ffffff", "#222222", "#dcdcdc")
_BACKDROPS = (  # canvas, plot, ink and grid
    _WHITE,
    _WHITE,
    ("#ffffff", "#f1f1f5", "#262626", "#d6d6de"),
    ("#fffaf2", "#fffaf2", "#33302e", "#e2d9cb"),
    ("#f2f4f6", "#ffffff", "#1c2733", "#d8dde2"),
)
_COLORS = ("#1f6fb0", "#14857c", "#c2501e", "#6f4fa3", "#b8305a", "#3b7d2c", "#34568b")
_FONTS = (fonts.SANS, fonts.SANS, fonts.SANS, fonts.SERIF)


def pick(rng: RandomState, options: Sequence[T]) -> T:
    return options[rng.randint(len(options))]


def shuffled(rng: RandomState, options: Sequence[T]) -> list[T]:
    return [options[index] for index in rng.permutation(len(options))]


def sample_subject(rng: RandomState) -> Subject:
    return pick(rng, SUBJECTS)


def sample_style(rng: RandomState) -> Style:
    canvas, plot, ink, grid = pick(rng, _BACKDROPS)
    return Style(
        canvas=canvas,
        plot=plot,
        ink=ink,
        grid=grid,
        color=pick(rng, _COLORS),
        font=pick(rng, _FONTS),
        centred_title=pick(rng, (True, False)),
    )
