"""`Presentation`: how a task's results are shown. It is all that the report knows about a task."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from _chartbench.analysis.findings import Advice
from _chartbench.analysis.outcome import Facet
from _chartbench.analysis.wording import Figures, spoken
from _chartbench.dataset.geometry import Geometry


@dataclass(frozen=True, slots=True)
class Measure:
    label: str
    definition: str = ""
    name: str = ""  # in full, where the label is an abbreviation
    in_leaderboard: bool = True  # the CSV has every measure
    compared: bool = False  # whether `compare` tests it beside the headline; it must lie from 0 to 1


@dataclass(frozen=True, slots=True)
class Section:
    """A section of `report.html`, drawn by the template `<name>.html.jinja`."""

    name: str
    key: str  # the section is shown if the report has this key
    opens_page: bool = False  # if not, it follows the leaderboard


@dataclass(frozen=True, slots=True, kw_only=True)
class Breakdown:
    """Named figures under `report[key]`. The leaderboard, `score` and `compare` give them a second table."""

    key: str
    title: str
    note: str
    heading: Callable[[str], str]  # of one name's column
    cell: Callable[[Figures], str]
    csv: Callable[[Figures], Mapping[str, object]]  # by what follows `<key>_<name>` in the column's name
    sentence: Callable[[str, Mapping[str, Figures]], str]  # about one name, from each model's figures


@dataclass(frozen=True, slots=True, kw_only=True)
class Cell:
    row: int
    column: int
    true: float
    read: float | None
    right: bool
    margin: float | None = None
    in_crowd: bool = False  # its mark is one of many, so the overlay fades the others


@dataclass(frozen=True, slots=True, kw_only=True)
class ValueTable:
    """An answer that the browser shows cell by cell, and draws over the image if it has a `geometry`."""

    title: str | None
    series: Sequence[str] | None
    categories: Sequence[str] | None
    cells: Sequence[Cell]
    geometry: Geometry | None
    tags: Sequence[Facet] = ()  # shown and filtered like the outcome's facets, but not scored as slices


def _gaps(report: Figures) -> dict[str, Figures]:
    return {spoken(name).replace(" - ", " − "): gap for name, gap in report.get("gaps", {}).items()}


@dataclass(frozen=True, kw_only=True)
class Presentation:
    """Every field has a default, so `Presentation()` gives a complete report of right and wrong answers."""

    noun: str = "question"  # what one item is called
    measures: Mapping[str, Measure] = field(default_factory=dict)  # by their keys in the report
    mistakes: Mapping[str, str] = field(default_factory=dict)  # the meaning of each `Outcome.diagnosis`
    advice: Advice = field(default_factory=Advice)  # the wording and the remedies of findings
    sections: Sequence[Section] = ()
    breakdowns: Sequence[Breakdown] = ()
    # Whether the scorecard lists the slices of the first dimension, by which published benchmarks are quoted.
    lists_main_slices: bool = True
    main_dimension: str | None = None  # of the LaTeX table of slices; by default the first

    # Each of these takes the task's summary.
    explain_score: Callable[[Figures], str] | None = None  # a sentence above the page's leaderboard
    contrasts: Callable[[Figures], Mapping[str, Figures]] = _gaps  # paired differences, by name
    facts: Callable[[Figures], Iterable[str]] = lambda report: ()  # sentences about the task's own keys

    # Advice for the reader of a leaderboard or a comparison, from each model's summary by name.
    notices: Callable[[Mapping[str, Figures]], Iterable[str]] = lambda reports: ()

    # The page's browser. By default it shows the request, the parsed answer and the true reply.
    question: Callable[[Any, Path], Sequence[str | Path]] | None = None  # of an item and the dataset root
    value_table: Callable[[Any], ValueTable] | None = None  # of an outcome

    def measure(self, key: str) -> Measure:
        return self.measures.get(key) or Measure(spoken(key).capitalize())
