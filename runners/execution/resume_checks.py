"""The changes that a run cannot be resumed with, since they would mix unlike replies."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from _chartbench.errors import InputError
from _chartbench.runners.execution.plan import Plan, Shown
from _chartbench.runners.models.catalog import LOCAL_SETTINGS, ModelSpec
from _chartbench.runners.store.folder import JUDGEMENTS, TRUTH
from _chartbench.runners.store.journal import Entry
from _chartbench.runners.tasks.catalog import reopen_task
from _chartbench.runners.tasks.options import PromptMode, TaskOptions


def refuse_changes(plan: Plan) -> None:
    if change := next(_changes(plan), None):
        raise _refusal(plan.folder, change)
    if change := next(_judging_changes(plan), None):
        raise InputError(
            f"{plan.folder} cannot be resumed: {change}. Undo the change, or move its {JUDGEMENTS} files "
            "away: the models' replies are then kept, and judged afresh."
        )


def refuse_other_weights(
    folder: Path, name: str, before: Mapping[str, object], after: Mapping[str, object]
) -> None:
    """Compare what a model said when it was opened. Only then is it known which commit `main` stands for."""
    pinned = {key: before[key] for key in LOCAL_SETTINGS if key in before}
    if change := next(_changed_settings(name, pinned, {key: after.get(key) for key in pinned}), None):
        raise _refusal(folder, change)


def _refusal(folder: Path, change: str) -> InputError:
    return InputError(
        f"{folder} cannot be resumed: {change}. Undo the change, or choose a new --run-id or --out."
    )


def _changed_settings(name: str, before: Mapping[str, object], after: Mapping[str, object]) -> Iterator[str]:
    if before.get("mock", False) != after.get("mock", False):
        yield f"{name} ran {'with' if before.get('mock') else 'without'} --mock-from-truth"
    for key in sorted(before.keys() | after.keys()):
        if before.get(key) != after.get(key):
            yield f"a setting of {name} has changed: {key} was {before.get(key)} and is now {after.get(key)}"


def _changes(plan: Plan) -> Iterator[str]:
    """Only what a reply rests on counts: a model that has failed every request may be mended freely."""
    order, previous = plan.order, plan.previous
    if previous and previous.task != order.task.name:
        yield f"its task is {previous.task}, not {order.task.name}"
    earlier = {model.name: model for model in previous.models} if previous else {}
    for spec in order.specs:
        if spec.name in earlier and plan.replies(spec.name):
            yield from _changed_settings(spec.name, earlier[spec.name].settings, spec.settings)
    specs = {spec.name: spec for spec in order.specs}
    for sitting in plan.sittings.values():
        for shown in order.shown.get(sitting.repeat, ()):
            entry = sitting.answers.history.latest.get(shown.request.id)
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
        yield from _changed_settings("the judge", previous.judge.settings, order.judge.settings)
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
