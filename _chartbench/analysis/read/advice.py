"""The read task's part in findings: slices in words, and `build` commands for matching training charts."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from statistics import fmean

from _chartbench.analysis.findings import FORMAT_ADVICE, Advice, Basis, Finding, Level, Remedy, quote_slice
from _chartbench.analysis.outcome import Facet, Outcome
from _chartbench.analysis.read.capacity import capacity_finding, rung_of
from _chartbench.analysis.read.mistakes import Mistake
from _chartbench.analysis.read.outcome import ChartOutcome
from _chartbench.analysis.stats.paired import mean_score
from _chartbench.analysis.stats.threshold import Bound
from _chartbench.analysis.wording import Figures, counted, percent, spoken
from _chartbench.dataset.row import CORE
from _chartbench.dataset.suites import find_suite, suite_of
from _chartbench.dataset.taxonomy import TAGS, AnnotationMode, AxisCare, ChartType, Probe, Tier, Trap, Version
from _chartbench.errors import InputError, flag
from _chartbench.metric.matrix import Status

_BUILD_SIZES = {"train_samples": 2000, "total_samples": 200}
SATURATED = 0.97  # an OA above which a set no longer separates models
_HARDER_SET = Remedy(
    "The capacity suite finds where a model starts to fail:",
    f"chartbench-e run {flag('data')} capacity {flag('models')} MODEL {flag('run_eval')}",
)
_NO_FILTER = "build cannot filter by this. Keep the rows whose {} is {}."
_IRREGULAR_FILTERS = {"medium": "media", "semantic_risk_tags": "require_tag"}
_SAFE_IN_SHELL = re.compile(r"\w[\w-]*", re.ASCII)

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
    "axis_multiplier": "charts whose axis has a multiplier",
    "axis_offset": "charts whose axis has an offset",
    "reversed_axis": "charts with a reversed axis",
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
    "ladder": "the {} ladder",
}
_SAME_AS: dict[Facet, Facet] = {
    ("axis_scale", "log"): ("semantic_risk_tags", Trap.LOG_SCALE),
    ("y_axis_truncated", "true"): ("semantic_risk_tags", Trap.TRUNCATED_AXIS),
}
_FILTERS = {
    "chart_type": ("chart_types", tuple(ChartType)),
    "difficulty_tier": ("tiers", tuple(Tier)),
    "annotation_mode": ("annotation_modes", tuple(AnnotationMode)),
    **dict.fromkeys(
        ("event_tags", "perceptual_tags", "semantic_risk_tags", "variant"), ("require_tag", TAGS)
    ),
}
_CLAIMS: dict[str, str] = {
    Mistake.SCALE: "Gets the power of ten wrong",
    Mistake.CUMULATIVE: "Gives running totals for segments",
    Mistake.SERIES_SWAPPED: "Takes one series for another",
    Mistake.SHIFTED: "Shifts values by one category",
    Mistake.SIGN: "Gets the sign wrong",
    Mistake.LOG_AS_LINEAR: "Reads log scales as linear",
    Mistake.ZERO_BASELINE: "Reads truncated axes as if from zero",
    Mistake.WRONG_AXIS: "Reads a series on the wrong axis",
    Mistake.TRANSPOSED: "Exchanges rows and columns",
    Mistake.WRONG_MARK: "Reads the wrong marks",
    Mistake.MISSED_MULTIPLIER: 'Ignores an axis\'s multiplier, such as 1e6 or "in thousands"',
    Mistake.MISSED_OFFSET: "Ignores an axis's offset",
}
_REQUIRED_TRAPS: dict[str, Trap | AxisCare] = {
    Mistake.LOG_AS_LINEAR: Trap.LOG_SCALE,
    Mistake.ZERO_BASELINE: Trap.TRUNCATED_AXIS,
    Mistake.WRONG_AXIS: Trap.DUAL_AXIS,
    Mistake.CUMULATIVE: Trap.COMPOSITIONAL_REASONING,
    Mistake.MISSED_MULTIPLIER: AxisCare.AXIS_MULTIPLIER,
    Mistake.MISSED_OFFSET: AxisCare.AXIS_OFFSET,
}


def build_remedy(note: str = "To build training charts of this kind:", **options: str) -> Remedy:
    """A `build` command. Users paste it into a shell, so `options` must hold no text from their files."""
    folder = "_".join(["train", *(value.split(",")[0] for value in options.values())])
    arguments = {**options, **_BUILD_SIZES, "out": f"output/{folder}"}
    words = (f"{flag(name)} {value}" for name, value in arguments.items())
    return Remedy(note, " ".join(["chartbench-e build", *words]))


def closest_probe(probe: Probe, description: str) -> Remedy:
    """The remedy for a published benchmark."""
    note = f"We cannot generate these questions. This builds our closest kind: {description}."
    return build_remedy(note, probe=probe)


def describe_charts(facet: Facet) -> str:
    """The charts in a slice, such as "charts with a log scale"."""
    dimension, value = _SAME_AS.get(facet, facet)
    if dimension in _FILTERS and value in _PHRASES:
        return _PHRASES[value]
    if facet == ("y_axis_truncated", "false"):
        return "charts whose axis is not truncated"
    return _TEMPLATES[dimension].format(spoken(value)) if dimension in _TEMPLATES else quote_slice(facet)


class ChartAdvice(Advice):
    def __init__(self) -> None:
        super().__init__(describe=describe_charts)

    def counts(self, outcome: Outcome) -> bool:
        return ("variant", Version.BLIND) not in outcome.facets  # it has no image, so every model misses it

    def is_format_failure(self, outcome: ChartOutcome) -> bool:
        if outcome.status is Status.WRONG_SHAPE:
            return outcome.ignored_format or outcome.diagnosis is Mistake.TRANSPOSED
        return outcome.status is Status.NO_ANSWER or outcome.diagnosis is Mistake.TRANSPOSED

    def claim(self, mistake: str) -> str:
        return _CLAIMS[mistake]

    def only_slice_for(self, verdict: str) -> Facet | None:
        return ("semantic_risk_tags", _REQUIRED_TRAPS[verdict]) if verdict in _REQUIRED_TRAPS else None

    def remedy_for_slice(self, facet: Facet, members: Sequence[ChartOutcome]) -> Remedy:
        if suite := _suite_option(members):
            return _remedy_in_suite(suite["suite"], facet)
        if options := _filter_for(facet):
            return build_remedy(**options)
        dimension, value = facet
        if dimension == "morphology":
            facets = {facet for outcome in members for facet in outcome.facets}
            types = [name for name in ChartType if ("chart_type", name) in facets]
            return build_remedy(chart_types=",".join(types)) if types else build_remedy()
        return build_remedy(_NO_FILTER.format(dimension, value))

    def remedy_for_failure(self, cases: Sequence[ChartOutcome]) -> Remedy:
        note = "It is not shown to be confined to one kind of chart. To build an even mix:"
        return build_remedy(note, **_suite_option(cases))

    def remedy_for_format(self, outcomes: Sequence[ChartOutcome]) -> Remedy:
        note = f"{FORMAT_ADVICE} Or show it in solved charts ({flag('shots')} 2)."
        if any(suite_of(each.row).has_table(each.row) for each in outcomes):
            note += f" For a model that writes tables, use {flag('prompt_mode')} table."
        return Remedy(note)

    def remedy_for_level(self, level: Level, outcomes: Sequence[ChartOutcome]) -> Remedy:
        suite = _suite_option(outcomes)
        if level is Level.AT_FLOOR:
            easiest = suite | {"rungs": "1-2"} if rung_of(outcomes[0].row) else {"tiers": Tier.L1}
            return build_remedy("Start with the easiest charts.", **easiest)
        if level is Level.PERFECT or mean_score(outcomes) > SATURATED:
            return Remedy() if rung_of(outcomes[0].row) else _HARDER_SET
        return build_remedy("Train on an even mix.", **suite)

    def experiments(self, outcomes: Sequence[ChartOutcome], report: Figures) -> Iterator[Finding]:
        harmful = {
            variant: effect
            for variant, effect in report.get("effects", {}).items()
            if effect["significant"] and effect["difference"] < 0 and variant != Version.BLIND
        }
        for variant, effect in harmful.items():
            facet = ("variant", variant)
            probe = Probe.VERSIONS if variant in tuple(Version) else Probe.PAIRS
            suite = _suite_option(outcomes)  # its filters are not those of core
            options = suite | {"probe": probe} if suite else _filter_for(facet) or {"probe": probe}
            most, least = (percent(-end) for end in effect["interval"])
            yield Finding(
                basis=Basis.EXPERIMENT,
                claim=f"Loses accuracy on {describe_charts(facet)}",
                evidence="With the same values, this one change takes the score from "
                f"{percent(effect['a'])}% to {percent(effect['b'])}% over {counted(effect['n'], 'pair')}: "
                f"a loss of {percent(-effect['difference'])} points (interval {least}–{most}).",
                remedy=build_remedy(**options),
                cost=-effect["difference"] * fmean(facet in each.facets for each in outcomes),
                facet=facet,
            )

    def limits(self, outcomes: Sequence[ChartOutcome], report: Figures) -> Iterator[Finding]:
        """The ladders on which the model's score falls under 50%."""
        for ladder, figures in report.get("capacity", {}).items():
            own = [each for each in outcomes if ("ladder", ladder) in each.facets]
            if own and figures["bound"] != Bound.ABOVE:
                low, high = figures["interval"] or [figures["rungs"][0]["size"]] * 2
                sizes = f"{int(low)}-{math.ceil(high)}"
                remedy = _remedy_in_suite(own[0].row.suite, ("ladder", ladder), sizes=sizes)
                claim, evidence = capacity_finding(ladder, figures)
                yield Finding(
                    basis=Basis.EXPERIMENT,
                    claim=claim,
                    evidence=f"{evidence} It scores {percent(mean_score(own))}% over the whole ladder.",
                    remedy=remedy,
                    cost=sum(1 - each.score for each in own) / len(outcomes),
                    facet=("ladder", ladder),
                )


def _suite_option(outcomes: Sequence[ChartOutcome]) -> dict[str, str]:
    """The option of `build` that selects these charts' suite. Empty for the default suite."""
    return {"suite": outcomes[0].row.suite} if outcomes and outcomes[0].row.suite != CORE else {}


def _remedy_in_suite(suite: str, facet: Facet, **options: str) -> Remedy:
    """A suite's filter is named by the plural of the column that it filters."""
    dimension, value = facet
    name = _IRREGULAR_FILTERS.get(dimension, f"{dimension}s")
    if (known := find_suite(suite).options.get(name)) and _SAFE_IN_SHELL.fullmatch(value):
        with suppress(InputError):
            known.parse(value)
            return build_remedy(suite=suite, **{name: value}, **options)
    return build_remedy(_NO_FILTER.format(dimension, value), suite=suite)


def _filter_for(facet: Facet) -> dict[str, str]:
    """The option of `build` that selects a slice. Empty if there is none, as for a user's own tag."""
    dimension, value = _SAME_AS.get(facet, facet)
    name, known = _FILTERS.get(dimension, ("", ()))
    return {name: value} if value in known else {}
