"""The data of the browser of charts, which the report and `view` share."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from _chartbench.analysis.outcome import Facet, Outcome
from _chartbench.analysis.presentation import ValueTable
from _chartbench.report.html.overlay import mark_of
from _chartbench.report.html.pictures import Picture, embed
from _chartbench.runners.contract import Item, Part, Script, Task

MAX_CHARACTERS = 4000  # of a reply or a question

Record = dict[str, Any]  # as the page's scripts read it


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """One answer to a chart. Each has its own question: options may be shuffled, and a run may be blind."""

    task: Task[Any, Any]
    item: Item
    outcome: Outcome
    question: Sequence[Part]
    images_changed: bool = False  # since they were sent to the model
    reply: Record = field(default_factory=dict)  # who gave it, and its text


@dataclass(frozen=True, slots=True)
class Selection:
    charts: dict[str, str] = field(default_factory=dict)  # a JSON text for each sample id
    without_images: int = 0  # charts of which an image is gone, or is not the one that was sent


def fit_charts(candidates: Iterable[Sequence[Reading]], order: Iterable[str], room: int) -> Selection:
    """The first candidates that fit into `room` bytes, sorted as the sample ids in `order`."""
    chosen, without_images, left = {}, 0, room
    for chart in map(_chart, candidates):
        text = script_json(chart)
        if (size := len(text.encode()) + 1) > room:
            continue  # or one huge chart would empty the browser
        if size > left:
            break
        chosen[chart["id"]], left = text, left - size
        without_images += None in chart["pictures"]
    return Selection({name: chosen[name] for name in order if name in chosen}, without_images)


def count_replies(model: str, outcomes: Iterable[Outcome], slices: Collection[Facet]) -> list[list[object]]:
    """Rows of model, slice, verdict, whether it is an error, and count. The slice "" is the whole set.

    From these the page tells how many replies that match its filters are left out.
    """
    counts = Counter(
        (name, outcome.verdict, is_error(outcome))
        for outcome in outcomes
        for name in ["", *(": ".join(facet) for facet in outcome.facets if facet in slices)]
    )
    return [[model, *key, count] for key, count in counts.items()]


def is_error(outcome: Outcome) -> bool:
    """Whether the model lost points. A failed request is not its error."""
    return outcome.scored and outcome.score < 1


def script_json(value: object) -> str:
    """JSON that cannot end the script element that holds it, or open a comment there."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")


def clipped(text: str) -> str:
    """A long text's start and end, where its answer usually is."""
    if (excess := len(text) - MAX_CHARACTERS) <= 0:
        return text
    half = MAX_CHARACTERS // 2
    return f"{text[:half]}\n\n[… {excess:,} characters left out …]\n\n{text[-half:]}"


def _chart(readings: Sequence[Reading]) -> Record:
    picture_at = cache(embed)
    indices: dict[Picture | None, int] = {}

    def part_of(reading: Reading, part: Part) -> int | str:
        if not isinstance(part, Path):
            return clipped(part)
        return indices.setdefault(None if reading.images_changed else picture_at(part), len(indices))

    records = [
        _answer(reading) | {"question": [part_of(reading, part) for part in reading.question]}
        for reading in readings
    ]
    chart: Record = {"id": readings[0].outcome.sample_id, "facets": readings[0].outcome.facets}
    if table := _value_table(readings[0]):
        chart |= {"title": table.title, "series": table.series, "categories": table.categories}
        chart["facets"] = [*table.tags, *chart["facets"]]
    return chart | {"pictures": list(indices), "readings": records}


def _answer(reading: Reading) -> Record:
    outcome = reading.outcome
    record = reading.reply | {"verdict": outcome.verdict, "score": outcome.score if outcome.scored else None}
    if table := _value_table(reading):
        return record | {"cells": list(_cells(table))}
    return record | {
        "answer": None if outcome.answer is None else clipped(str(outcome.answer)),
        "expected": clipped(reading.task.scripted_reply(reading.item, Script.TRUTH)),
    }


def _value_table(reading: Reading) -> ValueTable | None:
    make = reading.task.presentation.value_table
    return make(reading.outcome) if make else None


def _cells(table: ValueTable) -> Iterator[Record]:
    for cell in table.cells:
        mark = table.geometry and mark_of(table.geometry, cell.row, cell.column, cell.true, cell.read)
        yield asdict(cell) | {"mark": mark}
