"""Claims an output folder for a build, and never overwrites one that holds something else."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from _chartbench.dataset.folder.card import unfinished_card
from _chartbench.dataset.folder.layout import CARD, SUMMARY, WORK, check_format
from _chartbench.dataset.folder.summary import Origin, library_versions, read_summary
from _chartbench.dataset.suites import find_suite
from _chartbench.errors import InputError, option
from _chartbench.io.lock import lock_folder
from _chartbench.io.records import read_json
from _chartbench.io.writing import write_json, write_text

PLAN = WORK / "plan.json"

_LEFT_BY_FILE_BROWSERS = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}


@dataclass(frozen=True, slots=True)
class _Plan:
    origin: Origin
    libraries: dict[str, str]


def check_usable(out: Path, origin: Origin) -> None:
    """`out` must be absent or empty, or hold the same charts, whole or in part."""
    if (out / SUMMARY).is_file():
        _check_same(out, "a finished", _finished_origin(out), origin)
    elif (out / PLAN).is_file():
        plan = read_json(out / PLAN, _Plan)
        _check_same(out, "an unfinished", plan.origin, origin)
        if _drawing_libraries(plan) != _drawing_libraries(_plan_for(origin)):
            raise InputError(
                f"{out} was begun with other library versions, which may draw other pixels. "
                f"Install those in {out / PLAN} to finish it, or delete the folder."
            )
    else:
        require_empty(out)


def require_empty(out: Path) -> None:
    """`out` must be absent, or a folder that holds nothing of the user's."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give a new or empty folder as {option('out')}.")
    if out.exists() and {path.name for path in out.iterdir()} - {WORK.name, *_LEFT_BY_FILE_BROWSERS}:
        raise _holds_other_files(out)


@contextmanager
def claimed(out: Path, origin: Origin) -> Iterator[None]:
    """Mark the folder as unfinished and keep other builds out. The block ends by installing the summary."""
    with lock_folder(out, WORK / "lock", named_by="out"):
        check_usable(out, origin)  # again: another build may have begun and died in between
        write_json(out / PLAN, _plan_for(origin))
        (out / SUMMARY).unlink(missing_ok=True)
        write_text(out / WORK / CARD, unfinished_card())
        install(out, CARD)
        yield
    clear_work(out)


def install(out: Path, name: Path) -> None:
    """Move a file from the work folder to its place. So a kill leaves no partial file there."""
    (out / name).parent.mkdir(exist_ok=True)
    (out / WORK / name).replace(out / name)


def clear_work(out: Path) -> None:
    shutil.rmtree(out / WORK, ignore_errors=True)


def _plan_for(origin: Origin) -> _Plan:
    return _Plan(origin, library_versions(find_suite(origin.suite)))


def _drawing_libraries(plan: _Plan) -> dict[str, str]:
    """Our own version does not count: the origin holds the suite's, which decides what we draw."""
    return {name: version for name, version in plan.libraries.items() if name != "chartbench-e"}


def _finished_origin(out: Path) -> Origin:
    check_format(out / SUMMARY)  # for a later release's set, say to upgrade
    try:
        return read_summary(out / SUMMARY).origin
    except InputError:
        raise _holds_other_files(out) from None


def _check_same(out: Path, state: str, found: Origin, wanted: Origin) -> None:
    if found == wanted:
        return
    there, here = ({"format": origin.format.value, **origin.options} for origin in (found, wanted))
    if found.suite != wanted.suite:
        difference = f"suite {found.suite}, not {wanted.suite}"
    elif there.keys() != here.keys() or wanted.command is None:
        difference = "other charts"
    else:
        changed = [key for key in here if there[key] != here[key]]
        difference = "; ".join(_difference(key, there[key], here[key]) for key in changed)
    raise InputError(
        f"{out} holds {state} set with {difference}. Give another {option('out')}, or delete that folder."
    )


def _difference(key: str, there: object, here: object) -> str:
    is_record = isinstance(there, dict) or isinstance(here, dict)
    return f"other {key.replace('_', ' ')}" if is_record else f"{key} {there}, not {here}"


def _holds_other_files(out: Path) -> InputError:
    return InputError(
        f"{out} holds other files, and is left as it is. Give a new or empty folder as {option('out')}."
    )
