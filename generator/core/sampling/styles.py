"""A chart's style, which does not affect its values: size, colours, type, grid and legend."""

from dataclasses import dataclass
from enum import StrEnum, auto
from random import Random

from _chartbench.generator.drawing import fonts
from _chartbench.generator.drawing.numerals import NumberFormat
from _chartbench.generator.drawing.scene import MarkerShape


class Grid(StrEnum):
    SOLID = auto()
    DASHED = auto()
    NONE = auto()


class LegendPlace(StrEnum):
    TOP = auto()
    RIGHT = auto()
    BOTTOM = auto()


@dataclass(frozen=True, slots=True)
class Backdrop:
    canvas: str
    plot: str
    ink: str
    grid: str
    patch: str  # an occluding patch: grey, as no series is


@dataclass(frozen=True, slots=True, kw_only=True)
class Style:
    width: int
    height: int
    backdrop: Backdrop
    palette: tuple[str, ...]
    ramp: str
    font: fonts.Font
    type_size: int  # pixels
    grid: Grid
    legend_place: LegendPlace
    number_format: NumberFormat
    unit_signs: bool  # "$12" and "12%" for "12"
    centred_title: bool
    category_title: bool  # whether the subject's is shown
    boxed: bool  # a frame on all four sides
    marker: MarkerShape
    bar_share: float  # of a category's breadth
    headroom: float  # the axis reaches at least this multiple of the largest value
    severity: float  # of any perturbation, from 0 to 1


_CANVASES = ((800, 600), (960, 640), (1024, 640), (896, 672), (1024, 768), (768, 704), (1120, 672))
# Listed here, so that other suites can add to `drawing` without changing what a seed of core draws.
_RAMPS = ("viridis", "plasma", "inferno", "turbo", "spectral")
_NUMBER_FORMATS = (NumberFormat.PLAIN, NumberFormat.GROUPED, NumberFormat.COMPACT)
_MARKERS = (MarkerShape.CIRCLE, MarkerShape.SQUARE, MarkerShape.DIAMOND)
_FONTS = (fonts.SANS, fonts.SANS, fonts.SANS, fonts.SERIF, fonts.TIMES, fonts.MONO)

_WHITE = Backdrop("#ffffff", "#ffffff", "#222222", "#d9d9d9", "#9a9a9a")
LIGHT_BACKDROPS = (
    _WHITE,
    _WHITE,
    _WHITE,
    Backdrop("#ffffff", "#ececf1", "#262626", "#ffffff", "#9a9a9a"),
    Backdrop("#fff6ea", "#fff6ea", "#33302e", "#e0d5c6", "#9a9a9a"),
    Backdrop("#f2f4f6", "#ffffff", "#1c2733", "#d8dde2", "#9a9a9a"),
)
DARK_BACKDROPS = (
    Backdrop("#14171c", "#14171c", "#ececec", "#383d45", "#6c6c6c"),
    Backdrop("#1b2230", "#232c3d", "#e8ecf2", "#414c61", "#6c6c6c"),
)
LIGHT_PALETTES = (
    "#1f77b4 #ff7f0e #2ca02c #d62728 #9467bd #8c4a2f #17becf",
    "#0072b2 #e69f00 #009e73 #d55e00 #cc62a0 #56c4f0 #5b3a9b",
    "#3b5fc0 #e15759 #1fa79b #e9b021 #8e4fa0 #59a12f #7a4a1e",
    "#14477d #f2762e #2bb3a3 #c2255c #94b816 #8562e0 #eab308",
)
DARK_PALETTES = (
    "#4cc3ff #ffa53d #5fd97a #ff6481 #b78cff #f2e95c #2ee6d0",
    "#6e9bff #ff7a59 #3ddbb0 #ffd043 #ee7be0 #a5e052 #63dcff",
)


def sample_style(rng: Random, *, magnitude: float, cells: int, severity: float) -> Style:
    """`magnitude` rules out long numerals, and many `cells` call for smaller type."""
    width, height = rng.choice(_CANVASES)
    dark = rng.random() < 0.2
    palette = rng.choice(DARK_PALETTES if dark else LIGHT_PALETTES).split()
    start = rng.choice((0, 0, rng.randrange(len(palette))))
    font = rng.choice(_FONTS)
    type_size = (width + height) / rng.uniform(72, 82) - min(cells, 24) / 8
    return Style(
        width=width,
        height=height,
        backdrop=rng.choice(DARK_BACKDROPS if dark else LIGHT_BACKDROPS),
        palette=(*palette[start:], *palette[:start]),
        ramp=rng.choice(_RAMPS),
        font=font,
        type_size=round(max(type_size, 15) / font.breadth),
        grid=rng.choices(list(Grid), (5, 3, 2))[0],
        legend_place=rng.choice(list(LegendPlace)),
        number_format=rng.choices(_NUMBER_FORMATS, _format_weights(magnitude))[0],
        unit_signs=rng.random() < 0.4,
        centred_title=rng.random() < 0.55,
        category_title=rng.random() < 0.4,
        boxed=rng.random() < 0.35,
        marker=rng.choices(_MARKERS, (4, 1, 1))[0],
        bar_share=round(rng.uniform(0.62, 0.82), 2),
        headroom=round(rng.uniform(1.08, 1.22), 2),
        severity=round(severity, 2),
    )


def _format_weights(magnitude: float) -> tuple[int, int, int]:
    """The odds of plain, grouped and compact numerals."""
    if magnitude >= 1e6:
        return 0, 1, 7
    return (1, 3, 4) if magnitude >= 1e4 else (1, 1, 0)
