"""Planning: what a command asks for, and which of those requests still lack a reply. It writes nothing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from _chartbench.errors import InputError, option
from _chartbench.progress import notify
from _chartbench.runners.contract import Example, Item, ModelSpec, Request, Task
from _chartbench.runners.execution.cost import cost_of, total_usage
from _chartbench.runners.execution.loop import Job
from _chartbench.runners.models.catalog import resolve_judge, resolve_models
from _chartbench.runners.options import RunOptions
from _chartbench.runners.secrets import without_secrets
from _chartbench.runners.store.config import ModelConfig, RunConfig, read_config
from _chartbench.runners.store.digests import Digest, Digests
from _chartbench.runners.store.folder import ANSWERS, CONFIG, JUDGEMENTS, repeat_folder
from _chartbench.runners.store.journal import Entry, Journal
from _chartbench.runners.tasks.catalog import create_task, load_task, solved_examples
from _chartbench.runners.tasks.options import PromptMode, TaskOptions


@dataclass(frozen=True, slots=True)
class ItemRequest:
    """An item, its request in one repeat, and the request's hashes."""

    item: Item
    request: Request
    digest: Digest

    def job_for(self, spec: ModelSpec, task: Task[Any, Any], journal: Journal, repeat: int = 1) -> Job:
        request = self.request
        is_table = request.is_table or spec.replies_in_tables
        if spec.script:
            reply = task.scripted_reply(self.item, spec.script)
            request = Request(request.id, (reply,), is_table=is_table, option_order=request.option_order)
        elif spec.prompt or is_table != request.is_table:
            parts = (spec.prompt or part if isinstance(part, str) else part for part in request.parts)
            request = replace(request, parts=tuple(parts), is_table=is_table)
        return Job(
            spec=spec,
            journal=journal,
            sample_id=request.id,
            request=request,
            digest=self.digest,
            fingerprint=self.item.fingerprint,
            repeat=repeat,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class RunPlan:
    """What a command asks for: its options, with the models resolved and the task loaded."""

    options: RunOptions
    task: Task[Any, Any]
    task_options: TaskOptions
    specs: Sequence[ModelSpec]
    judge: ModelSpec | None
    requests: Mapping[int, Sequence[ItemRequest]]  # by repeat


@dataclass(frozen=True, slots=True, kw_only=True)
class RepeatLog:
    """The response logs of one model in one repeat."""

    model: str
    repeat: int
    answers: Journal
    judgements: Journal


@dataclass(frozen=True, slots=True, kw_only=True)
class RunState:
    """A plan, and what its run folder holds so far."""

    plan: RunPlan
    folder: Path
    previous: RunConfig | None
    logs: Mapping[tuple[str, int], RepeatLog]  # by model name and repeat, those of earlier commands too

    def pending_jobs(self) -> Iterator[Job]:
        """The jobs without a reply, item by item, so that a stopped run can still compare its models."""
        for repeat, requests in self.plan.requests.items():
            for each in requests:
                for spec in self.plan.specs:
                    journal = self.logs[spec.name, repeat].answers
                    if not journal.history.has_final_reply(each.request.id, spec.limit(each.request)):
                        yield each.job_for(spec, self.plan.task, journal, repeat)

    def replies(self, model: str) -> list[Entry]:
        logs = (log for log in self.logs.values() if log.model == model)
        return [entry for log in logs for entry in log.answers.history.replies]

    @property
    def has_judgements(self) -> bool:
        return any(log.judgements.history.replies for log in self.logs.values())

    def spent(self, config: RunConfig) -> float:
        """The dollars that count against the limit: the folder's replies and failed attempts."""
        prices = {model.name: model.prices for model in config.models}
        judge_prices = config.judge.prices if config.judge else None
        costs = []
        for log in self.logs.values():
            for journal, its_prices in ((log.answers, prices.get(log.model)), (log.judgements, judge_prices)):
                usage = total_usage([*journal.history.usages, *journal.history.failed_usages])
                costs.append(cost_of(usage, its_prices))
        return sum(filter(None, costs))


def make_plan(options: RunOptions, folder: Path | None = None) -> RunPlan:
    earlier = read_config(folder).models if folder and (folder / CONFIG).exists() else []
    specs = [_with_original_prompt(spec, earlier) for spec in resolve_models(options)]
    judge = resolve_judge(options.judge, options) if options.judge else None
    models = [*specs, *filter(None, [judge])]
    if options.limits.max_cost is not None:
        _require_prices(models)
    for spec in models:
        if spec.note:
            notify(f"{spec.name}: {spec.note}")
    if options.local.max_pixels and (hosted := [spec.name for spec in specs if spec.pooled]):
        notify(
            f"Warning: {option('max_pixels')} is for local models, and does not apply to {', '.join(hosted)}."
        )
    task, task_options = load_task(options.task, replace(options.task_options, judged=bool(judge)))
    _check_document_parsers(specs, task, task_options)
    requests = _requests(task, options.repeats, solved_examples(task, task_options, options.decoding.shots))
    return RunPlan(
        options=options, task=task, task_options=task_options, specs=specs, judge=judge, requests=requests
    )


def read_state(plan: RunPlan, folder: Path) -> RunState:
    """Read the logs of every model and repeat that the plan or the folder names."""
    previous = _redacted(read_config(folder)) if (folder / CONFIG).exists() else None
    planned = [ModelConfig(name=spec.name, repeats=len(plan.requests), settings={}) for spec in plan.specs]
    places = {
        (model.name, repeat): repeat_folder(folder, model.key, repeat)
        for model in [*(previous.models if previous else ()), *planned]
        for repeat in range(1, model.repeats + 1)
    }
    logs = {
        (name, repeat): RepeatLog(
            model=name,
            repeat=repeat,
            answers=Journal(place / ANSWERS),
            judgements=Journal(place / JUDGEMENTS),
        )
        for (name, repeat), place in places.items()
    }
    return RunState(plan=plan, folder=folder, previous=previous, logs=logs)


def _with_original_prompt(spec: ModelSpec, earlier: Sequence[ModelConfig]) -> ModelSpec:
    """A resumed model keeps the task's prompt if its registry entry got a prompt after the run began."""
    own = spec.settings.keys() & {"prompt", "reply_format"}
    if not (own and any(model.name == spec.name and own.isdisjoint(model.settings) for model in earlier)):
        return spec
    notify(
        f"{spec.name} began this run without its own prompt or reply format, so they are not used. "
        f"Choose a new {option('run_id')} to use them."
    )
    settings = {name: value for name, value in spec.settings.items() if name not in own}
    return replace(spec, settings=settings, prompt=None, replies_in_tables=False)


def _redacted(config: RunConfig) -> RunConfig:
    """A configuration without the secrets that release 1 stored among the settings."""

    def redacted(model: ModelConfig) -> ModelConfig:
        return replace(model, settings=without_secrets(model.settings))

    return replace(
        config, models=list(map(redacted, config.models)), judge=config.judge and redacted(config.judge)
    )


def _requests(
    task: Task[Any, Any], repeats: int, examples: Mapping[str, tuple[Example, ...]]
) -> dict[int, list[ItemRequest]]:
    by_repeat, digests = {}, Digests()
    latest: dict[str, ItemRequest] = {}  # most tasks show the same item in every repeat
    for repeat in range(1, repeats + 1):
        items = task.items(repeat)
        for item in items:
            if item.sample_id not in latest or latest[item.sample_id].item is not item:
                request = task.request(item)
                if examples:
                    request = replace(request, examples=examples[item.sample_id])
                latest[item.sample_id] = ItemRequest(item, request, digests.of(request))
        by_repeat[repeat] = [latest[item.sample_id] for item in items]
    return by_repeat


def _check_document_parsers(specs: Sequence[ModelSpec], task: Task[Any, Any], options: TaskOptions) -> None:
    """A model with a prompt or reply format of its own can only be given charts that have a whole table."""
    if parsers := [spec.name for spec in specs if spec.prompt or spec.replies_in_tables]:
        try:
            create_task(
                task.name, task.truth, replace(options, prompt_mode=PromptMode.TABLE, prompts_dir=None)
            )
        except InputError as error:
            raise InputError(
                f"{parsers[0]} can only turn a whole chart into a table, so it cannot answer all these "
                f"questions. Leave it out, or use charts and {option('prompt_mode', PromptMode.TABLE)}."
            ) from error


def _require_prices(specs: Sequence[ModelSpec]) -> None:
    if unpriced := [spec.name for spec in specs if spec.paid and not spec.prices]:
        raise InputError(
            f"{option('max_cost')} cannot count what {', '.join(unpriced)} would cost. "
            f'Give each its "prices" in a {option("registry")} of your own, or leave out the limit.'
        )
