"""Resuming: which changes are refused, and how a command is merged with what the run folder holds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from _chartbench.dataset.images import prepare_image
from _chartbench.dataset.named_sets import set_name
from _chartbench.dataset.row import Row
from _chartbench.dataset.suites import suite_of
from _chartbench.errors import InputError, option
from _chartbench.runners.contract import Item, ModelSpec, Script
from _chartbench.runners.execution.plan import ItemRequest, RunState
from _chartbench.runners.options import command_line
from _chartbench.runners.secrets import without_secrets
from _chartbench.runners.store.config import BACKEND_VERSION, ModelConfig, RunConfig, installed_versions, now
from _chartbench.runners.store.digests import short_hash
from _chartbench.runners.store.folder import JUDGEMENTS, MODELS, REPORT, TRUTH
from _chartbench.runners.store.journal import Entry
from _chartbench.runners.tasks.catalog import create_task, reopen_task, truth_records
from _chartbench.runners.tasks.options import PromptMode, TaskOptions


def check_resumable(state: RunState) -> None:
    """Refuse any change that would mix replies that cannot be compared."""
    if change := next(_changes(state), None):
        raise _cannot_resume(state.folder, change)
    if change := next(_judge_changes(state), None):
        raise InputError(
            f"{state.folder} cannot be resumed: {change}. Undo the change, or move its {JUDGEMENTS} files "
            "away: the models' replies are then kept, and judged again."
        )


def check_details(folder: Path, model: ModelConfig, details: Mapping[str, object]) -> None:
    """Refuse a model whose settings resolved to other values, as when `main` has become another commit."""
    before = {key: value for key, value in model.details.items() if key in model.settings}
    if change := next(_changed_settings(model.name, before, {key: details.get(key) for key in before}), None):
        raise _cannot_resume(folder, change)


def backend_change(state: RunState, spec: ModelSpec, model: ModelConfig) -> str | None:
    """A warning if the new replies may not be comparable with release 1's, though no setting has changed."""
    if model.backend_version >= BACKEND_VERSION or spec.script:
        return None
    if not spec.pooled:
        change = (
            "gave GLM-V half of its image budget, and thinking models less room to think "
            "(none with +constrained). For such a model, this run mixes both kinds of reply"
        )
    elif _has_seen_unprepared_image(state, spec):
        change = "sent some of these images without converting them. Those replies are kept"
    else:
        return None
    return f"{spec.name} began this run in release 1, which {change}. A new {option('run_id')} avoids that."


def merged_truth(state: RunState) -> list[Item]:
    """The command's items, then the earlier ones that it leaves out and some model has answered."""
    items = list(state.plan.task.truth)
    answered = {entry.sample_id for log in state.logs.values() for entry in log.answers.history.replies}
    left_out = answered - {item.sample_id for item in items}
    if state.previous and left_out and (state.folder / TRUTH).exists():
        earlier = reopen_task(state.previous.task, state.folder / TRUTH, state.previous.options)
        items += [item for item in earlier.truth if item.sample_id in left_out]
        # This refuses items that cannot be mixed.
        create_task(state.plan.task.name, items, state.plan.task_options)
    return items


def merged_config(state: RunState, truth: Sequence[Item]) -> RunConfig:
    """The command's configuration, plus the earlier models, repeats and judge that have replies."""
    plan, previous = state.plan, state.previous
    judge = previous.judge if previous and state.has_judgements else None
    if plan.judge:
        judge = _model_config(plan.judge, repeats=1, earlier=judge)
    rows = [item for item in truth if isinstance(item, Row)]
    digests = [each.digest for each in plan.requests[1]]
    return RunConfig(
        command=command_line(plan.options),
        date=now(),
        versions=installed_versions(),
        format_version=max((suite_of(row).format_version for row in rows), default=1),
        run_id=state.folder.name,
        task=plan.task.name,
        set_name=set_name(rows) if rows else None,
        options=replace(plan.task_options, judged=judge is not None),
        scored=plan.options.run_eval or _was_scored(state),  # so that no stale score stays
        hashes={
            "truth": short_hash(truth_records(truth)),
            "prompts": short_hash(digest.prompt for digest in digests),
            "images": short_hash(digest.image for digest in digests),
        },
        models=list(_model_configs(state)),
        judge=judge,
        earlier=previous.invocations if previous else [],
    )


def _has_seen_unprepared_image(state: RunState, spec: ModelSpec) -> bool:
    answered = {entry.request_id for entry in state.replies(spec.name)}
    requests = (each.request for each in state.plan.requests[1] if each.request.id in answered)
    images = {part for request in requests for part in request.parts if isinstance(part, Path)}
    return any(prepare_image(image).converted for image in images)


def _was_scored(state: RunState) -> bool:
    """Whether the run has scores. `report` writes them without changing the configuration."""
    return bool(state.previous and state.previous.scored) or any(state.folder.glob(f"{MODELS}/*/*/{REPORT}"))


def _model_configs(state: RunState) -> Iterator[ModelConfig]:
    """An earlier model or repeat without a single reply, as after a misspelt name, is dropped."""
    specs = {spec.name: spec for spec in state.plan.specs}
    earlier = {model.name: model for model in state.previous.models} if state.previous else {}
    for name in earlier | specs:
        logs = (log for log in state.logs.values() if log.model == name)
        answered = max((log.repeat for log in logs if log.answers.history.replies), default=0)
        if name in specs:
            repeats = max(answered, state.plan.options.repeats)
            yield _model_config(specs[name], repeats, earlier.get(name) if answered else None)
        elif answered:
            yield replace(earlier[name], repeats=answered)


def _model_config(spec: ModelSpec, repeats: int, earlier: ModelConfig | None) -> ModelConfig:
    return ModelConfig(
        name=spec.name,
        repeats=repeats,
        mock=spec.script is Script.TRUTH,
        settings=without_secrets(spec.settings),
        max_tokens=spec.max_tokens,
        prices=spec.prices,
        details=earlier.details if earlier else {},
        backend_version=earlier.backend_version if earlier else BACKEND_VERSION,
    )


def _cannot_resume(folder: Path, change: str) -> InputError:
    return InputError(
        f"{folder} cannot be resumed: {change}. "
        f"Undo the change, or choose a new {option('run_id')} or {option('out')}."
    )


def _changes(state: RunState) -> Iterator[str]:
    """Changes that affect a stored reply. A model whose requests have all failed may be changed freely."""
    plan, previous = state.plan, state.previous
    if previous and previous.task != plan.task.name:
        yield f"its task is {previous.task}, not {plan.task.name}"
    earlier = {model.name: model for model in previous.models} if previous else {}
    for spec in plan.specs:
        if spec.name in earlier and state.replies(spec.name):
            yield from _changed_settings(spec.name, earlier[spec.name].settings, spec.settings)
    specs = {spec.name: spec for spec in plan.specs}
    for log in state.logs.values():
        for planned in plan.requests.get(log.repeat, ()):
            entry = log.answers.history.latest.get(planned.request.id)
            if entry and entry.is_reply:
                yield from _changed_request(entry, planned, specs.get(log.model))
    if previous and any(map(state.replies, earlier)):  # also where the commands share no item, as two splits
        before, after = _prompt_options(previous.options), _prompt_options(plan.task_options)
        for name in sorted(before ^ after):
            yield f"it ran {'with' if name in before else 'without'} {name}"


def _changed_settings(name: str, before: Mapping[str, object], after: Mapping[str, object]) -> Iterator[str]:
    after = without_secrets(after)  # as they are stored, so a key may be replaced
    if before.get("mock", False) != after.get("mock", False):
        yield f"{name} ran {'with' if before.get('mock') else 'without'} {option('mock_from_truth')}"
    for key in sorted(before.keys() | after.keys()):
        if before.get(key) != after.get(key):
            yield f"a setting of {name} has changed: {key} was {before.get(key)} and is now {after.get(key)}"


def _changed_request(entry: Entry, planned: ItemRequest, spec: ModelSpec | None) -> Iterator[str]:
    if entry.image_hash != planned.digest.image:
        yield f"the image of {entry.sample_id} has changed since {entry.model} saw it"
    if entry.prompt_hash != planned.digest.prompt:
        yield f"the prompt for {entry.sample_id} has changed since {entry.model} answered it"
    limit = spec.limit(planned.request) if spec else None
    if limit and entry.max_tokens and limit < entry.max_tokens:
        yield (
            f"the token limit of {entry.model} ({option('max_tokens')}) "
            f"has fallen from {entry.max_tokens} to {limit}"
        )


def _prompt_options(options: TaskOptions) -> set[str]:
    """The options that change how items are asked. All replies of a run must share them."""
    mode = options.prompt_mode
    given = {
        option("blind"): options.blind,
        option("shuffle_options"): options.shuffle_options,
        option("prompt_mode", mode): mode in (PromptMode.UNIFIED, PromptMode.TABLE, PromptMode.DIRECT),
    }
    return {name for name, is_given in given.items() if is_given}


def _judge_changes(state: RunState) -> Iterator[str]:
    plan, previous = state.plan, state.previous
    judged = {entry.sample_id for log in state.logs.values() for entry in log.judgements.history.replies}
    if not (previous and judged):
        return
    if previous.judge and plan.judge:
        if previous.judge.name != plan.judge.name:
            yield f"its judge is {previous.judge.name}, not {plan.judge.name}"
        yield from _changed_settings("the judge", previous.judge.settings, plan.judge.settings)
    if (state.folder / TRUTH).exists():
        earlier = reopen_task(previous.task, state.folder / TRUTH, previous.options).truth
        fingerprints = {item.sample_id: item.fingerprint for item in earlier if item.sample_id in judged}
        for item in plan.task.truth:
            if fingerprints.get(item.sample_id, item.fingerprint) != item.fingerprint:
                yield f"the truth of {item.sample_id} has changed since the judge saw it"
