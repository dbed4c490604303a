"""Loads a run from its folder and scores it. This needs no model, key or image."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from _chartbench.analysis.outcome import Outcome
from _chartbench.errors import InputError, option
from _chartbench.metric.matrix import Status
from _chartbench.progress import notify
from _chartbench.runners.contract import ONLY_REASONING, Failure, Finish, Item, Replies, Reply, Task, Usage
from _chartbench.runners.execution.cost import cost_of, total_usage
from _chartbench.runners.store.config import ModelConfig, RunConfig, read_config
from _chartbench.runners.store.folder import ANSWERS, CONFIG, JUDGEMENTS, MODELS, TRUTH, repeat_folder
from _chartbench.runners.store.journal import History, Journal
from _chartbench.runners.tasks.catalog import inapplicable_option, reopen_task, task_entry


@dataclass(frozen=True, slots=True, kw_only=True)
class Repeat:
    number: int  # from 1
    items: Sequence[Item]
    replies: Mapping[str, Replies]  # by sample id, for every item, with only the start of a long text
    outcomes: Sequence[Outcome]  # in the items' order
    answers: History
    judgements: History
    read_whole: Callable[[Collection[str]], Mapping[str, Reply | Failure | None]]  # answers, by sample ids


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
    def image_size(self) -> list[int] | None:
        """The largest [width, height] that a local model's processor gave it."""
        return self.config.details.get("image_size")

    @property
    def report_keys(self) -> dict[str, Any]:
        """What a report says of the model itself. A mock is marked even before its first reply."""
        return {"mock": self.mock} | ({"image_size": self.image_size} if self.image_size else {})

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
        """The share of replies that ran into the token limit. A prediction file may have no finish reason."""
        cut = [
            answer.finish_reason is Finish.LENGTH or outcome.status is Status.TRUNCATED
            for repeat in self.repeats
            for item, outcome in zip(repeat.items, repeat.outcomes, strict=True)
            if isinstance(answer := repeat.replies[item.sample_id].answer, Reply)
        ]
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
    for model in models:
        if count := sum(reply.has_only_reasoning for reply in model.replies):
            notify(f"Warning: {model.name}, {count:,} of its replies: {ONLY_REASONING}")
    return Run(folder=folder, config=config, task=task, models=models)


def open_model(
    folder: Path, *, tolerance: float | None = None, name: str | None = None, name_option: str = "model"
) -> tuple[Run, ModelRun]:
    """Open a model's folder, one of its repeats alone, or a run: its only model, or the one with this `name`.

    `name_option` is what messages call the option that gives `name`.
    """
    place = folder.resolve()
    root = next((each for each in [place, *place.parents[:3]] if (each / CONFIG).is_file()), folder)
    models = read_config(root).models
    below = place.relative_to(root).parts  # as much of models/<key>/<repeat> as was named
    names_a_repeat = len(below) > 2
    inside = [each for each in models if below[1:2] in ((), (each.key,))]
    chosen = [each for each in inside if name is None or name.strip() in (each.name, each.key)]
    if len(chosen) != 1:
        names = ", ".join(each.name for each in inside)
        if not inside:
            raise InputError(
                f"{folder} is not a model's folder. Name the run, or a folder in {root / MODELS}."
            )
        problem = f"has {len(inside)} models" if name is None else f"has no model {name!r}"
        raise InputError(f"{folder} {problem}. Give {option(name_option)} one of: {names}.")
    key = chosen[0].key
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
    return {item.sample_id: replies for item, replies in _with_replies(items, answers, judgements)}


def _with_replies(
    items: Sequence[Item], answers: Mapping[str, Reply | Failure], judgements: History
) -> Iterator[tuple[Item, Replies]]:
    judged = judgements.judgements_of(answers)
    for item in items:
        verdicts = {entry.request_id: entry.result for entry in judged.get(item.sample_id, ())}
        yield item, Replies(answers.get(item.sample_id), verdicts)


def _repeat(task: Task[Any, Any], run: Path, key: str, number: int) -> Repeat:
    folder = repeat_folder(run, key, number)
    answers, judgements = Journal(folder / ANSWERS).history, Journal(folder / JUDGEMENTS).history
    items, outcomes, kept = task.items(number), [], {}
    for item, replies in _with_replies(items, answers.results, judgements):
        outcomes.append(task.outcome(item, replies))
        kept[item.sample_id] = replies.shortened()
    return Repeat(
        number=number,
        items=items,
        replies=kept,
        outcomes=outcomes,
        answers=answers,
        judgements=judgements,
        read_whole=lambda names: {name: answers.results.get(name) for name in names},
    )
