"""What lies where in a built folder."""

from enum import StrEnum, auto
from pathlib import Path

from _chartbench.errors import InputError

IMAGES = Path("images")
METADATA = Path("metadata")
INDEX = METADATA / "index.jsonl"
SUMMARY = METADATA / "summary.json"  # written last: a folder is whole once it is there
CARD = Path("README.md")
DATA = Path("data")
WORK = Path(".building")  # hidden, so that `datasets` never takes its files for data


class Format(StrEnum):
    FILES = auto()
    PARQUET = auto()
    BOTH = auto()

    @property
    def has_files(self) -> bool:
        return self is not Format.PARQUET

    @property
    def has_parquet(self) -> bool:
        return self is not Format.FILES


def root_of(index: Path) -> Path:
    """The folder above `metadata/`; for an index kept elsewhere, its own folder."""
    folder = index.absolute().parent
    in_metadata = [parent for parent in (folder, folder.parent) if parent.name == METADATA.name]
    return in_metadata[0].parent if in_metadata else folder


def require_finished(folder: Path) -> None:
    if (folder / WORK).exists() and not (folder / SUMMARY).exists():
        raise InputError(f"{folder} is an unfinished build. Run the same command again to finish it.")
