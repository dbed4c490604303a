"""Choosing some of the charts. A base chart and its variants are always chosen together."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from hashlib import blake2b
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, TypeVar

from _chartbench.dataset.outputs import check_outputs
from _chartbench.dataset.row import Row, row_fields
from _chartbench.dataset.sources import open_truth
from _chartbench.dataset.taxonomy import Trap
from _chartbench.errors import InputError
from _chartbench.io.records import read_records
from _chartbench.io.writing import write_json_lines

DEFAULT_SEED = 42
OFFICIAL_PER_TASK = 400
MINI_PER_TASK = 20

_UNKNOWN = "unknown"

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Subset:
    rows: list[Row]  # in their first order
    counts: dict[str, int]  # for every chart type of the whole, even one that gave none


def write_subset(
    index: Path, out: Path, per_task: int, *, seed: int, risk_tag: str | None, split: str | None
) -> Subset:
    check_outputs(written=[out], read=[index])
    rows = open_truth(index, split=split, images=False).rows
    subset = draw_subset(rows, per_task, seed=seed, risk_tag=risk_tag)
    if index.is_file() and index.suffix != ".parquet":  # copied, so that keys of the user's own survive
        ids = {row.sample_id for row in subset.rows}
        records = read_records(index, dict[str, Any])
        write_json_lines(out, (record for _, record in records if str(record["sample_id"]) in ids))
    else:
        write_json_lines(out, map(row_fields, subset.rows))
    return subset


def draw_subset(
    rows: Sequence[Row], per_task: int, *, seed: int = DEFAULT_SEED, risk_tag: str | None = None
) -> Subset:
    """Up to `per_task` charts of each type, in the proportions that the type's tiers have in `rows`."""
    if per_task < 1:
        raise InputError(f"--per-task is {per_task}. Give 1 or more.")
    units = _grouped(rows, lambda row: row.unit_id).values()
    pool = [_base(unit) for unit in (units if risk_tag is None else _tagged(units, risk_tag))]
    if per_task < OFFICIAL_PER_TASK:  # so the mini set is the same, drawn from the build or the official set
        pool = _draw(pool, OFFICIAL_PER_TASK, seed)
    drawn = _draw(pool, per_task, seed)
    by_type, chosen = _grouped(drawn, _chart_type), {row.unit_id for row in drawn}
    types = dict.fromkeys(_chart_type(_base(unit)) for unit in units)
    return Subset(
        rows=[row for row in rows if row.unit_id in chosen],
        counts={chart_type: len(by_type.get(chart_type, ())) for chart_type in types},
    )


def spread(rows: Sequence[Row], count: int | None) -> list[Row]:
    """The first `count` rows when the chart types take turns, and the rest of a pair that this would cut."""
    if count is None:
        return list(rows)
    if count < 1:
        raise InputError(f"--max-samples is {count}. Give 1 or more.")
    units = _grouped(rows, lambda row: row.unit_id).values()
    by_type = _grouped(units, lambda unit: _chart_type(_base(unit)))
    chosen: list[Row] = []
    for unit in filter(None, chain.from_iterable(zip_longest(*by_type.values()))):
        if len(chosen) >= count:
            break
        chosen += unit
    return chosen


def _tagged(units: Iterable[list[Row]], tag: str) -> list[list[Row]]:
    by_tag = defaultdict(list)
    for unit in units:
        for name in {name for row in unit for name in row.semantic_risk_tags or ()}:
            by_tag[name].append(unit)
    if tag in by_tag:
        return by_tag[tag]
    if tag in tuple(Trap):
        raise InputError(f"No chart has the risk tag {tag!r}. Make some with: build --require-tag {tag}")
    raise InputError(f"Unknown risk tag {tag!r}. Give one of: {', '.join(sorted({*Trap, *by_tag}))}.")


def _draw(pool: Iterable[Row], per_task: int, seed: int) -> list[Row]:
    """A tier's share is rounded up or down so that the roundings cancel over the types."""
    drawn: list[Row] = []
    owed: dict[str, Fraction] = defaultdict(Fraction)
    for _, charts in sorted(_grouped(pool, _chart_type).items()):
        tiers = _grouped(charts, lambda row: row.difficulty_tier or _UNKNOWN)
        size = min(per_task, len(charts))
        shares = {tier: Fraction(size * len(tiers[tier]), len(charts)) for tier in sorted(tiers)}
        for tier, count in _rounded(shares, owed).items():
            owed[tier] += shares[tier] - count
            drawn += sorted(tiers[tier], key=lambda row: _lot(row, seed))[:count]
    return drawn


def _rounded(shares: dict[str, Fraction], owed: dict[str, Fraction]) -> dict[str, int]:
    counts = {tier: int(share) for tier, share in shares.items()}
    parts = {tier: share % 1 for tier, share in shares.items() if share % 1}
    for tier in sorted(parts, key=lambda tier: -parts[tier] - owed[tier])[: int(sum(parts.values()))]:
        counts[tier] += 1
    return counts


def _lot(row: Row, seed: int) -> bytes:
    """A hash gives the same draw in any order of rows, and under every release of Python and NumPy."""
    return blake2b(f"{seed}/{row.unit_id}".encode(), digest_size=8).digest()


def _base(unit: list[Row]) -> Row:
    return next((row for row in unit if row.variant == "base"), unit[0])


def _chart_type(row: Row) -> str:
    return row.chart_type or _UNKNOWN


def _grouped(items: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    groups: dict[str, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
