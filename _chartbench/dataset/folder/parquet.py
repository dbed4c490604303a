"""Parquet files of rows with their images inside, as the Hub holds them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from _chartbench.dataset.folder.layout import DATA, IMAGES
from _chartbench.dataset.folder.schema import arrow_schema, as_example
from _chartbench.dataset.folder.summary import Summary
from _chartbench.dataset.row import Row, Sample
from _chartbench.dataset.suites import find_suite, known_columns
from _chartbench.dataset.truth import row_from
from _chartbench.errors import InputError
from _chartbench.io.writing import replacing

_ROWS_PER_GROUP = 50  # all that a writer, a streaming reader or the Hub's viewer holds in memory


def shard_name(split: str, number: int) -> str:
    return f"{split}-{number:05d}.parquet"


def shards_of(folder: Path, split: str) -> list[Path]:
    return sorted((folder / DATA).glob(f"{split}-*.parquet"))


def write_samples(path: Path, samples: Iterable[Sample], summary: Summary) -> None:
    schema = arrow_schema(find_suite(summary.origin.suite), summary.fields)
    examples = map(as_example, samples)
    with replacing(path) as file, pq.ParquetWriter(file, schema, write_statistics=False) as writer:
        while group := list(islice(examples, _ROWS_PER_GROUP)):
            writer.write_table(pa.Table.from_pylist(group, schema))


def count_rows(path: Path) -> int:
    with open_parquet(path) as file:
        return int(file.metadata.num_rows)


def columns_of(path: Path) -> tuple[str, ...]:
    with open_parquet(path) as file:
        return tuple(file.schema_arrow.names)


def read_parquet_rows(path: Path) -> list[Row]:
    """The checked rows, without reading any image's bytes."""
    return [sample.row for sample in _read(path, with_images=False)]


def read_samples(path: Path) -> Iterator[Sample]:
    return _read(path, with_images=True)


def _read(path: Path, *, with_images: bool) -> Iterator[Sample]:
    with open_parquet(path) as file:
        known = known_columns()
        columns = [
            column.path
            for column in file.schema
            if column.path.partition(".")[0] in known and (with_images or column.name != "bytes")
        ]
        batches = file.iter_batches(_ROWS_PER_GROUP, columns=columns, use_threads=False)
        for number, record in enumerate((r for batch in batches for r in batch.to_pylist()), start=1):
            yield _sample(path, number, record)


@contextmanager
def open_parquet(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with path.open("rb") as stream, pq.ParquetFile(stream, pre_buffer=False) as file:
            yield file
    except pa.ArrowException as error:
        raise InputError(f"{path}: damaged, or not Parquet ({error}). Build or download it again.") from None


def _sample(path: Path, number: int, record: dict[str, Any]) -> Sample:
    images: dict[str, bytes] = {}

    def named(image: object, place: int) -> object:
        if not isinstance(image, dict):
            return image
        name: str = image.get("path") or ""
        if not name.startswith(f"{IMAGES}/"):  # saved again by another tool, whose names may repeat
            name = f"{IMAGES}/{path.stem}-{number}-{place}.png"
        if image.get("bytes"):
            images[name] = image["bytes"]
        return name

    record["image"] = named(record.get("image"), 0)
    if record.get("images"):
        record["images"] = [named(image, place) for place, image in enumerate(record["images"], start=1)]
    try:
        return Sample(row_from(record), images)
    except ValueError as error:
        raise InputError(f"{path}, row {number}: {error}. Give Parquet that `build` wrote.") from None
