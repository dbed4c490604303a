"""Figures and names as people read them. Files hold fractions; these are for tables and sentences."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

Figures = Mapping[str, Any]  # a report, or one of its slices

UNKNOWN = "–"

MEASURES = {
    "oa": "OA",
    "accuracy": "Accuracy",
    "spr": "SPR",
    "nra": "NRA",
    "are": "ARE",
    "are_uncapped": "ARE uncapped",
    "chart_accuracy": "Chart accuracy",
    "rms_f1": "RMS F1",
    "cot_score": "CoT score",
}

# Controls move a terminal's cursor, direction marks reorder a line, and half characters cannot be saved.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def percent(fraction: float | None) -> str:
    """One decimal place. Only a perfect score shows as 100.0, and only nothing as 0.0."""
    if fraction is None:
        return UNKNOWN
    shown = f"{100 * fraction:.1f}"
    if shown == "100.0" and fraction < 1 - 1e-9:
        return "99.9"
    return "0.1" if shown == "0.0" and fraction > 1e-9 else shown


def points(difference: float) -> str:
    """A difference of two scores in percentage points, with its sign."""
    return f"{100 * difference:+z.1f}"


def percent_range(interval: Sequence[float] | None) -> str:
    return UNKNOWN if interval is None else "–".join(map(percent, interval))


def points_range(interval: Sequence[float]) -> str:
    return " to ".join(map(points, interval))


def tolerance_text(tolerance: float) -> str:
    return f"{100 * tolerance:g}%"


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def spoken(key: str) -> str:
    """A key of a report, as words."""
    return MEASURES.get(key) or key.replace("_", " ")


def caveats(figures: Figures) -> list[str]:
    """What must stand beside these scores wherever they are shown."""
    applies = {"mock": figures.get("mock", False), "incomplete": not figures.get("complete", True)}
    return [caveat for caveat, holds in applies.items() if holds]


def printable(text: str) -> str:
    """One line of text, in which whatever would act instead of show is spelled out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
