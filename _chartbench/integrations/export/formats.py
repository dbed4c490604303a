"""The table of export formats, and writing a set in one of them."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from _chartbench.dataset.folder.layout import CARD, WORK
from _chartbench.dataset.folder.workspace import clear_work, require_empty
from _chartbench.dataset.row import Row
from _chartbench.dataset.taxonomy import Split
from _chartbench.errors import InputError, option
from _chartbench.integrations.export import lmms_eval, sharegpt, verl
from _chartbench.integrations.export.charts import Chart, ChartSet, make_chart
from _chartbench.io.lock import lock_folder
from _chartbench.io.writing import write_text
from _chartbench.progress import notify, progress
from _chartbench.runners.contract import Task
from _chartbench.runners.tasks.catalog import DEFAULT_TASK, load_task
from _chartbench.runners.tasks.options import TaskOptions


@dataclass(frozen=True, slots=True)
class Format:
    write: Callable[[Path, ChartSet], str]  # fills the folder, and returns the README's instructions
    for_training: bool


FORMATS = {
    "sharegpt": Format(sharegpt.write, for_training=True),
    "verl": Format(verl.write, for_training=True),
    "lmms-eval": Format(lmms_eval.write, for_training=False),
}

_README = """\
# ChartBench-E as {format}

{count:,} charts. Suite: {suites}. Split: {splits}.

This folder can be moved. In the commands below, `DIR` is its absolute path.

{usage}"""


def export(
    data: str, format_name: str, out: Path, *, split: str | None = None, max_samples: int | None = None
) -> int:
    """Write the charts of `data` to the new or empty folder `out`, and return their number."""
    if format_name not in FORMATS:
        raise InputError(
            f"Unknown format {format_name!r}. Give {option('format')} one of: {', '.join(FORMATS)}."
        )
    chosen = FORMATS[format_name]
    require_empty(out)  # before a set is generated
    if split is None and chosen.for_training:
        split = Split.TRAIN.value
    task, _ = load_task(DEFAULT_TASK, TaskOptions(data=data, split=split, max_samples=max_samples))
    rows: list[Row] = list(task.truth)
    splits, suites = sorted({row.split_name for row in rows}), sorted({row.suite for row in rows})
    stem = splits[0] if len(splits) == 1 and splits[0] in tuple(Split) else "charts"
    with _staged(out) as folder:
        usage = chosen.write(folder, ChartSet(rows, _charts(task), stem))
        about = {"count": len(rows), "suites": ", ".join(suites), "splits": ", ".join(splits)}
        write_text(folder / CARD, _README.format(format=format_name, usage=usage, **about))
    if chosen.for_training and Split.TEST in splits:
        notify("These are test charts. A model that is trained on them cannot be scored on them.")
    return len(rows)


def _charts(task: Task[Any, Any]) -> Iterator[Chart]:
    with progress("Exporting", len(task.truth)) as advance:
        for row, item in zip(task.truth, task.items(1), strict=True):
            yield make_chart(row, task.request(item))
            advance(1)


@contextmanager
def _staged(out: Path) -> Iterator[Path]:
    """A work folder whose content moves to `out` if the block succeeds. Otherwise `out` stays as it was."""
    folder = out / WORK / "export"
    with ExitStack() as cleanup:
        if not out.exists():
            cleanup.callback(_remove_if_empty, out)
        with lock_folder(out, WORK / "lock", named_by="out"):
            require_empty(out)  # again, now that the lock is held
            cleanup.callback(clear_work, out)
            shutil.rmtree(folder, ignore_errors=True)  # left by an export that was killed
            folder.mkdir()
            yield folder
            for path in list(folder.iterdir()):
                path.replace(out / path.name)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
