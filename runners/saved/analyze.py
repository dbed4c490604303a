"""`chartbench_e.analyze`: the whole report for replies and charts that are in memory."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import replace
from itertools import islice
from typing import Any

import msgspec

from _chartbench.dataset.row import Row, RowTask
from _chartbench.dataset.suites import known_columns
from _chartbench.dataset.truth import row_from
from _chartbench.errors import InputError
from _chartbench.metric.scoring import UNSTATED_TOLERANCE
from _chartbench.runners.contract import Replies
from _chartbench.runners.saved.records import MatrixRecord, SavedAnswer, decode_record, with_retries_resolved
from _chartbench.runners.saved.scoring import check_fingerprint, final_answer, score_answers
from _chartbench.runners.tasks.catalog import create_task, task_entry
from _chartbench.runners.tasks.options import PromptMode, TaskOptions, stated_tolerance

_RECORD_KEYS = {"sample_id", "custom_id", "values", "response", "error"}
_NO_ID = ""

# `prompt` is a list of messages in a chat Dataset, and no score depends on it.
_UNUSED = {"image", "images", "prompt"}


def analyze(
    replies: Iterable[object],
    charts: Any,
    tolerance: float = UNSTATED_TOLERANCE,
    *,
    prompt_mode: str | None = None,
) -> dict[str, Any]:
    """What `chartbench-e score` writes: the scores with their intervals, floor, slices and diagnosis.

    `replies` holds a raw reply, a matrix or None for each chart, in order; or the records of a prediction
    file, which are matched by `sample_id`. `charts` is a Dataset, a batch of its columns or a list of its
    rows; no image is decoded. A chart may occur more than once. Charts with margins are scored by them,
    and take no `tolerance`. With `prompt_mode="table"`, replies are tables with the model's own labels.
    """
    if prompt_mode not in (None, *(modes := task_entry(RowTask.READ).prompt_modes)):
        raise InputError(f"prompt_mode is {prompt_mode!r}. Give one of: {', '.join(modes)}.")
    mode = PromptMode(prompt_mode) if prompt_mode else None
    options = TaskOptions(tolerance=stated_tolerance(tolerance), prompt_mode=mode)
    if isinstance(replies, str | Mapping):
        raise InputError(f"replies must be a list with an entry for each chart, not {replies!r:.40}")
    answers = [_answer(reply, f"replies[{number}]") for number, reply in enumerate(replies)]
    has_ids = bool(answers) and all(saved.sample_id != _NO_ID for saved in answers)
    # One chart more than is needed shows a mismatch, and never waits for the end of an endless stream.
    limit = None if has_ids and isinstance(charts, Sized) else len(answers) + 1
    needed = known_columns() - _UNUSED
    records = islice(_records(charts, needed), limit)
    rows = [_row(number, record, needed) for number, record in enumerate(records)]
    if has_ids and rows and len(rows) != limit and _has_ids(rows):
        if Counter(each.sample_id for each in answers) != Counter(row.sample_id for row in rows):
            return _report_by_id(answers, rows, options)
        answers = _in_order_of(rows, answers)
    return _report_in_order(answers, rows, options)


def _answer(reply: object, place: str) -> SavedAnswer:
    is_record = isinstance(reply, Mapping) and not _RECORD_KEYS.isdisjoint(reply)
    if not isinstance(reply, Mapping):
        record = MatrixRecord(values=reply)
    else:
        try:
            record = msgspec.convert(
                dict(reply) if is_record else {"response": reply}, MatrixRecord, strict=False
            )
        except msgspec.ValidationError as error:
            raise InputError(f"{place}: {error}") from None
    if record.identifier() is None:
        record.sample_id = _NO_ID
    return decode_record(record, place)


def _has_ids(rows: Sequence[Row]) -> bool:
    return not any(row.sample_id == f"#{number}" for number, row in enumerate(rows))


def _in_order_of(rows: Sequence[Row], answers: Sequence[SavedAnswer]) -> list[SavedAnswer]:
    by_id: dict[str, deque[SavedAnswer]] = defaultdict(deque)
    for saved in answers:
        by_id[saved.sample_id].append(saved)
    return [by_id[row.sample_id].popleft() for row in rows]


def _report_by_id(
    answers: Sequence[SavedAnswer], rows: Sequence[Row], options: TaskOptions
) -> dict[str, Any]:
    """As for a prediction file: a chart without a record is missing, and unknown ids are counted."""
    if repeated := [name for name, count in Counter(row.sample_id for row in rows).items() if count > 1]:
        raise InputError(
            f"{repeated[0]!r} occurs more than once in charts, and the ids of the replies differ from the "
            "charts' ids. Give one reply for each occurrence of a chart."
        )
    task = create_task(RowTask.READ, rows, options)
    return score_answers(task, with_retries_resolved(answers)).report(task)


def _report_in_order(
    answers: Sequence[SavedAnswer], rows: Sequence[Row], options: TaskOptions
) -> dict[str, Any]:
    if not rows or len(rows) != len(answers):
        found = f"more than {len(answers)}" if len(rows) > len(answers) else len(rows)
        raise InputError(
            f"There are {len(answers)} replies for {found} charts. Give one for each of at least one "
            "chart, and None for a chart without an answer."
        )
    has_ids = _has_ids(rows)
    for row, saved in zip(rows, answers, strict=True):
        if has_ids and saved.sample_id not in (_NO_ID, row.sample_id):
            raise InputError(
                f"{saved.place} is for {saved.sample_id!r}, and its chart is {row.sample_id!r}. "
                "Give every reply a sample_id, or put the replies in the charts' order."
            )
        check_fingerprint(row, saved)
    task = create_task(RowTask.READ, list(_with_distinct_ids(rows)), options)
    pairs = zip(task.items(1), answers, strict=True)
    return task.summary([task.outcome(row, Replies(final_answer(task, row, saved))) for row, saved in pairs])


def _records(charts: Any, needed: frozenset[str]) -> Iterable[object]:
    if isinstance(charts, Mapping):
        if "values" not in charts:
            raise InputError(f"charts has the keys {list(charts)} and no `values`. Choose one split.")
        names = [name for name in charts if name in needed]
        return (dict(zip(names, cells, strict=True)) for cells in zip(*map(charts.get, names), strict=True))
    if columns := getattr(charts, "column_names", None):
        charts = charts.with_format(None).select_columns([name for name in columns if name in needed])
    records: Iterable[object] = charts
    return records


def _row(number: int, record: object, needed: frozenset[str]) -> Row:
    if not isinstance(record, Mapping):
        raise InputError(f"charts[{number}] is not a row with `values`. For bare matrices, use score().")
    try:
        fields = {name: record[name] for name in needed & record.keys()}
        if hasattr(fields.get("values"), "tolist"):  # a DataFrame's row. In JSON, its NaN becomes null again
            fields = msgspec.json.decode(msgspec.json.encode(fields, enc_hook=lambda array: array.tolist()))
        row = row_from(fields, default_id=f"#{number}")
    except ValueError as error:
        raise InputError(f"charts[{number}]: {error}") from None
    if row.task is not RowTask.READ:
        raise InputError(f"charts[{number}] is a `{row.task}` item. Score it with `chartbench-e score`.")
    return row


def _with_distinct_ids(rows: Iterable[Row]) -> Iterator[Row]:
    """Ids repeat across seeds and levels, so in a mixed batch two charts may share one."""
    first: dict[str, Row] = {}
    for row in rows:
        if first.setdefault(row.sample_id, row).fingerprint == row.fingerprint:
            yield row
        else:
            yield replace(row, sample_id=f"{row.sample_id}/{row.fingerprint}")
