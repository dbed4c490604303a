"""The `capacity` figures of a report: for each ladder, the size at which a model's score falls to 50%."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from _chartbench.analysis.outcome import Outcome
from _chartbench.analysis.read.outcome import ChartOutcome
from _chartbench.analysis.stats.intervals import mean_interval
from _chartbench.analysis.stats.paired import mean_score
from _chartbench.analysis.stats.threshold import Bound, find_threshold, reported_interval
from _chartbench.analysis.wording import Figures, listed
from _chartbench.dataset.row import Row


class _Words(NamedTuple):
    marks: str = "marks"  # what `size` counts
    skill: str = "reads charts of"  # continues with "up to 24 marks"


_WORDS = {
    "series": _Words("bars", "reads bar charts of"),
    "heatmap": _Words("cells", "reads heatmaps of"),
    "stack": _Words("segments", "reads stacked bars of"),
    "panels": _Words("bars", "reads small multiples of"),
    "search": _Words("markers", "finds one marker among"),
    "trace": _Words("lines", "follows one line among"),
}


def rung_of(row: Row) -> tuple[str, int] | None:
    """The chart's ladder and size. None for a chart of another suite."""
    ladder, size = getattr(row, "ladder", None), getattr(row, "size", 0)
    return (str(ladder), size) if ladder and size > 0 else None


def capacity_figures(outcomes: Sequence[ChartOutcome]) -> dict[str, Any]:
    """The key that charts on ladders add to the report: none for other charts."""
    ladders: dict[str, list[tuple[int, Outcome]]] = defaultdict(list)
    for outcome in outcomes:
        if rung := rung_of(outcome.row):
            ladders[rung[0]].append((rung[1], outcome))
    names = [name for name in dict.fromkeys([*_WORDS, *sorted(ladders)]) if name in ladders]
    return {"capacity": {name: _ladder_figures(ladders[name]) for name in names}} if ladders else {}


def _ladder_figures(sized: Sequence[tuple[int, Outcome]]) -> dict[str, Any]:
    """A chart counts once, with its mean over the repeats. Failed and missing requests are left out."""
    charts: dict[int, dict[str, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
    for size, outcome in sized:
        if outcome.scored:
            charts[size][outcome.unit].append(outcome)
    scores = {size: [mean_score(repeats) for repeats in charts[size].values()] for size in sorted(charts)}
    found = find_threshold(scores) if scores else None
    return {
        "size": found and found.size,
        "interval": found and found.interval,
        "bound": found.bound.value if found and found.bound else None,
        "bound_interval": found and found.bound_interval,
        "open_ends": [end.value for end in found.open_ends] if found else [],
        "n": sum(map(len, scores.values())),
        "complete": all(outcome.complete for _, outcome in sized),
        "rungs": [
            {
                "size": size,
                "n": len(own),
                "oa": sum(own) / len(own),
                "interval": mean_interval(own, range(len(own))),
                "fit": fit,
            }
            for (size, own), fit in zip(scores.items(), found.fit if found else [], strict=True)
        ],
    }


def _words(ladder: str) -> _Words:
    return _WORDS.get(ladder, _Words())


def capacity_heading(ladder: str) -> str:
    return f"{ladder} ({_words(ladder).marks})"


def capacity_cell(figures: Figures) -> str:
    """One ladder's figures for a table: "1,500 (1,100–2,100)", "over 300" or "under 4"."""
    if figures["size"] is not None:
        return f"{_rounded(figures['size'])} ({_interval_text(figures)})"
    if figures["bound"] == Bound.ABOVE:
        return f"over {figures['rungs'][-1]['size']:,}{_doubt(figures)}"
    return f"under {figures['rungs'][0]['size']:,}{_doubt(figures)}" if figures["bound"] else "no replies"


def _claim(ladder: str, figures: Figures) -> str:
    """One ladder's figures as a claim about the model: "reads heatmaps of up to about 1,500 cells"."""
    marks, skill = _words(ladder)
    if figures["size"] is not None:
        return f"{skill} up to about {_rounded(figures['size'])} {marks} (interval {_interval_text(figures)})"
    doubt = _doubt(figures, "interval ")
    if figures["bound"] == Bound.ABOVE:
        return f"{skill} {figures['rungs'][-1]['size']:,} {marks}, the most that were tried{doubt}"
    if figures["bound"] == Bound.BELOW:
        return f"scores under 50% already at {figures['rungs'][0]['size']:,} {marks}{doubt}"
    return "has no replies on this ladder"


def capacity_finding(ladder: str, figures: Figures) -> tuple[str, str]:
    """The claim and evidence for a ladder on which the score falls under 50%."""
    marks = _words(ladder).marks
    if figures["size"] is None:
        first = figures["rungs"][0]["size"]
        return (
            f"Fails the {ladder} ladder from its start",
            f"Its fitted score is under 50% at {first:,} {marks}{_doubt(figures, 'interval ')}.",
        )
    return (
        f"Fails the {ladder} ladder beyond about {_rounded(figures['size'])} {marks}",
        f"Only the number of {marks} changes along the ladder, and its fitted score falls through 50% there "
        f"(interval {_interval_text(figures)}).",
    )


def capacity_sentence(ladder: str, models: Mapping[str, Figures]) -> str:
    """The best result on one ladder and the next best, each with the models that have it."""
    results = defaultdict(list)
    for model in sorted(models, key=lambda model: _reach(models[model]), reverse=True):
        results[capacity_cell(models[model])].append(model)
    (_, best), *others = results.items()
    sentence = f"{'Each of ' * (len(best) > 1)}{listed(best)} {_claim(ladder, models[best[0]])}"
    return f"{sentence}; next best: {listed(others[0][1])}, {others[0][0]}." if others else f"{sentence}."


def capacity_csv(figures: Figures) -> dict[str, object]:
    low, high = reported_interval(figures) or (None, None)
    return {"": figures["size"], "_low": low, "_high": high, "_bound": figures["bound"]}


def _reach(figures: Figures) -> tuple[float, bool]:
    """A bound above the ladder ranks higher if it is certain."""
    unknown = {Bound.ABOVE: math.inf, Bound.BELOW: 0.0, None: -1.0}
    is_certain = figures["bound"] == Bound.ABOVE and not figures["bound_interval"]
    return float(figures["size"] or unknown[figures["bound"]]), is_certain


def _doubt(figures: Figures, label: str = "") -> str:
    """What follows a bound whose interval reaches into the ladder."""
    return f" ({label}{_interval_text(figures)})" if figures["bound_interval"] else ""


def _interval_text(figures: Figures) -> str:
    (low, high), open_ends = reported_interval(figures), figures["open_ends"]
    start = f"under {low:,.0f}" if Bound.BELOW in open_ends else _rounded(math.floor(low))
    end = f"over {high:,.0f}" if Bound.ABOVE in open_ends else _rounded(math.ceil(high))
    return f"{start} to {end}" if open_ends else f"{start}–{end}"


def _rounded(size: float) -> str:
    """A whole number with two significant digits: the rungs are too far apart for more."""
    return f"{float(f'{size:.2g}'):,.0f}"
