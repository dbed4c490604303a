"""What a command must still ask, given what its run folder holds. Planning writes nothing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from _chartbench.errors import InputError
from _chartbench.runners.config import ModelConfig, RunConfig, read_config
from _chartbench.runners.contract import Item, Request, Task
from _chartbench.runners.cost import cost_of, total_usage
from _chartbench.runners.digests import Digest, Digests
from _chartbench.runners.folder import ANSWERS, CONFIG, JUDGEMENTS, TRUTH, repeat_folder
from _chartbench.runners.journal import Entry, Journal
from _chartbench.runners.loop import Question
from _chartbench.runners.models.names import ModelSpec, resolve_judge, resolve_models
from _chartbench.runners.options import RunOptions
from _chartbench.runners.tasks.options import PromptMode, TaskOptions
from _chartbench.runners.tasks.table import load_task, reopen_task


@dataclass(frozen=True, slots=True)
class Shown:
    """An item as one repeat shows it."""

    item: Item
    request: Request
    digest: Digest

    def put_to(self, spec: ModelSpec, task: Task[Any, Any], journal: Journal) -> Question:
        request = self.request
        if spec.script:
            request = Request(request.id, (task.scripted_reply(self.item, spec.script),))
        return Question(spec=spec, journal=journal, sample_id=request.id, request=request, digest=self.digest)


@dataclass(frozen=True, slots=True, kw_only=True)
class Order:
    """A command with its names resolved and its truth loaded: all but the run folder."""

    options: RunOptions
    task: Task[Any, Any]
    task_options: TaskOptions
    specs: Sequence[ModelSpec]
    judge: ModelSpec | None
    shown: Mapping[int, Sequence[Shown]]  # by repeat


@dataclass(frozen=True, slots=True, kw_only=True)
class Sitting:
    """One model's record in one repeat."""

    name: str
    repeat: int
    answers: Journal
    judgements: Journal


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    order: Order
    folder: Path
    previous: RunConfig | None
    sittings: Mapping[tuple[str, int], Sitting]  # by model name and repeat, earlier commands' too

    def questions(self) -> Iterator[Question]:
        """Repeat by repeat and item by item, so that a stopped run still compares its models."""
        for repeat, shown in self.order.shown.items():
            for each in shown:
                for spec in self.order.specs:
                    journal = self.sittings[spec.name, repeat].answers
                    if not journal.history.settles(each.request.id, spec.limit(each.request)):
                        yield each.put_to(spec, self.order.task, journal)

    def replies(self, name: str) -> list[Entry]:
        sittings = (sitting for sitting in self.sittings.values() if sitting.name == name)
        return [entry for sitting in sittings for entry in sitting.answers.history.replies]

    @property
    def has_judgements(self) -> bool:
        return any(sitting.judgements.history.replies for sitting in self.sittings.values())

    def spent(self, config: RunConfig) -> float:
        """Dollars, on the replies that the folder holds."""
        prices = {model.name: model.prices for model in config.models}
        judge_prices = config.judge.prices if config.judge else None
        costs = []
        for sitting in self.sittings.values():
            costs.append(cost_of(total_usage(sitting.answers.history.usages), prices.get(sitting.name)))
            costs.append(cost_of(total_usage(sitting.judgements.history.usages), judge_prices))
        return sum(filter(None, costs))


def prepare(options: RunOptions) -> Order:
    specs = resolve_models(options)
    judge = resolve_judge(options.judge, options) if options.judge else None
    if options.limits.max_cost is not None:
        _require_prices([*specs, *filter(None, [judge])])
    task, task_options = load_task(options.task, replace(options.task_options, judged=bool(judge)))
    digests = Digests()
    shown = _show(task, range(1, options.repeats + 1), digests)
    return Order(options=options, task=task, task_options=task_options, specs=specs, judge=judge, shown=shown)


def make_plan(order: Order, folder: Path) -> Plan:
    """Raises InputError if the command would mix unlike replies with those of the folder."""
    previous = read_config(folder) if (folder / CONFIG).exists() else None
    asked = [ModelConfig(name=spec.name, repeats=len(order.shown), settings={}) for spec in order.specs]
    wanted = {
        (model.name, repeat): repeat_folder(folder, model.key, repeat)
        for model in [*(previous.models if previous else ()), *asked]
        for repeat in range(1, model.repeats + 1)
    }
    sittings = {
        (name, repeat): Sitting(
            name=name, repeat=repeat, answers=Journal(place / ANSWERS), judgements=Journal(place / JUDGEMENTS)
        )
        for (name, repeat), place in wanted.items()
    }
    plan = Plan(order=order, folder=folder, previous=previous, sittings=sittings)
    if change := next(_changes(plan), None):
        raise refusal(folder, change)
    if change := next(_judging_changes(plan), None):
        raise InputError(
            f"{folder} cannot be resumed: {change}. Undo the change, or move its {JUDGEMENTS} files away: "
            "the models' replies are then kept, and judged afresh."
        )
    return plan


def refusal(folder: Path, change: str) -> InputError:
    return InputError(
        f"{folder} cannot be resumed: {change}. Undo the change, or choose a new --run-id or --out."
    )


def changed_settings(name: str, before: Mapping[str, object], after: Mapping[str, object]) -> Iterator[str]:
    if before.get("mock", False) != after.get("mock", False):
        yield f"{name} ran {'with' if before.get('mock') else 'without'} --mock-from-truth"
    for key in before.keys() | after.keys():
        if before.get(key) != after.get(key):
            yield f"a setting of {name} has changed: {key} was {before.get(key)} and is now {after.get(key)}"


def _show(task: Task[Any, Any], repeats: range, digests: Digests) -> dict[int, list[Shown]]:
    shown = {}
    latest: dict[str, Shown] = {}  # most tasks show the same item in every repeat
    for repeat in repeats:
        items = task.items(repeat)
        for item in items:
            if item.sample_id not in latest or latest[item.sample_id].item is not item:
                request = task.request(item)
                latest[item.sample_id] = Shown(item, request, digests.of(request))
        shown[repeat] = [latest[item.sample_id] for item in items]
    return shown


def _require_prices(specs: Sequence[ModelSpec]) -> None:
    if unpriced := [spec.name for spec in specs if spec.hosted and not spec.prices]:
        raise InputError(
            f"--max-cost cannot count what {', '.join(unpriced)} would cost. "
            'Give each its "prices" in a --registry of your own, or leave out --max-cost.'
        )


def _changes(plan: Plan) -> Iterator[str]:
    """Only what a reply rests on counts: a model that has failed every request may be mended freely."""
    order, previous = plan.order, plan.previous
    if previous and previous.task != order.task.name:
        yield f"its task is {previous.task}, not {order.task.name}"
    earlier = {model.name: model for model in previous.models} if previous else {}
    for spec in order.specs:
        if spec.name in earlier and plan.replies(spec.name):
            yield from changed_settings(spec.name, earlier[spec.name].settings, spec.settings)
    specs = {spec.name: spec for spec in order.specs}
    for sitting in plan.sittings.values():
        for shown in order.shown.get(sitting.repeat, ()):
            entry = sitting.answers.history.standing.get(shown.request.id)
            if entry and entry.is_reply:
                yield from _changed_request(entry, shown, specs.get(sitting.name))
    if previous and any(map(plan.replies, earlier)):  # also where the commands share no item, as two splits
        before, after = _posing(previous.options), _posing(order.task_options)
        for flag in sorted(before ^ after):
            yield f"it ran {'with' if flag in before else 'without'} {flag}"


def _posing(options: TaskOptions) -> set[str]:
    """The flags by which items are posed unlike the default. A run scores all its replies under one set."""
    mode = options.prompt_mode
    flags = {
        "--blind": options.blind,
        "--shuffle-options": options.shuffle_options,
        f"--prompt-mode {mode}": mode in (PromptMode.UNIFIED, PromptMode.DIRECT),
    }
    return {flag for flag, given in flags.items() if given}


def _judging_changes(plan: Plan) -> Iterator[str]:
    order, previous = plan.order, plan.previous
    judged = {entry.sample_id for each in plan.sittings.values() for entry in each.judgements.history.replies}
    if not (previous and judged):
        return
    if previous.judge and order.judge:
        if previous.judge.name != order.judge.name:
            yield f"its judge is {previous.judge.name}, not {order.judge.name}"
        yield from changed_settings("the judge", previous.judge.settings, order.judge.settings)
    if (plan.folder / TRUTH).exists():
        earlier = reopen_task(previous.task, plan.folder / TRUTH, previous.options).truth
        fingerprints = {item.sample_id: item.fingerprint for item in earlier if item.sample_id in judged}
        for item in order.task.truth:
            if fingerprints.get(item.sample_id, item.fingerprint) != item.fingerprint:
                yield f"the truth of {item.sample_id} has changed since the judge saw it"


def _changed_request(entry: Entry, shown: Shown, spec: ModelSpec | None) -> Iterator[str]:
    if entry.image_hash != shown.digest.image:
        yield f"the image of {entry.sample_id} has changed since {entry.model} saw it"
    if entry.prompt_hash != shown.digest.prompt:
        yield f"the prompt for {entry.sample_id} has changed since {entry.model} answered it"
    limit = spec.limit(shown.request) if spec else None
    if limit and entry.max_tokens and limit < entry.max_tokens:
        yield f"the token limit of {entry.model} (--max-tokens) has fallen from {entry.max_tokens} to {limit}"
