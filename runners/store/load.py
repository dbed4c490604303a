"""Loads a run from its folder and scores it. This needs no model, key or image."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from _chartbench.analysis.outcome import Outcome
from _chartbench.errors import InputError
from _chartbench.runners.contract import Failure, Finish, Item, Replies, Reply, Task, Usage
from _chartbench.runners.execution.cost import cost_of, total_usage
from _chartbench.runners.store.config import ModelConfig, RunConfig, read_config
from _chartbench.runners.store.folder import ANSWERS, CONFIG, JUDGEMENTS, MODELS, TRUTH, repeat_folder
from _chartbench.runners.store.journal import History, Journal
from _chartbench.runners.tasks.catalog import inapplicable_option, reopen_task, task_entry


@dataclass(frozen=True, slots=True, kw_only=True)
class Repeat:
    number: int  # from 1
    items: Sequence[Item]
    replies: Mapping[str, Replies]  # by sample id, for every item
    outcomes: Sequence[Outcome]  # in the items' order
    answers: History
    judgements: History


@dataclass(frozen=True, slots=True)
class ModelRun:
    config: ModelConfig
    repeats: Sequence[Repeat]

    @property
    def key(self) -> str:
        return self.config.key

    @property
    def name(self) -> str:
        return self.config.name

    @property
    def mock(self) -> bool:
        return self.config.mock

    @property
    def outcomes(self) -> list[Outcome]:
        return [outcome for repeat in self.repeats for outcome in repeat.outcomes]

    @property
    def complete(self) -> bool:
        return all(outcome.complete for outcome in self.outcomes)

    @property
    def usage(self) -> Usage | None:
        """Of every reply that was paid for, also a cut-off one that a longer one has replaced."""
        return total_usage([usage for repeat in self.repeats for usage in repeat.answers.usages])

    @property
    def cost(self) -> float | None:
        return cost_of(self.usage, self.config.prices)

    @property
    def replies(self) -> list[Reply]:
        answers = (each.answer for repeat in self.repeats for each in repeat.replies.values())
        return [answer for answer in answers if isinstance(answer, Reply)]

    @property
    def cut_off(self) -> float | None:
        """The share of replies that ran into the token limit."""
        cut = [reply.finish_reason is Finish.LENGTH for reply in self.replies]
        return fmean(cut) if cut else None

    @property
    def latency_seconds(self) -> float | None:
        latencies = [reply.latency_seconds for reply in self.replies if reply.latency_seconds is not None]
        return fmean(latencies) if latencies else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    folder: Path
    config: RunConfig
    task: Task[Any, Any]
    models: Sequence[ModelRun]

    @property
    def complete(self) -> bool:
        return all(model.complete for model in self.models)

    @property
    def judge_usage(self) -> Usage | None:
        repeats = (repeat for model in self.models for repeat in model.repeats)
        return total_usage([usage for repeat in repeats for usage in repeat.judgements.usages])


def open_run(
    folder: Path, *, tolerance: float | None = None, only: str | None = None, dataset_root: Path | None = None
) -> Run:
    """Score a run's stored replies, optionally at another tolerance, or `only` for one model key."""
    config = read_config(folder)
    if tolerance is not None:
        if "tolerance" not in task_entry(config.task).accepts:
            raise inapplicable_option("tolerance", config.task)
        config = replace(config, options=replace(config.options, tolerance=tolerance))
    if dataset_root is not None:  # the set has moved
        config = replace(config, options=replace(config.options, dataset_root=str(dataset_root)))
    return score_run(folder, config, reopen_task(config.task, folder / TRUTH, config.options), only=only)


def score_run(folder: Path, config: RunConfig, task: Task[Any, Any], *, only: str | None = None) -> Run:
    models = [
        ModelRun(model, [_repeat(task, folder, model.key, number + 1) for number in range(model.repeats)])
        for model in config.models
        if only in (None, model.key)
    ]
    return Run(folder=folder, config=config, task=task, models=models)


def open_model(folder: Path, *, tolerance: float | None = None) -> tuple[Run, ModelRun]:
    """Open a model's folder, one of its repeats alone, or a run that has one model."""
    place = folder.resolve()
    root = next((each for each in [place, *place.parents[:3]] if (each / CONFIG).is_file()), folder)
    keys = [model.key for model in read_config(root).models]
    below = place.relative_to(root).parts  # as much of models/<key>/<repeat> as was named
    key, names_a_repeat = below[1] if len(below) > 1 else None, len(below) > 2
    if key not in keys and (key or len(keys) != 1):
        raise InputError(
            f"{folder} is not one model's folder. Name one in {root / MODELS}: {', '.join(keys)}."
        )
    run = open_run(root, tolerance=tolerance, only=key)
    [model] = run.models
    if not names_a_repeat:
        return run, model
    repeats = [each for each in model.repeats if repeat_folder(root, model.key, each.number) == place]
    if not repeats:
        raise InputError(f"{folder} is not a repeat of {model.name}. Name the model's folder.")
    return run, replace(model, repeats=repeats)


def gather_replies(
    items: Sequence[Item], answers: Mapping[str, Reply | Failure], judgements: History
) -> dict[str, Replies]:
    judged = judgements.judgements_of(answers)
    return {
        name: Replies(answers.get(name), {entry.request_id: entry.result for entry in judged.get(name, ())})
        for name in (item.sample_id for item in items)
    }


def _repeat(task: Task[Any, Any], run: Path, key: str, number: int) -> Repeat:
    folder = repeat_folder(run, key, number)
    answers, judgements = Journal(folder / ANSWERS).history, Journal(folder / JUDGEMENTS).history
    items = task.items(number)
    replies = gather_replies(items, answers.results, judgements)
    return Repeat(
        number=number,
        items=items,
        replies=replies,
        outcomes=[task.outcome(item, replies[item.sample_id]) for item in items],
        answers=answers,
        judgements=judgements,
    )
