"""One row of the benchmark, the same in `metadata/index.jsonl` and in the `datasets` features."""

from dataclasses import dataclass, field, fields
from enum import StrEnum, auto
from functools import cache
from typing import cast

from _chartbench.dataset.geometry import Geometry
from _chartbench.dataset.taxonomy import Split
from _chartbench.metric.matrix import Matrix

CORE = "core"  # the default suite


class RowTask(StrEnum):
    READ = auto()
    MATCH = auto()


@dataclass(frozen=True, slots=True)
class OtherMarks:
    """The answer of a reader who takes the same wrong offset, or the same wrong line, for every cell."""

    name: str  # such as "1 column right"
    values: Matrix  # None where there is no such mark


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    """A chart's truth and tags. What an imported chart or a user's truth file cannot know is None.

    Tags are plain strings, so that a user's own names slice like those of `taxonomy`. Add no field for
    one suite's sake: its `SuiteRow` does that, and the same key in a user's own file is then ignored.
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
    def suite(self) -> str:
        return CORE

    @property
    def margins(self) -> list[list[float]] | None:
        """None where a cell is judged by a relative tolerance."""
        return None

    @property
    def image_names(self) -> list[str]:
        """The path of every image that the row shows, once each."""
        return list(dict.fromkeys(filter(None, [self.image, *(self.images or ())])))

    @property
    def split_name(self) -> str:
        """A chart that names no split is in the test split."""
        return str(self.split or Split.TEST)

    @property
    def unit_id(self) -> str:
        """The unit of sampling: a chart, or a base chart with its variants."""
        return self.pair_id or self.sample_id

    @property
    def cluster_id(self) -> str:
        """Shared by charts whose scores are not independent. An interval counts them as one."""
        return self.unit_id


@dataclass(frozen=True, slots=True, kw_only=True)
class SuiteRow(Row):
    """A row of a suite other than `core`. Its subclass names the suite, and adds the suite's own columns."""

    suite: str = field()  # `field()` overrides the property, and has no default
    margins: list[list[float]] = field()  # [row][column]: the largest error that counts as right


@dataclass(frozen=True, slots=True)
class UserTag:
    name: str
    value: str


@dataclass(frozen=True, slots=True, kw_only=True)
class TaggedRow(Row):
    """An imported chart with the user's own tags. Each tag's name is a dimension of the slices."""

    user_tags: list[UserTag]  # not a dict, for which `datasets` has no feature


_FIELDS = tuple(each.name for each in fields(Row))
_PROBE_START, _MATCH_START = _FIELDS.index("probe"), _FIELDS.index("direction")


def column_names(row_type: type[Row], *, probe: bool = True, match: bool = True) -> tuple[str, ...]:
    """The columns of a set of such rows. Those of probes and of `match` items can be left out."""
    common = _FIELDS[: None if match else _MATCH_START if probe else _PROBE_START]
    return common + _suite_columns(cast(type, row_type))


@cache
def _suite_columns(row_type: type) -> tuple[str, ...]:
    return "suite", *(each.name for each in fields(row_type) if each.name not in (*_FIELDS, "suite"))


def stored_fields(row: Row) -> tuple[str, ...]:
    """The keys that a file holds for this kind of row: a plain chart, a probe's, or a `match` item."""
    probe = _has_any(row, _FIELDS[_PROBE_START:_MATCH_START])
    match = row.task is not RowTask.READ or _has_any(row, _FIELDS[_MATCH_START:])
    return column_names(type(row), probe=probe, match=match)


def _has_any(row: Row, names: tuple[str, ...]) -> bool:
    return any(getattr(row, name) is not None for name in names)


def row_fields(row: Row) -> dict[str, object]:
    return {name: getattr(row, name) for name in stored_fields(row)}


@dataclass(frozen=True, slots=True)
class Sample:
    """A row with the images it names, as encoded bytes by their paths in the row."""

    row: Row
    images: dict[str, bytes]
