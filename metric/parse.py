"""From a reply to a matrix. It never sees the true values, and never pads, cuts or transposes a list."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from .brackets import PLAIN_MATRIX, Form
from .candidates import Candidate, find_answer
from .cells import as_list, as_rows, has_number, read_cell, read_cells
from .loose import as_one_list
from .markup import plain_text, unescaped
from .matrix import Matrix, Names, Shape, Status, fits, shape_of
from .reasoning import split_reasoning

_IDEAL_REPLY = re.compile(rf'\s*+(?:```json\s*+)?\{{\s*+"values":\s*+({PLAIN_MATRIX.pattern})\s*+\}}[\s`]*+')
_DIGIT = re.compile(r"\d")


class Reading(NamedTuple):
    status: Status
    values: Matrix | None = None  # only where the status is OK
    misfit: Matrix | None = None  # a rectangular answer of the wrong shape, for the diagnosis
    ignored_format: bool = False  # a finished reply has numbers, but not as {"values": [...]}


def parse_reply(
    text: str,
    shape: Shape,
    *,
    series_names: Iterable[object] | None = None,
    categories: Iterable[object] | None = None,
) -> Matrix | None:
    """The matrix of (rows, columns) that a reply gives, with None for an unread cell; or None.

    With the chart's names, a reply that labels its numbers is placed by name, in whatever order it has them.
    """
    if len(shape) != 2 or min(shape) < 1:
        raise ValueError(f"shape must be (rows, columns), both at least 1, not {shape!r}")
    return read_prediction(text, shape, names=checked_names(series_names, categories, shape)).values


def checked_names(series_names: object, categories: object, shape: Shape) -> Names | None:
    """One chart's names as text. An axis without names gets names that no reply holds."""
    if series_names is None and categories is None:
        return None
    return Names(_names("series_names", series_names, shape[0]), _names("categories", categories, shape[1]))


def _names(argument: str, given: object, size: int) -> list[str]:
    if given is None:
        return [f"\0{argument} {index}" for index in range(size)]
    if isinstance(given, str) or not isinstance(given, Iterable) or len(given := list(given)) != size:
        raise ValueError(f"{argument} must be a list of {size} names, not {given!r:.60}")
    return list(map(str, given))


def read_prediction(
    prediction: object, shape: Shape, *, cut_off: bool | None = None, names: Names | None = None
) -> Reading:
    """Read a raw reply, a matrix or None.

    `cut_off` says whether the token limit ended the reply. Where that is unknown, a reply that ends
    inside its reasoning or its matrix is taken to be cut off.
    """
    if isinstance(prediction, str):
        return _read_reply(prediction, shape, cut_off, names)
    if isinstance(prediction, Mapping):
        if names and "values" not in prediction:  # labelled numbers
            return _read_reply(
                json.dumps(dict(prediction), default=as_list, skipkeys=True), shape, cut_off, names
            )
        return read_prediction(prediction.get("values"), shape, cut_off=cut_off, names=names)
    if (rows := as_rows(prediction)) is None:
        return Reading(Status.WRONG_SHAPE if as_list(prediction) else _unanswered(cut_off))
    if len(rows) == len(rows[0]) == 1 and isinstance(text := rows[0][0], str) and read_cell(text) is None:
        return _read_reply(text, shape, cut_off, names)  # as `batch_decode` and vLLM give one reply
    return _fit(read_cells(rows), shape)


def _read_reply(reply: str, shape: Shape, cut_off: bool | None, names: Names | None) -> Reading:
    said = split_reasoning(reply)
    if ideal := _IDEAL_REPLY.fullmatch(said.text):  # most replies, and ten times as fast
        with suppress(ValueError):
            if fits(cells := read_cells(json.loads(ideal[1])), shape):
                return _fit(cells, shape)
    text = as_one_list(plain_text(said.text), shape, cut_off=cut_off)
    answer = find_answer(text, shape, names)
    if '\\"' in text and (answer is None or text.lstrip().startswith('"')):  # serialised twice
        answer = find_answer(text := unescaped(text), shape, names)
    if cut_off is None:
        cut_off = said.still_thinking or (answer is not None and answer.form is Form.UNFINISHED)
    if cut_off and not (answer and _survives_cut(answer, text, concluded=said.concluded)):
        return Reading(Status.TRUNCATED)
    if answer is None or answer.elided or answer.form in (Form.BROKEN, Form.UNFINISHED):
        reading = Reading(_unanswered(cut_off))
    else:
        reading = Reading(Status.WRONG_SHAPE) if answer.form is Form.IRREGULAR else _fit(answer.cells, shape)
    ignored_format = not answer.keyed if answer else bool(_DIGIT.search(text)) and '"values"' not in text
    return reading._replace(ignored_format=ignored_format)


def _survives_cut(answer: Candidate, text: str, *, concluded: bool) -> bool:
    """Some models think without any tag until they are done, so an answer amid cut-off prose is a draft."""
    if answer.form is None and (answer.end == len(text) or any(None in row for row in answer.cells)):
        return False  # the cut may have fallen inside a number, or before a line
    return concluded or answer.opens_reply


def _unanswered(cut_off: bool | None) -> Status:
    return Status.TRUNCATED if cut_off else Status.NO_ANSWER


def _fit(cells: Matrix, shape: Shape) -> Reading:
    if not has_number(cells):
        return Reading(Status.NO_ANSWER)
    if fits(cells, shape):
        return Reading(Status.OK, cells)
    return Reading(Status.WRONG_SHAPE, misfit=cells if fits(cells, shape_of(cells)) else None)
