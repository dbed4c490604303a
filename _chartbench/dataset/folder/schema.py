"""The row as Arrow columns, derived from its annotations so that the two cannot drift apart."""

import json
from collections.abc import Sequence
from dataclasses import is_dataclass
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

import msgspec
import pyarrow as pa

from _chartbench.dataset.row import Sample, TaggedRow, row_fields
from _chartbench.dataset.suites import Suite

_IMAGE = pa.struct({"bytes": pa.binary(), "path": pa.string()})
_IMAGE_COLUMNS = {"image": _IMAGE, "images": pa.list_(_IMAGE)}
# The one spelling that `datasets` reads in every release: 3.6 has no `List`.
_IMAGE_FEATURES = {"image": {"_type": "Image"}, "images": [{"_type": "Image"}]}
_SCALARS = {bool: "bool", int: "int64", float: "float64", str: "string"}


def arrow_schema(suite: Suite, fields: Sequence[str]) -> pa.Schema:
    """`datasets.Features.from_arrow_schema` makes typed features of it, with decoded images."""
    hints = {"suite": str} | get_type_hints(TaggedRow) | get_type_hints(suite.row)
    columns = {name: _IMAGE_COLUMNS.get(name) or _arrow_type(hints[name]) for name in fields}
    features = {name: feature for name, feature in _IMAGE_FEATURES.items() if name in fields}
    return pa.schema(columns, metadata={"huggingface": json.dumps({"info": {"features": features}})})


def card_features(schema: pa.Schema) -> list[dict[str, Any]]:
    """The columns in the notation of a dataset card."""
    return [{"name": field.name, **_card_type(field.type)} for field in schema]


def as_example(sample: Sample) -> dict[str, Any]:
    """The row as a Dataset or a Parquet file holds it: with its images in place of their paths."""
    row = sample.row
    example: dict[str, Any] = msgspec.to_builtins(row_fields(row))
    if row.image is not None:
        example["image"] = {"bytes": sample.images[row.image], "path": row.image}
    if row.images is not None:
        example["images"] = [{"bytes": sample.images[name], "path": name} for name in row.images]
    return example


def _arrow_type(hint: Any) -> pa.DataType:
    if get_origin(hint) is UnionType:  # every Arrow value may be null
        (inner,) = set(get_args(hint)) - {NoneType}
        return _arrow_type(inner)
    if get_origin(hint) in (list, tuple):
        return pa.list_(_arrow_type(get_args(hint)[0]))
    if is_dataclass(hint):
        return pa.struct({name: _arrow_type(inner) for name, inner in get_type_hints(hint).items()})
    return pa.type_for_alias(next(name for scalar, name in _SCALARS.items() if issubclass(hint, scalar)))


def _card_type(column: pa.DataType) -> dict[str, Any]:
    if column == _IMAGE:
        return {"dtype": "image"}
    if pa.types.is_struct(column):
        return {"struct": [{"name": field.name, **_card_type(field.type)} for field in column]}
    if pa.types.is_list(column):
        inner = _card_type(column.value_type)
        return {"list": inner.get("dtype") or inner.get("struct") or inner}
    return {"dtype": next(name for name in _SCALARS.values() if pa.type_for_alias(name) == column)}
