"""A chart, completely described. Sampling a spec draws nothing, and rendering it samples nothing new.

Axes, layout, labels and tags are all derived from it, so a paired variant is the spec with one field
replaced.
"""

from dataclasses import dataclass
from enum import StrEnum, auto

import msgspec

from _chartbench.dataset.taxonomy import AnnotationMode, ChartType, Pattern, Perturbation
from _chartbench.generator.core.sampling.styles import Backdrop, Style
from _chartbench.generator.core.sampling.themes import Quantity, Subject
from _chartbench.generator.drawing.fonts import Font
from _chartbench.generator.samples import fingerprint_of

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
        return fingerprint_of(msgspec.json.encode(_fingerprinted(self)))


# The fields that version 1 hashes, in order. A field that is added later changes no fingerprint.
_FINGERPRINT_FIELDS: dict[type, str] = {
    ChartSpec: "chart_type pattern subject values annotation_mode axis_mode legend_confusion perturbations "
    "style seed",
    Subject: "domain title quantities series_names categories category_title",
    Quantity: "name unit peak whole signed",
    Style: "width height backdrop palette ramp font type_size grid legend_place number_format unit_signs "
    "centred_title category_title boxed marker bar_share headroom severity",
    Backdrop: "canvas plot ink grid patch",
    Font: "regular bold breadth monospace",
}


def _fingerprinted(value: object) -> object:
    if names := _FINGERPRINT_FIELDS.get(type(value)):
        return {name: _fingerprinted(getattr(value, name)) for name in names.split()}
    return list(map(_fingerprinted, value)) if isinstance(value, tuple) else value
