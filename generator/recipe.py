"""Everything that decides which charts a build holds, apart from their number."""

from dataclasses import dataclass

from _chartbench.dataset.taxonomy import AnnotationMode, ChallengeLevel, ChartType, Probe, TaskMode, Tier

GENERATOR_VERSION = 1  # raise it with any change to what a released seed generates


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe:
    """A sample is a pure function of the generator version, a recipe, a split and an index."""

    seed: int = 42
    challenge_level: ChallengeLevel = ChallengeLevel.STANDARD
    task_mode: TaskMode = TaskMode.BENCHMARK
    chart_types: tuple[ChartType, ...] = tuple(ChartType)
    tiers: tuple[Tier, ...] = tuple(Tier)
    annotation_modes: tuple[AnnotationMode, ...] = tuple(AnnotationMode)
    require_tag: str | None = None
    probe: Probe | None = None
