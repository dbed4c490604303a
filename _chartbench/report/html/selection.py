"""The charts and replies that a report's browser holds: errors first, and rare ones in full."""

import json
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2s
from itertools import chain, islice, zip_longest
from pathlib import Path

from _chartbench.analysis.outcome import RIGHT, UNDECIDED, Outcome
from _chartbench.errors import InputError
from _chartbench.report.html.browser import Reading, Record, Selection, clipped, fit_charts, is_error
from _chartbench.report.leaderboard import Entry
from _chartbench.runners.contract import Failure, Item, Part, Reply, Request, SavedReply
from _chartbench.runners.store.digests import Digests
from _chartbench.runners.store.load import Repeat

MAX_CHARTS = 500
MAX_REPEATS = 5  # of one model on one chart

_RARE = 10  # this many cases of each error come before an example of each slice


@dataclass(frozen=True, slots=True)
class _Attempt:
    entry: Entry
    repeat: Repeat
    item: Item
    outcome: Outcome
    reply: Record


def select_charts(entries: Sequence[Entry], judged: Sequence[Entry], room: int) -> Selection:
    """As many charts as fit into `room` bytes, chosen by the errors of the `judged` entries."""
    candidates = list(islice(_by_priority(judged), MAX_CHARTS))
    attempts = _attempts(entries, set(candidates))
    return fit_charts((_readings(attempts[name]) for name in candidates), attempts, room)


def in_turn(groups: Iterable[Collection[str]], seen: set[str], rounds: int | None = None) -> Iterator[str]:
    """Sample ids from each group in turn, the smallest group first. They are added to `seen`."""

    def unseen(names: Collection[str]) -> Iterator[str]:
        for name in sorted(names, key=lambda name: blake2s(name.encode()).digest()):  # the first are biased
            if name not in seen:
                seen.add(name)
                yield name

    turns = islice(zip_longest(*map(unseen, sorted(groups, key=len))), rounds)
    return (name for name in chain.from_iterable(turns) if name is not None)


def _by_priority(entries: Sequence[Entry]) -> Iterator[str]:
    errors: dict[Hashable, set[str]] = defaultdict(set)
    errors_by_slice: dict[Hashable, set[str]] = defaultdict(set)
    unanswered: dict[Hashable, set[str]] = defaultdict(set)
    by_slice: dict[Hashable, set[str]] = defaultdict(set)
    for entry in entries:
        for outcome in entry.model.outcomes:
            name, error = outcome.sample_id, is_error(outcome)
            if outcome.verdict != RIGHT:
                (errors if error else unanswered)[entry.name, outcome.verdict].add(name)
            for facet in [None, *outcome.facets]:
                (errors_by_slice[entry.name, facet] if error else by_slice[facet]).add(name)
    seen: set[str] = set()
    # Undecided replies need a person to read them.
    undecided = [errors.get((entry.name, UNDECIDED), ()) for entry in entries]
    yield from in_turn(undecided, seen, MAX_CHARTS // 2 // len(entries))
    yield from in_turn(errors.values(), seen, _RARE)
    uncovered = filter(seen.isdisjoint, sorted(errors_by_slice.values(), key=len, reverse=True))
    for names in islice(uncovered, MAX_CHARTS // 5):  # a user's own tags may have thousands of values
        yield from in_turn([names], seen, 1)
    yield from in_turn(unanswered.values(), seen, 1)
    yield from in_turn(errors.values(), seen)
    yield from in_turn([*unanswered.values(), *by_slice.values()], seen)


def _attempts(entries: Sequence[Entry], wanted: set[str]) -> dict[str, list[_Attempt]]:
    """By sample id, in the order of the run."""
    attempts = defaultdict(list)
    for entry in entries:
        kept = _kept_repeats(entry, wanted)
        for repeat in entry.model.repeats:
            answers = repeat.read_whole([name for name in kept if repeat.number in kept[name]])
            for item, outcome in zip(repeat.items, repeat.outcomes, strict=True):
                if item.sample_id in answers:
                    reply = {"model": entry.name, "repeat": repeat.number, "mock": outcome.mock}
                    reply |= _text_of(answers[item.sample_id])
                    attempts[item.sample_id].append(_Attempt(entry, repeat, item, outcome, reply))
    return attempts


def _kept_repeats(entry: Entry, wanted: set[str]) -> dict[str, set[int]]:
    """The numbers of each chart's first repeats, those with an error before the others."""
    repeats = defaultdict(list)
    for repeat in entry.model.repeats:
        for outcome in repeat.outcomes:
            if outcome.sample_id in wanted:
                repeats[outcome.sample_id].append((not is_error(outcome), repeat.number))
    return {name: {number for _, number in sorted(own)[:MAX_REPEATS]} for name, own in repeats.items()}


def _text_of(answer: Reply | Failure | None) -> Record:
    if isinstance(answer, Failure):
        return {"failure": clipped(answer.message)}
    if isinstance(answer, SavedReply) and answer.values is not None:  # these are scored, and not the text
        given = {"given": clipped(json.dumps(answer.values, default=str))}
        return given | ({"reply": clipped(answer.text)} if answer.text else {})
    return {"reply": clipped(answer.text)} if answer else {}


def _readings(attempts: Sequence[_Attempt]) -> list[Reading]:
    digests = Digests()
    return [
        Reading(
            task=attempt.entry.run.task,
            item=attempt.item,
            outcome=attempt.outcome,
            question=(question := _question(attempt)),
            images_changed=not _shows_what_was_sent(attempt, question, digests),
            reply=attempt.reply,
        )
        for attempt in attempts
    ]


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
