"""Keeps a report that another version of the scorer wrote, since its numbers may have been published."""

import csv
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from _chartbench.errors import InputError
from _chartbench.io.records import read_json
from _chartbench.metric.scoring import SCORER_VERSION
from _chartbench.progress import notify
from _chartbench.runners.store.folder import LEADERBOARD, MODELS, PAGE, PREDICTIONS, REPORT, SUMMARY

_FIRST_VERSION = 1  # its reports do not name it

# The files that show the version come last, so that an interrupted move is taken up again.
_SCORE_FILES = (
    SUMMARY,
    f"{LEADERBOARD}.md",
    f"{LEADERBOARD}.tex",
    f"{MODELS}/*/*_stability.json*",
    f"{MODELS}/*/slice_summary.json",
    f"{MODELS}/*/*/slice_report.json",
    f"{MODELS}/*/*/{PREDICTIONS}",
    f"{LEADERBOARD}.csv",
    f"{MODELS}/*/*/{REPORT}",
)


@dataclass(frozen=True, slots=True)
class _Versioned:
    scorer_version: int = _FIRST_VERSION


def archive_earlier_report(folder: Path, page: str = PAGE) -> None:
    """Before a folder's scores are written again: move those of another scorer version into a subfolder."""
    if (version := _other_version(folder)) is None:
        return
    names = (f"scorer_v{version}" + (f"_{number}" if number > 1 else "") for number in count(1))
    archive = next(folder / name for name in names if not (folder / name).exists())
    files = [folder / page, *chain.from_iterable(map(folder.glob, _SCORE_FILES))]
    for file in filter(Path.is_file, files):
        target = archive / file.relative_to(folder)
        target.parent.mkdir(parents=True, exist_ok=True)
        file.rename(target)
    notify(f"{_notice(folder, version)} The earlier report is kept in {archive}")


def note_earlier_report(run: Path) -> None:
    """For a run that is reported into another folder, and so keeps its own report."""
    if (version := _other_version(run)) is not None:
        notify(f"{_notice(run, version)} The earlier report stays in its folder.")


def _notice(folder: Path, version: int) -> str:
    return (
        f"{folder} was scored with scorer_version {version}, and this is version {SCORER_VERSION}, "
        "so the same replies may score differently."
    )


def _other_version(folder: Path) -> int | None:
    versions = {_version_of(file) for file in folder.glob(f"{MODELS}/*/*/{REPORT}")}
    if not versions and (table := folder / f"{LEADERBOARD}.csv").is_file():
        with table.open(encoding="utf-8", errors="replace", newline="") as file:
            stated = next(csv.DictReader(file), {}).get("scorer_version") or ""
        versions = {int(stated) if stated.isdecimal() else _FIRST_VERSION}
    return min(filter(None, versions - {SCORER_VERSION}), default=None)


def _version_of(report: Path) -> int | None:
    try:
        return read_json(report, _Versioned).scorer_version
    except InputError:  # a damaged report is simply written again
        return None
