"""Where the charts to run or score come from: a named set, an index, a built folder, Parquet or the Hub."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from _chartbench.dataset.folder.layout import DATA, IMAGES, INDEX, SUMMARY, require_finished, root_of
from _chartbench.dataset.named_sets import is_named_set, named_sets
from _chartbench.dataset.row import Row
from _chartbench.dataset.truth import ALL_SPLITS, read_rows
from _chartbench.errors import InputError, option
from _chartbench.progress import notify


@dataclass(frozen=True, slots=True)
class TruthSource:
    rows: list[Row]
    root: Path  # what the rows' image paths are relative to


def open_truth(
    truth_index: Path | None,
    dataset_root: Path | None = None,
    data: str | None = None,
    split: str | None = None,
    *,
    images: bool = True,
) -> TruthSource:
    """The charts of `data`, which is a set's name, a path or a Hub id, or those of an index.

    Given both an index and `data`, the index chooses the charts and `data` supplies their images.

    With `images=False`, those inside Parquet files stay there, and the root is not to be used.
    """
    if truth_index is None:
        if data is None:
            raise InputError(
                f"No charts are named. Give {option('data')} a folder, a Hub dataset or one of the sets "
                f"{', '.join(named_sets())}."
            )
        source = _open_data(data, split, images=images)
    elif truth_index.is_dir() or truth_index.suffix == ".parquet":
        source = _open_data(str(truth_index), split, images=images)
    elif is_named_set(str(truth_index)):
        raise InputError(
            f"{truth_index}: no such file. For that set, give {option('data', str(truth_index))}."
        )
    else:
        root = root_of(truth_index)
        require_finished(root)
        source = TruthSource(read_rows(truth_index, split=split), root)
        if images and data is not None:
            source = _find_in(data, source.rows)
        elif images and _is_parquet_only(dataset_root or root):
            return _find_in(str(dataset_root or root), source.rows)
    return TruthSource(source.rows, dataset_root or source.root)


def resolve_data(data: str, split: str | None = None) -> str:
    """A set's name becomes its folder in the cache, generated if need be. A path or a Hub id is returned."""
    if is_named_set(data):
        from _chartbench.generator.cache import cached_set

        return str(cached_set(data, split))
    if data in named_sets():
        notify(f"Using {Path(data).absolute()}, not the set {data}: a path wins over a name.")
    elif re.fullmatch(r"\w+", data) and not os.path.lexists(data):
        raise InputError(
            f"{data}: no such file or folder, and no set of that name. "
            f"Give a path, a Hub dataset as org/name, or one of: {', '.join(named_sets())}."
        )
    return data


def _is_parquet_only(folder: Path) -> bool:
    has_files = (folder / INDEX).exists() or (folder / IMAGES).exists()
    return not has_files and (folder / SUMMARY).is_file() and (folder / DATA).is_dir()


def _open_data(data: str, split: str | None, *, images: bool) -> TruthSource:
    data = resolve_data(os.fspath(data), split)
    path = Path(data).expanduser()
    require_finished(path)
    if (path / INDEX).is_file():
        return TruthSource(read_rows(path / INDEX, split=split), path.absolute())
    if path.is_file() and path.suffix != ".parquet":
        return open_truth(path, split=split, images=images)
    # Arrow and the Hub's client are slow to import, and an index needs neither.
    from _chartbench.dataset.hub.download import find_shards, read_shards, unpack_images

    shards = find_shards(data, split)
    rows = read_shards(data, shards, split)
    return TruthSource(rows, unpack_images(shards) if images else path)


def _find_in(data: str, rows: list[Row]) -> TruthSource:
    """The rows, with the images that `data` holds for them."""
    of_one_split = len({row.split_name for row in rows}) == 1
    whole = _open_data(data, rows[0].split if of_one_split else ALL_SPLITS, images=True)
    held = {row.sample_id: row for row in whole.rows}
    for row in rows:
        if row.sample_id not in held or held[row.sample_id].values != row.values:
            raise InputError(
                f"{data} does not hold the index's chart {row.sample_id!r} with the same values. "
                f"Give the {option('data')} that the index was drawn from."
            )
    located = [
        replace(row, image=held[row.sample_id].image, images=held[row.sample_id].images) for row in rows
    ]
    return TruthSource(located, whole.root)
