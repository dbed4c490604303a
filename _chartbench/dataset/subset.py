"""Balanced samples of a set. A base chart and its variants are always chosen together."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from hashlib import blake2b
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar

from _chartbench.dataset.outputs import check_outputs
from _chartbench.dataset.row import Row, row_fields
from _chartbench.dataset.sources import open_truth
from _chartbench.dataset.suites import DEFAULT_SEED, suite_of
from _chartbench.dataset.taxonomy import Trap
from _chartbench.errors import InputError, flag, option
from _chartbench.io.records import read_records
from _chartbench.io.writing import write_json_lines

OFFICIAL_PER_TASK = 400

_UNKNOWN = "unknown"

T = TypeVar("T")
KeyT = TypeVar("KeyT", bound=Hashable)


@dataclass(frozen=True, slots=True)
class Subset:
    rows: list[Row]  # in their first order
    counts: dict[str, int]  # for every group of the whole set, even one that gave no chart


def write_subset(
    index: Path | None,
    data: str | None,
    out: Path,
    per_task: int,
    *,
    seed: int,
    risk_tag: str | None,
    split: str | None,
) -> Subset:
    check_outputs(written=[out], read=[index, data])
    _check_size(per_task)  # before a set is generated
    rows = open_truth(index, data=data, split=split, images=False).rows
    subset = draw_subset(rows, per_task, seed=seed, risk_tag=risk_tag)
    source = index or Path(str(data)).expanduser()
    if source.is_file() and source.suffix != ".parquet":  # copied, so that keys of the user's own survive
        ids = {row.sample_id for row in subset.rows}
        records = read_records(source, dict[str, Any])
        write_json_lines(out, (record for _, record in records if str(record["sample_id"]) in ids))
    else:
        write_json_lines(out, map(row_fields, subset.rows))
    return subset


def draw_subset(
    rows: Sequence[Row], per_task: int, *, seed: int = DEFAULT_SEED, risk_tag: str | None = None
) -> Subset:
    """Up to `per_task` charts of each group, in the proportions that the group's tiers have in `rows`.

    A group is a value of the suite's first stratum: for `core`, a chart type. Other strata count as tiers.
    """
    _check_size(per_task)
    units = _grouped(rows, lambda row: row.unit_id).values()
    pool = [_base(unit) for unit in (units if risk_tag is None else _tagged(units, risk_tag))]
    if per_task < OFFICIAL_PER_TASK:  # so the mini set is the same, drawn from the build or the official set
        pool = _draw(pool, OFFICIAL_PER_TASK, seed)
    drawn = _draw(pool, per_task, seed)
    by_group, chosen = _grouped(drawn, _group), {row.unit_id for row in drawn}
    groups = dict.fromkeys(_group(_base(unit)) for unit in units)
    return Subset(
        rows=[row for row in rows if row.unit_id in chosen],
        counts={group: len(by_group.get(group, ())) for group in groups},
    )


def spread(rows: Sequence[Row], count: int | None) -> list[Row]:
    """`count` rows, balanced over the suite's strata, and the rest of a pair that this count would cut."""
    if count is None:
        return list(rows)
    if count < 1:
        raise InputError(f"{option('max_samples')} is {count}. Give 1 or more.")
    units = _grouped(rows, lambda row: row.unit_id).values()
    chosen: list[Row] = []
    for unit in round_robin(units, lambda unit: _strata(_base(unit))):
        if len(chosen) >= count:
            break
        chosen += unit
    return chosen


def round_robin(items: Iterable[T], key: Callable[[T], tuple[Hashable, ...]]) -> list[T]:
    """The items, reordered so that every prefix is balanced.

    The values of the key's first part take turns. Within each, those of its second part do, and so on.
    """

    def ordered(group: list[T], depth: int) -> list[T]:
        parts = _grouped(group, lambda item: key(item)[depth : depth + 1])
        if parts.keys() <= {()}:
            return group
        turns = [enumerate(ordered(part, depth + 1)) for part in parts.values()]
        return [item for _, item in sorted(chain.from_iterable(turns), key=itemgetter(0))]

    return ordered(list(items), 0)


def _check_size(per_task: int) -> None:
    if per_task < 1:
        raise InputError(f"{option('per_task')} is {per_task}. Give 1 or more.")


def _tagged(units: Iterable[list[Row]], tag: str) -> list[list[Row]]:
    by_tag = defaultdict(list)
    for unit in units:
        for name in {name for row in unit for name in row.semantic_risk_tags or ()}:
            by_tag[name].append(unit)
    if tag in by_tag:
        return by_tag[tag]
    if tag in tuple(Trap):
        raise InputError(
            f"No chart has the risk tag {tag!r}. Make some with: build {flag('require_tag')} {tag}"
        )
    raise InputError(f"Unknown risk tag {tag!r}. Give one of: {', '.join(sorted({*Trap, *by_tag}))}.")


def _draw(pool: Iterable[Row], per_task: int, seed: int) -> list[Row]:
    """A tier's share is rounded up or down so that the roundings cancel over the groups."""
    drawn: list[Row] = []
    owed: dict[str, Fraction] = defaultdict(Fraction)
    for _, charts in sorted(_grouped(pool, _group).items()):
        tiers = _grouped(charts, _tier)
        size = min(per_task, len(charts))
        shares = {tier: Fraction(size * len(tiers[tier]), len(charts)) for tier in sorted(tiers)}
        for tier, count in _rounded(shares, owed).items():
            owed[tier] += shares[tier] - count
            drawn += sorted(tiers[tier], key=lambda row: _rank(row, seed))[:count]
    return drawn


def _rounded(shares: dict[str, Fraction], owed: dict[str, Fraction]) -> dict[str, int]:
    counts = {tier: int(share) for tier, share in shares.items()}
    parts = {tier: share % 1 for tier, share in shares.items() if share % 1}
    for tier in sorted(parts, key=lambda tier: -parts[tier] - owed[tier])[: int(sum(parts.values()))]:
        counts[tier] += 1
    return counts


def _rank(row: Row, seed: int) -> bytes:
    """A random rank. A hash gives the same draw in any order of rows, and in every release of Python."""
    return blake2b(f"{seed}/{row.unit_id}".encode(), digest_size=8).digest()


def _base(unit: list[Row]) -> Row:
    return next((row for row in unit if row.variant == "base"), unit[0])


def _group(row: Row) -> str:
    return _strata(row)[0]


def _tier(row: Row) -> str:
    return "/".join([row.difficulty_tier or _UNKNOWN, *_strata(row)[1:]])


def _strata(row: Row) -> tuple[str, ...]:
    values = (getattr(row, name) for name in suite_of(row).strata)
    return tuple(_UNKNOWN if value in (None, "") else str(value) for value in values)


def _grouped(items: Iterable[T], key: Callable[[T], KeyT]) -> dict[KeyT, list[T]]:
    groups: dict[KeyT, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
