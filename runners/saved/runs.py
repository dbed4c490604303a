"""Prediction files as a run with one model for each file, so that reports treat both alike."""

import os
import shlex
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from _chartbench.errors import InputError, flag
from _chartbench.runners.contract import KEPT_CHARACTERS, Failure, Reply, Task
from _chartbench.runners.saved.scoring import read_files
from _chartbench.runners.score import open_task, score_files
from _chartbench.runners.store.config import ModelConfig, RunConfig, installed_versions, now
from _chartbench.runners.store.journal import History
from _chartbench.runners.store.load import ModelRun, Repeat, Run
from _chartbench.runners.tasks.options import TaskOptions

RUN_ID = "predictions"


@dataclass(frozen=True, slots=True, kw_only=True)
class FileOptions:
    """What scoring prediction files needs, which a run folder holds itself."""

    task: str | None = None  # None: the task that the truth's rows name
    task_options: TaskOptions = field(default_factory=TaskOptions)
    judge: str | None = None
    registry: Path | None = None


def run_of_files(files: Sequence[Path], options: FileOptions) -> Run:
    task, task_options = _open_task(files, options)
    models = [_model(task, name, file, options) for name, file in zip(_names(files), files, strict=True)]
    config = RunConfig(
        command=_command(files, options),
        date=now(),
        versions=installed_versions(),
        run_id=RUN_ID,
        task=task.name,
        options=task_options,
        models=[model.config for model in models],
    )
    return Run(folder=files[0], config=config, task=task, models=models)


def _open_task(files: Sequence[Path], options: FileOptions) -> tuple[Task[Any, Any], TaskOptions]:
    task_options = replace(options.task_options, judged=options.judge is not None)
    try:
        return open_task(options.task, task_options, files, images=True)
    except InputError:  # a report can do without images, and any other error is raised again here
        return open_task(options.task, task_options, files, images=False)


def _names(files: Sequence[Path]) -> list[str]:
    """Each file's stem. Files with the same stem are named by their path from the folder that they share."""
    counts = Counter(file.stem for file in files)
    alike = [file.absolute() for file in files if counts[file.stem] > 1]
    shared = os.path.commonpath([file.parent for file in alike]) if alike else ""
    return [
        file.stem if counts[file.stem] == 1 else file.absolute().relative_to(shared).as_posix()
        for file in files
    ]


def _model(task: Task[Any, Any], name: str, file: Path, options: FileOptions) -> ModelRun:
    scored = score_files(task, [file], judge=options.judge, registry=options.registry)
    replies = {item.sample_id: each for item, each in zip(scored.items, scored.replies, strict=True)}
    answers = (each.answer for each in scored.replies)
    usages = [answer.usage for answer in answers if isinstance(answer, Reply) and answer.usage]

    def read_whole(sample_ids: Collection[str]) -> Mapping[str, Reply | Failure | None]:
        kept = {each: replies[each].answer for each in sample_ids}
        long = {
            key for key, each in kept.items() if isinstance(each, Reply) and len(each.text) >= KEPT_CHARACTERS
        }
        again = read_files(task, [file]) if long else ()
        return kept | {saved.sample_id: saved.answer for saved in again if saved.sample_id in long}

    repeat = Repeat(
        number=1,
        items=scored.items,
        replies=replies,
        outcomes=scored.outcomes,
        answers=History(file, usages=usages),
        judgements=History(file),
        read_whole=read_whole,
    )
    return ModelRun(ModelConfig(name=name, mock=scored.mock, settings={}), [repeat])


def _command(files: Sequence[Path], options: FileOptions) -> str:
    truth = options.task_options
    given = {
        "task": options.task,
        "truth": truth.truth_index,
        "data": truth.data,
        "split": truth.split,
        "prompt_mode": truth.prompt_mode,
        "judge": options.judge,
    }
    flags = (word for name, value in given.items() if value for word in (flag(name), value))
    return shlex.join(["chartbench-e", "report", *map(str, files), *flags])
