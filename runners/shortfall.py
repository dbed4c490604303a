"""What a run still lacks, in words, and the command that finishes it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from _chartbench.metric.matrix import Status
from _chartbench.runners.contract import Failure
from _chartbench.runners.options import command_line
from _chartbench.runners.plan import Plan
from _chartbench.runners.stored import ModelRun, Run


def shortfalls(run: Run, plan: Plan) -> Iterator[str]:
    """Nothing for a run that is whole."""
    options = plan.order.options
    pending = Counter(question.spec.name for question in plan.questions())
    lacking = {model.name: lack for model in run.models if (lack := _lack(model, pending[model.name]))}
    if not lacking:
        return
    yield from (f"{name} is incomplete: {lack}" for name, lack in lacking.items())
    if run.config.judge and run.config.judge.stopped:
        yield f"The judge was stopped. {run.config.judge.stopped}"
    named = {spec.name for spec in plan.order.specs}
    finishing = replace(
        options,
        models=(*options.models, *(name for name in lacking if name not in named)),
        repeats=max(len(model.repeats) for model in run.models if model.name in lacking),
    )
    yield f"Finish it with: {command_line(finishing)}"


def _lack(model: ModelRun, pending: int) -> str | None:
    outcomes = model.outcomes
    statuses = Counter(outcome.status for outcome in outcomes)
    failed, missing = statuses[Status.REQUEST_FAILED], statuses[Status.MISSING]
    counts = {
        "failed": failed,
        "not asked": missing,
        "not judged": sum(outcome.status.answered and not outcome.settled for outcome in outcomes),
        "cut off and not yet answered under the higher limit": max(0, pending - failed - missing),
    }
    if not any(counts.values()):
        return None
    listed = ", ".join(f"{count:,} {words}" for words, count in counts.items() if count)
    return (
        f"of {len(outcomes):,} requests, {listed}. {model.config.stopped or _commonest_error(model)}".strip()
    )


def _commonest_error(model: ModelRun) -> str:
    heard = (each for repeat in model.repeats for each in repeat.replies.values())
    results = (result for each in heard for result in (each.answer, *each.judgements.values()))
    errors = Counter(result.message for result in results if isinstance(result, Failure))
    return f"Most often: {errors.most_common(1)[0][0]}" if errors else ""
