"""Charts in a Parquet file or a dataset: a row for each, with an image column and a table column."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from _chartbench.dataset.folder.layout import locate_image
from _chartbench.dataset.importing.sheet import MAX_TABLE_BYTES, Line, Sheet, split_text
from _chartbench.dataset.truth import choose_splits
from _chartbench.errors import InputError, option

_ID_COLUMNS = ("sample_id", "id")
_ROWS_AT_ONCE = 16


@dataclass(frozen=True, slots=True, kw_only=True)
class Columns:
    image: str = "image"
    table: str = "table"
    id: str | None = None  # by default one of `_ID_COLUMNS`, or else the row's number
    tags: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Record:
    place: str  # for messages
    folder: Path  # what an image's path is relative to
    id: str | None
    image: object
    table: object
    tags: dict[str, str]

    def image_bytes(self) -> bytes:
        """From the Hub's `{"bytes", "path"}`, from bytes, or from a path."""
        image = self.image
        if isinstance(image, dict):
            image = image.get("bytes") or image.get("path")
        if isinstance(image, bytes):
            return image
        if isinstance(image, str) and (path := locate_image(self.folder, image)).is_file():
            return path.read_bytes()
        raise InputError(
            f"{self.place}: {image!r:.60} is neither an image nor the path of one under {self.folder}. "
            f"Check {option('image_column')}."
        )

    def sheet(self) -> Sheet:
        """From CSV or Markdown text, or from rows, records or columns, which may be JSON text."""
        table, source = self.table, f"the table of {self.place}"
        if len(str(table)) > MAX_TABLE_BYTES:
            raise InputError(
                f"{source}: larger than the limit of {MAX_TABLE_BYTES:,} bytes. Keep what is drawn."
            )
        if isinstance(table, str):
            try:
                table = json.loads(table)
            except (ValueError, RecursionError):
                return split_text(source, table.replace("<0x0A>", "\n"))  # DePlot's line break
        if (rows := _rows_of(table)) is None:
            raise InputError(
                f"{source}: {table!r:.60} is neither CSV or Markdown text, nor a list of rows or records, "
                f"nor columns of one length. Check {option('table_column')}."
            )
        return Sheet(source, [Line.of(number, row) for number, row in enumerate(rows, start=1)])


def read_dataset(data: str, split: str | None, columns: Columns) -> Iterator[Record]:
    """The rows of a Parquet file, a folder of them, a `save_to_disk` folder or a Hub dataset."""
    for source, folder, names, rows in _parts(data, split):
        wanted = {
            "image_column": [columns.image],
            "table_column": [columns.table],
            "tag_columns": columns.tags,
        }
        for keyword, given in (wanted | {"id_column": [columns.id] if columns.id else []}).items():
            if absent := [name for name in given if name not in names]:
                raise InputError(
                    f"{source} has no column {absent[0]!r}. "
                    f"Give {option(keyword)} one of: {', '.join(names)}."
                )
        id_column = columns.id or next((name for name in _ID_COLUMNS if name in names), None)
        for number, row in enumerate(rows, start=1):
            place = f"{source}, row {number}"
            texts = {name: _text(place, name, row[name]) for name in filter(None, [id_column, *columns.tags])}
            tags = {name: texts[name] for name in columns.tags if texts[name]}
            name = texts[id_column] if id_column else None
            yield Record(place, folder, name, row[columns.image], row[columns.table], tags)


def _parts(
    data: str, split: str | None
) -> Iterator[tuple[object, Path, list[str], Iterator[dict[str, Any]]]]:
    """For each file or split: its name in messages, its folder, its columns and its rows."""
    from _chartbench.dataset.folder.parquet import open_parquet
    from _chartbench.dataset.hub.download import find_shards

    path = Path(data).expanduser()
    if (path / "state.json").is_file() or (path / "dataset_dict.json").is_file():
        from datasets import load_from_disk

        saved = load_from_disk(path)
        splits = (
            [saved[name] for name in choose_splits(path, list(saved), split)]
            if isinstance(saved, dict)
            else [saved]
        )
        for each in splits:
            yield path, path, each.column_names, _rows(each.with_format("arrow").iter(_ROWS_AT_ONCE))
        return
    shards = find_shards(data, split)
    for shard in _of_split(data, shards, split) if path.is_dir() else shards:
        with open_parquet(shard) as file:
            batches = file.iter_batches(_ROWS_AT_ONCE, use_threads=False)
            yield shard, path if path.is_dir() else shard.parent, file.schema_arrow.names, _rows(batches)


def _of_split(data: str, shards: list[Path], split: str | None) -> list[Path]:
    """A folder without a card gives all its files, such as `train-00000.parquet` and `test.parquet`."""
    splits = {shard: shard.stem.partition("-")[0] for shard in shards}
    if not {"train", "test", "val", "validation"} & set(splits.values()):
        return shards
    chosen = choose_splits(data, set(splits.values()), split)
    return [shard for shard in shards if splits[shard] in chosen]


def _rows(batches: Iterator[Any]) -> Iterator[dict[str, Any]]:
    return (row for batch in batches for row in batch.to_pylist())


def _text(place: str, column: str, value: object) -> str:
    if isinstance(value, list | dict | bytes):
        raise InputError(f"{place}: the column {column!r} holds no single text or number. Choose another.")
    return Line.of(1, [value]).cells[0] if isinstance(value, float | None) else str(value).strip()


def _rows_of(table: object) -> list[list[object]] | None:
    """The table as rows, header first. Arrow gives every record the keys of all, so null ones are dropped."""
    if isinstance(table, list) and table and all(isinstance(row, list) for row in table):
        return table
    if isinstance(table, list) and table and all(isinstance(row, dict) for row in table):
        keys = dict.fromkeys(key for row in table for key in row if row[key] is not None)
        return [list(keys), *([row.get(key) for key in keys] for row in table)]
    if isinstance(table, dict):
        header = table.get("columns") or table.get("header")
        rows = table.get("data") or table.get("rows")
        if isinstance(header, list) and isinstance(rows, list):
            return _rows_of([header, *rows])
        columns = {name: cells for name, cells in table.items() if cells is not None}
        if (
            all(isinstance(cells, list) for cells in columns.values())
            and len(set(map(len, columns.values()))) == 1
        ):
            return [list(columns), *map(list, zip(*columns.values(), strict=True))]
    return None
