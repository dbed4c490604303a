"""Publishing a built folder or the metric to the Hub or, in a dry run, to a local folder."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from _chartbench.dataset.folder.layout import CARD, SUMMARY
from _chartbench.dataset.folder.summary import read_summary
from _chartbench.dataset.hub.client import HubRepository, check_name
from _chartbench.dataset.hub.staging import (
    SUBSET_SEPARATOR,
    Files,
    checked_summary,
    stage_dataset,
    stage_metric,
)
from _chartbench.errors import InputError, option
from _chartbench.progress import notify


class Destination(Protocol):
    def list_files(self) -> list[Path]:
        """The files that are there now, without hidden ones."""

    def fetch(self, name: Path) -> Path: ...

    def commit(self, files: Files, stale: Sequence[Path], message: str) -> str:
        """Add the files and delete the stale ones. Returns the result's address."""


def publish_dataset(
    folder: Path, repo: str, *, config: str | None = None, public: bool = False, dry_run: Path | None = None
) -> str:
    """Upload the folder and its subsets as configs. Configs of the same name are replaced; others stay."""
    summary = checked_summary(folder, config)
    name = summary.origin.name
    if dry_run and dry_run.resolve().is_relative_to(folder.resolve()):
        raise InputError(
            f"{dry_run} is inside the built folder. Give {option('dry_run')} a new folder elsewhere."
        )
    destination = _destination(repo, "dataset", public, dry_run)
    listing = destination.list_files()
    folders = [Path(path.parts[0]) for path in listing if path.parts[1:] == SUMMARY.parts]
    if listing and not folders:
        raise _holds_other_files(dry_run or repo)
    configs = {path: read_summary(destination.fetch(path / SUMMARY)) for path in folders}
    if (earlier := configs.get(Path(name))) and earlier.truth_fingerprint != summary.truth_fingerprint:
        notify(
            f"Replacing the config {name}, which held other charts (fingerprint {earlier.truth_fingerprint})."
        )
    replaced = {path.name for path in folders if path.name.partition(SUBSET_SEPARATOR)[0] == name}
    kept = {path: each for path, each in configs.items() if path.name not in replaced}
    with _scratch() as scratch:
        files = stage_dataset(folder, summary, kept, repo, scratch)
        stale = [path for path in listing if path.parts[0] in replaced and path not in files]
        return destination.commit(files, stale, f"Publish the config {name}")


def publish_metric(repo: str, *, public: bool = False, dry_run: Path | None = None) -> str:
    destination = _destination(repo, "space", public, dry_run)
    with _scratch() as scratch:
        files = stage_metric(repo, scratch)
        listing = destination.list_files()
        is_ours = CARD in listing and b"ChartBench-E" in destination.fetch(CARD).read_bytes()
        if listing and not (is_ours and Path(f"{repo.rpartition('/')[2]}.py") in listing):
            raise _holds_other_files(dry_run or repo)
        return destination.commit(files, [], "Publish the metric")


class _DryRunFolder:
    def __init__(self, root: Path) -> None:
        if root.is_file():
            raise InputError(f"{root} is a file. Give {option('dry_run')} a new or empty folder.")
        self._root = root

    def list_files(self) -> list[Path]:
        names = (path.relative_to(self._root) for path in self._root.rglob("*") if path.is_file())
        return sorted(name for name in names if not name.parts[0].startswith("."))

    def fetch(self, name: Path) -> Path:
        return self._root / name

    def commit(self, files: Files, stale: Sequence[Path], message: str) -> str:
        for name in stale:
            (self._root / name).unlink()
        for name, source in files.items():
            (self._root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, self._root / name)
        return str(self._root)


def _destination(repo: str, kind: str, public: bool, dry_run: Path | None) -> Destination:
    check_name(repo)
    return HubRepository(repo, kind, public=public) if dry_run is None else _DryRunFolder(dry_run)


@contextmanager
def _scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="chartbench-e-") as name:
        yield Path(name)


def _holds_other_files(destination: object) -> InputError:
    return InputError(
        f"{destination} holds other files, and is left as it is. Publish to a new or empty one."
    )
