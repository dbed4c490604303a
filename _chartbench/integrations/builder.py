"""The `datasets` builder. `chartbench_e` exports it, and imports it only when it is asked for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from itertools import chain
from numbers import Integral
from os import PathLike, fspath
from typing import Any, ClassVar

import datasets
import msgspec

from _chartbench.dataset.folder.schema import arrow_schema, as_example
from _chartbench.dataset.named_sets import is_named_set, named_sets
from _chartbench.dataset.row import CORE, Sample
from _chartbench.dataset.suites import DEFAULT_SEED, SUITES, all_suites, find_suite
from _chartbench.dataset.taxonomy import ChallengeLevel, Split, TaskMode
from _chartbench.errors import InputError
from _chartbench.generator.options import SIZE_OPTIONS, Names, make_recipe
from _chartbench.integrations.shards import Charts, GeneratedCharts, Shard, StoredCharts
from _chartbench.integrations.trl import as_chat, chat_features

_ROWS_PER_BATCH = 100  # held in memory with their images


@dataclass
class ChartBenchEConfig(datasets.BuilderConfig):
    """`chartbench_e.load` describes the name and the options."""

    name: str = ChallengeLevel.STANDARD.value
    version: Any = field(default_factory=lambda: _version_of(CORE))
    data_dir: str | PathLike[str] | None = None
    seed: int = DEFAULT_SEED
    task_mode: str = TaskMode.BENCHMARK.value
    chart_types: Names = None
    tiers: Names = None
    annotation_modes: Names = None
    require_tag: str | None = None
    probe: str | None = None
    suite_options: Mapping[str, Any] | None = None  # those that have no field above
    chat: bool = False
    splits: Sequence[str] | None = None  # the only ones to prepare
    num_samples: int | None = None  # of each split that has no size of its own below
    total_samples: int | None = None
    validation_samples: int | None = None
    train_samples: int | None = None
    workers: int | None = None  # processes that draw a named set which is not in the cache yet

    def __setattr__(self, name: str, value: object) -> None:
        """`datasets` makes a config by copying another and setting options, so drop the cached charts."""
        self.__dict__.pop("charts", None)
        super().__setattr__(name, value)

    @cached_property
    def charts(self) -> Charts:
        options: dict[str, Any] = {
            "seed": self.seed,
            "task_mode": None if self.task_mode == TaskMode.BENCHMARK else self.task_mode,
            "chart_types": self.chart_types,
            "tiers": self.tiers,
            "annotation_modes": self.annotation_modes,
            "require_tag": self.require_tag,
            "probe": self.probe,
            **(self.suite_options or {}),
        }
        if self.data_dir is not None:
            return StoredCharts.open(fspath(self.data_dir), options)
        if self.name in named_sets() and not is_named_set(self.name):
            return StoredCharts.open(self.name, options)  # a path of that name exists
        if self.name in named_sets().keys() - SUITES.keys():
            self._check_splits([Split.TEST])  # before the set is generated
            return StoredCharts.named(self.name, options, workers=self.workers)
        if self.name in SUITES:
            return GeneratedCharts(make_recipe(self.name, **options), self.workers)
        options.setdefault("challenge_level", self.name)
        return GeneratedCharts(make_recipe(CORE, **options))

    def sizes(self) -> dict[str, int | None]:
        """The charts asked of each split to prepare; None where their number is left open."""
        if isinstance(self.charts, GeneratedCharts):
            self.charts.recipe.check_splits(self.splits or ())
        present = self.charts.splits
        self._check_splits(present)
        sizes = {split: self._size(split) for split in self.splits or present}
        if not (sizes := {split: size for split, size in sizes.items() if size != 0}):
            raise InputError("No split has any charts. Give num_samples of 1 or more.")
        return sizes

    def _check_splits(self, present: Sequence[str]) -> None:
        if unknown := [split for split in self.splits or () if split not in present]:
            raise InputError(f"There is no split {unknown[0]!r}. Give one of: {', '.join(present)}.")

    def _size(self, split: str) -> int | None:
        own = getattr(self, SIZE_OPTIONS[Split(split)]) if split in SIZE_OPTIONS else None
        size = self.num_samples if own is None else own
        if size is not None and (not isinstance(size, Integral) or int(size) < 0):
            raise InputError(f"The number of samples is {size!r}. Give a whole number, 1 or more.")
        return None if size is None else int(size)

    def create_config_id(self, config_kwargs: dict[str, Any], custom_features: Any = None) -> str:
        """The cache key. The default one holds the options as typed, so it would miss a changed folder."""
        key = msgspec.json.encode((self.charts.identity, self.charts.fields, self.sizes(), self.chat))
        return str(super().create_config_id({"key": sha256(key).hexdigest()[:24]}, custom_features))


def builder_configs() -> list[ChartBenchEConfig]:
    levels = [ChartBenchEConfig(level.value) for level in ChallengeLevel]
    return levels + [ChartBenchEConfig(name, _version_of(suite.name)) for name, suite in named_sets().items()]


def _version_of(suite: str) -> Any:
    return datasets.Version(f"{find_suite(suite).version}.0.0")


class ChartBenchE(datasets.GeneratorBasedBuilder):
    """Generates charts, or given `data_dir` loads a built folder. Its configs are the names of `load`."""

    VERSION = _version_of(CORE)
    BUILDER_CONFIG_CLASS = ChartBenchEConfig
    BUILDER_CONFIGS: ClassVar = builder_configs()
    DEFAULT_CONFIG_NAME = ChallengeLevel.STANDARD.value
    DEFAULT_WRITER_BATCH_SIZE = _ROWS_PER_BATCH

    def __init__(self, *arguments: Any, dataset_name: str = "chartbench_e", **options: Any) -> None:
        if isinstance(name := options.get("config_name"), str) and name not in self.builder_configs:
            raise InputError(
                f"There is no set or challenge level {name!r}. "
                f"Give one of: {', '.join(self.builder_configs)}. A built folder goes in `data_dir`."
            )
        # `datasets` refuses a keyword that the config has no field for.
        names = {
            name for suite in all_suites() for name in suite.options if not hasattr(ChartBenchEConfig, name)
        }
        if given := {name: options.pop(name) for name in sorted(names & options.keys())}:
            options["suite_options"] = {**(options.get("suite_options") or {}), **given}
        super().__init__(*arguments, dataset_name=dataset_name, **options)

    def _info(self) -> Any:
        charts = self.config.charts
        features = datasets.Features.from_arrow_schema(arrow_schema(charts.suite, charts.fields))
        if self.config.chat:
            if "answer" in charts.fields:
                raise InputError("chat=True needs charts to read, and these are `match` items. Leave it out.")
            features = datasets.Features({**features, **chat_features()})
        return datasets.DatasetInfo(
            description="Charts with the numbers that they show.",
            features=features,
            license=""
            if self.config.data_dir or (self.config.suite_options or {}).get("tables")
            else "Apache-2.0",
            version=_version_of(charts.suite.name),
        )

    def _split_generators(self, dl_manager: Any) -> list[Any]:
        streaming = isinstance(dl_manager, datasets.StreamingDownloadManager)
        return [
            datasets.SplitGenerator(
                split, {"shards": self.config.charts.shards(split, size, streaming=streaming)}
            )
            for split, size in self.config.sizes().items()
        ]

    def _generate_examples(self, shards: list[Shard]) -> Iterator[tuple[str, dict[str, Any]]]:
        fields = self.config.charts.fields
        for sample in chain.from_iterable(shard.samples() for shard in shards):
            example = dict.fromkeys(fields) | _without_paths(sample)
            yield sample.row.sample_id, example | as_chat(example) if self.config.chat else example


def _without_paths(sample: Sample) -> dict[str, Any]:
    """Given a path, `datasets` would prefer any file of that name under the working folder to our bytes."""
    example = as_example(sample)
    for image in filter(None, [example["image"], *(example.get("images") or ())]):
        image["path"] = None
    return example
