"""One row of the benchmark, the same in `metadata/index.jsonl` and in the `datasets` features."""

from dataclasses import dataclass, fields
from enum import StrEnum, auto

from _chartbench.dataset.geometry import Geometry
from _chartbench.dataset.taxonomy import Split
from _chartbench.metric.matrix import Matrix


class RowTask(StrEnum):
    READ = auto()
    MATCH = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    """A chart's truth and tags. What an imported chart or a user's truth file cannot know is None.

    Tags are plain strings, so that a user's own names slice like those of `taxonomy`.
    """

    sample_id: str
    fingerprint: str | None = None
    task: RowTask = RowTask.READ
    image: str | None = None  # relative to the dataset root
    prompt: str | None = None

    values: Matrix
    series_names: list[str] | None = None
    categories: list[str] | None = None
    labeled: list[list[bool]] | None = None

    title: str | None = None
    unit: str | None = None
    theme_domain: str | None = None
    chart_type: str | None = None
    morphology: str | None = None
    pattern: str | None = None
    pattern_family: str | None = None
    annotation_mode: str | None = None
    difficulty_tier: str | None = None
    axis_scale: str | None = None
    y_axis_truncated: bool | None = None
    event_tags: list[str] | None = None
    perceptual_tags: list[str] | None = None
    semantic_risk_tags: list[str] | None = None
    geometry: Geometry | None = None

    split: str | None = None
    seed: int | None = None
    challenge_level: str | None = None
    generator_version: int | None = None

    # Only in probes.
    probe: str | None = None
    pair_id: str | None = None  # shared by a base chart and its variants
    variant: str | None = None
    text_values: Matrix | None = None  # the table in the prompt, where there is one

    # Only in the `match` task.
    direction: str | None = None
    question: str | None = None  # the part of the prompt that stays when the options are shuffled
    images: list[str] | None = None
    options: list[str] | None = None
    answer: str | None = None

    @property
    def image_names(self) -> list[str]:
        """The path of every image that the row shows, once each."""
        return list(dict.fromkeys(filter(None, [self.image, *(self.images or ())])))

    @property
    def split_name(self) -> str:
        """Charts that name no split are there to be tested on."""
        return str(self.split or Split.TEST)

    @property
    def unit_id(self) -> str:
        """Names what was drawn independently: a chart, or a base chart with its variants."""
        return self.pair_id or self.sample_id


FIELDS = tuple(field.name for field in fields(Row))
CHART_FIELDS = FIELDS[: FIELDS.index("probe")]
PROBE_FIELDS = FIELDS[: FIELDS.index("direction")]


def stored_fields(row: Row) -> tuple[str, ...]:
    """The keys that a file holds for this kind of row: a plain chart, a probe's, or a `match` item."""
    for names in (CHART_FIELDS, PROBE_FIELDS):
        if row.task is RowTask.READ and all(getattr(row, name) is None for name in FIELDS[len(names) :]):
            return names
    return FIELDS


def row_fields(row: Row) -> dict[str, object]:
    return {name: getattr(row, name) for name in stored_fields(row)}


@dataclass(frozen=True, slots=True)
class Sample:
    """A row with the images it names, as encoded bytes by their paths in the row."""

    row: Row
    images: dict[str, bytes]
