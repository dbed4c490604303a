"""The records of a prediction file, and the reply or failure that each one stands for."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, ClassVar

import msgspec
from msgspec import UNSET, Struct

from _chartbench.errors import InputError
from _chartbench.io.records import read_records
from _chartbench.metric.cells import as_list
from _chartbench.metric.matrix import Status
from _chartbench.runners.contract import Failure, Finish, Reply, SavedReply, Usage
from _chartbench.runners.models.openai_chat.responses import finish_word
from _chartbench.runners.saved.responses import completion_of, several_replies, unwrap

_STATUSES = {status.value: status for status in Status}
_FINISHES = {finish.value: finish for finish in Finish}
_FINISH_OF_STATUS: dict[Status | None, Finish] = {
    Status.TRUNCATED: Finish.LENGTH,
    Status.REFUSED: Finish.REFUSAL,
}
_FAILED_STATUS = re.compile(
    r"error(ed)?|fail(ed|ure)?|time(d[ _])?out|expired|cancell?ed|[45]\d\d(\.0)?", re.I
)
# Words for null, and a user's own measure of error: any number but an HTTP error code.
_NO_ERROR = re.compile(r"none|null|nan|false|(?![45]\d\d(\.0)?$)[-\d.e]*", re.I)
_LONGEST_CODE = 5  # characters; an error this short, such as 429, may occur in a reply by chance
_REPLY_FIELDS = [each.name for each in fields(Reply)]


@dataclass(frozen=True, slots=True, kw_only=True)
class SavedAnswer:
    """One record, decoded."""

    sample_id: str
    answer: Reply | Failure | None  # None: the record says that the model was not asked
    place: str  # for messages
    error: str | None = None  # recorded beside a reply. The request failed unless the reply has an answer
    fingerprint: str | None = None
    option_order: str | None = None  # multiple choice: the published letters, in the order shown
    mock: bool = False
    replaceable: bool = False  # a later record may be a retry of this one


class Record(Struct):
    """A record of any task. Keys that other tools use with meanings of their own accept any type."""

    NO_ID: ClassVar[str] = 'there is no "sample_id". Add one'
    NO_ANSWER: ClassVar[str] = 'there is neither "response" nor "model_answer". Give the reply in one of them'

    sample_id: str | int | None = None
    response: Any = UNSET
    error: Any = None
    status: Any = None
    finish_reason: Any = None
    reasoning: Any = None
    is_table: bool | None = None
    fingerprint: str | None = None
    mock: bool | None = None
    option_order: Any = None

    custom_id: Any = None  # batch output's name for the id
    model_answer: Any = UNSET  # MathVerse's name for the response
    error_message: Any = None  # other names for the error
    exception: Any = None
    success: Any = None  # other ways to say that the request failed
    status_code: Any = None
    http_status: Any = None
    reasoning_content: Any = None
    native_finish_reason: Any = None  # OpenRouter's
    stop_reason: Any = None  # Anthropic's finish reason. In vLLM it is the token that ended the reply
    done_reason: Any = None  # Ollama's

    # In our own response log.
    request_id: Any = None
    answer_hash: Any = UNSET
    usage: Any = None

    def identifier(self) -> object:
        return self.custom_id if self.sample_id is None else self.sample_id

    @property
    def is_logged(self) -> bool:
        """Whether it is a line of a run's response log."""
        return self.request_id == self.identifier() and self.answer_hash is None

    def matrix(self) -> object:
        """The extracted answer, where the task takes one in place of the reply."""
        return UNSET

    def text_of(self, decoded: object) -> str:
        """The text of a response that was saved as another JSON type."""
        while isinstance(decoded, list) and decoded:
            if len(decoded) > 1:
                raise several_replies(len(decoded))
            [decoded] = decoded
        if isinstance(decoded, dict):
            raise ValueError("the response is an object that holds no reply. Give the reply's text")
        return "" if decoded == [] else str(decoded)


class MatrixRecord(Record):
    """A record of the read task, which may hold the matrix in place of the reply."""

    NO_ANSWER: ClassVar[str] = (
        'there is neither "values" nor "response". '
        'Give one of them, or "values": null for a chart without an answer'
    )

    values: Any = UNSET

    def matrix(self) -> object:
        return self.values

    def text_of(self, decoded: object) -> str:
        """Some clients store a JSON reply already decoded."""
        return json.dumps(decoded, ensure_ascii=False, default=lambda other: as_list(other) or str(other))


def read_answers(path: Path, record_type: type[Record]) -> Iterator[SavedAnswer]:
    """The records of a file, one at a time, so that long replies never add up in memory."""
    name, line = str(path), 0
    for line, record in read_records(path, record_type):
        yield decode_record(record, f"{name}, line {line}")
    if not line:
        raise InputError(
            f"{path} holds no predictions. "
            'Write a line for each sample, such as {"sample_id": "cb_0000001", "response": "[[1, 2]]"}.'
        )


def decode_record(record: Record, place: str) -> SavedAnswer:
    try:
        if (sample_id := record.identifier()) is None:
            raise ValueError(record.NO_ID)
        if record.request_id and isinstance(record.answer_hash, str):
            raise ValueError("this is a judge's reply. Give the model's raw_responses.jsonl")
        answer, error = _answer(record)
    except ValueError as fault:
        raise InputError(f"{place}: {fault}.") from None
    return SavedAnswer(
        sample_id=str(sample_id),
        answer=answer,
        place=place,
        error=error,
        fingerprint=record.fingerprint,
        option_order=None if record.option_order is None else str(record.option_order),
        mock=bool(record.mock),
        # A run asks again for a cut-off reply when its token limit is raised.
        replaceable=not isinstance(answer, Reply)
        or error is not None
        or (record.is_logged and answer.finish_reason is Finish.LENGTH),
    )


def with_retries_resolved(answers: Iterable[SavedAnswer]) -> Iterator[SavedAnswer]:
    """The records that count, in order: each replaces any earlier one of its id.

    A reply outranks a failure in either order. Two replies to one sample are an error.
    """
    final_places: dict[str, str] = {}
    replied: set[str] = set()
    for saved in answers:
        name, is_reply = saved.sample_id, isinstance(saved.answer, Reply)
        if name in final_places and is_reply and not saved.error:
            raise InputError(
                f"{saved.place}: duplicate sample_id {name!r}, first seen at {final_places[name]}. "
                "Keep one of the two. If they come from two models, score each model separately."
            )
        if name in final_places or (name in replied and not is_reply):
            continue
        if is_reply:
            replied.add(name)
        if not saved.replaceable:
            final_places[name] = saved.place
        yield saved


def _answer(record: Record) -> tuple[Reply | Failure | None, str | None]:
    """The record's answer, and an error that stands beside a reply."""
    status = _STATUSES.get(record.status) if isinstance(record.status, str) else None
    error = _error(record) if status in (None, Status.OK, Status.REQUEST_FAILED) else None
    if status is Status.MISSING:
        return None, None
    if status is Status.REQUEST_FAILED:
        return Failure(error or "The request failed."), None
    values, response = record.matrix(), record.model_answer if record.response is UNSET else record.response
    if values is UNSET and response is UNSET and not error and status in (None, Status.OK):
        # The answer is probably under another key, and "no answer" would be a wrong score.
        raise ValueError(record.NO_ANSWER)
    reply = _reply(record, _present(values), _present(response), status)
    if isinstance(reply, Failure):
        return Failure(error or reply.message), None
    quotes_error = error is not None and len(error) > _LONGEST_CODE and error in reply.text
    if error and reply.values is None and (quotes_error or not reply.text.strip()):
        return Failure(error), None
    return reply, error


def _reply(record: Record, values: object, response: object, status: Status | None) -> SavedReply | Failure:
    if values is None:
        response = unwrap(response)
    elif isinstance(inner := unwrap(values), str | Reply | Failure):  # a reply under the key of the matrix
        values, response = None, inner
    elif not isinstance(response, str):
        response = None  # the matrix is scored, whatever else was saved with it
    others = () if record.finish_reason else (record.stop_reason, record.done_reason)
    finish = finish_word(record.finish_reason, record.native_finish_reason, *others)
    if status is None and (finish or isinstance(response, Reply)):
        status = Status.OK  # the finish reason says whether it was cut off
    own: dict[str, Any] = {
        "values": values,
        "status": status,
        "is_table": bool(record.is_table),
        "mock": bool(record.mock),
    }
    if not isinstance(response, Reply | Failure):
        text = response if isinstance(response, str) else "" if response is None else record.text_of(response)
        reasoning = (
            thought if isinstance(thought := record.reasoning or record.reasoning_content, str) else None
        )
        known = _FINISHES.get(finish) if finish else _FINISH_OF_STATUS.get(status, Finish.STOP)
        # As in a run, which has already decided this for the replies in its own log.
        reasoning_is_answer = finish and reasoning and not text.strip() and not record.is_logged
        if known and not reasoning_is_answer:
            return SavedReply(
                text=text, reasoning=reasoning, finish_reason=known, usage=_usage(record), **own
            )
        response = completion_of(text, finish, reasoning)
    if isinstance(response, Failure):
        return response
    return SavedReply(**{name: getattr(response, name) for name in _REPLY_FIELDS} | own)


def _error(record: Record) -> str | None:
    """What the record says went wrong, in `error` or in another tool's keys."""
    error = record.error or record.error_message or record.exception
    while isinstance(error, dict) and (inner := error.get("message") or error.get("error")):
        error = inner
    if error and not _NO_ERROR.fullmatch(text := str(error).strip()):
        return text
    for status in (record.status, record.status_code, record.http_status):
        if status is not None and _FAILED_STATUS.fullmatch(str(status)):
            return f"status {status}"
    return '"success" is false' if record.success is False else None


def _present(value: object) -> object:
    """None for an absent key, and for the NaN that pandas writes in an empty cell."""
    return None if value is UNSET or (isinstance(value, float) and math.isnan(value)) else value


def _usage(record: Record) -> Usage | None:
    if isinstance(record.usage, dict) and "output_tokens" in record.usage:
        with suppress(msgspec.ValidationError):
            return msgspec.convert(record.usage, Usage, strict=False)
    return None
