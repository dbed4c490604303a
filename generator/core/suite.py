"""The entry of `core` in the table of suites."""

from dataclasses import replace
from pathlib import Path

from _chartbench.dataset.row import CORE, Row
from _chartbench.dataset.suites import NamedSubset, Suite
from _chartbench.dataset.taxonomy import ChallengeLevel, Probe, TaskMode, Version
from _chartbench.generator.core import recipe
from _chartbench.generator.core.floor import blind_guess
from _chartbench.generator.options import choice, name_filter
from _chartbench.metric.matrix import shape_of
from _chartbench.prompts.builder import build_prompt


def _prompt(row: Row, unified: bool, templates: Path | None) -> str:
    # A probe's prompt is part of its experiment, and an imported chart's says how its table was written.
    imported = row.chart_type is None and templates is None
    if row.prompt is not None and (row.probe or imported):
        return row.prompt
    chart_type = None if unified else row.chart_type
    return build_prompt(
        chart_type, row.series_names, row.categories, shape=shape_of(row.values), directory=templates
    )


def _has_table(row: Row) -> bool:
    """A table prompt would undo the versions that vary what the prompt holds, or withhold the chart."""
    return row.probe != Probe.VERSIONS or row.variant in (Version.BASE, Version.LABELED)


def _has_tag(tag: str, row: Row) -> bool:
    return any(tag in (tags or ()) for tags in (row.event_tags, row.perceptual_tags, row.semantic_risk_tags))


_LEVEL = choice(tuple(ChallengeLevel), "challenge level", help="How dense and noisy the charts are.")
_TAG = choice(recipe.TAGS, "tag", help="Only charts with this tag.")
_OFFICIAL = NamedSubset(build_size=20_000, per_task=400, outline="_chartbench.generator.core.samples:outline")

SUITE = Suite(
    name=CORE,
    version=recipe.VERSION,
    format_version=1,
    recipe=recipe.CoreRecipe,
    options={
        "challenge_level": replace(_LEVEL, always_written=True),
        "task_mode": choice(
            tuple(TaskMode),
            "task mode",
            help="Cycle through chart types and annotation modes, or pick at random.",
        ),
        "chart_types": name_filter(recipe.CHART_TYPES, "chart type", column="chart_type"),
        "tiers": name_filter(recipe.TIERS, "tier", column="difficulty_tier"),
        "annotation_modes": name_filter(recipe.ANNOTATION_MODES, "annotation mode", column="annotation_mode"),
        "require_tag": replace(_TAG, keeps=_has_tag),
        "probe": choice(
            recipe.PROBES, "probe", help="Build a controlled experiment in place of plain charts."
        ),
    },
    default_size=lambda _: 1000,
    subsets={"mini": replace(_OFFICIAL, per_task=20), "official": _OFFICIAL},
    known_sets={(360, "915050350b9b0853"): "mini", (7200, "6a4bb0f6f9399975"): "official"},
    row=Row,
    id_prefix="cb",
    floor=blind_guess,
    prompt=_prompt,
    has_table=_has_table,
    is_saturable=True,
    sampler="_chartbench.generator.core.samples:draft_samples",
    auditor="_chartbench.generator.core.audit.auditor:AUDITOR",
)
