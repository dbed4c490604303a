"""The tables that come before a benchmark: the registry, its check, the dry run and the pilot."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from _chartbench.analysis.wording import Figures, percent
from _chartbench.errors import option
from _chartbench.report.tables.comparison import (
    COMPARISON_CAVEAT_NOTES,
    DIFFERENCE_TITLES,
    difference_line,
    overall_verdict,
)
from _chartbench.report.tables.scorecard import caveats
from _chartbench.report.tables.table import Column, Table
from _chartbench.runners.contract import Failure
from _chartbench.runners.execution.cost import Estimate, dollars
from _chartbench.runners.models.credentials import key_source
from _chartbench.runners.models.registry import Provider, Registry, RegistryEntry

if TYPE_CHECKING:
    from _chartbench.runners.check import Check  # it draws a chart


def registry_table(registry: Registry) -> Table:
    words = [Column(title, numeric=False) for title in ("Model", "In all", "Provider", "Id", "Key")]
    key_states = (f"{each.key_variable}: {_key_state(each)}" for each in registry.providers.values())
    return Table(
        title=f"Models in {registry.path}",
        columns=[*words, Column("Token limit"), Column("$/M in"), Column("$/M out")],
        rows=[_registry_line(key, entry, registry) for key, entry in registry.models.items()],
        notes=[
            *(f"{key}: {entry.note}" for key, entry in registry.models.items() if entry.note),
            *dict.fromkeys(key_states),
        ],
    )


def check_table(checks: Sequence["Check"]) -> Table:
    words = [Column(title, numeric=False) for title in ("Model", "Status", "Served by")]
    failures = [(check.model, check.result) for check in checks if isinstance(check.result, Failure)]
    return Table(
        title="One labelled bar chart for each model",
        columns=[*words, Column("Right %"), Column("Tokens out"), Column("Seconds")],
        rows=[[check.model, check.outcome.status, *_reply_cells(check)] for check in checks],
        notes=[f"{model}: {failure.message}" for model, failure in failures],
    )


def estimate_table(estimates: Sequence[Estimate], *, judged: bool) -> Table:
    def line(name: str, group: Sequence[Estimate]) -> list[str]:
        priced = [each for each in group if each.cost is not None]
        sums = (sum(each.cost or 0 for each in priced), sum(each.ceiling or 0 for each in priced))
        costs = [dollars(amount) if priced else "unknown" for amount in sums]
        return [name, f"{sum(each.requests for each in group):,}", *costs]

    notes = ["At most: if every reply used its whole token limit."]
    if guessed := [each.model for each in estimates if each.cost and not each.measured]:
        notes.append(
            f"The estimate for {', '.join(guessed)} leaves out reasoning. "
            f"After a trial with {option('max_samples', 20)} and the same {option('run_id')}, "
            "it rests on the trial's replies."
        )
    if unpriced := [each.model for each in estimates if each.cost is None]:
        notes.append(f"The total leaves out {', '.join(unpriced)}: the registry has no prices for them.")
    if judged:
        notes.append("The judge's requests depend on the replies, and are not counted.")
    return Table(
        title="Dry run: nothing was sent",
        columns=[Column("Model", numeric=False), *map(Column, ("Requests", "Estimated cost", "At most"))],
        rows=[*(line(each.model, [each]) for each in estimates), line("total", estimates)],
        notes=notes,
    )


def pilot_table(model: str, comparison: Figures) -> Table:
    marks = caveats(comparison)
    by_type = comparison["slices"]["chart_type"]
    return Table(
        title=f"{model}: overall accuracy (OA) with the baseline prompt (A) and the type-specific ones (B)"
        + (f" [{', '.join(marks)}]" if marks else ""),
        columns=[Column("Charts", numeric=False), *map(Column, DIFFERENCE_TITLES)],
        rows=[difference_line(name, figures) for name, figures in {"overall": comparison, **by_type}.items()],
        notes=[
            overall_verdict(comparison),
            "A type has three charts: enough to show where to look, and too few to decide.",
            "Replies cut off: "
            + " and ".join(f"{percent(comparison['cut_off'][side])}% in {side.upper()}" for side in "ab")
            + ".",
            *(COMPARISON_CAVEAT_NOTES[mark] for mark in marks),
        ],
    )


def _registry_line(key: str, entry: RegistryEntry, registry: Registry) -> list[str]:
    provider = registry.providers.get(entry.provider)
    prices = (entry.prices.input, entry.prices.output) if entry.prices else (None, None)
    return [
        key,
        "enabled" if entry.enabled else "disabled",
        entry.provider,
        entry.id,
        _key_state(provider) if provider else "none needed",
        f"{entry.max_tokens:,}" if entry.max_tokens else "",
        *("" if price is None else f"{price:.2f}" for price in prices),
    ]


def _key_state(provider: Provider) -> str:
    source = key_source(provider)
    return "set" if source is provider else f"falls back to {source.key_variable}" if source else "not set"


def _reply_cells(check: "Check") -> list[str]:
    reply = check.result
    if isinstance(reply, Failure):
        return [""] * 4
    return [
        reply.served_model or "",
        percent(check.outcome.score),
        f"{reply.usage.output_tokens:,}" if reply.usage else "",
        "" if reply.latency_seconds is None else f"{reply.latency_seconds:.1f}",
    ]
