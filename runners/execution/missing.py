"""What is missing from a run, in sentences, and the command that finishes it."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from _chartbench.metric.matrix import Status
from _chartbench.runners.contract import SOURCE, Failure, Reply
from _chartbench.runners.execution.plan import RunPlan, RunState
from _chartbench.runners.options import command_line
from _chartbench.runners.store.load import ModelRun, Run


def describe_missing(run: Run, state: RunState) -> dict[str, str]:
    """A sentence for each model that is incomplete, by its name."""
    pending = Counter(job.spec.name for job in state.pending_jobs())
    missing = {model.name: _missing(model, pending[model.name]) for model in run.models}
    for model in run.config.models:
        if missing[model.name] and SOURCE in model.settings and model.name not in state.plan.options.sources:
            missing[model.name] = f"{missing[model.name]} (Only chartbench_e.run can finish it.)"
    return {name: f"{name} is incomplete: {text}" for name, text in missing.items() if text}


def finishing_command(run: Run, plan: RunPlan, incomplete: Collection[str], *, over_budget: bool) -> str:
    """The command that was given, extended to every model, repeat and sample of the run."""
    options = plan.options
    named = {spec.name for spec in plan.specs}
    others = (model.name for model in run.config.models if SOURCE not in model.settings)
    max_samples = options.task_options.max_samples and len(run.task.truth)
    finishing = replace(
        options,
        models=(*options.models, *(name for name in others if name in incomplete and name not in named)),
        repeats=max(len(model.repeats) for model in run.models if model.name in incomplete),
        task_options=replace(options.task_options, max_samples=max_samples),
        limits=replace(options.limits, max_cost=None) if over_budget else options.limits,
        judge=options.judge or (run.config.judge.name if run.config.judge else None),
    )
    return command_line(finishing)


def has_unread_judgements(run: Run) -> bool:
    """Whether some answer is undecided although the judge replied to every request about it."""
    repeats = (repeat for model in run.models for repeat in model.repeats)
    judgements = (
        repeat.replies[outcome.sample_id].judgements.values()
        for repeat in repeats
        for outcome in repeat.outcomes
        if not outcome.complete
    )
    return any(results and all(isinstance(each, Reply) for each in results) for results in judgements)


def _missing(model: ModelRun, pending: int) -> str | None:
    outcomes = model.outcomes
    statuses = Counter(outcome.status for outcome in outcomes)
    failed, missing = statuses[Status.REQUEST_FAILED], statuses[Status.MISSING]
    counts = {
        "failed": failed,
        "not asked": missing,
        "not judged": sum(outcome.status.answered and not outcome.complete for outcome in outcomes),
        "cut off and not yet answered under the higher limit": max(0, pending - failed - missing),
    }
    if not any(counts.values()):
        return None
    listed = ", ".join(f"{count:,} {words}" for words, count in counts.items() if count)
    return (
        f"of {len(outcomes):,} requests, {listed}. {model.config.stopped or _commonest_error(model)}".strip()
    )


def _commonest_error(model: ModelRun) -> str:
    replies = (each for repeat in model.repeats for each in repeat.replies.values())
    results = (result for each in replies for result in (each.answer, *each.judgements.values()))
    errors = Counter(result.message for result in results if isinstance(result, Failure))
    return f"Most often: {errors.most_common(1)[0][0]}" if errors else ""
