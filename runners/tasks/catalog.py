"""The table of tasks. A new task is a module that defines `ENTRY`, and a line in `TASKS`."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from importlib import import_module
from pathlib import Path
from typing import Any, Generic

from _chartbench.dataset.row import Row, row_fields
from _chartbench.dataset.sources import open_truth
from _chartbench.dataset.subset import spread
from _chartbench.errors import InputError, option
from _chartbench.metric.scoring import DEFAULT_TOLERANCE
from _chartbench.runners.contract import Example, Item, ItemT, Task
from _chartbench.runners.saved.records import Record, SavedAnswer
from _chartbench.runners.tasks.options import PromptMode, TaskOptions

# Each module is imported on first use, so that reading charts does not load MathVerse's formula parser.
TASKS = {
    "read": "_chartbench.runners.tasks.read",
    "match": "_chartbench.runners.tasks.match",
    "scifibench": "_chartbench.runners.tasks.scifibench",
    "mathverse": "_chartbench.runners.tasks.mathverse.task",
}
DEFAULT_TASK = "read"

# Every task accepts these. `alpha` has an effect only together with `cot_score`.
_COMMON_OPTIONS = ("data", "dataset_root", "split", "max_samples", "alpha")


@dataclass(frozen=True)
class Truth(Generic[ItemT]):
    """A task's items, as loaded from their source."""

    items: Sequence[ItemT]
    root: Path | None = None  # the folder that their image paths are relative to
    task: str | None = None  # the task that the items themselves name, as our rows do
    has_margins: bool = False


@dataclass(frozen=True, kw_only=True)
class SavedFormat(Generic[ItemT]):
    """How a task's prediction files are read and written."""

    record: type[Record] = Record
    answer_key: str = "answer"  # the key of the extracted answer in `pred.jsonl`
    # The item as the model saw it, such as with shuffled options.
    item_as_shown: Callable[[ItemT, SavedAnswer], ItemT] = lambda item, saved: item
    holds_truth: Callable[[Path], bool] = lambda path: False  # whether `load` can read the file as its data


@dataclass(frozen=True, kw_only=True)
class TaskEntry(Generic[ItemT]):
    """All that the runner, the store and the commands know of a task before it is created."""

    accepts: Collection[str]  # the fields of `TaskOptions` that it reads, beyond the common ones
    prompt_modes: Collection[PromptMode] = ()
    load: Callable[[TaskOptions, bool], Truth[ItemT]]  # the flag says whether images are needed
    reopen: Callable[[Path], Sequence[ItemT]]  # reads a run's `truth_subset.jsonl`
    create: Callable[[Sequence[ItemT], TaskOptions], Task[Any, Any]]
    saved: SavedFormat[Any] = field(default_factory=SavedFormat)
    # (task, options, count) -> each item's solved examples, by its id. None: the task has none.
    examples: Callable[[Any, TaskOptions, int], Mapping[str, tuple[Example, ...]]] | None = None


def task_entry(name: str) -> TaskEntry[Any]:
    if name not in TASKS:
        raise InputError(f"Unknown task {name!r}. Give {option('task')} one of {', '.join(TASKS)}.")
    entry: TaskEntry[Any] = import_module(TASKS[name]).ENTRY
    return entry


def load_task(name: str, options: TaskOptions, *, images: bool = True) -> tuple[Task[Any, Any], TaskOptions]:
    """The task, and its options with the defaults resolved. The default task yields to the rows' own."""
    if name != DEFAULT_TASK:
        _check_options(name, options)  # before anything is downloaded
    truth = task_entry(name).load(options, images)
    found = truth.task or name
    if name not in (DEFAULT_TASK, found):
        raise InputError(f"These rows are for the task {found}, not {name}. Leave out {option('task')}.")
    if truth.root:
        options = replace(options, dataset_root=str(truth.root.resolve()))
    if options.tolerance is None and not truth.has_margins:
        options = replace(options, tolerance=DEFAULT_TOLERANCE)
    return create_task(found, truth.items, options), options


def reopen_task(name: str, truth_file: Path, options: TaskOptions) -> Task[Any, Any]:
    """The task of a stored run. It needs no images."""
    return create_task(name, task_entry(name).reopen(truth_file), options)


def create_task(name: str, items: Sequence[Item], options: TaskOptions) -> Task[Any, Any]:
    _check_options(name, options)
    return task_entry(name).create(items, options)


def solved_examples(
    task: Task[Any, Any], options: TaskOptions, count: int
) -> Mapping[str, tuple[Example, ...]]:
    """The `count` examples that precede each item, by its id."""
    if not count:
        return {}
    if (examples := task_entry(task.name).examples) is None:
        raise inapplicable_option("shots", task.name)
    return examples(task, options, count)


def load_rows(
    options: TaskOptions, images: bool, select: Callable[[list[Row]], list[Row]] = list
) -> Truth[Row]:
    """The `load` of every task whose items are our own rows. `select` comes before `max_samples`."""
    index, root = (Path(path) if path else None for path in (options.truth_index, options.dataset_root))
    source = open_truth(index, root, options.data, options.split, images=images)
    rows = spread(select(source.rows), options.max_samples)
    task, *others = sorted({row.task for row in rows})
    if others:
        raise InputError(
            f"{options.truth_index or options.data} mixes rows of the tasks {task} and {others[0]}. "
            "Give each task an index of its own."
        )
    return Truth(rows, source.root, task.value, has_margins=any(row.margins for row in rows))


def truth_records(items: Iterable[Item]) -> Iterable[object]:
    """The lines of `truth_subset.jsonl`, which for charts is an index like any other."""
    return (row_fields(item) if isinstance(item, Row) else item for item in items)


def inapplicable_option(name: str, task: str) -> InputError:
    return InputError(f"{option(name)} does not apply to the task {task}. Leave it out.")


def _check_options(task: str, options: TaskOptions) -> None:
    """Refuse an option that the task would ignore: the user would pay for a run that they did not mean."""
    entry, defaults = task_entry(task), TaskOptions()
    accepted = {*_COMMON_OPTIONS, *entry.accepts, *(["prompt_mode"] if entry.prompt_modes else [])}
    if options.tolerance == DEFAULT_TOLERANCE:  # which the runs of every task store
        accepted.add("tolerance")
    for name in (each.name for each in fields(options)):
        if name not in accepted and getattr(options, name) != getattr(defaults, name):
            raise inapplicable_option("judge" if name == "judged" else name, task)
    if options.prompt_mode not in (None, *entry.prompt_modes):
        raise InputError(
            f"The task {task} has no {option('prompt_mode', options.prompt_mode)}. "
            f"Give {' or '.join(entry.prompt_modes)}."
        )
