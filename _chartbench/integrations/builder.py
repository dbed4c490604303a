"""The `datasets` builder. `chartbench_e` exports it, and imports it only when it is asked for."""

from collections.abc import Iterator, Sequence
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
from _chartbench.dataset.row import FIELDS, Sample
from _chartbench.dataset.taxonomy import ChallengeLevel, Split, TaskMode
from _chartbench.errors import InputError
from _chartbench.generator.build_options import SIZE_OPTIONS, Names, make_recipe
from _chartbench.generator.recipe import GENERATOR_VERSION, Recipe
from _chartbench.integrations.shards import Charts, GeneratedCharts, Shard, StoredCharts
from _chartbench.integrations.trl import as_chat, chat_features

_VERSION = datasets.Version(f"{GENERATOR_VERSION}.0.0")
_ROWS_PER_BATCH = 100  # held in memory with their images


@dataclass
class ChartBenchEConfig(datasets.BuilderConfig):
    """The name is the challenge level. `chartbench_e.load` describes the options."""

    name: str = ChallengeLevel.STANDARD.value
    version: Any = field(default_factory=lambda: _VERSION)
    data_dir: str | PathLike[str] | None = None
    seed: int = Recipe().seed
    task_mode: str = TaskMode.BENCHMARK.value
    chart_types: Names = None
    tiers: Names = None
    annotation_modes: Names = None
    require_tag: str | None = None
    probe: str | None = None
    chat: bool = False
    splits: Sequence[str] | None = None  # the only ones to prepare
    num_samples: int | None = None  # of each split that has no size of its own below
    total_samples: int | None = None
    validation_samples: int | None = None
    train_samples: int | None = None

    def __setattr__(self, name: str, value: object) -> None:
        """`datasets` makes a config by setting options on a copy of another, whose charts must not stay."""
        self.__dict__.pop("charts", None)
        super().__setattr__(name, value)

    @cached_property
    def charts(self) -> Charts:
        recipe = make_recipe(
            seed=self.seed,
            challenge_level=self.name,
            task_mode=self.task_mode,
            chart_types=self.chart_types,
            tiers=self.tiers,
            annotation_modes=self.annotation_modes,
            require_tag=self.require_tag,
            probe=self.probe,
        )
        if self.data_dir is None:
            return GeneratedCharts(recipe)
        return StoredCharts.open(fspath(self.data_dir), recipe)

    def sizes(self) -> dict[str, int | None]:
        """The charts asked of each split to prepare; None where their number is left open."""
        present = self.charts.splits
        if unknown := [split for split in self.splits or () if split not in present]:
            raise InputError(f"There is no split {unknown[0]!r}. Give one of: {', '.join(present)}.")
        sizes = {split: self._size(split) for split in self.splits or present}
        if not (sizes := {split: size for split, size in sizes.items() if size != 0}):
            raise InputError("No split has any charts. Give num_samples of 1 or more.")
        return sizes

    def _size(self, split: str) -> int | None:
        own = getattr(self, SIZE_OPTIONS[Split(split)]) if split in SIZE_OPTIONS else None
        size = self.num_samples if own is None else own
        if size is not None and (not isinstance(size, Integral) or int(size) < 0):
            raise InputError(f"The number of samples is {size!r}. Give a whole number, 1 or more.")
        return None if size is None else int(size)

    def create_config_id(self, config_kwargs: dict[str, Any], custom_features: Any = None) -> str:
        """The default key holds the options as typed, and would outlive a change to what they name."""
        key = msgspec.json.encode((self.charts.identity, self.charts.fields, self.sizes(), self.chat))
        return str(super().create_config_id({"key": sha256(key).hexdigest()[:24]}, custom_features))


class ChartBenchE(datasets.GeneratorBasedBuilder):
    """Generates charts, or given `data_dir` loads a built folder. Its configs are the challenge levels."""

    VERSION = _VERSION
    BUILDER_CONFIG_CLASS = ChartBenchEConfig
    BUILDER_CONFIGS: ClassVar = [ChartBenchEConfig(level.value) for level in ChallengeLevel]
    DEFAULT_CONFIG_NAME = ChallengeLevel.STANDARD.value
    DEFAULT_WRITER_BATCH_SIZE = _ROWS_PER_BATCH

    def __init__(self, *arguments: Any, dataset_name: str = "chartbench_e", **options: Any) -> None:
        super().__init__(*arguments, dataset_name=dataset_name, **options)

    def _info(self) -> Any:
        fields = self.config.charts.fields
        features = datasets.Features.from_arrow_schema(arrow_schema(fields))
        if self.config.chat:
            if fields == FIELDS:
                raise InputError("chat=True needs charts to read, and these are `match` items. Leave it out.")
            features = datasets.Features({**features, **chat_features()})
        return datasets.DatasetInfo(
            description="Charts with the numbers that they show.",
            features=features,
            license="Apache-2.0" if self.config.data_dir is None else "",
            version=_VERSION,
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
