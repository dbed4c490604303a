"""A chart's tags and tier, all computed from its spec."""

from bisect import bisect_left

from _chartbench.dataset.taxonomy import AnnotationMode, ChartType, Event, Tier, Trap
from _chartbench.generator.core.charts.catalog import KINDS
from _chartbench.generator.core.recipe import TIERS
from _chartbench.generator.core.sampling.patterns import find_events
from _chartbench.generator.core.spec import AxisMode, ChartSpec

_SIZE_LIMITS = (10, 20)  # the most values that earn 0 points, and 1
_ANNOTATION_POINTS = {AnnotationMode.LABELED: 0, AnnotationMode.PARTIAL: 1, AnnotationMode.UNLABELED: 2}
_TIER_LIMITS = (2, 4, 6)  # the most points in L1, L2 and L3
AXIS_TRAPS = {AxisMode.TRUNCATED: Trap.TRUNCATED_AXIS, AxisMode.LOG: Trap.LOG_SCALE}


def events(spec: ChartSpec) -> list[Event]:
    return find_events(KINDS[spec.chart_type].lead_series(spec))


def traps(spec: ChartSpec) -> list[Trap]:
    return traps_of(spec.chart_type, spec.axis_mode, spec.legend_confusion)


def tier(spec: ChartSpec) -> Tier:
    cells, added_traps = len(spec.numbers), count_added_traps(spec.axis_mode, spec.legend_confusion)
    return tier_of(cells, spec.annotation_mode, len(events(spec)), added_traps, len(spec.perturbations))


def traps_of(chart_type: ChartType, axis_mode: AxisMode, legend_confusion: bool) -> list[Trap]:
    confusion = Trap.LEGEND_CONFUSION if legend_confusion else None
    return [trap for trap in (AXIS_TRAPS.get(axis_mode), confusion, KINDS[chart_type].inherent_trap) if trap]


def count_added_traps(axis_mode: AxisMode, legend_confusion: bool) -> int:
    """The traps that are not inherent in the chart type."""
    return int(axis_mode in AXIS_TRAPS) + int(legend_confusion)


def size_points(cells: int) -> int:
    return bisect_left(_SIZE_LIMITS, cells)


def tier_of(cells: int, mode: AnnotationMode, events: int, added_traps: int, perturbations: int) -> Tier:
    points = size_points(cells) + _ANNOTATION_POINTS[mode] + events + 2 * added_traps + 3 * perturbations
    return TIERS[bisect_left(_TIER_LIMITS, points)]
