"""The options of `core`, and the names that its version 1 draws from.

The names are listed here, and not taken from the enums, because core's random streams hash them and
cycle through them. Other suites may add to the enums; these lists must never change.
"""

from dataclasses import dataclass

from _chartbench.dataset.row import CORE
from _chartbench.dataset.suites import Recipe
from _chartbench.dataset.taxonomy import (
    AnnotationMode,
    ChallengeLevel,
    ChartType,
    Direction,
    Event,
    Perturbation,
    Probe,
    TaskMode,
    Tier,
    Trap,
    Version,
)
from _chartbench.errors import InputError, option

VERSION = 1

CHART_TYPES = tuple(
    ChartType(name)
    for name in (
        *("line", "multi_line", "step", "area", "scatter", "bar_v", "grouped_bar_v", "waterfall", "combo"),
        *("bar_h", "grouped_bar_h", "stacked_bar_v", "stacked_bar_h", "stacked_area", "pie", "radar"),
        *("heatmap", "box"),
    )
)
TIERS = (Tier.L1, Tier.L2, Tier.L3, Tier.L4)
ANNOTATION_MODES = (AnnotationMode.LABELED, AnnotationMode.PARTIAL, AnnotationMode.UNLABELED)
PERTURBATIONS = (Perturbation.NOISE, Perturbation.BLUR, Perturbation.JPEG, Perturbation.OCCLUSION)
TAGS = (
    *(Event.OUTLIER_SPIKE, Event.NEAR_TIE, Event.REGIME_SHIFT),
    *PERTURBATIONS,
    *(Trap.TRUNCATED_AXIS, Trap.LOG_SCALE, Trap.LEGEND_CONFUSION),
    *(Trap.DUAL_AXIS, Trap.COMPOSITIONAL_REASONING),
)
PROBES = (Probe.PAIRS, Probe.VERSIONS, Probe.MATCH)
PROBE_VERSIONS = (
    *(Version.BASE, Version.LABELED, Version.TEXT_ONLY, Version.TEXT_DOMINANT),
    *(Version.VISION_ONLY, Version.CONFLICT, Version.BLIND),
)
DIRECTIONS = (Direction.CHART_TO_CAPTION, Direction.CAPTION_TO_CHART)


@dataclass(frozen=True, slots=True, kw_only=True)
class CoreRecipe(Recipe):
    suite = CORE

    challenge_level: ChallengeLevel = ChallengeLevel.STANDARD
    task_mode: TaskMode = TaskMode.BENCHMARK
    chart_types: tuple[ChartType, ...] = CHART_TYPES
    tiers: tuple[Tier, ...] = TIERS
    annotation_modes: tuple[AnnotationMode, ...] = ANNOTATION_MODES
    require_tag: str | None = None

    @property
    def name(self) -> str:
        return "_".join(filter(None, [self.challenge_level, self.probe]))

    def check(self) -> None:
        from _chartbench.generator.core.sampling.specs import choices_of

        if self.probe in (Probe.PAIRS, Probe.VERSIONS):
            self._check_probe_filters()
        if not choices_of(self):
            tag = f", with the tag {self.require_tag}" if self.require_tag else ""
            raise InputError(
                f"No chart meets all the filters: types {', '.join(self.chart_types)}; "
                f"tiers {', '.join(self.tiers)}; annotation modes {', '.join(self.annotation_modes)}{tag}. "
                "Loosen one of them; docs/reference/core.md says which factors go together."
            )

    def _check_probe_filters(self) -> None:
        for name in ("tiers", "annotation_modes", "require_tag"):
            if getattr(self, name) != getattr(CoreRecipe(), name):
                raise InputError(
                    f"{option(name)} does not go with {option('probe', self.probe)}, whose variants decide "
                    f"the labels and tags. Leave it out; {option('chart_types')} can narrow a probe."
                )
