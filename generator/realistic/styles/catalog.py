"""The styles. Both renderers draw every one, so that a pair of charts can differ in the renderer alone."""

from dataclasses import dataclass, replace
from enum import StrEnum, auto

from _chartbench.generator.realistic.figure import LegendPlace
from _chartbench.generator.realistic.styles.fonts import ARIMO, DEJAVU, LATO, LATO_BOLD, STIX, STIX_BOLD, Font


class Family(StrEnum):
    BUSINESS = auto()
    SCIENTIFIC = auto()


class Frame(StrEnum):
    NONE = auto()
    BASELINE = auto()  # only along the categories
    AXES = auto()
    BOX = auto()


class Ticks(StrEnum):
    NONE = auto()
    OUTWARD = auto()
    INWARD = auto()  # on all four sides of a box


@dataclass(frozen=True, slots=True, kw_only=True)
class Style:
    families: tuple[Family, ...]  # of the figures that it suits
    colors: str | None  # six, apart by spaces; None for black and white
    font: Font = ARIMO
    title_font: Font = ARIMO
    text: str = "#222222"
    paper: str = "#ffffff"
    plot: str = "#ffffff"
    frame: Frame = Frame.BOX
    frame_color: str = "#000000"
    frame_width: float = 1
    ticks: Ticks = Ticks.OUTWARD
    minor_ticks: bool = False
    grid: str | None = None
    grid_dash: tuple[float, ...] = ()
    crossed_grid: bool = False  # also along the axis that is not read
    legend: LegendPlace | None = None  # None: in a free corner of the plot
    boxed_legend: bool = False
    editorial: bool = False  # a title at the left, with the quantity beneath it and not on the axis
    colored_bars: bool = False  # each bar of a single series in its own colour
    bold_axis_titles: bool = False  # in the title's font
    line_width: float = 2
    bar_share: float = 0.7  # of a category's room

    @property
    def axis_title_font(self) -> Font:
        return self.title_font if self.bold_axis_titles else self.font

    def printed(self) -> "Style":
        """In black on white paper, with a grid that survives a scanner."""
        white = "#ffffff"
        return replace(
            self, colors=None, text="#111111", paper=white, plot=white, grid=self.grid and "#bcbcbc"
        )


_BUSINESS, _SCIENTIFIC, _BOTH = (Family.BUSINESS,), (Family.SCIENTIFIC,), tuple(Family)

STYLES = {
    "excel": Style(
        families=_BUSINESS,
        colors="#4472c4 #ed7d31 #8c8c8c #f2b300 #5b9bd5 #70ad47",
        font=LATO,
        title_font=LATO,
        text="#505050",
        frame=Frame.BASELINE,
        frame_color="#bfbfbf",
        ticks=Ticks.NONE,
        grid="#cfcfcf",
        legend=LegendPlace.BOTTOM,
        line_width=2.6,
        bar_share=0.58,
    ),
    "excel_2007": Style(
        families=_BUSINESS,
        colors="#4f81bd #c0504d #9bbb59 #8064a2 #4bacc6 #f79646",
        font=LATO,
        title_font=LATO_BOLD,
        text="#000000",
        frame=Frame.AXES,
        frame_color="#868686",
        bold_axis_titles=True,
        grid="#c4c4c4",
        legend=LegendPlace.RIGHT,
        line_width=2.8,
        bar_share=0.62,
    ),
    "newspaper": Style(
        families=_BUSINESS,
        colors="#0f5499 #d9486e #6f9f35 #d18f14 #660d33 #3aa6b9",
        font=LATO,
        title_font=STIX_BOLD,
        text="#33302e",
        paper="#fff1e5",
        plot="#fff1e5",
        frame=Frame.BASELINE,
        frame_color="#66605c",
        ticks=Ticks.NONE,
        grid="#d6c6b8",
        legend=LegendPlace.TOP,
        editorial=True,
        line_width=2.5,
    ),
    "magazine": Style(
        families=_BUSINESS,
        colors="#1f9bcf #8f2a1e #e08a3c #3a8f5e #014d6e #6f6f8f",
        font=LATO,
        title_font=LATO_BOLD,
        paper="#d0e1e9",
        plot="#d0e1e9",
        frame=Frame.BASELINE,
        ticks=Ticks.NONE,
        grid="#ffffff",
        legend=LegendPlace.TOP,
        editorial=True,
        line_width=2.8,
    ),
    "data_blog": Style(
        families=_BUSINESS,
        colors="#008fd5 #fc4f30 #d9a020 #5d8040 #810f7c #707070",
        title_font=LATO_BOLD,
        text="#3c3c3c",
        paper="#f0f0f0",
        plot="#f0f0f0",
        frame=Frame.NONE,
        ticks=Ticks.NONE,
        grid="#c6c6c6",
        crossed_grid=True,
        legend=LegendPlace.TOP,
        editorial=True,
        line_width=3,
    ),
    "research_site": Style(
        families=_BUSINESS,
        colors="#4c6a9c #b13507 #2c8465 #6d3e91 #bc8e5a #00295b",
        font=LATO,
        title_font=STIX,
        text="#4a4a4a",
        frame=Frame.BASELINE,
        frame_color="#999999",
        ticks=Ticks.NONE,
        grid="#c4c4c4",
        grid_dash=(4, 4),
        legend=LegendPlace.TOP,
        editorial=True,
        colored_bars=True,
        bar_share=0.78,
    ),
    "statistics_site": Style(
        families=_BUSINESS,
        colors="#2876dd #0f283e #9a9a9a #a60b0b #87bc24 #ebb523",
        title_font=LATO_BOLD,
        text="#555555",
        frame=Frame.BASELINE,
        ticks=Ticks.NONE,
        grid="#b4b4b4",
        grid_dash=(1.5, 2.5),
        legend=LegendPlace.BOTTOM,
        line_width=2.6,
    ),
    "ggplot2": Style(
        families=_BOTH,
        colors="#f8766d #00a9b0 #7cae00 #b96cf0 #c98a00 #3f7fe0",
        text="#333333",
        plot="#e5e5e5",
        frame=Frame.NONE,
        frame_color="#333333",
        grid="#ffffff",
        crossed_grid=True,
        legend=LegendPlace.RIGHT,
        colored_bars=True,
        line_width=1.8,
        bar_share=0.86,
    ),
    "matplotlib": Style(
        families=_BOTH,
        colors="#1f77b4 #ff7f0e #2ca02c #d62728 #9467bd #8c564b",
        font=DEJAVU,
        title_font=DEJAVU,
        text="#000000",
        boxed_legend=True,
        bar_share=0.8,
    ),
    "seaborn": Style(
        families=_BOTH,
        colors="#4c72b0 #dd8452 #55a868 #c44e52 #8172b3 #937860",
        plot="#e3e3ee",
        frame=Frame.NONE,
        ticks=Ticks.NONE,
        grid="#ffffff",
        crossed_grid=True,
        bar_share=0.8,
    ),
    "journal": Style(
        families=_SCIENTIFIC,
        colors="#000000 #ed1c24 #1515e6 #0a9a3c #e619d9 #e68a00",
        text="#000000",
        frame_width=1.5,
        ticks=Ticks.INWARD,
        minor_ticks=True,
        line_width=1.5,
    ),
    "journal_bw": Style(
        families=_SCIENTIFIC,
        colors=None,
        font=STIX,
        title_font=STIX_BOLD,
        text="#000000",
        frame_width=1.2,
        ticks=Ticks.INWARD,
        minor_ticks=True,
        boxed_legend=True,
        line_width=1.4,
    ),
    "biomedical": Style(
        families=_SCIENTIFIC,
        colors="#2b5fad #e64b35 #00a087 #7e4a9e #c98a1b #555555",
        title_font=LATO_BOLD,
        text="#000000",
        frame=Frame.AXES,
        frame_width=1.8,
        bold_axis_titles=True,
        line_width=1.8,
        bar_share=0.66,
    ),
    "latex": Style(
        families=_SCIENTIFIC,
        colors="#0c5da5 #e8380d #00a83e #845b97 #e68600 #474747",
        font=STIX,
        title_font=STIX,
        text="#000000",
        frame_width=0.9,
        ticks=Ticks.INWARD,
        minor_ticks=True,
        line_width=1.5,
    ),
    "matlab": Style(
        families=_SCIENTIFIC,
        colors="#0072bd #d95319 #7e2f8e #5f9420 #dba010 #a2142f",
        frame_color="#262626",
        frame_width=0.9,
        ticks=Ticks.INWARD,
        grid="#d8d8d8",
        crossed_grid=True,
        boxed_legend=True,
        line_width=1.6,
        bar_share=0.8,
    ),
}
