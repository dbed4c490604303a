"""The whole report for replies and charts that are already in memory."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from _chartbench.analysis.read.outcome import chart_outcome
from _chartbench.analysis.read.report import read_report
from _chartbench.dataset.predictions import Prediction
from _chartbench.dataset.row import Row, RowTask
from _chartbench.dataset.suites import known_columns
from _chartbench.dataset.truth import row_from
from _chartbench.errors import InputError
from _chartbench.metric.scoring import DEFAULT_TOLERANCE, check_tolerance

# `prompt` is a list of messages in a chat Dataset, and no score depends on it.
_UNUSED = {"image", "images", "prompt"}


def analyze(replies: Iterable[object], charts: Any, tolerance: float = DEFAULT_TOLERANCE) -> dict[str, Any]:
    """What `chartbench-e score` writes: the scores with their intervals, floor, slices and diagnosis.

    `replies` holds a raw reply, a matrix or None for each chart, in order. `charts` is a Dataset, a
    batch of its columns or a list of its rows; no image is decoded. A chart may occur more than once.
    """
    check_tolerance(tolerance)
    if isinstance(replies, str | Mapping):
        raise InputError(f"replies must be a list with an entry for each chart, not {replies!r:.40}")
    replies = list(replies)
    # One chart more than is needed shows a mismatch, and never waits for the end of an endless stream.
    numbers = range(len(replies) + 1)
    needed = known_columns() - _UNUSED
    records = zip(numbers, _records(charts, needed), strict=False)
    rows = [_row(number, record, needed) for number, record in records]
    if not rows or len(rows) != len(replies):
        found = f"more than {len(replies)}" if len(rows) > len(replies) else len(rows)
        raise InputError(
            f"There are {len(replies)} replies for {found} charts. Give one for each of at least one "
            "chart, and None for a chart without an answer."
        )
    return read_report(
        [
            chart_outcome(row, Prediction(sample_id=row.sample_id, values=reply), tolerance)
            for row, reply in zip(_told_apart(rows), replies, strict=True)
        ]
    )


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
        row = row_from({"sample_id": f"#{number}"} | {name: record[name] for name in needed & record.keys()})
    except ValueError as error:
        raise InputError(f"charts[{number}]: {error}") from None
    if row.task is not RowTask.READ:
        raise InputError(f"charts[{number}] is a `{row.task}` item. Score it with `chartbench-e score`.")
    return row


def _told_apart(rows: Iterable[Row]) -> Iterator[Row]:
    """Ids repeat across seeds and levels, so in a mixed batch two charts may share one."""
    first: dict[str, Row] = {}
    for row in rows:
        if first.setdefault(row.sample_id, row).fingerprint == row.fingerprint:
            yield row
        else:
            yield replace(row, sample_id=f"{row.sample_id}/{row.fingerprint}")
