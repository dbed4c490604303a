"""Numbers and keys formatted for tables and sentences. Files hold plain fractions instead."""

from collections.abc import Mapping, Sequence
from typing import Any

Figures = Mapping[str, Any]  # a report, or one of its slices

UNKNOWN = "–"


def percent(fraction: float | None) -> str:
    """One decimal place. Only exactly 1 shows as 100.0, and only exactly 0 as 0.0."""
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


def rule_text(report: Figures) -> str:
    """The scoring rule of a report that has one, such as "tolerance 5%"."""
    tolerance = report["tolerance"]
    return "scored by margins" if tolerance is None else f"tolerance {tolerance_text(tolerance)}"


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def listed(names: Sequence[str]) -> str:
    """One or more names as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def spoken(key: str) -> str:
    """A key of a report, as words."""
    return key.replace("_", " ")


def tally(subject: str, counts: Mapping[str, int]) -> list[str]:
    """A sentence such as "Replies: ok (2), refused (1).", or none if every count is 0."""
    present = sorted(filter(counts.get, counts), key=lambda name: -counts[name])
    return [f"{subject}: {', '.join(f'{name} ({counts[name]:,})' for name in present)}."] if present else []
