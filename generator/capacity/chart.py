"""What a ladder must provide: how its charts are sampled, asked about, drawn and read back."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import ClassVar, Self

import numpy as np
from numpy.random import RandomState
from PIL import Image

from _chartbench.dataset.geometry import Axis, Geometry, Point
from _chartbench.dataset.row import OtherMarks
from _chartbench.dataset.taxonomy import ChartType
from _chartbench.generator.audit.tracks import Pixels
from _chartbench.generator.capacity.axes import Floats, ValueScale, rounded
from _chartbench.generator.capacity.subjects import Style, Subject
from _chartbench.generator.drawing.scene import Box
from _chartbench.metric.matrix import Matrix

Shape = tuple[int, ...]  # the number of marks along each dimension
Index = tuple[int, ...]  # of one mark

ASKED = 8  # values in an answer
_NEARBY = 2  # steps from an asked mark, over all dimensions, within which other marks are recorded


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """The marks that are asked for, and the answer."""

    series_names: list[str]
    categories: list[str]
    values: Matrix
    margins: list[float]  # for each row
    other_marks: list[OtherMarks]
    geometry: Geometry


@dataclass(frozen=True, slots=True, kw_only=True)
class Clues:
    """All that the audit is told: the question and the axes, but no value and no mark's place."""

    shape: Shape
    series_names: Sequence[str]
    categories: Sequence[str]
    plot: Box
    axes: Sequence[Axis]
    background: str
    color: str  # of the marks, where they share one


@dataclass(frozen=True, kw_only=True)
class Chart(ABC):
    """One chart of a ladder, completely described. Drawing it samples nothing new."""

    chart_type: ClassVar[ChartType]
    title_format: ClassVar[str]
    height: ClassVar[int]  # of the image, on every rung
    rungs: ClassVar[tuple[Shape, ...]]  # twelve, from the smallest

    subject: Subject
    style: Style
    scale: ValueScale
    values: Floats  # of every mark

    @classmethod
    def sizes(cls) -> dict[int, Shape]:
        """The rungs, by their number of marks."""
        return {math.prod(shape): shape for shape in cls.rungs}

    @classmethod
    @abstractmethod
    def sample(cls, rng: RandomState, shape: Shape, subject: Subject, style: Style) -> Self: ...

    @property
    def title(self) -> str:
        subject = self.subject
        return self.title_format.format(
            measure=subject.measure.name,
            covariate=subject.covariate.name.lower(),
            item=subject.item.lower(),
            step=subject.step.lower(),
        )

    @abstractmethod
    def question(self) -> Question: ...

    @abstractmethod
    def draw(self) -> Image.Image: ...

    @staticmethod
    @abstractmethod
    def read(pixels: Pixels, clues: Clues) -> Matrix:
        """The audit's answer, from the pixels. None for a mark that it does not find."""


@dataclass(frozen=True, kw_only=True)
class GridChart(Chart):
    """A chart whose marks are named by their numbers along each dimension of `values`."""

    # For each dimension: what one step is called, and the directions in which the index falls and rises.
    dimensions: ClassVar[tuple[tuple[str, str, str], ...]]

    asked: list[Index]

    @classmethod
    def sample(cls, rng: RandomState, shape: Shape, subject: Subject, style: Style) -> Self:
        """As suits bars: from zero, with the shortest still a few pixels high."""
        scale = ValueScale.sample(rng, subject.measure, (0.08, 0.98), zero=True)
        values = scale.values(rng.random_sample(shape))
        return cls(subject=subject, style=style, scale=scale, values=values, asked=sample_asked(rng, shape))

    @abstractmethod
    def name_of(self, index: Index) -> str: ...

    @abstractmethod
    def geometry(self) -> Geometry: ...

    def question(self) -> Question:
        return Question(
            series_names=[self.subject.measure.name],
            categories=[self.name_of(index) for index in self.asked],
            values=[[rounded(self.values[index]) for index in self.asked]],
            margins=[self.scale.margin],
            other_marks=self._other_marks(),
            geometry=self.geometry(),
        )

    def _other_marks(self) -> list[OtherMarks]:
        offsets = product(range(-_NEARBY, _NEARBY + 1), repeat=self.values.ndim)
        others = []
        for offset in sorted(offsets, key=_steps):
            if 0 < _steps(offset) <= _NEARBY:
                values = [self._value_beside(index, offset) for index in self.asked]
                if any(value is not None for value in values):
                    others.append(OtherMarks(self._name_offset(offset), [values]))
        return others

    def _value_beside(self, index: Index, offset: Index) -> float | None:
        moved = tuple(place + step for place, step in zip(index, offset, strict=True))
        is_inside = all(0 <= place < count for place, count in zip(moved, self.values.shape, strict=True))
        return rounded(self.values[moved]) if is_inside else None

    def _name_offset(self, offset: Index) -> str:
        return ", ".join(
            f"{abs(step)} {noun}{'s' * (abs(step) > 1)} {falling if step < 0 else rising}"
            for step, (noun, falling, rising) in zip(offset, self.dimensions, strict=True)
            if step
        )


def _steps(offset: Index) -> int:
    return sum(map(abs, offset))


def sample_asked(rng: RandomState, shape: Shape) -> list[Index]:
    """Different marks, all equally likely, in the order of their numbers."""
    chosen = np.sort(rng.permutation(math.prod(shape))[:ASKED])
    return [tuple(map(int, np.unravel_index(flat, shape))) for flat in chosen]


def make_geometry(
    plot: Box,
    axes: Sequence[Axis],
    anchors: Sequence[Point],
    *,
    color: str,
    background: str,
    mark_size: float,
    slots: Sequence[Point] | None = None,
    steps: float | None = None,
) -> Geometry:
    """A row for each axis. `steps` is the number of steps that an axis resolves, if not its pixels."""

    def each_row(points: Sequence[Point]) -> list[list[Point]]:
        return [[(round(float(x), 2), round(float(y), 2)) for x, y in points] for _ in axes]

    def resolution(axis: Axis) -> float:
        return rounded((axis.high - axis.low) / (steps or math.dist(axis.point_low, axis.point_high)))

    return Geometry(
        anchors=each_row(anchors),
        resolution=[[resolution(axis)] * len(anchors) for axis in axes],
        colors=[color] * len(axes),
        axes=list(axes),
        axis_of=list(range(len(axes))),
        plot=(float(plot.left), float(plot.top), float(plot.right), float(plot.bottom)),
        background=background,
        slots=None if slots is None else each_row(slots),
        mark_size=float(mark_size),
    )
