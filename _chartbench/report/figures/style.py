"""The look of every figure: its size, its type, and each model's colour, marker and dashes."""

from typing import Any

COLUMN_WIDTH = 3.25  # inches: one column of a two-column paper
PAGE_WIDTH = 6.75
TYPE_SIZE = 7  # points
LINE_HEIGHT = 1.25 * TYPE_SIZE / 72  # inches
FONT = "DejaVu Sans"  # it ships with matplotlib

INK = "#222222"
MUTED = "#666666"
WARNING = "#a33000"
REFERENCE: dict[str, Any] = {"color": MUTED, "linewidth": 0.7, "linestyle": (0, (4, 2)), "zorder": 1.8}

SETTINGS: dict[str, Any] = {
    "font.size": TYPE_SIZE,
    "text.color": INK,
    "text.parse_math": False,  # a $ in a model's name is a dollar sign
    "axes.titlesize": "medium",
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.linewidth": 0.5,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.major.width": 0.5,
    "xtick.major.size": 2.5,
    "ytick.major.width": 0.5,
    "ytick.major.size": 2.5,
    "grid.color": "#e2e2e2",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "lines.markeredgewidth": 0.5,
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 2.8,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.3,
    "legend.borderaxespad": 0.1,
    "savefig.dpi": 300,
    "pdf.fonttype": 42,  # TrueType: publishers refuse Type 3, the default
    "svg.hashsalt": "chartbench-e",  # ids are random without one
}

# Okabe and Ito's palette, without the yellow that is faint on white. The three lengths have no common factor,
# so models that share a colour differ in both marker and dashes.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000", "#56b4e9")
_MARKERS = "os^DvPX*"
_DASHES = ("solid", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)), (0, (2.2, 2.2)))


def model_style(index: int) -> dict[str, Any]:
    """The line properties of the leaderboard's entry at `index`. They are the same in every figure."""
    marker = _MARKERS[index % len(_MARKERS)]
    return {
        "color": _COLOURS[index % len(_COLOURS)],
        "marker": marker,
        "markersize": {"*": 5.5, "P": 4.2, "X": 4.2, "D": 3}.get(marker, 3.5),  # to look equally large
        "linestyle": _DASHES[index % len(_DASHES)],
    }
