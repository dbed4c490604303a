"""`--dry-run`: how many requests a command would send, and what they would cost. It needs no key."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from _chartbench.dataset.images import open_image
from _chartbench.runners.contract import Request, Usage
from _chartbench.runners.execution.plan import Plan, make_plan, prepare
from _chartbench.runners.execution.resume_checks import refuse_changes
from _chartbench.runners.models.catalog import ModelSpec
from _chartbench.runners.options import RunOptions
from _chartbench.runners.store.folder import run_folder

_CHARACTERS_PER_TOKEN = 4
_PIXELS_PER_TOKEN = 28 * 28  # Qwen's patch; OpenAI's is a little larger
_ANSWER_TOKENS = 500  # where a task sets no limit of its own
_REQUESTS_MEASURED = 40


@dataclass(frozen=True, slots=True, kw_only=True)
class Estimate:
    """Costs are in US dollars: 0 for a model that runs here, and None for one without prices."""

    model: str
    requests: int
    cost: float | None = None
    ceiling: float | None = None  # if every reply used its whole token limit
    measured: bool = False  # the cost rests on this run's replies; else it leaves out any reasoning


def estimate_run(options: RunOptions) -> list[Estimate]:
    folder = run_folder(options.out, options.run_id)
    plan = make_plan(prepare(options), folder)
    refuse_changes(plan)
    requests: dict[ModelSpec, list[Request]] = {spec: [] for spec in plan.order.specs}
    for question in plan.questions():
        requests[question.spec].append(question.request)
    return [_estimate(plan, spec, pending) for spec, pending in requests.items()]


def _estimate(plan: Plan, spec: ModelSpec, requests: Sequence[Request]) -> Estimate:
    count = len(requests)
    if not (spec.hosted and requests):
        return Estimate(model=spec.name, requests=count, cost=0.0, ceiling=0.0)
    if spec.prices is None:
        return Estimate(model=spec.name, requests=count)
    measured = [entry.usage for entry in plan.replies(spec.name) if entry.usage]
    usages = measured or [_guessed_usage(request) for request in requests[:_REQUESTS_MEASURED]]
    # Some servers do not count reasoning against the limit, so a reply may be billed for more.
    most = max([spec.max_tokens or 0, *(usage.output_tokens for usage in measured)])
    longest = [Usage(usage.input_tokens, most) for usage in usages]
    ceiling = count * fmean(map(spec.prices.of, longest))
    return Estimate(
        model=spec.name,
        requests=count,
        cost=min(ceiling, count * fmean(map(spec.prices.of, usages))),
        ceiling=ceiling,
        measured=bool(measured),
    )


def _guessed_usage(request: Request) -> Usage:
    characters = sum(len(part) for part in request.parts if isinstance(part, str))
    images = (open_image(part) for part in request.parts if not isinstance(part, str))
    pixels = sum(image.width * image.height for image in images)
    read = characters // _CHARACTERS_PER_TOKEN + pixels // _PIXELS_PER_TOKEN
    return Usage(read, request.max_tokens or _ANSWER_TOKENS)
