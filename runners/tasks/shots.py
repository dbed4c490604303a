"""Chooses the solved charts that precede a chart under test: the first of its type in the train split."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from _chartbench.dataset.named_sets import is_named_set
from _chartbench.dataset.row import Row, RowTask
from _chartbench.dataset.sources import open_truth
from _chartbench.dataset.suites import find_suite, suite_of
from _chartbench.dataset.taxonomy import Split
from _chartbench.dataset.truth import NoSuchSplitError
from _chartbench.errors import InputError, option
from _chartbench.runners.tasks.options import TaskOptions

CanAsk = Callable[[Row], bool]  # whether the prompt mode applies to a chart

_CHARTS_SEARCHED_PER_SHOT = 100  # a suite cycles through its types in fewer
_BEYOND_ANY_BUILD = 10**9  # where the search starts if train charts are under test themselves


@dataclass(frozen=True, slots=True, eq=False)
class Shot:
    row: Row
    root: Path  # what its image path is relative to


class _Kind(NamedTuple):
    """What the charts that get the same examples have in common."""

    suite: str
    type: str | None  # the suite's first stratum, such as the chart type or the ladder
    seed: int | None  # None unless our generator made the chart
    challenge_level: str | None


def choose_shots(
    rows: Sequence[Row], options: TaskOptions, count: int, *, can_ask: CanAsk
) -> dict[str, list[Shot]]:
    """By sample id. The set's own train split comes first, and then the generator's, with the set's seed."""
    train = _TrainSplit(rows, options, count, can_ask)
    shots = {kind: train.shots(kind) for kind in dict.fromkeys(map(_kind, rows))}
    return {row.sample_id: shots[_kind(row)] for row in rows}


class _TrainSplit:
    def __init__(self, under_test: Sequence[Row], options: TaskOptions, count: int, can_ask: CanAsk) -> None:
        from _chartbench.generator.samples import make_rows

        self._count = count
        self._can_ask = can_ask
        self._answers = {str(row.values) for row in under_test}  # also finds a copy under another id
        self._is_tested = any(row.split_name == Split.TRAIN for row in under_test)
        self._stored = [] if self._is_tested else _stored_shots(options)
        self._make_rows = cache(make_rows)  # every type is looked for among the same charts

    def shots(self, kind: _Kind) -> list[Shot]:
        stored = [shot for shot in self._stored if self._fits(shot.row, kind)][: self._count]
        shown = [shot.row.values for shot in stored]
        generated = (shot for shot in self._generated(kind) if shot.row.values not in shown)
        shots = list(islice(chain(stored, generated), self._count))
        if len(shots) < self._count:
            of_type = f" of the type {kind.type}" if kind.type else ""
            raise InputError(
                f"{option('shots', self._count)} needs that many solved charts{of_type}, and the train split "
                f'has {len(shots)} that are not under test. Add charts with "split": "train" to the set, '
                f"or lower {option('shots')}."
            )
        return shots

    def _fits(self, row: Row, kind: _Kind) -> bool:
        is_plain = row.task is RowTask.READ and bool(row.image) and row.variant in (None, "base")
        is_alike = (row.suite, _kind(row).type) == (kind.suite, kind.type)
        return is_plain and is_alike and self._can_ask(row) and str(row.values) not in self._answers

    def _generated(self, kind: _Kind) -> Iterator[Shot]:
        from _chartbench.generator.cache import cached_chart
        from _chartbench.generator.options import make_recipe
        from _chartbench.generator.samples import check_recipe

        if kind.seed is None:
            return
        has_levels = "challenge_level" in find_suite(kind.suite).options
        recipe = make_recipe(
            kind.suite, seed=kind.seed, challenge_level=kind.challenge_level if has_levels else None
        )
        check_recipe(recipe)
        start = _BEYOND_ANY_BUILD if self._is_tested else 0
        for index in range(start, start + _CHARTS_SEARCHED_PER_SHOT * self._count):
            for row in self._make_rows(recipe, Split.TRAIN, index):
                if self._fits(row, kind):
                    yield Shot(row, cached_chart(recipe, Split.TRAIN, index))


def _kind(row: Row) -> _Kind:
    seed = row.seed if row.generator_version else None
    return _Kind(row.suite, getattr(row, suite_of(row).strata[0]), seed, row.challenge_level)


def _stored_shots(options: TaskOptions) -> list[Shot]:
    """The train split of the set that supplies the images. A named set holds one split only."""
    if options.data and is_named_set(options.data):
        return []
    index = None if options.data else Path(str(options.truth_index))
    # The root of a Parquet set was resolved for the split under test, so it would lack these images.
    is_index = index is not None and index.is_file() and index.suffix != ".parquet"
    root = Path(options.dataset_root) if is_index and options.dataset_root else None
    try:
        source = open_truth(index, root, options.data, Split.TRAIN)
    except NoSuchSplitError:
        return []
    return [Shot(row, source.root) for row in source.rows]
