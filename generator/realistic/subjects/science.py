"""Scientific subjects that several figures share. Their names are keys of the locale tables."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from _chartbench.dataset.taxonomy import AxisCare
from _chartbench.generator.realistic.subjects.sampling import Range

Curve = Callable[[float], float]  # from 0..1 to about 0..1
Shape = Callable[[Random], Curve]


def _peak(rng: Random) -> Curve:
    centre, width, floor = rng.uniform(0.35, 0.75), rng.uniform(0.18, 0.36), rng.uniform(0.05, 0.3)
    return lambda t: floor + (1 - floor) / (1 + ((t - centre) / width) ** 2)


def _saturation(rng: Random) -> Curve:
    half = rng.uniform(0.1, 0.6)
    return lambda t: (1 + half) * t / (t + half)


def _decay(rng: Random) -> Curve:
    rate, floor = rng.uniform(0.7, 2.8), rng.uniform(0.08, 0.4)
    return lambda t: floor + (1 - floor) * math.exp(-rate * t)


def _sigmoid(rng: Random) -> Curve:
    middle, steepness = rng.uniform(0.25, 0.6), rng.uniform(5, 10)
    return lambda t: 0.06 + 0.94 / (1 + math.exp(-steepness * (t - middle)))


def _rise(rng: Random) -> Curve:
    start, power = rng.uniform(0.1, 0.5), rng.uniform(0.7, 1.6)
    return lambda t: start + (1 - start) * math.pow(t, power)


@dataclass(frozen=True, slots=True)
class Response:
    """One quantity as a function of another, for each member of a group."""

    domain: str
    x: str
    ticks: tuple[float, float, float]  # of x: first, last and step
    y: str
    size: Range
    shape: Shape
    group: str
    remark: str  # the conditions, in symbols that need no translation
    base: float = 0  # that the curves rise from
    sign: int = 1
    care: AxisCare | None = None


_OFFSET, _REVERSED = AxisCare.AXIS_OFFSET, AxisCare.REVERSED_AXIS
RESPONSES = (
    Response(
        "materials", "temperature", (300, 800, 100), "conductivity", (2e4, 3e5), _decay, "doping", "B = 0 T"
    ),
    Response(
        "materials", "temperature", (300, 900, 100), "thermal", (1.5, 9), _decay, "compounds", "P = 1 atm"
    ),
    Response(
        "materials", "temperature", (300, 700, 50), "power_factor", (12, 48), _peak, "doping", "f = 17 Hz"
    ),
    Response(
        "physics",
        "temperature",
        (50, 350, 50),
        "seebeck",
        (90, 380),
        _rise,
        "doping",
        "B = 9 T",
        sign=-1,
        care=_REVERSED,
    ),
    Response(
        "chemistry", "celsius", (200, 450, 50), "conversion", (55, 92), _sigmoid, "catalysts", "H₂:CO₂ = 4:1"
    ),
    Response(
        "physics", "wavelength", (450, 700, 50), "intensity", (3e3, 4e6), _peak, "samples", "λ = 365 nm"
    ),
    Response(
        "materials", "strain", (0, 12, 2), "stress", (250, 1100), _saturation, "processing", "T = 298 K"
    ),
    Response("energy", "cycle", (0, 500, 100), "discharge", (160, 1100), _decay, "samples", "0.5 C"),
    Response("biology", "substrate", (0, 120, 20), "rate", (8, 240), _saturation, "strains", "pH 7.4"),
    Response("biology", "hours", (0, 72, 12), "cells", (4e5, 8e8), _sigmoid, "strains", "T = 37 °C"),
    Response("medicine", "hours", (0, 12, 2), "plasma", (40, 900), _peak, "formulations", "n = 12"),
    Response(
        "ecology",
        "irradiance",
        (0, 1000, 200),
        "photosynthesis",
        (12, 34),
        _saturation,
        "seasons",
        "T = 25 °C",
    ),
    Response(
        "earth", "distance", (0, 300, 50), "depth", (60, 240), _rise, "seasons", "32° N", care=_REVERSED
    ),
    Response(
        "physics",
        "celsius",
        (20, 80, 10),
        "resonance",
        (0.4, 0.9),
        _rise,
        "samples",
        "P = 1 mW",
        1550,
        care=_OFFSET,
    ),
    Response(
        "engineering",
        "celsius",
        (0, 60, 10),
        "crystal",
        (3, 9),
        _peak,
        "samples",
        "V = 3.3 V",
        32760,
        care=_OFFSET,
    ),
    Response("physics", "field", (0, 5, 1), "magnetisation", (5e4, 1.4e6), _saturation, "doping", "T = 5 K"),
)


@dataclass(frozen=True, slots=True)
class Measurement:
    """A quantity that is compared between the conditions of an experiment."""

    quantity: str
    size: Range
    falls: bool = False  # always, with the dose or the time
    care: AxisCare | None = None


@dataclass(frozen=True, slots=True)
class Experiment:
    domain: str
    conditions: tuple[str, ...]  # groups, of which a figure uses one
    measurements: tuple[Measurement, ...]


EXPERIMENTS = (
    Experiment(
        "medicine",
        ("doses", "timepoints"),
        (
            Measurement("viability", (95, 110), falls=True),
            Measurement("expression", (2, 9)),
            Measurement("cytokine", (90, 900)),
            Measurement("tumour", (400, 1600)),
            Measurement("colonies", (2e4, 9e7)),
        ),
    ),
    Experiment(
        "ecology",
        ("fertiliser", "timepoints"),
        (
            Measurement("biomass", (200, 1400)),
            Measurement("nitrous", (30, 260)),
            Measurement("chlorophyll", (1.5, 4)),
            Measurement("roots", (12, 45)),
            Measurement("colonies", (2e4, 9e7)),
        ),
    ),
    Experiment(
        "materials",
        ("alloys",),
        (
            Measurement("strength", (350, 1300)),
            Measurement("hardness", (140, 620)),
            Measurement("elongation", (12, 40)),
            Measurement("grain", (8, 90)),
            Measurement("conductivity", (2e5, 9e6)),
        ),
    ),
)
