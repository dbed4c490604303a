"""The rows of the `datasets` builder, cut into shards that any process can produce on its own."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Any, Protocol

import msgspec

from _chartbench.dataset.folder.summary import library_versions
from _chartbench.dataset.images import stored_sample
from _chartbench.dataset.named_sets import named_sets, refuse_other_seed
from _chartbench.dataset.row import Row, Sample, column_names, stored_fields
from _chartbench.dataset.sources import open_truth
from _chartbench.dataset.subset import spread
from _chartbench.dataset.suites import Recipe, Suite, only_suite, suite_of
from _chartbench.dataset.taxonomy import Probe, Split
from _chartbench.dataset.truth import ALL_SPLITS
from _chartbench.errors import InputError, option
from _chartbench.generator.cache import cached_set
from _chartbench.generator.options import changed_options, filter_rows, make_recipe
from _chartbench.generator.samples import check_recipe, make_samples

_MOST_SHARDS = 256
# A reader of the endless stream stays in the first shard it is given, so each DataLoader worker of each
# node needs one of its own. This number divides evenly among up to 8 nodes, and 16, 32, 64 and 128.
_ENDLESS_SHARDS = 13_440
_ENDLESS_SHARD_SIZE = 10**12  # centuries of drawing


class Shard(Protocol):
    def samples(self) -> Iterator[Sample]: ...


class Charts(Protocol):
    @property
    def suite(self) -> Suite: ...

    @property
    def identity(self) -> object:
        """Whatever decides the rows, for a cache key."""

    @property
    def fields(self) -> Sequence[str]: ...

    @property
    def splits(self) -> Sequence[str]: ...

    def shards(self, split: str, size: int | None, *, streaming: bool) -> Sequence[Shard]: ...


@dataclass(frozen=True, slots=True)
class GeneratedCharts:
    recipe: Recipe
    workers: int | None = None  # processes that draw a named set which is not in the cache yet

    def __post_init__(self) -> None:
        check_recipe(self.recipe)

    @property
    def suite(self) -> Suite:
        return suite_of(self.recipe)

    @property
    def identity(self) -> object:
        return self.suite.name, self.suite.version, self.recipe, library_versions(self.suite)

    @property
    def fields(self) -> Sequence[str]:
        probe = self.recipe.probe
        return column_names(self.suite.row, probe=probe is not None, match=probe == Probe.MATCH)

    @property
    def splits(self) -> Sequence[str]:
        return [split.value for split in self.recipe.default_sizes()]

    def shards(self, split: str, size: int | None, *, streaming: bool) -> Sequence[Shard]:
        default = self.recipe.default_sizes()[Split(split)]
        if not streaming and size in (None, default) and self._is_named_set:
            folder = cached_set(self.suite.name, split, workers=self.workers)
            return StoredCharts.open(str(folder), {}).shards(split, None, streaming=False)
        if size is None and streaming and split == Split.TRAIN:
            spans = _cut(_ENDLESS_SHARDS * _ENDLESS_SHARD_SIZE, _ENDLESS_SHARDS)
        else:
            spans = _cut(default if size is None else size, _MOST_SHARDS)
        return [_GeneratedShard(self.recipe, Split(split), span) for span in spans]

    @property
    def _is_named_set(self) -> bool:
        """Whether this is a suite's default build, which the commands keep in the cache of named sets."""
        return self.suite.name in named_sets() and self.recipe == self.suite.recipe()


@dataclass(frozen=True, slots=True)
class StoredCharts:
    suite: Suite
    root: Path
    rows: list[Row]
    balanced: bool = False  # whether fewer charts than all are spread over the strata, or are the first

    @classmethod
    def open(cls, data_dir: str, options: Mapping[str, Any]) -> "StoredCharts":
        source = open_truth(None, data=data_dir, split=ALL_SPLITS)
        suite = only_suite(data_dir, source.rows)
        if options.get("tables") is not None:
            raise InputError(f"{data_dir} is already built, so tables does not apply. Give one of the two.")
        if rows := filter_rows(source.rows, make_recipe(suite.name, **options)):
            return cls(suite, source.root.resolve(), rows)
        raise InputError(f"No chart in {data_dir} passes the filters. Loosen them, or generate new charts.")

    @classmethod
    def named(cls, name: str, options: Mapping[str, Any], *, workers: int | None) -> "StoredCharts":
        """A named subset, such as `mini`. Filters select from it, and other options are refused."""
        suite = named_sets()[name]
        refuse_other_seed(name, options["seed"])
        for changed in changed_options(make_recipe(suite.name, **options)):
            if suite.options[changed].keeps is None:
                raise InputError(
                    f"The set {name} is fixed, so {option(changed)} does not apply. "
                    "For other charts, name a challenge level in place of the set."
                )
        return replace(cls.open(str(cached_set(name, workers=workers)), options), balanced=True)

    @property
    def identity(self) -> object:
        return str(self.root), self.balanced, sha256(msgspec.json.encode(self.rows)).hexdigest()

    @property
    def fields(self) -> Sequence[str]:
        return max(map(stored_fields, self.rows), key=len)

    @property
    def splits(self) -> Sequence[str]:
        return list(dict.fromkeys(row.split_name for row in self.rows))

    def shards(self, split: str, size: int | None, *, streaming: bool) -> Sequence[Shard]:
        rows = [row for row in self.rows if row.split_name == split]
        in_order = spread(rows, len(rows)) if self.balanced else rows
        units = set(list(dict.fromkeys(row.unit_id for row in in_order))[:size])
        rows = [row for row in rows if row.unit_id in units]
        return [
            _StoredShard(self.root, rows[span.start : span.stop]) for span in _cut(len(rows), _MOST_SHARDS)
        ]


@dataclass(frozen=True, slots=True)
class _GeneratedShard:
    recipe: Recipe
    split: Split
    indexes: range

    def samples(self) -> Iterator[Sample]:
        for index in self.indexes:
            yield from make_samples(self.recipe, self.split, index)


@dataclass(frozen=True, slots=True)
class _StoredShard:
    root: Path
    rows: list[Row]

    def samples(self) -> Iterator[Sample]:
        return (stored_sample(self.root, row) for row in self.rows)


def _cut(size: int, most: int) -> list[range]:
    """Consecutive ranges of nearly one length, none of them empty."""
    count = min(size, most)
    edges = [size * number // count for number in range(count)]
    return [range(start, stop) for start, stop in pairwise([*edges, size])]
