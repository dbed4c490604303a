"""Prediction files: a raw reply, or a matrix, for each sample."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from msgspec import UNSET, Struct

from _chartbench.errors import InputError
from _chartbench.io.records import read_records
from _chartbench.metric.matrix import Status

_STATUSES = {status.value: status for status in Status}


@dataclass(frozen=True, slots=True, kw_only=True)
class Prediction:
    sample_id: str
    values: object = None  # of any type: the metric decides whether it is a matrix
    response: str | None = None
    is_table: bool = False  # the response is a table with the model's own labels
    fingerprint: str | None = None
    status: Status | None = None
    mock: bool = False
    option_order: str | None = None  # multiple choice: the published letters, in the order shown
    line: int = 0  # in its file, for messages


class ReplyRecord(Struct):
    """A line of any task's prediction file. A task with a format of its own subclasses it."""

    NO_ID: ClassVar[str] = 'there is no "sample_id". Add one.'
    NO_ANSWER: ClassVar[str] = (
        'there is neither "response" nor "model_answer". Give the reply\'s text in one.'
    )

    sample_id: str | int | None = None
    response: Any = UNSET
    model_answer: Any = UNSET  # MathVerse's name for the response
    is_table: bool | None = None
    fingerprint: str | None = None
    status: Any = None  # other tools also write a `status`, with their own values
    mock: bool | None = None
    option_order: str | None = None

    def identifier(self) -> str | int | None:
        return self.sample_id

    def matrix(self) -> object:
        return UNSET


class MatrixRecord(ReplyRecord):
    """A line of the read task's prediction file, which may hold the matrix in place of the reply."""

    NO_ANSWER: ClassVar[str] = (
        'there is neither "values" nor "response". '
        'Give one of them, or "values": null for a chart without an answer.'
    )

    values: Any = UNSET

    def matrix(self) -> object:
        return self.values


def read_replies(path: Path, record_type: type[ReplyRecord] = ReplyRecord) -> Iterator[Prediction]:
    """The predictions of a file, one at a time and in its order."""
    first_lines: dict[str, int] = {}
    for line, record in read_records(path, record_type):
        try:
            prediction = _prediction(record, line)
        except ValueError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
        if (first := first_lines.get(prediction.sample_id)) is not None:
            raise InputError(
                f"{path}, line {line}: duplicate sample_id {prediction.sample_id!r}, "
                f"first seen on line {first}. Keep one of the two."
            )
        first_lines[prediction.sample_id] = line
        yield prediction
    if not first_lines:
        raise InputError(
            f"{path} holds no predictions. "
            'Write a line for each sample, such as {"sample_id": "cb_0000001", "response": "[[1, 2]]"}.'
        )


def read_predictions(path: Path) -> Iterator[Prediction]:
    """The predictions of the read task."""
    return read_replies(path, MatrixRecord)


def _prediction(record: ReplyRecord, line: int) -> Prediction:
    if (sample_id := record.identifier()) is None:
        raise ValueError(record.NO_ID)
    status = _STATUSES.get(record.status) if isinstance(record.status, str) else None
    values, response = record.matrix(), record.model_answer if record.response is UNSET else record.response
    if values is UNSET and response is UNSET and status in (None, Status.OK):
        # The answer is probably under another key, and "no answer" would be a wrong score.
        raise ValueError(record.NO_ANSWER)
    return Prediction(
        sample_id=str(sample_id),
        values=None if values is UNSET else values,
        response=_as_text(response),
        is_table=bool(record.is_table),
        fingerprint=record.fingerprint,
        status=status,
        mock=bool(record.mock),
        option_order=record.option_order,
        line=line,
    )


def _as_text(response: object) -> str | None:
    """Some clients store a JSON reply already decoded."""
    if response is UNSET or response is None:
        return None
    return response if isinstance(response, str) else json.dumps(response)
