"""Reading datasets in the Hub's layout (a card and Parquet files), from the Hub or from a folder."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Self

from huggingface_hub import cached_assets_path, snapshot_download

from _chartbench.dataset.folder.card import read_configs
from _chartbench.dataset.folder.layout import CARD, DATA, SUMMARY, locate_image, require_finished
from _chartbench.dataset.folder.parquet import count_rows, read_parquet_rows, read_samples
from _chartbench.dataset.folder.summary import read_summary
from _chartbench.dataset.hub.client import hub_errors
from _chartbench.dataset.row import Row
from _chartbench.dataset.truth import choose_splits, rows_of_split
from _chartbench.errors import InputError
from _chartbench.io.writing import replacing
from _chartbench.progress import notify

Configs = dict[str, dict[str, list[str]]]  # config -> split -> file patterns, as a dataset card lists them

_ADDRESS = re.compile(r"(?P<repo>\w[\w.-]*/\w[\w.-]*)(?:@(?P<revision>[^\s:]+))?(?::(?P<config>[\w.-]+))?")


@dataclass(frozen=True, slots=True)
class HubAddress:
    repo: str
    revision: str | None
    config: str | None

    @classmethod
    def parse(cls, text: str) -> Self:
        """Parse `org/name[@revision][:config]`. Call this only for text that names no local path."""
        address = _ADDRESS.fullmatch(text)
        if address is None or Path(text).suffix in (".parquet", ".json", ".jsonl"):
            raise InputError(f"{text}: no such file or folder. Give one, or a Hub dataset as org/name.")
        return cls(**address.groupdict())


def download_dataset(address: HubAddress, choose: Callable[[Configs], list[str]]) -> Path:
    """Download a dataset's card, then the file patterns that `choose` picks from it. Returns their folder."""
    download = partial(snapshot_download, address.repo, repo_type="dataset")
    with hub_errors(f"{address.repo} could not be read from the Hub, and is not a local path"):
        folder = Path(download(revision=address.revision, allow_patterns=CARD.name))
        # The folder is named for its commit, so the card and the files come from the same one.
        download(revision=folder.name, allow_patterns=choose(read_configs(folder / CARD)))
    return folder


def matching_files(folder: Path, patterns: Iterable[str]) -> list[Path]:
    """The files that a card's patterns match. An absolute pattern matches nothing."""
    relative = (pattern for pattern in patterns if not Path(pattern).is_absolute())
    return [file for pattern in relative for file in sorted(folder.glob(pattern))]


def cache_image(content: bytes) -> Path:
    """A file in Hugging Face's cache for an image that was stored inside another dataset's Parquet."""
    path: Path = cached_assets_path("chartbench-e", "published") / sha256(content).hexdigest()[:32]
    if not path.exists():
        with replacing(path) as file:
            file.write(content)
    return path


def find_shards(data: str, split: str | None) -> list[Path]:
    """The files of `FILE.parquet`, `FOLDER[:config]` or `org/name[@revision][:config]`, on this disk."""
    path = Path(data).expanduser()
    if path.is_file():
        if path.absolute().parent.name == DATA.name:
            require_finished(path.absolute().parent.parent)
        return [path]
    if path.is_dir():
        return _in_folder(path, None, split)
    folder, _, config = data.rpartition(":")
    if folder and Path(folder).expanduser().is_dir():
        return _in_folder(Path(folder).expanduser(), config, split)
    return _on_hub(HubAddress.parse(data), split)


def read_shards(data: str, shards: Sequence[Path], split: str | None) -> list[Row]:
    rows = rows_of_split(data, list(chain.from_iterable(map(read_parquet_rows, shards))), split)
    if len({row.sample_id for row in rows}) < len(rows):
        raise InputError(
            f"{data}: a sample_id occurs twice in the Parquet files. Keep the files of one build only."
        )
    return rows


def unpack_images(shards: Sequence[Path]) -> Path:
    """Copy the images into Hugging Face's cache, once for each version of the files. Returns their root."""
    states = [(str(shard.resolve()), shard.stat().st_size, shard.stat().st_mtime_ns) for shard in shards]
    root = cached_assets_path("chartbench-e", "images", sha256(repr(states).encode()).hexdigest()[:16])
    unpacked = root / "unpacked"
    if not unpacked.exists():
        notify(f"Unpacking the images into {root}")
        for sample in chain.from_iterable(map(read_samples, shards)):
            for name, content in sample.images.items():
                with replacing(locate_image(root, name)) as file:
                    file.write(content)
        unpacked.touch()
    return root


def _in_folder(folder: Path, config: str | None, split: str | None) -> list[Path]:
    require_finished(folder)
    if configs := read_configs(folder / CARD):
        shards = _of_each_split(folder, _patterns(folder, configs, config, split))
    elif config:
        raise InputError(f"{folder} has no card that lists configs. Leave out :{config}.")
    else:
        shards = _shards(folder, ["*.parquet", "data/*.parquet"])
    _check_against_summary(shards)
    return shards


def _on_hub(address: HubAddress, split: str | None) -> list[Path]:
    patterns: list[list[str]] = []

    def choose(configs: Configs) -> list[str]:
        patterns.extend(_patterns(address.repo, configs, address.config, split))
        return [*chain.from_iterable(patterns), f"*{SUMMARY.as_posix()}"]

    shards = _of_each_split(download_dataset(address, choose), patterns)
    _check_against_summary(shards)
    return shards


def _patterns(source: object, configs: Configs, config: str | None, split: str | None) -> list[list[str]]:
    """The card's file patterns for each wanted split."""
    if not configs:
        raise InputError(f"{source} has no card that lists configs. Give a dataset that `publish` uploaded.")
    if config and config not in configs:
        raise InputError(f"{source} has no config {config!r}. Give one of: {', '.join(configs)}.")
    if not config and len(configs) > 1:
        default, *others = configs
        notify(f"Using the config {default}. For another ({', '.join(others)}), give {source}:CONFIG")
    splits = configs[config or next(iter(configs))]
    return [splits[name] for name in choose_splits(source, splits, split)]


def _of_each_split(folder: Path, patterns: Sequence[Sequence[str]]) -> list[Path]:
    return [shard for of_split in patterns for shard in _shards(folder, of_split)]


def _shards(folder: Path, patterns: Sequence[str]) -> list[Path]:
    shards = matching_files(folder, patterns)
    if not shards:
        raise InputError(
            f"{folder} holds neither metadata/index.jsonl nor {' nor '.join(patterns)}. "
            "Give a folder that `build` or `import` wrote."
        )
    return shards


def _check_against_summary(shards: Sequence[Path]) -> None:
    """Refuse a newer format, and a copy with a missing file, which would be scored on fewer charts."""
    folder = shards[0].parent.parent
    if not (folder / SUMMARY).is_file():
        return
    for split, expected in read_summary(folder / SUMMARY).splits.items():
        files = [shard for shard in shards if shard.name.startswith(f"{split}-")]
        if files and (found := sum(map(count_rows, files))) != expected:
            raise InputError(
                f"{folder}: the Parquet files hold {found:,} of the {split} split's {expected:,} rows. "
                "Copy, build or publish the folder again."
            )
