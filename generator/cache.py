"""The cache of generated sets. Each is a built folder, made once even if several processes ask at once."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

import msgspec
from huggingface_hub import cached_assets_path

from _chartbench.dataset.folder.layout import SUMMARY, Format
from _chartbench.dataset.folder.summary import Origin, read_summary
from _chartbench.dataset.folder.workspace import check_usable
from _chartbench.dataset.folder.writing import MakeSamples, fill_folder, is_intact
from _chartbench.dataset.named_sets import named_sets
from _chartbench.dataset.row import Row, Sample
from _chartbench.dataset.subset import draw_subset
from _chartbench.dataset.suites import NamedSubset, Recipe, suite_of
from _chartbench.dataset.taxonomy import Split
from _chartbench.dataset.truth import ALL_SPLITS
from _chartbench.errors import InputError, flag, on_command_line
from _chartbench.generator.build import origin_of
from _chartbench.generator.options import SIZE_OPTIONS, one_of
from _chartbench.generator.samples import check_recipe, fingerprint_of, make_rows, make_samples
from _chartbench.io.lock import wait_for_lock
from _chartbench.io.writing import replacing
from _chartbench.progress import notify


def cached_set(name: str, split: str | None = None, *, workers: int | None = None) -> Path:
    """The folder of a named set. For a suite, another split than `test` has the same default size."""
    suite = named_sets()[name]
    recipe, subset = suite.recipe(), suite.subsets.get(name)
    chosen = Split.TEST if split in (None, ALL_SPLITS) else one_of(Split, split, "split")
    if subset is None:
        return cached_build(recipe, chosen, suite.default_size(recipe), workers=workers)
    if chosen is not Split.TEST:
        raise InputError(
            f"The set {name} has only a test split. For {chosen} charts of the same kind, "
            f"use a folder from `chartbench-e build {flag(SIZE_OPTIONS[chosen])} N`."
        )
    origin = _subset_origin(name, recipe, subset)
    folder = _folder_for(origin)
    if not _is_ready(folder, origin):
        indexes = _subset_indexes(recipe, subset)
        _fill(folder, origin, {chosen: len(indexes)}, partial(_samples_at, recipe, indexes), workers)
    return folder


def cached_build(recipe: Recipe, split: Split, count: int, *, workers: int | None = None) -> Path:
    """The folder of a split's first `count` charts."""
    origin = origin_of(recipe, {split: count}, Format.FILES)
    folder = _folder_for(origin)
    if not _is_ready(folder, origin):
        check_recipe(recipe)
        _fill(folder, origin, {split: count}, partial(make_samples, recipe), workers)
    return folder


def cached_chart(recipe: Recipe, split: Split, index: int) -> Path:
    """The folder that holds the images of one chart, at the paths that its row names."""
    key = fingerprint_of(repr((recipe, suite_of(recipe).version, str(split), index)).encode())
    folder = cached_assets_path("chartbench-e", "charts") / key
    rows = make_rows(recipe, split, index)
    if not all((folder / name).is_file() for row in rows for name in row.image_names):
        for sample in make_samples(recipe, split, index):
            for name, content in sample.images.items():
                with replacing(folder / name) as file:
                    file.write(content)
    return folder


def _subset_origin(name: str, recipe: Recipe, subset: NamedSubset) -> Origin:
    whole = origin_of(recipe, {Split.TEST: subset.build_size}, Format.FILES)
    draw = f"chartbench-e subset --index DIR --out DIR/metadata/{name}.jsonl --per-task {subset.per_task}"
    options = whole.options | {"per_task": subset.per_task}
    return replace(whole, name=name, command=f"{whole.command}\n{draw}", options=options)


def _subset_indexes(recipe: Recipe, subset: NamedSubset) -> list[int]:
    """The indexes that `subset` would draw from the whole build, found without generating its charts."""
    outline = resolve_name(subset.outline)
    rows: list[Row] = [outline(recipe, Split.TEST, index) for index in range(subset.build_size)]
    chosen = {row.sample_id for row in draw_subset(rows, subset.per_task).rows}
    return [index for index, row in enumerate(rows) if row.sample_id in chosen]


def _samples_at(recipe: Recipe, indexes: Sequence[int], split: Split, position: int) -> list[Sample]:
    return make_samples(recipe, split, indexes[position])


def _folder_for(origin: Origin) -> Path:
    """Library versions are not in the name, so a run on a cached set still resumes after an upgrade."""
    key = fingerprint_of(msgspec.json.encode((origin.suite, origin.options), order="sorted"))
    return cached_assets_path("chartbench-e", "sets") / f"{origin.name}-{key}"


def _is_ready(folder: Path, origin: Origin) -> bool:
    with suppress(InputError):
        summary = read_summary(folder / SUMMARY)
        return summary.origin == origin and is_intact(folder, summary)
    return False


def _fill(
    folder: Path, origin: Origin, sizes: Mapping[Split, int], make: MakeSamples, workers: int | None
) -> None:
    # A Python caller gets no other processes unasked: they would run a script's top level again.
    workers = workers or (None if on_command_line() else 1)
    with wait_for_lock(folder.with_suffix(".lock")):
        if _is_ready(folder, origin):  # made by the process that held the lock
            return
        try:
            check_usable(folder, origin)
        except InputError:  # damaged, or begun with other library versions
            shutil.rmtree(folder)
        notify(f"Generating the set {origin.name} ({sum(sizes.values()):,} charts), once, in {folder}")
        fill_folder(folder, origin, sizes, make, workers=workers)
