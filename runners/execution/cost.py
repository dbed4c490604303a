"""Cost: totals of tokens and dollars, the spending limit, and the estimate of a dry run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from _chartbench.dataset.images import prepared_size
from _chartbench.runners.contract import Cause, Failure, ModelSpec, Prices, Request, Usage

_CHARACTERS_PER_TOKEN = 4
_PIXELS_PER_TOKEN = 28 * 28  # Qwen's patch; OpenAI's is a little larger
_ANSWER_TOKENS = 500  # where a task sets no limit of its own
_REQUESTS_MEASURED = 40


@dataclass(slots=True)
class Budget:
    """The limit `max_cost`, and what the run has spent, in earlier commands too."""

    limit: float | None = None
    spent: float = 0.0

    @property
    def exhausted(self) -> bool:
        return self.limit is not None and self.spent >= self.limit


@dataclass(frozen=True, slots=True, kw_only=True)
class Estimate:
    """What a model's pending requests would cost, in US dollars: 0 if it is free, None without prices."""

    model: str
    requests: int
    cost: float | None = None
    ceiling: float | None = None  # if every reply used its whole token limit
    measured: bool = False  # the cost is based on this run's replies; else it leaves out any reasoning


def total_usage(usages: Sequence[Usage]) -> Usage | None:
    if not usages:
        return None
    return Usage(
        input_tokens=sum(usage.input_tokens for usage in usages),
        output_tokens=sum(usage.output_tokens for usage in usages),
        reasoning_tokens=sum(usage.reasoning_tokens for usage in usages),
    )


def cost_of(usage: Usage | None, prices: Prices | None) -> float | None:
    return prices.of(usage) if usage and prices else None


def failed_usage(spec: ModelSpec, request: Request, failures: Sequence[Failure]) -> Usage | None:
    """What failed attempts may be billed for. One that timed out counts as using its whole token limit."""
    reported = [failure.usage for failure in failures if failure.usage]
    timeouts = sum(failure.cause is Cause.TIMEOUT for failure in failures)
    return total_usage(reported + ([_guessed_usage(spec, request)] * timeouts if timeouts else []))


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}"


def estimate(spec: ModelSpec, requests: Sequence[Request], measured: Sequence[Usage]) -> Estimate:
    """The cost of the requests, from the usage of the model's earlier replies if it has any."""
    count = len(requests)
    if not (spec.paid and requests):
        return Estimate(model=spec.name, requests=count, cost=0.0, ceiling=0.0)
    if spec.prices is None:
        return Estimate(model=spec.name, requests=count)
    usages = measured or [_guessed_usage(spec, request) for request in requests[:_REQUESTS_MEASURED]]
    # Some servers do not count reasoning against the limit, so a reply may be billed for more.
    limit = max(spec.limit(request) or _ANSWER_TOKENS for request in requests)
    most = max([limit, *(usage.output_tokens for usage in measured)])
    longest = [Usage(usage.input_tokens, most) for usage in usages]
    ceiling = count * fmean(map(spec.prices.of, longest))
    return Estimate(
        model=spec.name,
        requests=count,
        cost=min(ceiling, count * fmean(map(spec.prices.of, usages))),
        ceiling=ceiling,
        measured=bool(measured),
    )


def _guessed_usage(spec: ModelSpec, request: Request) -> Usage:
    parts = [part for _, turn in request.turns(spec.decoding.system_prompt) for part in turn]
    characters = sum(len(part) for part in parts if isinstance(part, str))
    sizes = (prepared_size(part, spec.decoding.min_pixels) for part in parts if not isinstance(part, str))
    pixels = sum(map(math.prod, sizes))
    read = characters // _CHARACTERS_PER_TOKEN + pixels // _PIXELS_PER_TOKEN
    return Usage(read, request.max_tokens or _ANSWER_TOKENS)
