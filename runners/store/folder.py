"""Where a run keeps its files, and the lock that admits one process at a time."""

import re
from contextlib import AbstractContextManager
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from secrets import token_hex

from _chartbench.errors import InputError, option
from _chartbench.io.lock import lock_folder
from _chartbench.io.writing import DRAFT_SUFFIX

CONFIG = "run_config.json"
TRUTH = "truth_subset.jsonl"
SUMMARY = "run_summary.json"
MODELS = "models"
ANSWERS = "raw_responses.jsonl"
JUDGEMENTS = "judge_responses.jsonl"
PREDICTIONS = "pred.jsonl"
REPORT = "report.json"
PAGE = "report.html"
LEADERBOARD = "leaderboard"  # .csv, .md and .tex

_LOCK = ".lock"
_SAFE_NAME = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._+-]{0,98}[A-Za-z0-9_])?")
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def model_folder(run: Path, key: str) -> Path:
    return run / MODELS / key


def repeat_folder(run: Path, key: str, number: int) -> Path:
    return model_folder(run, key) / f"repeat_{number:02}"


def model_key(name: str) -> str:
    """A model's folder name: its name if that is valid on every system, else its words and a hash."""
    if _SAFE_NAME.fullmatch(name) and not _RESERVED_ON_WINDOWS.fullmatch(name):
        return name
    words = re.sub(r"[^a-z0-9]+", "-", name.lower())[-60:].strip("-")
    return f"{words or 'model'}-{sha256(name.encode(errors='replace')).hexdigest()[:8]}"


def run_folder(out: Path, run_id: str | None) -> Path:
    """A run's folder, which must be empty or hold a run already. Without an id, one is generated."""
    if run_id is None:
        run_id = f"{datetime.now():%Y%m%d_%H%M%S}_{token_hex(2)}"
    if run_id in ("", ".", "..") or re.search(r"[/\\\0]", run_id):
        raise InputError(
            f"{option('run_id')} {run_id!r} is not a folder name. "
            f"Use a plain name, and {option('out')} for its parent folder."
        )
    folder = out / run_id
    if folder.exists() and not (folder / CONFIG).exists() and not _is_unused(folder):
        raise InputError(
            f"{folder} holds something other than a run. "
            f"Choose another {option('run_id')} or {option('out')}."
        )
    return folder


def locked(folder: Path) -> AbstractContextManager[None]:
    return lock_folder(folder, _LOCK, named_by="run_id")


def _is_unused(folder: Path) -> bool:
    return folder.is_dir() and all(path.name.endswith((_LOCK, DRAFT_SUFFIX)) for path in folder.iterdir())
