"""What a command must still ask, given what its run folder holds. Planning writes nothing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from _chartbench.errors import InputError
from _chartbench.runners.contract import Item, Request, Task
from _chartbench.runners.cost import cost_of, total_usage
from _chartbench.runners.execution.loop import Question
from _chartbench.runners.models.catalog import ModelSpec, resolve_judge, resolve_models
from _chartbench.runners.options import RunOptions
from _chartbench.runners.store.config import ModelConfig, RunConfig, read_config
from _chartbench.runners.store.digests import Digest, Digests
from _chartbench.runners.store.folder import ANSWERS, CONFIG, JUDGEMENTS, repeat_folder
from _chartbench.runners.store.journal import Entry, Journal
from _chartbench.runners.tasks.catalog import load_task
from _chartbench.runners.tasks.options import TaskOptions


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
                    if not journal.history.has_final_reply(each.request.id, spec.limit(each.request)):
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
    shown = _show(task, options.repeats)
    return Order(options=options, task=task, task_options=task_options, specs=specs, judge=judge, shown=shown)


def make_plan(order: Order, folder: Path) -> Plan:
    """Read the record of every model and repeat that the command or the folder names."""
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
    return Plan(order=order, folder=folder, previous=previous, sittings=sittings)


def _show(task: Task[Any, Any], repeats: int) -> dict[int, list[Shown]]:
    shown, digests = {}, Digests()
    latest: dict[str, Shown] = {}  # most tasks show the same item in every repeat
    for repeat in range(1, repeats + 1):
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
