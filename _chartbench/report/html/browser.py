"""The data of the page's browser: a selection of charts, with every model's reply to each."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from hashlib import blake2s
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

import msgspec

from _chartbench.analysis.outcome import UNDECIDED, Outcome
from _chartbench.analysis.presentation import ValueTable
from _chartbench.errors import InputError
from _chartbench.report.html.overlay import mark_of
from _chartbench.report.html.pictures import Picture, embed
from _chartbench.report.leaderboard import Entry
from _chartbench.runners.contract import Failure, Item, Part, Reply, Request, Script
from _chartbench.runners.store.digests import Digests
from _chartbench.runners.store.load import Repeat

MAX_CHARTS = 200
MAX_REPEATS = 3
MAX_CHARACTERS = 4000  # of a reply or a question

Record = dict[str, Any]  # as browser.js reads it


@dataclass(frozen=True, slots=True)
class _Attempt:
    entry: Entry
    repeat: Repeat
    item: Item
    outcome: Outcome
    answer: Reply | Failure | None

    @property
    def value_table(self) -> ValueTable | None:
        make = self.entry.run.task.presentation.value_table
        return make(self.outcome) if make else None


@dataclass(frozen=True, slots=True)
class Selection:
    charts: Sequence[str] = ()  # a JSON text each
    without_images: int = 0  # charts of which an image is gone, or is not the one that was sent


def select_charts(entries: Sequence[Entry], room: int) -> Selection:
    """As many charts as fit into `room` bytes, in the order of the run."""
    candidates = list(islice(_by_priority(entries), MAX_CHARTS))
    attempts = _attempts(entries, set(candidates))
    chosen, lost = {}, 0
    for sample_id in candidates:
        chart = _chart(attempts[sample_id])
        text = script_json(chart)
        if (size := len(text.encode()) + 1) <= room:
            chosen[sample_id], room = text, room - size
            lost += None in chart["pictures"]
    return Selection([chosen[sample_id] for sample_id in attempts if sample_id in chosen], lost)


def script_json(value: object) -> str:
    """JSON that cannot end the script element that holds it, or open a comment there."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")


def _by_priority(entries: Sequence[Entry]) -> Iterator[str]:
    """Sample ids, taken in turn from each verdict of each model and from each slice.

    So even a short prefix has examples for every filter, rare mistakes included. Undecided replies need a
    person to read them, so they come first, up to half of the selection.
    """
    by_verdict: dict[Hashable, set[str]] = defaultdict(set)
    by_slice: dict[Hashable, set[str]] = defaultdict(set)
    for entry in entries:
        for outcome in chain.from_iterable(repeat.outcomes for repeat in entry.model.repeats[:MAX_REPEATS]):
            by_verdict[entry.name, outcome.verdict].add(outcome.sample_id)
            for facet in outcome.facets:
                by_slice[facet].add(outcome.sample_id)
    hashes = {name: blake2s(name.encode()).digest() for names in by_verdict.values() for name in names}
    seen: set[str] = set()

    def unseen(names: set[str]) -> Iterator[str]:
        for name in sorted(names, key=hashes.__getitem__):  # pseudo-random: the first ids are a biased sample
            if name not in seen:
                seen.add(name)
                yield name

    undecided = set().union(*(by_verdict.get((entry.name, UNDECIDED), ()) for entry in entries))
    first = islice(unseen(undecided), MAX_CHARTS // 2)
    rounds = zip_longest(*map(unseen, [*by_verdict.values(), *by_slice.values()]))
    return (name for name in chain(first, chain.from_iterable(rounds)) if name is not None)


def _attempts(entries: Sequence[Entry], wanted: set[str]) -> dict[str, list[_Attempt]]:
    attempts = defaultdict(list)
    for entry in entries:
        for repeat in entry.model.repeats[:MAX_REPEATS]:
            answers = repeat.read_whole(wanted)
            for item, outcome in zip(repeat.items, repeat.outcomes, strict=True):
                if item.sample_id in wanted:
                    attempts[item.sample_id].append(
                        _Attempt(entry, repeat, item, outcome, answers[item.sample_id])
                    )
    return attempts


def _chart(attempts: Sequence[_Attempt]) -> Record:
    """Each reading has its own question: options may be shuffled, and a merged run may be blind."""
    first, digests, picture_at = attempts[0].outcome, Digests(), cache(embed)
    indices: dict[Picture | None, int] = {}
    readings = []
    for attempt in attempts:
        parts = _question(attempt)
        unchanged = _shows_what_was_sent(attempt, parts, digests)
        question = [
            indices.setdefault(picture_at(part) if unchanged else None, len(indices))
            if isinstance(part, Path)
            else _clipped(part)
            for part in parts
        ]
        readings.append(_reading(attempt) | {"question": question})
    chart: Record = {"id": first.sample_id, "facets": first.facets}
    if table := attempts[0].value_table:
        chart |= {"title": table.title, "series": table.series, "categories": table.categories}
    return chart | {"pictures": list(indices), "readings": readings}


def _shows_what_was_sent(attempt: _Attempt, parts: Sequence[Part], digests: Digests) -> bool:
    """Sample ids repeat across seeds, so a rebuilt folder may hold other charts under the same names."""
    sent = attempt.repeat.answers.latest.get(attempt.item.sample_id)
    try:
        return not sent or sent.image_hash in (None, digests.of(Request("", tuple(parts))).image)
    except (InputError, OSError):
        return False


def _question(attempt: _Attempt) -> Sequence[Part]:
    run, item = attempt.entry.run, attempt.item
    try:
        if question := run.task.presentation.question:
            return question(item, Path(run.config.options.dataset_root or ""))
        return run.task.request(item).parts
    except InputError:
        return []


def _reading(attempt: _Attempt) -> Record:
    outcome, answer = attempt.outcome, attempt.answer
    reading: Record = {
        "model": attempt.entry.name,
        "repeat": attempt.repeat.number,
        "verdict": outcome.verdict,
        "score": outcome.score if outcome.scored else None,
        "mock": outcome.mock,
        "reply": _clipped(answer.text) if isinstance(answer, Reply) else None,
        "failure": _clipped(answer.message) if isinstance(answer, Failure) else None,
    }
    if table := attempt.value_table:
        return reading | {"cells": list(_cells(table))}
    return reading | {
        "answer": None if outcome.answer is None else _clipped(str(outcome.answer)),
        "expected": _clipped(attempt.entry.run.task.scripted_reply(attempt.item, Script.TRUTH)),
    }


def _cells(table: ValueTable) -> Iterator[Record]:
    for cell in table.cells:
        mark = table.geometry and mark_of(table.geometry, cell.row, cell.column, cell.true, cell.read)
        yield asdict(cell) | {"mark": mark}


def _clipped(text: str) -> str:
    """A long text's start and end, where its answer usually is."""
    if (excess := len(text) - MAX_CHARACTERS) <= 0:
        return text
    half = MAX_CHARACTERS // 2
    return f"{text[:half]}\n\n[… {excess:,} characters left out …]\n\n{text[-half:]}"
