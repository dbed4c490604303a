"""A run's configuration and truth after a command: what it names, and all that earlier replies belong to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from _chartbench.dataset.named_sets import set_name
from _chartbench.dataset.row import Row
from _chartbench.runners.contract import Item, Script
from _chartbench.runners.execution.plan import Plan
from _chartbench.runners.models.catalog import ModelSpec
from _chartbench.runners.options import command_line
from _chartbench.runners.store.config import ModelConfig, RunConfig, installed_versions, now
from _chartbench.runners.store.digests import short_hash
from _chartbench.runners.store.folder import MODELS, REPORT, TRUTH
from _chartbench.runners.tasks.catalog import reopen_task, truth_records


def grown_truth(plan: Plan) -> list[Item]:
    """The command's items, then the earlier ones that it leaves out and some model has answered."""
    items = list(plan.order.task.truth)
    answered = {entry.sample_id for each in plan.sittings.values() for entry in each.answers.history.replies}
    left_out = answered - {item.sample_id for item in items}
    if plan.previous and left_out and (plan.folder / TRUTH).exists():
        earlier = reopen_task(plan.previous.task, plan.folder / TRUTH, plan.previous.options)
        items += [item for item in earlier.truth if item.sample_id in left_out]
    return items


def grown_config(plan: Plan, truth: Sequence[Item]) -> RunConfig:
    order, previous = plan.order, plan.previous
    judge = previous.judge if previous and plan.has_judgements else None
    if order.judge:
        judge = _model_config(order.judge, repeats=1, earlier=judge)
    rows = [item for item in truth if isinstance(item, Row)]
    digests = [each.digest for each in order.shown[1]]
    return RunConfig(
        command=command_line(order.options),
        date=now(),
        versions=installed_versions(),
        run_id=plan.folder.name,
        task=order.task.name,
        set_name=set_name(rows) if rows else None,
        options=replace(order.task_options, judged=judge is not None),
        scored=order.options.run_eval or _was_scored(plan),  # so no stale score stays
        hashes={
            "truth": short_hash(truth_records(truth)),
            "prompts": short_hash(digest.prompt for digest in digests),
            "images": short_hash(digest.image for digest in digests),
        },
        models=list(_model_configs(plan)),
        judge=judge,
        earlier=previous.invocations if previous else [],
    )


def model_config(config: RunConfig, plan: Plan, spec: ModelSpec) -> ModelConfig:
    if spec is plan.order.judge and config.judge:
        return config.judge
    return next(model for model in config.models if model.name == spec.name)


def with_model(config: RunConfig, plan: Plan, spec: ModelSpec, model: ModelConfig) -> RunConfig:
    if spec is plan.order.judge:
        return replace(config, judge=model)
    return replace(config, models=[model if each.name == spec.name else each for each in config.models])


def _was_scored(plan: Plan) -> bool:
    """By --run-eval, or by `report`, which leaves the configuration as it is."""
    return bool(plan.previous and plan.previous.scored) or any(plan.folder.glob(f"{MODELS}/*/*/{REPORT}"))


def _model_configs(plan: Plan) -> Iterator[ModelConfig]:
    """An earlier model or repeat without a single reply, as after a misspelt name, drops out."""
    specs = {spec.name: spec for spec in plan.order.specs}
    earlier = {model.name: model for model in plan.previous.models} if plan.previous else {}
    for name in earlier | specs:
        sittings = (sitting for sitting in plan.sittings.values() if sitting.name == name)
        answered = max((each.repeat for each in sittings if each.answers.history.replies), default=0)
        if name in specs:
            repeats = max(answered, plan.order.options.repeats)
            yield _model_config(specs[name], repeats, earlier.get(name) if answered else None)
        elif answered:
            yield replace(earlier[name], repeats=answered)


def _model_config(spec: ModelSpec, repeats: int, earlier: ModelConfig | None) -> ModelConfig:
    return ModelConfig(
        name=spec.name,
        repeats=repeats,
        mock=spec.script is Script.TRUTH,
        settings=spec.settings,
        max_tokens=spec.max_tokens,
        prices=spec.prices,
        details=earlier.details if earlier else {},
    )
