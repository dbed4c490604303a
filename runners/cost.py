"""Tokens and dollars."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import msgspec

from _chartbench.runners.contract import Usage

_Price = Annotated[float, msgspec.Meta(ge=0, le=1e6)]  # the bound keeps out infinity


class Prices(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """US dollars per million tokens."""

    input: _Price
    output: _Price

    def of(self, usage: Usage) -> float:
        return (usage.input_tokens * self.input + usage.output_tokens * self.output) / 1e6


@dataclass(slots=True)
class Budget:
    """`--max-cost`, set against all that a run has spent, in earlier commands too."""

    limit: float | None = None
    spent: float = 0.0

    @property
    def exhausted(self) -> bool:
        return self.limit is not None and self.spent >= self.limit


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


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}"
