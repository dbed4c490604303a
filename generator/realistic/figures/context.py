"""What a figure type is given, and what it is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from _chartbench.dataset.taxonomy import AxisCare
from _chartbench.generator.realistic.figure import Figure
from _chartbench.generator.realistic.styles.catalog import Family
from _chartbench.generator.realistic.styles.styling import Styling
from _chartbench.generator.realistic.subjects.business import Table, TableSampler
from _chartbench.generator.realistic.subjects.locale import Locale


@dataclass(frozen=True, slots=True, kw_only=True)
class Context:
    """Neither the draws from `rng` nor a refusal may depend on `styling` or `locale`.

    That keeps the values and the axis limits the same in every renderer, language and medium.
    """

    rng: Random
    styling: Styling
    locale: Locale
    care: AxisCare | None  # of the main value axis
    width: int  # of the plot
    height: int

    @property
    def tables(self) -> TableSampler:
        return TableSampler(self.rng, self.locale, self.care)


@dataclass(frozen=True, slots=True, kw_only=True)
class FigureType(ABC):
    """Making a figure raises UnfairError if its data turn out unreadable, and the sampler tries again."""

    cares: tuple[AxisCare, ...] = ()  # that its value axis can need
    has_thumbnail: bool = True

    @property
    def family(self) -> Family:
        return Family.BUSINESS if isinstance(self, BusinessFigure) else Family.SCIENTIFIC

    @abstractmethod
    def make(self, context: Context) -> Figure: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class BusinessFigure(FigureType):
    """Shows a whole table, and asks for all of it."""

    sample: Callable[[Context], Table]
    plot: Callable[[Table, Context], Figure]

    def make(self, context: Context) -> Figure:
        return self.plot(self.sample(context), context)


@dataclass(frozen=True, slots=True, kw_only=True)
class ScientificFigure(FigureType):
    """Samples its own data, and asks for some of its marks."""

    plot: Callable[[Context], Figure]

    def make(self, context: Context) -> Figure:
        return self.plot(context)
