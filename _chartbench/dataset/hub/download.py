"""Reading a dataset repository of Parquet files, from a folder or from the Hub."""

import re
from collections.abc import Sequence
from hashlib import sha256
from itertools import chain
from pathlib import Path

from huggingface_hub import cached_assets_path, hf_hub_download, snapshot_download

from _chartbench.dataset.folder.card import read_configs
from _chartbench.dataset.folder.layout import CARD, DATA, SUMMARY, require_finished
from _chartbench.dataset.folder.parquet import count_rows, read_parquet_rows, read_samples
from _chartbench.dataset.folder.summary import read_summary
from _chartbench.dataset.hub.client import explained
from _chartbench.dataset.images import locate_image
from _chartbench.dataset.row import Row
from _chartbench.dataset.truth import choose_splits, rows_of_split
from _chartbench.errors import InputError
from _chartbench.io.writing import replacing
from _chartbench.progress import notify

_HUB_ADDRESS = re.compile(
    r"(?P<repo>\w[\w.-]*/\w[\w.-]*)(?:@(?P<revision>[\w./-]+))?(?::(?P<config>[\w.-]+))?"
)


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
    address = _HUB_ADDRESS.fullmatch(data)
    if address is None or path.suffix in (".parquet", ".json", ".jsonl"):
        raise InputError(
            f"{data}: no such file or folder. Give a built folder, or a Hub dataset as org/name."
        )
    return _on_hub(address["repo"], address["revision"], address["config"], split)


def read_shards(data: str, shards: Sequence[Path], split: str | None) -> list[Row]:
    rows = rows_of_split(data, list(chain.from_iterable(map(read_parquet_rows, shards))), split)
    if len({row.sample_id for row in rows}) < len(rows):
        raise InputError(
            f"{data}: a sample_id occurs twice in the Parquet files. Keep the files of one build only."
        )
    return rows


def unpack_images(shards: Sequence[Path]) -> Path:
    """Copy the images into Hugging Face's cache, once for each state of the files, and give their root."""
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
        shards = _matching(folder, ["*.parquet", "data/*.parquet"])
    _check_against_summary(shards)
    return shards


def _on_hub(repo: str, revision: str | None, config: str | None, split: str | None) -> list[Path]:
    with explained(f"{repo} is no folder here, and could not be read as a Hub dataset"):
        card = Path(hf_hub_download(repo, CARD.name, repo_type="dataset", revision=revision))
        patterns = _patterns(repo, read_configs(card), config, split)
        wanted = [*chain.from_iterable(patterns), f"*{SUMMARY.as_posix()}"]
        # A snapshot's folder is named for its commit, so the card and the files are of one state.
        snapshot_download(repo, repo_type="dataset", revision=card.parent.name, allow_patterns=wanted)
    shards = _of_each_split(card.parent, patterns)
    _check_against_summary(shards)
    return shards


def _patterns(
    source: object, configs: dict[str, dict[str, list[str]]], config: str | None, split: str | None
) -> list[list[str]]:
    """For each split that is wanted, where the card says that its files lie."""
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
    return [shard for of_split in patterns for shard in _matching(folder, of_split)]


def _matching(folder: Path, patterns: Sequence[str]) -> list[Path]:
    relative = [pattern for pattern in patterns if not Path(pattern).is_absolute()]
    shards = [shard for pattern in relative for shard in sorted(folder.glob(pattern))]
    if not shards:
        raise InputError(
            f"{folder} holds neither metadata/index.jsonl nor {' nor '.join(patterns)}. "
            "Give a folder that `build` or `import` wrote."
        )
    return shards


def _check_against_summary(shards: Sequence[Path]) -> None:
    """Refuse a later format, and a copy that lost a file: it would be scored on fewer charts."""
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
