"""The names by which charts are tagged, filtered and sliced.

Adding a member changes no suite's charts, because each suite lists the members that it draws from.
"""

from enum import StrEnum, auto


class Split(StrEnum):
    TRAIN = auto()
    VALIDATION = auto()
    TEST = auto()


class ChallengeLevel(StrEnum):
    STANDARD = auto()
    ADVANCED = auto()
    EXTREME = auto()


class TaskMode(StrEnum):
    BENCHMARK = auto()
    RANDOM = auto()


class Ladder(StrEnum):
    """The ladders of the `capacity` suite."""

    SERIES = auto()
    HEATMAP = auto()
    STACK = auto()
    PANELS = auto()
    SEARCH = auto()
    TRACE = auto()


class Probe(StrEnum):
    PAIRS = auto()
    VERSIONS = auto()
    MATCH = auto()


class Version(StrEnum):
    """The variants of the `versions` probe. Every probe calls its original `base`."""

    BASE = auto()
    LABELED = auto()
    TEXT_ONLY = auto()
    TEXT_DOMINANT = auto()
    VISION_ONLY = auto()
    CONFLICT = auto()
    BLIND = auto()


class Distractors(StrEnum):
    """The variants of the `match` probe."""

    ADVERSARIAL = auto()
    RANDOM = auto()


class Direction(StrEnum):
    CHART_TO_CAPTION = auto()
    CAPTION_TO_CHART = auto()


class ChartType(StrEnum):
    LINE = auto()
    MULTI_LINE = auto()
    STEP = auto()
    AREA = auto()
    SCATTER = auto()
    BAR_V = auto()
    GROUPED_BAR_V = auto()
    WATERFALL = auto()
    COMBO = auto()
    BAR_H = auto()
    GROUPED_BAR_H = auto()
    STACKED_BAR_V = auto()
    STACKED_BAR_H = auto()
    STACKED_AREA = auto()
    PIE = auto()
    RADAR = auto()
    HEATMAP = auto()
    BOX = auto()


class Morphology(StrEnum):
    LINE = auto()
    BAR_V = auto()
    BAR_H = auto()
    STACKED = auto()
    RADIAL = auto()
    GRID = auto()
    DISTRIBUTION = auto()


class PatternFamily(StrEnum):
    TREND = auto()
    CURVE = auto()
    PERIODIC = auto()
    VOLATILE = auto()
    EVENT = auto()
    COMPARISON = auto()


class Pattern(StrEnum):
    LINEAR_UP = auto()
    LINEAR_DOWN = auto()
    EXPONENTIAL_GROWTH = auto()
    EXPONENTIAL_DECAY = auto()
    PEAK = auto()
    VALLEY = auto()
    S_CURVE = auto()
    PLATEAU = auto()
    SEASONAL = auto()
    SEASONAL_TREND = auto()
    SAWTOOTH = auto()
    RANDOM_WALK = auto()
    WHITE_NOISE = auto()
    GROWING_VOLATILITY = auto()
    SPIKE = auto()
    DIP = auto()
    REGIME_SHIFT = auto()
    NEAR_TIE = auto()
    LONG_TAIL = auto()
    CROSSOVER = auto()


class AnnotationMode(StrEnum):
    LABELED = auto()
    PARTIAL = auto()
    UNLABELED = auto()


class Tier(StrEnum):
    L1 = "L1"
    L2 = "L2"
    L3 = "L3"
    L4 = "L4"


class Scale(StrEnum):
    LINEAR = auto()
    LOG = auto()


class Event(StrEnum):
    OUTLIER_SPIKE = auto()
    NEAR_TIE = auto()
    REGIME_SHIFT = auto()


class Perturbation(StrEnum):
    NOISE = auto()
    BLUR = auto()
    JPEG = auto()
    OCCLUSION = auto()


class Trap(StrEnum):
    TRUNCATED_AXIS = auto()
    LOG_SCALE = auto()
    LEGEND_CONFUSION = auto()
    DUAL_AXIS = auto()
    COMPOSITIONAL_REASONING = auto()


TAGS: tuple[Event | Perturbation | Trap, ...] = (*Event, *Perturbation, *Trap)


class Renderer(StrEnum):
    MATPLOTLIB = auto()
    VEGA = auto()


class Language(StrEnum):
    EN = auto()
    ZH = auto()


class Medium(StrEnum):
    DIGITAL = auto()
    THUMBNAIL = auto()
    SCAN = auto()
    PHOTO = auto()


class AxisCare(StrEnum):
    """Tags of `realistic` charts whose tick labels cannot be read in the usual way."""

    AXIS_MULTIPLIER = auto()
    AXIS_OFFSET = auto()
    REVERSED_AXIS = auto()
