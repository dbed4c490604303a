"""`chartbench_e.run`: turns Python values into the options of a run, and the run into a result to look at."""

import os
import signal
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from _chartbench.dataset.truth import ALL_SPLITS, choose_splits
from _chartbench.engines import Engine
from _chartbench.errors import InputError, option
from _chartbench.progress import notify
from _chartbench.report.leaderboard import leaderboard_tables
from _chartbench.report.tables.runs import estimate_table
from _chartbench.report.tables.table import Table, as_html
from _chartbench.report.tables.terminal import as_text
from _chartbench.report.writing import write_reports
from _chartbench.runners.models.backends import is_loaded_pair
from _chartbench.runners.models.function import function_name, is_batched
from _chartbench.runners.options import RunOptions
from _chartbench.runners.run import RunResult, estimate_run, run_benchmark
from _chartbench.runners.store.folder import PAGE, run_folder


@dataclass(frozen=True, kw_only=True, repr=False)
class ScoredRun:
    """The result of `chartbench_e.run`. It prints as the leaderboard."""

    folder: Path
    scores: dict[str, dict[str, Any]] = field(default_factory=dict)  # by model: the keys of report.json
    missing: list[str] = field(default_factory=list)  # which requests have no reply and why, in sentences
    _tables: Sequence[Table]

    @property
    def report(self) -> Path:
        return self.folder / PAGE

    def __repr__(self) -> str:
        return "\n\n".join(map(as_text, self._tables))

    def _repr_html_(self) -> str:
        return "\n".join(map(as_html, self._tables))


def run_models(models: object, data: object, flags: Mapping[str, Any]) -> ScoredRun:
    flags = dict(flags)
    dry_run = flags.pop("dry_run", False)
    if not flags.setdefault("run_eval", True):
        raise InputError(f"chartbench_e.run always scores the replies. Leave out {option('run_eval')}.")
    named = list(_named(models))
    _check_names([name for name, _ in named])
    sources = {name: model for name, model in named if not (isinstance(model, str) and model == name)}
    options = replace(RunOptions.from_keywords(models=[name for name, _ in named], **flags), sources=sources)
    _refuse_unused_options(options)
    options = _with_data(options, data)
    if dry_run:
        table = estimate_table(estimate_run(options), judged=bool(options.judge))
        return ScoredRun(folder=run_folder(options.out, options.run_id), _tables=[table])
    result = run_benchmark(options)
    try:
        return _scored(result)
    finally:  # the caller's program must stop too
        if result.interrupted_by == signal.SIGINT:
            raise KeyboardInterrupt
        if result.interrupted_by:
            signal.raise_signal(result.interrupted_by)


def _scored(result: RunResult) -> ScoredRun:
    run = result.run
    if result.error and not any(model.replies for model in run.models):
        raise result.error
    board = write_reports([run], run.folder)
    for line in result.missing:
        notify(line)
    if result.error:
        raise result.error
    reports = {entry.model.name: dict(entry.report) for entry in board.entries}
    *tables, last = leaderboard_tables(board)
    return ScoredRun(
        folder=run.folder,
        scores={model.name: reports[model.name] for model in run.models},
        missing=result.missing,
        _tables=[
            *tables,
            replace(last, notes=[*last.notes, *result.missing, f"Report: {run.folder / PAGE}"]),
        ],
    )


def _named(models: object) -> Iterator[tuple[str, object]]:
    """Each model with its name: its key in a dict, or else its own."""
    if isinstance(models, Mapping):
        yield from models.items()
    elif isinstance(models, str):
        yield from ((name.strip(), name.strip()) for name in models.split(",") if name.strip())
    elif is_loaded_pair(models):
        network = models[0]
        source = getattr(getattr(network, "module", network), "name_or_path", "")
        yield Path(source).name or type(network).__name__, models
    elif isinstance(models, list | tuple):
        for model in models:
            yield from _named(model)
    else:
        yield function_name(models), models


def _check_names(names: Sequence[object]) -> None:
    for name in names:
        if not (isinstance(name, str) and name and name == name.strip() and name.isprintable()):
            raise InputError(f"{name!r} cannot name a model. Use a text on one line, such as 'step-1000'.")
    counts = Counter(str(name).lower() for name in names)  # some file systems ignore case
    if repeated := [name for name in names if counts[str(name).lower()] > 1]:
        raise InputError(
            f"Two models have the name {repeated[0]!r}. Give them in a dict, under names that differ."
        )


def _refuse_unused_options(options: RunOptions) -> None:
    """Refuse an option for local models that no model of this call reads."""
    models = [options.sources.get(name, name) for name in options.models]
    if not models or any(isinstance(model, str) for model in models):
        return
    local, has_pair = options.local, any(map(is_loaded_pair, models))
    if local.batch_size and not (has_pair or any(map(is_batched, models))):
        raise InputError(
            f"{option('batch_size')} needs a function that takes a list of images and a list of prompts. "
            "Pass it as chartbench_e.batched(function)."
        )
    unused = {
        "device": local.device,
        "dtype": local.dtype,
        "revision": local.revision,
        "engine": options.engine is not Engine.LOCAL,
        "max_pixels": local.max_pixels and not has_pair,
    }
    if name := next(filter(unused.get, unused), None):
        raise InputError(
            f"{option(name)} applies to hf:<Hub id or folder>, and to none of these models. Leave it out."
        )


def _with_data(options: RunOptions, data: Any) -> RunOptions:
    split = options.task_options.split
    if data is not None and not isinstance(data, str | os.PathLike):
        from _chartbench.dataset.in_memory import cache_dataset

        if isinstance(data, Mapping) and data and all(hasattr(each, "features") for each in data.values()):
            data, split = _chosen_splits(data, split), None
        data, split = cache_dataset(_checked_dataset(data)), split or ALL_SPLITS
    path = None if data is None else os.fspath(data)
    return replace(options, task_options=replace(options.task_options, data=path, split=split))


def _chosen_splits(splits: Mapping[str, Any], split: str | None) -> Any:
    from datasets import concatenate_datasets

    first, *others = (splits[name] for name in choose_splits("The DatasetDict", list(splits), split))
    return concatenate_datasets([first, *others]) if others else first


def _checked_dataset(data: object) -> Any:
    from datasets import Dataset, IterableDataset

    if isinstance(data, IterableDataset):
        raise InputError(
            "A streamed dataset may be endless. Load it without streaming=True, "
            "or give Dataset.from_list(list(stream.take(100)))."
        )
    if not isinstance(data, Dataset):
        raise InputError(
            f"The charts are of type {type(data).__name__}. Give a set's name such as 'mini', a path, "
            "or a datasets.Dataset; to take a part of one, use its select() or filter()."
        )
    return data
