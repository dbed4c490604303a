"""From a reply to a matrix. It never sees the true values, and never pads, cuts or transposes."""

from collections.abc import Mapping
from typing import NamedTuple

from .answers import find_answer
from .brackets import Form
from .cells import as_list, as_rows, has_number, read_cells
from .loose import as_one_list
from .matrix import Matrix, Shape, Status, fits, shape_of
from .reasoning import split_reasoning


class Reading(NamedTuple):
    status: Status
    values: Matrix | None = None  # only where the status is OK
    misfit: Matrix | None = None  # a rectangular answer of the wrong shape, for the diagnosis


def parse_reply(text: str, shape: Shape) -> Matrix | None:
    """The matrix of (rows, columns) that a reply gives, with None for an unread cell; or None."""
    if len(shape) != 2 or min(shape) < 1:
        raise ValueError(f"shape must be (rows, columns), both at least 1, not {shape!r}")
    return read_prediction(text, shape).values


def read_prediction(prediction: object, shape: Shape, *, cut_off: bool | None = None) -> Reading:
    """Read a raw reply, a matrix or None.

    `cut_off` says whether the token limit ended the reply. Where that is unknown, a reply that ends
    inside its reasoning or its matrix is taken to be cut off.
    """
    if isinstance(prediction, str):
        return _read_reply(prediction, shape, cut_off)
    if isinstance(prediction, Mapping):
        return read_prediction(prediction.get("values"), shape, cut_off=cut_off)
    if (rows := as_rows(prediction)) is not None:
        return _fit(read_cells(rows), shape)
    if as_list(prediction):
        return Reading(Status.WRONG_SHAPE)
    return Reading(Status.TRUNCATED if cut_off else Status.NO_ANSWER)


def _read_reply(reply: str, shape: Shape, cut_off: bool | None) -> Reading:
    speech = split_reasoning(reply)
    answer = find_answer(as_one_list(speech.text, shape, cut_off=cut_off), shape)
    form = answer.listing.form if answer else None
    if cut_off is None:
        cut_off = speech.still_thinking or form is Form.UNFINISHED
    if answer is None or answer.elided or form in (Form.BROKEN, Form.UNFINISHED):
        return Reading(Status.TRUNCATED if cut_off else Status.NO_ANSWER)
    # Some models think without any tag until they are done, so a matrix amid cut-off prose is a draft.
    if cut_off and not (speech.concluded or answer.opens_reply):
        return Reading(Status.TRUNCATED)
    return Reading(Status.WRONG_SHAPE) if form is Form.IRREGULAR else _fit(answer.cells, shape)


def _fit(cells: Matrix, shape: Shape) -> Reading:
    if not has_number(cells):
        return Reading(Status.NO_ANSWER)
    if fits(cells, shape):
        return Reading(Status.OK, cells)
    return Reading(Status.WRONG_SHAPE, misfit=cells if fits(cells, shape_of(cells)) else None)
