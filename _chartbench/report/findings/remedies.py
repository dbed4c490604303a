"""A slice in words, and the `build` command that makes training charts of that kind."""

from collections.abc import Sequence
from dataclasses import dataclass

from _chartbench.analysis.outcome import Facet, Outcome
from _chartbench.analysis.read.mistakes import Mistake
from _chartbench.dataset.taxonomy import TAGS, AnnotationMode, ChartType, Probe, Tier, Trap
from _chartbench.report.wording import spoken

_TRAINING_CHARTS = 2000
_HELD_OUT_CHARTS = 200

_PHRASES = {
    "bar_v": "vertical bar charts",
    "bar_h": "horizontal bar charts",
    "grouped_bar_v": "grouped vertical bar charts",
    "grouped_bar_h": "grouped horizontal bar charts",
    "stacked_bar_v": "stacked vertical bar charts",
    "stacked_bar_h": "stacked horizontal bar charts",
    "heatmap": "heat maps",
    "box": "box plots",
    "labeled": "charts with every value printed",
    "partial": "charts with some values printed",
    "unlabeled": "charts with no value printed",
    "conflict": "charts whose table in the prompt disagrees with the image",
    "vision_only": "charts whose instructions are in the image",
    "outlier_spike": "charts with an outlier",
    "near_tie": "charts with a near tie",
    "regime_shift": "charts with a regime shift",
    "noise": "noisy images",
    "blur": "blurred images",
    "jpeg": "JPEG-compressed images",
    "occlusion": "partly covered charts",
    "truncated_axis": "charts with a truncated axis",
    "log_scale": "charts with a log scale",
    "legend_confusion": "charts with a confusing legend",
    "dual_axis": "charts with two value axes",
    "compositional_reasoning": "charts whose values are differences of two readings",
}
_TEMPLATES = {
    "chart_type": "{} charts",
    "morphology": "the {} family of charts",
    "difficulty_tier": "tier {} charts",
    "pattern_family": "charts with {} patterns",
    "theme_domain": "charts about {}",
    "axis_scale": "charts with a {} scale",
    "variant": "the {} variant",
}
_SAME_AS: dict[Facet, Facet] = {
    ("axis_scale", "log"): ("semantic_risk_tags", Trap.LOG_SCALE),
    ("y_axis_truncated", "true"): ("semantic_risk_tags", Trap.TRUNCATED_AXIS),
}
_FILTERS = {
    "chart_type": ("--chart-types", tuple(ChartType)),
    "difficulty_tier": ("--tiers", tuple(Tier)),
    "annotation_mode": ("--annotation-modes", tuple(AnnotationMode)),
    **dict.fromkeys(
        ("event_tags", "perceptual_tags", "semantic_risk_tags", "variant"), ("--require-tag", TAGS)
    ),
}
_TRAPS_BEHIND: dict[str, Trap] = {
    Mistake.LOG_AS_LINEAR: Trap.LOG_SCALE,
    Mistake.ZERO_BASELINE: Trap.TRUNCATED_AXIS,
    Mistake.WRONG_AXIS: Trap.DUAL_AXIS,
    Mistake.CUMULATIVE: Trap.COMPOSITIONAL_REASONING,
}


@dataclass(frozen=True, slots=True)
class Remedy:
    """Its options hold only our own names, so no text from a user's files reaches their shell."""

    options: tuple[str, ...] = ()
    note: str = "To build training charts of this kind:"

    @property
    def command(self) -> str:
        folder = "_".join(["train", *(value.split(",")[0] for value in self.options[1::2])])
        sizes = f"--train-samples {_TRAINING_CHARTS} --total-samples {_HELD_OUT_CHARTS}"
        return " ".join(["chartbench-e build", *self.options, sizes, f"--out output/{folder}"])


_PROBE_NOTE = "These questions are not ours to generate. This builds our closest kind: {}."
TASK_REMEDIES = {
    "match": Remedy(("--probe", Probe.MATCH)),
    "scifibench": Remedy(("--probe", Probe.MATCH), _PROBE_NOTE.format("charts to match with captions")),
    "mathverse": Remedy(
        ("--probe", Probe.VERSIONS), _PROBE_NOTE.format("the same values as text and as image")
    ),
}


def describe(facet: Facet) -> str:
    """The members of a slice, such as "charts with a log scale"."""
    dimension, value = _SAME_AS.get(facet, facet)
    if dimension in _FILTERS and value in _PHRASES:
        return _PHRASES[value]
    if facet == ("y_axis_truncated", "false"):
        return "charts whose axis is not truncated"
    return (
        _TEMPLATES[dimension].format(spoken(value))
        if dimension in _TEMPLATES
        else f"{spoken(dimension)} “{value}”"
    )


def remedy_for_slice(facet: Facet, members: Sequence[Outcome]) -> Remedy:
    dimension, value = _SAME_AS.get(facet, facet)
    option, known = _FILTERS.get(dimension, ("", ()))
    if value in known:
        return Remedy((option, value))
    if dimension == "morphology":
        return _by_type(members)
    return Remedy(note=f"build cannot filter by this. Keep the rows whose {dimension} is {value}.")


def remedy_for_cause(home: Facet | None, cases: Sequence[Outcome]) -> Remedy:
    if home:
        return remedy_for_slice(home, cases)
    return Remedy(note="It is not shown to be confined to one kind of chart. To build an even mix:")


def trap_behind(verdict: str) -> Facet | None:
    """The only kind of chart on which this mistake can be made, if there is one."""
    return ("semantic_risk_tags", _TRAPS_BEHIND[verdict]) if verdict in _TRAPS_BEHIND else None


def _by_type(outcomes: Sequence[Outcome]) -> Remedy:
    facets = {facet for outcome in outcomes for facet in outcome.facets}
    names = [name for name in ChartType if ("chart_type", name) in facets]
    return Remedy(("--chart-types", ",".join(names))) if names else Remedy()
