"""Prediction files: a matrix or a raw reply for each chart."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import UNSET, Struct

from _chartbench.errors import InputError
from _chartbench.io.records import by_sample_id, read_records
from _chartbench.metric.matrix import Status

_STATUSES = {status.value: status for status in Status}


@dataclass(frozen=True, slots=True, kw_only=True)
class Prediction:
    sample_id: str
    values: object = None  # anything at all: the metric judges it
    response: str | None = None
    is_table: bool = False  # the response is a table with the model's own labels
    fingerprint: str | None = None
    status: Status | None = None
    mock: bool = False
    line: int = 0  # where it stands in its file, for messages


class _Record(Struct):
    sample_id: str | int
    values: Any = UNSET
    response: Any = UNSET
    is_table: bool | None = None
    fingerprint: str | None = None
    status: Any = None  # other tools have a `status` too, with words of their own
    mock: bool | None = None


def read_predictions(path: Path) -> dict[str, Prediction]:
    """The predictions by sample id, in the file's order."""
    records = read_records(path, _Record)
    predictions = by_sample_id(path, ((line, _prediction(path, line, record)) for line, record in records))
    if not predictions:
        raise InputError(
            f"{path} holds no predictions. "
            'Write a line for each chart, such as {"sample_id": "cb_0000001", "values": [[1, 2]]}.'
        )
    return predictions


def _prediction(path: Path, line: int, record: _Record) -> Prediction:
    status = _STATUSES.get(record.status) if isinstance(record.status, str) else None
    if record.values is UNSET and record.response is UNSET and status in (None, Status.OK):
        # Most likely the answer is under another key, and scoring it as none would be a wrong score.
        raise InputError(
            f'{path}, line {line}: there is neither "values" nor "response". '
            'Give one of them, or "values": null for a chart without an answer.'
        )
    return Prediction(
        sample_id=str(record.sample_id),
        values=None if record.values is UNSET else record.values,
        response=_as_text(record.response),
        is_table=bool(record.is_table),
        fingerprint=record.fingerprint,
        status=status,
        mock=bool(record.mock),
        line=line,
    )


def _as_text(response: object) -> str | None:
    """Some clients store a JSON reply already decoded."""
    if response is UNSET or response is None:
        return None
    return response if isinstance(response, str) else json.dumps(response)
