"""A user's tables: read once, and divided among the splits."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import InitVar, dataclass
from functools import lru_cache
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from _chartbench.dataset.taxonomy import Split
from _chartbench.errors import InputError, option
from _chartbench.generator.options import SIZE_OPTIONS
from _chartbench.generator.samples import fingerprint_of
from _chartbench.progress import notify

if TYPE_CHECKING:  # scoring imports this module, and needs no reader of spreadsheets
    from _chartbench.dataset.importing.tables import ChartTable

Splits = tuple[Split, ...] | None  # that share out the tables; None for `test` alone
Division = dict[Split, list[tuple[str, "ChartTable"]]]  # names and tables

_WEIGHTS = {Split.TRAIN: 7, Split.VALIDATION: 1, Split.TEST: 2}


@dataclass(frozen=True)
class TableSet:
    """The tables of a recipe. Workers get this copy, so a file that is edited meanwhile does no harm.

    Only the fields are compared, and stored with a build. The fingerprint stands for the content.
    """

    fingerprint: str
    left_out: tuple[tuple[str, str], ...]  # name and reason
    content: InitVar[bytes]  # as JSON, which is quick to send with every batch

    def __post_init__(self, content: bytes) -> None:
        self.__dict__["_content"] = content

    @classmethod
    def of(cls, tables: Mapping[str, "ChartTable"], left_out: Mapping[str, str]) -> "TableSet":
        content = msgspec.json.encode(tables)
        return cls(fingerprint_of(content), tuple(left_out.items()), content)

    def divided(self, splits: Splits) -> Division:
        """The splits that get any table that can be drawn."""
        return _divided(self, splits or (Split.TEST,))

    def sizes(self, splits: Splits) -> dict[Split, int]:
        return {split: len(tables) for split, tables in self.divided(splits).items()}

    def check_splits(self, asked: Iterable[str], splits: Splits) -> None:
        for split in (split for split in Split if split in asked and split not in self.divided(splits)):
            if split in (splits or (Split.TEST,)):
                raise InputError(f"No table is left for the split {split}. Add tables, or use fewer splits.")
            shared = ",".join(each for each in Split if each in (split, *(splits or [Split.TEST])))
            raise InputError(
                f"The split {split} has no tables, because no table may be in two splits. "
                f"Give {option('table_splits', shared)} for every split that you make."
            )

    def announce(self, counts: Mapping[Split, int], splits: Splits) -> None:
        """Say where the tables go, and how many a build of these sizes does not reach."""
        for split, size in self.sizes(splits).items():
            if (count := counts.get(split, 0)) < size:
                more = option(SIZE_OPTIONS[split], size)
                notify(
                    f"Drawing {count:,} of the {size:,} tables of the split {split}. For all, give {more}."
                )
            elif splits:
                notify(f"The split {split} has {size:,} of the tables.")
        if splits and Split.TEST not in splits:
            notify(f"No table is kept for testing. To keep some, add test to {option('table_splits')}.")


def table_path(path: object) -> str:
    if not isinstance(path, str | PathLike) or not fspath(path):
        raise InputError(f"{option('tables')} is {path!r}. Give the path of a folder or a workbook.")
    return str(Path(path).expanduser())


@lru_cache(maxsize=4)
def _divided(table_set: TableSet, splits: tuple[Split, ...]) -> Division:
    """Tables that are left out count too, so that a filter moves no table to another split."""
    from _chartbench.dataset.importing.tables import ChartTable

    tables = msgspec.json.decode(vars(table_set)["_content"], type=dict[str, ChartTable])
    keys = {name: _numbers_key(table) for name, table in tables.items()}
    split_of, left_out = _share_out(sorted(set(keys.values())), splits), dict(table_set.left_out)
    division: Division = {split: [] for split in splits}
    for name, table in tables.items():
        if name not in left_out:
            division[split_of[keys[name]]].append((name, table))
    return {split: members for split, members in division.items() if members}


def _numbers_key(table: "ChartTable") -> str:
    """The same for a copy of the table, whatever its names and the order of its lines."""
    numbers = sorted(value + 0.0 for series in table.values for value in series if value is not None)
    return fingerprint_of(repr(numbers).encode())


def _share_out(keys: Sequence[str], splits: Sequence[Split]) -> dict[str, Split]:
    """In proportion to the splits' weights, but at least one each while there are enough."""
    split_of: dict[str, Split] = {}
    for index, split in enumerate(splits):
        rest, later_splits = keys[len(split_of) :], len(splits) - index - 1
        share = _WEIGHTS[split] / sum(_WEIGHTS[each] for each in splits[index:])
        count = max(1, min(round(share * len(rest)), len(rest) - later_splits))
        split_of |= dict.fromkeys(rest[:count], split)
    return split_of
