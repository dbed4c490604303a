"""A chart, completely described. Sampling a spec draws nothing, and rendering it samples nothing new.

Axes, layout, labels and tags are all derived from it, so a twin is the spec with one field replaced.
The fingerprint covers the names and order of the fields here, in `Style` and in `Subject`: change none.
"""

import hashlib
from dataclasses import dataclass
from enum import StrEnum, auto

import msgspec

from _chartbench.dataset.taxonomy import AnnotationMode, ChartType, Pattern, Perturbation
from _chartbench.generator.core.sampling.styles import Style
from _chartbench.generator.core.sampling.themes import Subject

Values = tuple[tuple[float, ...], ...]


class AxisMode(StrEnum):
    ZERO = auto()  # linear, and includes zero
    TRUNCATED = auto()
    LOG = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class ChartSpec:
    chart_type: ChartType
    pattern: Pattern
    subject: Subject
    values: Values
    annotation_mode: AnnotationMode
    axis_mode: AxisMode
    legend_confusion: bool
    perturbations: tuple[Perturbation, ...]
    style: Style
    seed: int  # places the noise, the patches and a partly labelled chart's labels

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.values), len(self.values[0])

    @property
    def numbers(self) -> list[float]:
        return [value for row in self.values for value in row]

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(msgspec.json.encode(self))


def fingerprint_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
