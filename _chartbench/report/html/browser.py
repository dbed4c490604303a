"""What the page's chart browser shows: a selection of charts with every model's reading of each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from _chartbench.analysis.outcome import Outcome
from _chartbench.analysis.read.outcome import ChartOutcome
from _chartbench.analysis.weaknesses import is_scored, verdict_of
from _chartbench.dataset.images import locate_image
from _chartbench.dataset.row import Row
from _chartbench.errors import InputError
from _chartbench.metric.scoring import is_right
from _chartbench.report.html.overlay import mark_of
from _chartbench.report.html.pictures import Picture, embed
from _chartbench.report.html.selection import showing_order
from _chartbench.report.leaderboard import Entry
from _chartbench.runners.contract import Failure, Item, Part, Reply, Request, Script
from _chartbench.runners.store.digests import Digests
from _chartbench.runners.store.load import Repeat

MOST_CHARTS = 200
MOST_REPEATS = 3
MOST_CHARACTERS = 4000  # of a reply or a question

Record = dict[str, Any]  # as browser.js reads it


@dataclass(frozen=True, slots=True)
class _Attempt:
    entry: Entry
    repeat: Repeat
    item: Item
    outcome: Outcome


@dataclass(frozen=True, slots=True)
class Exhibit:
    charts: Sequence[str] = ()  # a JSON text each
    without_images: int = 0  # charts of which an image is gone, or is not the one that was sent


def exhibit(entries: Sequence[Entry], room: int) -> Exhibit:
    """As many charts as fit into `room` bytes, in the order of the run."""
    outcomes = {
        entry.name: [each for repeat in entry.model.repeats[:MOST_REPEATS] for each in repeat.outcomes]
        for entry in entries
    }
    candidates = list(islice(showing_order(outcomes), MOST_CHARTS))
    attempts = _attempts(entries, set(candidates))
    chosen, lost = {}, 0
    for sample_id in candidates:
        chart = _chart(attempts[sample_id])
        text = script_json(chart)
        if (size := len(text.encode()) + 1) <= room:
            chosen[sample_id], room = text, room - size
            lost += None in chart["pictures"]
    return Exhibit([chosen[sample_id] for sample_id in attempts if sample_id in chosen], lost)


def script_json(value: object) -> str:
    """JSON that cannot end the script element that holds it, or open a comment there."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")


def _attempts(entries: Sequence[Entry], wanted: set[str]) -> dict[str, list[_Attempt]]:
    attempts = defaultdict(list)
    for entry in entries:
        for repeat in entry.model.repeats[:MOST_REPEATS]:
            for item, outcome in zip(repeat.items, repeat.outcomes, strict=True):
                if item.sample_id in wanted:
                    attempts[item.sample_id].append(_Attempt(entry, repeat, item, outcome))
    return attempts


def _chart(attempts: Sequence[_Attempt]) -> Record:
    """Each reading has its own question: options may be shuffled, and a merged run may be blind."""
    first, digests, picture_at = attempts[0].outcome, Digests(), cache(embed)
    places: dict[Picture | None, int] = {}
    readings = []
    for attempt in attempts:
        parts = _question(attempt)
        unchanged = _shows_what_was_sent(attempt, parts, digests)
        question = [
            places.setdefault(picture_at(part) if unchanged else None, len(places))
            if isinstance(part, Path)
            else _clipped(part)
            for part in parts
        ]
        readings.append(_reading(attempt) | {"question": question})
    chart: Record = {"id": first.sample_id, "facets": first.facets}
    if isinstance(first, ChartOutcome):
        row = first.row
        chart |= {"title": row.title, "series": row.series_names, "categories": row.categories}
    return chart | {"pictures": list(places), "readings": readings}


def _shows_what_was_sent(attempt: _Attempt, parts: Sequence[Part], digests: Digests) -> bool:
    """Sample ids repeat across seeds, so a folder built again may hold other charts by these names."""
    sent = attempt.repeat.answers.latest.get(attempt.item.sample_id)
    try:
        return not sent or sent.image_hash in (None, digests.of(Request("", tuple(parts))).image)
    except (InputError, OSError):
        return False


def _question(attempt: _Attempt) -> Sequence[Part]:
    """What the model was shown. An ordinary chart's prompt is left out: it says nothing of the values."""
    run, item = attempt.entry.run, attempt.item
    try:
        if isinstance(attempt.outcome, ChartOutcome) and isinstance(item, Row):
            root = Path(run.config.options.dataset_root or "")
            images = [locate_image(root, name) for name in item.image_names]
            return [*images, item.prompt] if item.probe and item.prompt else images
        return run.task.request(item).parts
    except InputError:
        return []


def _reading(attempt: _Attempt) -> Record:
    outcome, answer = attempt.outcome, attempt.repeat.replies[attempt.item.sample_id].answer
    reading: Record = {
        "model": attempt.entry.name,
        "repeat": attempt.repeat.number,
        "verdict": verdict_of(outcome),
        "score": outcome.score if is_scored(outcome) else None,
        "mock": outcome.mock,
        "reply": _clipped(answer.text) if isinstance(answer, Reply) else None,
        "failure": _clipped(answer.message) if isinstance(answer, Failure) else None,
    }
    if isinstance(outcome, ChartOutcome):
        return reading | {"cells": list(_cells(outcome))}
    return reading | {
        "answer": None if outcome.answer is None else _clipped(str(outcome.answer)),
        "expected": _clipped(attempt.entry.run.task.scripted_reply(attempt.item, Script.TRUTH)),
    }


def _cells(outcome: ChartOutcome) -> Iterator[Record]:
    """The scored cells, row by row. A gap in the truth is none."""
    geometry, errors = outcome.row.geometry, iter(outcome.errors)
    for row, series in enumerate(outcome.row.values):
        for column, true in enumerate(series):
            if true is None:
                continue
            read, error = outcome.answer[row][column] if outcome.answer else None, next(errors, None)
            yield {
                "row": row,
                "column": column,
                "true": true,
                "read": read,
                "right": error is not None and bool(is_right(error, outcome.tolerance)),
                "mark": geometry and outcome.answer and mark_of(geometry, row, column, true, read),
            }


def _clipped(text: str) -> str:
    """A long text's start and end, where its answer usually is."""
    if (excess := len(text) - MOST_CHARACTERS) <= 0:
        return text
    half = MOST_CHARACTERS // 2
    return f"{text[:half]}\n\n[… {excess:,} characters left out …]\n\n{text[-half:]}"
