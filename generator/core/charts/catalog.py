"""The table of chart types: how each is drawn, how large it gets, and which factors apply to it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto

from _chartbench.dataset.taxonomy import ChartType, Morphology, Pattern, Trap
from _chartbench.generator.core.charts import bars, distribution, grid, lines, radial, stacks
from _chartbench.generator.core.sampling import values
from _chartbench.generator.core.sampling.patterns import RULES
from _chartbench.generator.core.sampling.themes import Framing, MeasureKind
from _chartbench.generator.core.spec import AxisMode, ChartSpec
from _chartbench.generator.drawing.scene import Drawing


class Categories(Enum):
    """What a chart type's columns may be."""

    TIMES = auto()
    NAMES = auto()
    EITHER = auto()


_MEDIAN_ROW = 2
_ANY_PATTERN = frozenset(RULES)
_GENTLE = frozenset(pattern for pattern, rule in RULES.items() if not rule.steep)
_SIGNED = frozenset(pattern for pattern, rule in RULES.items() if rule.can_cross_zero)
_FROM_ZERO = (AxisMode.ZERO,)
_LINEAR = (AxisMode.ZERO, AxisMode.TRUNCATED)
_AMOUNTS = (MeasureKind.AMOUNT,)
_POSITIVE = (MeasureKind.AMOUNT, MeasureKind.RATE)


@dataclass(frozen=True, slots=True)
class Kind:
    """The defaults suit a chart of one series on a straight value axis."""

    draw: Callable[[ChartSpec], Drawing]
    morphology: Morphology
    rows: tuple[int, int] = (1, 1)  # the least and the most
    columns: tuple[int, int] = (4, 12)
    most_cells: int = 48
    most_labeled: int = 24  # cells of a chart that has any labels
    categories: Categories = Categories.EITHER
    axis_modes: tuple[AxisMode, ...] = tuple(AxisMode)
    patterns: frozenset[Pattern] = _ANY_PATTERN
    measures: tuple[MeasureKind, ...] = tuple(MeasureKind)
    framing: Framing = Framing.SERIES
    sample_values: values.ValueSampler = values.side_by_side
    inherent_trap: Trap | None = None

    @property
    def can_be_negative(self) -> bool:
        return MeasureKind.CHANGE in self.measures

    def lead_series(self, spec: ChartSpec) -> tuple[float, ...]:
        """The row that the pattern and event tags describe."""
        return spec.values[_MEDIAN_ROW if self.framing is Framing.STATISTICS else 0]

    def has_series_legend(self, rows: int) -> bool:
        """Whether only a legend tells the marks apart, which `legend_confusion` requires."""
        keyed = self.framing is Framing.SERIES and rows > 1 and self.morphology is not Morphology.GRID
        return keyed or self.framing is Framing.SHARES


_LINE = Kind(lines.line, Morphology.LINE, columns=(4, 14), categories=Categories.TIMES)
_STACK = Kind(
    stacks.upright_stacks,
    Morphology.STACKED,
    rows=(2, 4),
    columns=(3, 10),
    axis_modes=_FROM_ZERO,
    patterns=_GENTLE | {Pattern.SPIKE, Pattern.DIP},
    measures=_AMOUNTS,
    sample_values=values.stacked,
    inherent_trap=Trap.COMPOSITIONAL_REASONING,
)

KINDS = {
    ChartType.LINE: _LINE,
    ChartType.MULTI_LINE: replace(_LINE, rows=(2, 4), columns=(4, 12)),
    ChartType.STEP: replace(_LINE, draw=lines.step),
    ChartType.AREA: replace(_LINE, draw=lines.area, axis_modes=_LINEAR),
    ChartType.SCATTER: Kind(lines.scatter, Morphology.LINE, rows=(1, 3)),
    ChartType.BAR_V: Kind(bars.upright_bars, Morphology.BAR_V),
    ChartType.GROUPED_BAR_V: Kind(
        bars.upright_bars, Morphology.BAR_V, rows=(2, 4), columns=(3, 10), most_cells=32, most_labeled=14
    ),
    ChartType.WATERFALL: Kind(
        bars.waterfall,
        Morphology.BAR_V,
        columns=(4, 11),
        axis_modes=_FROM_ZERO,
        patterns=_SIGNED,
        measures=(MeasureKind.CHANGE,),
        sample_values=values.signed_steps,
        inherent_trap=Trap.COMPOSITIONAL_REASONING,
    ),
    ChartType.COMBO: Kind(
        bars.combo,
        Morphology.BAR_V,
        rows=(2, 2),
        most_labeled=16,
        categories=Categories.TIMES,
        axis_modes=_LINEAR,
        measures=_AMOUNTS,
        framing=Framing.TWO_MEASURES,
        sample_values=values.on_two_axes,
        inherent_trap=Trap.DUAL_AXIS,
    ),
    ChartType.BAR_H: Kind(bars.sideways_bars, Morphology.BAR_H),
    ChartType.GROUPED_BAR_H: Kind(
        bars.sideways_bars, Morphology.BAR_H, rows=(2, 4), columns=(3, 8), most_cells=24, most_labeled=16
    ),
    ChartType.STACKED_BAR_V: _STACK,
    ChartType.STACKED_BAR_H: replace(_STACK, draw=stacks.sideways_stacks),
    ChartType.STACKED_AREA: replace(
        _STACK, draw=stacks.stacked_area, columns=(4, 12), categories=Categories.TIMES
    ),
    ChartType.PIE: Kind(
        radial.pie,
        Morphology.RADIAL,
        columns=(4, 7),
        categories=Categories.NAMES,
        axis_modes=_FROM_ZERO,
        measures=_AMOUNTS,
        framing=Framing.SHARES,
        sample_values=values.shares,
    ),
    ChartType.RADAR: Kind(
        radial.radar,
        Morphology.RADIAL,
        rows=(1, 3),
        columns=(5, 8),
        most_labeled=14,
        categories=Categories.NAMES,
        axis_modes=_FROM_ZERO,
        patterns=_ANY_PATTERN - {Pattern.LONG_TAIL},
        measures=_POSITIVE,
    ),
    ChartType.HEATMAP: Kind(
        grid.heatmap,
        Morphology.GRID,
        rows=(3, 6),
        columns=(3, 10),
        most_labeled=40,
        axis_modes=_LINEAR,
        patterns=_GENTLE,
        measures=_POSITIVE,
    ),
    ChartType.BOX: Kind(
        distribution.box_plot,
        Morphology.DISTRIBUTION,
        rows=(5, 5),
        columns=(3, 8),
        most_labeled=30,
        axis_modes=_LINEAR,
        patterns=_GENTLE,
        measures=(MeasureKind.RATE,),
        framing=Framing.STATISTICS,
        sample_values=values.five_statistics,
    ),
}
