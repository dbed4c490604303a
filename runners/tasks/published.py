"""Reads other people's benchmarks, from the Hub or from files in the Hub's layout."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from _chartbench.dataset.folder.layout import locate_image
from _chartbench.errors import InputError, option
from _chartbench.io.records import read_records
from _chartbench.runners.contract import ItemT

T = TypeVar("T")
StoredImage = str | dict[str, Any] | None  # a path, or the Hub's {"bytes", "path"}

_SUFFIXES = (".parquet", ".jsonl", ".json")  # in order of preference: a repository may hold a split twice


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a record was read."""

    path: Path
    index: int
    place: str  # for messages


def find_splits(data: str, names: Sequence[str], wanted: Sequence[str]) -> dict[str | None, list[Path]]:
    """The files of those wanted splits that `data` has. A file that is named for no split is under None."""
    path = Path(data).expanduser()
    if path.is_file():
        return {next((name for name in names if _is_of(path, name)), None): [path]}
    folder = path if path.is_dir() else _download(data, wanted)
    found = {name: files for name in wanted if (files := _listed(folder, name) or _named(folder, name))}
    if not found:
        raise InputError(
            f"{data} has no Parquet or JSON file of {' or '.join(wanted)}. "
            "Give a folder in the Hub's layout, or name the file itself."
        )
    return dict(found.items())


def chosen_splits(split: str | None, names: Sequence[str]) -> list[str]:
    """`split` is a comma-separated list; by default, all."""
    if split in (None, "all"):
        return list(names)
    wanted = [name.strip() for name in str(split).split(",")]
    if unknown := [name for name in wanted if name not in names]:
        raise InputError(
            f"Unknown {option('split')} {unknown[0]!r}. Give one or more of: {', '.join(names)}."
        )
    return [name for name in names if name in wanted]


def read_table(path: Path, record_type: type[T]) -> Iterator[tuple[Origin, T]]:
    """Each record, without the bytes of its images."""
    if path.suffix != ".parquet":
        for index, (line, record) in enumerate(read_records(path, record_type)):
            yield Origin(path, index, f"{path}, line {line}"), record
        return
    for index, stored in enumerate(_parquet_records(path, None)):
        origin = Origin(path, index, f"{path}, row {index + 1}")
        try:
            yield origin, msgspec.convert(stored, record_type, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(f"{origin.place}: {error}. Give a file with the Hub's columns.") from None


def by_id(records: Iterable[tuple[Origin, ItemT]]) -> dict[str, tuple[Origin, ItemT]]:
    found: dict[str, tuple[Origin, ItemT]] = {}
    for origin, item in records:
        if item.sample_id in found:
            raise InputError(
                f"{origin.place}: {item.sample_id!r} is also at {found[item.sample_id][0].place}. "
                "Keep one of the two."
            )
        found[item.sample_id] = origin, item
    return found


def image_files(origins: Collection[Origin], column: str, root: str | None) -> dict[Origin, tuple[str, ...]]:
    """Where the records' images lie. Those inside Parquet are copied to Hugging Face's cache."""
    files = {}
    for path in dict.fromkeys(origin.path for origin in origins):
        wanted = {origin.index: origin for origin in origins if origin.path == path}
        in_json = (record for _, record in read_records(path, dict[str, Any]))
        records = _parquet_records(path, column) if path.suffix == ".parquet" else in_json
        for index, record in enumerate(islice(records, max(wanted) + 1)):
            if index in wanted:
                stored = record.get(column)
                images = stored if isinstance(stored, list) else [stored]
                found = (_image_file(image, Path(root) if root else path.parent) for image in images)
                files[wanted[index]] = tuple(str(file) for file in found if file)
    return files


def in_random_order(keys: Iterable[str]) -> list[str]:
    """A fixed random order, so that a sample is unbiased, and a smaller one is a prefix of a larger."""
    return sorted(keys, key=lambda key: sha256(key.encode()).digest())


def fingerprint_of(*content: object) -> str:
    return sha256(msgspec.json.encode(content)).hexdigest()[:16]


def _is_of(path: Path, split: str) -> bool:
    return bool(re.fullmatch(rf"{split}(?:-\d+.*)?", path.stem)) or path.parent.name == split


def _named(folder: Path, split: str) -> list[Path]:
    for suffix in _SUFFIXES:
        nearby = chain.from_iterable(folder.glob(f"{depth}*{suffix}") for depth in ("", "*/", "*/*/"))
        files = [file for file in nearby if _is_of(file, split)]
        if suffix == ".json":  # beside an Arrow folder's data lie JSON files that hold no rows
            files = [file for file in files if file.stem.startswith(split)]
        if files:
            return sorted(files)
    return []


def _listed(folder: Path, split: str) -> list[Path]:
    """The files that the card lists for a split. Outdated files with similar names may lie beside them."""
    from _chartbench.dataset.folder.card import read_configs
    from _chartbench.dataset.hub.download import matching_files

    files = matching_files(folder, _patterns(read_configs(folder / "README.md"), split))
    return sorted(file for file in files if file.suffix in _SUFFIXES)


def _patterns(configs: Mapping[str, Mapping[str, list[str]]], split: str) -> list[str]:
    return next((splits[split] for splits in configs.values() if split in splits), [])


def _download(data: str, splits: Sequence[str]) -> Path:
    from _chartbench.dataset.hub.download import Configs, HubAddress, download_dataset

    def choose(configs: Configs) -> list[str]:
        return [each for split in splits for each in _patterns(configs, split) or [f"*{split}*.parquet"]]

    address = HubAddress.parse(data)
    if address.config:
        raise InputError(f"{data}: this task chooses its files by split. Leave out :{address.config}.")
    return download_dataset(address, choose)


def _parquet_records(path: Path, column: str | None) -> Iterator[dict[str, Any]]:
    """One column whole, or with None every column but for the images' bytes."""
    from _chartbench.dataset.folder.parquet import open_parquet

    with open_parquet(path) as file:
        light = [leaf.path for leaf in file.schema if leaf.name != "bytes"]
        batches = file.iter_batches(16, columns=[column] if column else light, use_threads=False)
        yield from (record for batch in batches for record in batch.to_pylist())


def _image_file(image: StoredImage, folder: Path) -> Path | None:
    if isinstance(image, dict) and isinstance(image.get("bytes"), bytes):
        from _chartbench.dataset.hub.download import cache_image

        return cache_image(image["bytes"])
    name = image.get("path") if isinstance(image, dict) else image
    if not name:
        return None
    # MathVerse's images.zip is unpacked into images/, beside the JSON file.
    places = [locate_image(root, name) for root in (folder, folder / "images")]
    return next(filter(Path.exists, places), places[0])
