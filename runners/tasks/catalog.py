"""The tasks by name. A new one is a `TaskModule` here, named in `TASKS` and in `task_module`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from _chartbench.dataset.row import Row, RowTask, row_fields
from _chartbench.dataset.sources import open_truth
from _chartbench.dataset.subset import spread
from _chartbench.dataset.truth import read_all_rows
from _chartbench.errors import InputError
from _chartbench.runners.contract import Item, Task
from _chartbench.runners.tasks.options import TaskOptions
from _chartbench.runners.tasks.read import ReadTask

TASKS = (*RowTask, "scifibench", "mathverse")


class TaskModule(Protocol):
    """The module of a task that brings its own data, where `read` and `match` take our rows."""

    def load(self, options: TaskOptions, *, images: bool = True) -> Task[Any, Any]:
        """From the source that the options name. Saved replies are scored with `images` false."""

    def reopen(self, truth_file: Path, options: TaskOptions) -> Task[Any, Any]:
        """From a run's `truth_subset.jsonl`, which holds the task's `truth`."""


def task_module(name: str) -> TaskModule:
    """Each is imported on use, so that reading charts never waits for a grammar of formulas."""
    match name:
        case "scifibench":
            from _chartbench.runners.tasks import scifibench

            return scifibench
        case "mathverse":
            from _chartbench.runners.tasks.mathverse import task as mathverse

            return mathverse
    raise unknown_task(name)


def unknown_task(name: str) -> InputError:
    return InputError(f"Unknown task {name!r}. Give --task one of {', '.join(TASKS)}.")


def load_task(name: str, options: TaskOptions) -> tuple[Task[Any, Any], TaskOptions]:
    """Gives the options too, with the folder in which the images were found."""
    if name not in tuple(RowTask):
        return task_module(name).load(options), options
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
    return task_module(name).reopen(truth_file, options)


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
        from _chartbench.runners.tasks.match import MatchTask

        return MatchTask(rows, options)
    return ReadTask(rows, options)
