"""Truth files: the index of a built folder, a subset of it, or a user's own ids and values."""

import gc
import math
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypedDict

import msgspec

from _chartbench.dataset.geometry import Geometry
from _chartbench.dataset.row import Row, RowTask, SuiteRow, TaggedRow
from _chartbench.dataset.suites import SUITES, Suite, find_suite
from _chartbench.dataset.taxonomy import Scale, Split
from _chartbench.errors import InputError, option
from _chartbench.io.records import Fix, by_sample_id, decode_record, record_texts
from _chartbench.metric.cells import read_truth
from _chartbench.metric.matrix import Shape, shape_of

ALL_SPLITS = "all"

_NAME_FIELDS = ("sample_id", "pair_id", "title", "unit", "difficulty_tier", "answer")
_NAME_LIST_FIELDS = ("series_names", "categories", "options")
_GENERATED_KEYS = ("margins", "generator_version", "fingerprint")
_GENERATED_ID = re.compile(r"(?P<prefix>[a-z]+)(_[a-z]+)?_[0-9]{7,}")


class NoSuchSplitError(InputError):
    """A set lacks the split that was asked for."""


class _SuiteKeys(TypedDict, total=False):
    """The keys that decide a record's row type. They are decoded first."""

    sample_id: Any
    suite: Any
    margins: Any
    generator_version: Any
    fingerprint: Any
    user_tags: Any


def read_rows(path: Path, *, split: str | None = None) -> list[Row]:
    """The rows of one split: by default the file's only one, or else `test`."""
    return rows_of_split(path, read_all_rows(path), split)


def read_all_rows(path: Path) -> list[Row]:
    with _collector_paused():
        records = _decode_rows(path, fix=_coerce)
        rows = by_sample_id(path, ((line, _checked(path, line, row)) for line, row in records))
    if not rows:
        raise InputError(
            f"{path} holds no charts. "
            'Write a line for each, such as {"sample_id": "cb_0000001", "values": [[1, 2]]}.'
        )
    return list(rows.values())


def stream_rows(path: Path) -> Iterator[Row]:
    """The rows of a file that we wrote, one at a time and unchecked."""
    return (row for _, row in _decode_rows(path))


def row_from(record: Mapping[str, Any], *, default_id: str | None = None) -> Row:
    """A checked row from a mapping that no file holds, such as a Dataset's. Raises ValueError."""
    unnamed = {} if default_id is None else {"sample_id": default_id}
    try:
        row = msgspec.convert(_coerce(unnamed | dict(record)), _row_type(record), strict=False)
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None
    if fault := _fault(row):
        raise ValueError(fault)
    return row


def rows_of_split(source: object, rows: list[Row], split: str | None) -> list[Row]:
    wanted = choose_splits(source, {row.split_name for row in rows}, split)
    return [row for row in rows if row.split_name in wanted]


def choose_splits(source: object, present: Collection[str], split: str | None) -> Collection[str]:
    if split == ALL_SPLITS or (split is None and len(present) == 1):
        return present
    split = split or Split.TEST.value
    if split not in present:
        raise NoSuchSplitError(
            f"{source} has no split {split!r}. "
            f"Give {option('split')} with one of: {', '.join(sorted(present))}."
        )
    return [split]


def _decode_rows(path: Path, fix: Fix | None = None) -> Iterator[tuple[int, Row]]:
    for line, text in record_texts(path):
        keys = decode_record(path, line, text, _SuiteKeys)
        try:
            row_type = _row_type(keys)
        except ValueError as error:
            raise InputError(f"{path}, line {line}: {error}.") from None
        yield line, decode_record(path, line, text, row_type, fix)


def _row_type(record: Mapping[str, Any]) -> type[Row]:
    """Raises ValueError for a row that has lost its margins, and would silently be scored by a tolerance."""
    suite = _suite_of_record(record)
    if suite is None or not issubclass(suite.row, SuiteRow):
        return TaggedRow if _are_user_tags(record.get("user_tags")) else Row
    if lacking := [key for key in ("suite", "margins") if not record.get(key)]:
        raise ValueError(
            f"this chart of the suite {suite.name} is scored by its margins, but has no `{lacking[0]}`. "
            "Give the rows with all the columns that `build` wrote"
        )
    return suite.row


def _suite_of_record(record: Mapping[str, Any]) -> Suite | None:
    """The suite that generated a record, judging by its `suite`, its id and the keys that only we write.

    Any one of these alone may be a user's own.
    """
    name, sample_id = record.get("suite"), record.get("sample_id")
    generated_id = _GENERATED_ID.fullmatch(str(sample_id))
    prefix, has_our_keys = generated_id and generated_id["prefix"], any(map(record.get, _GENERATED_KEYS))
    if isinstance(name, str) and name in SUITES:
        suite = find_suite(name)
        has_own_id = sample_id is not None and not (prefix and prefix == suite.id_prefix)
        return suite if has_our_keys or not has_own_id else None
    if name is None and prefix and has_our_keys:
        return next((suite for suite in map(find_suite, SUITES) if suite.id_prefix == prefix), None)
    return None


def _are_user_tags(tags: object) -> bool:
    return isinstance(tags, list) and all(
        isinstance(tag, dict) and isinstance(tag.get("name"), str) and isinstance(tag.get("value"), str)
        for tag in tags
    )


def _coerce(record: dict[str, Any]) -> dict[str, Any]:
    """Accept what other tools write: numbers as strings, a flat list, and years as names."""
    if record.get("task") in (None, ""):
        record.pop("task", None)
    if record.get("task") == RowTask.MATCH and not record.get("values"):
        record["values"] = []
    elif "values" in record:
        record["values"] = read_truth(record["values"])
    for field in record.keys() & _NAME_FIELDS:
        record[field] = _as_name(record[field])
    for field in record.keys() & _NAME_LIST_FIELDS:
        if isinstance(record[field], list):
            record[field] = [_as_name(name) for name in record[field]]
    if isinstance(record.get("image"), dict):  # as `Dataset.to_json` writes it
        record["image"] = record["image"].get("path")
    return record


def _as_name(value: object) -> object:
    return str(value) if type(value) in (int, float) else value


def _checked(path: Path, line: int, row: Row) -> Row:
    if fault := _fault(row):
        raise InputError(f"{path}, line {line}: {fault}. Fix or remove this record.")
    return row


def _fault(row: Row) -> str | None:
    if row.task is RowTask.MATCH:
        return None if row.answer and row.options else "a `match` row needs `options` and `answer`"
    values = row.values
    if not any(values):
        return "`values` is empty"
    shape = series, categories = shape_of(values)
    if not _has_shape(values, shape):
        return "the rows of `values` differ in length"
    if values[0][0] is None and all(cell is None for cells in values for cell in cells):
        return "every one of the `values` is null"
    if row.series_names is not None and len(row.series_names) != series:
        return f"there are {len(row.series_names)} `series_names` for {series} rows of `values`"
    if row.categories is not None and len(row.categories) != categories:
        return f"there are {len(row.categories)} `categories` for {categories} columns of `values`"
    for field, matrix in (
        ("labeled", row.labeled),
        ("text_values", row.text_values),
        ("margins", row.margins),
    ):
        if matrix is not None and not _has_shape(matrix, shape):
            return f"`{field}` and `values` differ in shape"
    if row.margins and not all(0 < margin < math.inf for cells in row.margins for margin in cells):
        return "every one of the `margins` must be a positive number"
    return None if row.geometry is None else _geometry_fault(row.geometry, shape)


def _geometry_fault(geometry: Geometry, shape: Shape) -> str | None:
    if not (_has_shape(geometry.anchors, shape) and _has_shape(geometry.resolution, shape)):
        return "`geometry` and `values` differ in shape"
    axis_of = geometry.axis_of
    if len(axis_of) != shape[0] or min(axis_of) < 0 or max(axis_of) >= len(geometry.axes):
        return "`geometry.axis_of` must give an index into `axes` for each row of `values`"
    for axis in geometry.axes:
        if axis.low == axis.high or (axis.scale is Scale.LOG and min(axis.low, axis.high) <= 0):
            return f"a {axis.scale} axis cannot run from {axis.low:g} to {axis.high:g}"
    return None


def _has_shape(matrix: list[list[Any]], shape: Shape) -> bool:
    return list(map(len, matrix)) == [shape[1]] * shape[0]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rows hold no reference cycles, and the collector's search for some takes longer than decoding."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
