"""The paths and formats of a built folder."""

from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path

from _chartbench.dataset.suites import LATEST_FORMAT
from _chartbench.errors import InputError, option
from _chartbench.io.records import check_version, read_json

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


@dataclass(frozen=True, slots=True)
class _Versioned:
    format_version: int


def root_of(index: Path) -> Path:
    """The folder above `metadata/`; for an index kept elsewhere, its own folder."""
    folder = index.absolute().parent
    in_metadata = [parent for parent in (folder, folder.parent) if parent.name == METADATA.name]
    return in_metadata[0].parent if in_metadata else folder


def require_finished(folder: Path) -> None:
    """Refuse a build that is unfinished, or of a later format. Any other folder passes."""
    if (folder / WORK).exists() and not (folder / SUMMARY).exists():
        raise InputError(f"{folder} is an unfinished build. Run the same command again to finish it.")
    if (folder / SUMMARY).is_file():
        check_format(folder / SUMMARY)


def check_format(summary: Path) -> None:
    try:
        found = read_json(summary, _Versioned).format_version
    except InputError:  # a user's own summary, beside their own index
        return
    check_version(summary, found, LATEST_FORMAT)


def locate_image(root: Path, name: str) -> Path:
    """The path of a row's image. Images are sent to providers, so it may not lead outside the root."""
    try:
        path = (root / name).resolve()
    except (ValueError, RuntimeError):  # a null byte; a loop of links
        raise InputError(f"The image path {name!r} is not a usable file name. Fix the index.") from None
    if not path.is_relative_to(root.resolve()):
        raise InputError(
            f"The image path {name!r} leads outside the dataset root {root}. "
            f"Move the image under that folder, or give a {option('dataset_root')} that holds it."
        )
    return path
