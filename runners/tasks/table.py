"""The tasks by name. A new one is a module here with `load` and `reopen`, and its name in `TASKS`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from _chartbench.dataset.row import Row, RowTask, row_fields
from _chartbench.dataset.sources import open_truth
from _chartbench.dataset.subset import spread
from _chartbench.dataset.truth import read_all_rows
from _chartbench.errors import InputError
from _chartbench.runners.contract import Item, Task
from _chartbench.runners.tasks.options import TaskOptions
from _chartbench.runners.tasks.read import ReadTask

TASKS = (*RowTask, "scifibench", "mathverse")


def load_task(name: str, options: TaskOptions) -> tuple[Task[Any, Any], TaskOptions]:
    """Gives the options too, with the folder in which the images were found."""
    if name not in tuple(RowTask):
        return _module(name).load(options), options
    index, root = (Path(path) if path else None for path in (options.truth_index, options.dataset_root))
    source = open_truth(index, root, options.data, options.split)
    options = replace(options, dataset_root=str(source.root.resolve()))
    task = _task_of_rows(spread(source.rows, options.max_samples), options)
    if name not in (RowTask.READ, task.name):
        raise InputError(f"These rows are for the task {task.name}, not {name}. Leave out --task.")
    return task, options


def reopen_task(name: str, truth_file: Path, options: TaskOptions) -> Task[Any, Any]:
    """The task of a stored run, without its images."""
    if name in tuple(RowTask):
        return _task_of_rows(read_all_rows(truth_file), options)
    task: Task[Any, Any] = _module(name).reopen(truth_file, options)
    return task


def truth_records(items: Iterable[Item]) -> Iterable[object]:
    """The lines of `truth_subset.jsonl`, which for charts is an index like any other."""
    return (row_fields(item) if isinstance(item, Row) else item for item in items)


def _task_of_rows(rows: Sequence[Row], options: TaskOptions) -> Task[Any, Any]:
    tasks = {row.task for row in rows}
    if len(tasks) > 1:
        raise InputError(
            "The truth mixes rows to read with rows to match. Run each from an index of its own."
        )
    if tasks == {RowTask.MATCH}:
        task: Task[Any, Any] = _module(RowTask.MATCH).MatchTask(rows, options)
        return task
    return ReadTask(rows, options)


def _module(name: str) -> Any:
    if name not in TASKS:
        raise InputError(f"Unknown task {name!r}. Give --task one of {', '.join(TASKS)}.")
    return import_module(f"_chartbench.runners.tasks.{name}")
