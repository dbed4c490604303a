"""The read task's part in findings: slices in words, and `build` commands for matching training charts."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from _chartbench.analysis.findings import Advice, Basis, Finding, Level, Remedy, quote_slice
from _chartbench.analysis.outcome import Facet, Outcome
from _chartbench.analysis.read.mistakes import Mistake
from _chartbench.analysis.read.outcome import ChartOutcome
from _chartbench.analysis.stats.intervals import mean_interval
from _chartbench.analysis.stats.paired import mean_score
from _chartbench.analysis.wording import Figures, counted, percent, percent_range, spoken, tolerance_text
from _chartbench.dataset.taxonomy import TAGS, AnnotationMode, ChartType, Probe, Tier, Trap, Version
from _chartbench.errors import flag
from _chartbench.metric.scoring import score_errors

_BUILD_SIZES = {"train_samples": 2000, "total_samples": 200}
_TIGHT_TOLERANCE = 0.01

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
}
_REQUIRED_TRAPS: dict[str, Trap] = {
    Mistake.LOG_AS_LINEAR: Trap.LOG_SCALE,
    Mistake.ZERO_BASELINE: Trap.TRUNCATED_AXIS,
    Mistake.WRONG_AXIS: Trap.DUAL_AXIS,
    Mistake.CUMULATIVE: Trap.COMPOSITIONAL_REASONING,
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

    def claim(self, mistake: str) -> str:
        return _CLAIMS[mistake]

    def only_slice_for(self, verdict: str) -> Facet | None:
        return ("semantic_risk_tags", _REQUIRED_TRAPS[verdict]) if verdict in _REQUIRED_TRAPS else None

    def remedy_for_slice(self, facet: Facet, members: Sequence[Outcome]) -> Remedy:
        if options := _filter_for(facet):
            return build_remedy(**options)
        dimension, value = facet
        if dimension == "morphology":
            facets = {facet for outcome in members for facet in outcome.facets}
            types = [name for name in ChartType if ("chart_type", name) in facets]
            return build_remedy(chart_types=",".join(types)) if types else build_remedy()
        return build_remedy(f"build cannot filter by this. Keep the rows whose {dimension} is {value}.")

    def remedy_for_failure(self, cases: Sequence[Outcome]) -> Remedy:
        return build_remedy("It is not shown to be confined to one kind of chart. To build an even mix:")

    def remedy_for_level(self, level: Level, outcomes: Sequence[Outcome]) -> Remedy:
        if level is Level.AT_FLOOR:
            return build_remedy("Start with the easiest charts.", tiers=Tier.L1)
        if level is Level.PERFECT:
            return build_remedy("Harder charts may show what these do not.", challenge_level="extreme")
        return build_remedy("Train on an even mix.")

    def experiments(self, outcomes: Sequence[ChartOutcome], report: Figures) -> Iterator[Finding]:
        harmful = {
            variant: effect
            for variant, effect in report.get("effects", {}).items()
            if effect["significant"] and effect["difference"] < 0 and variant != Version.BLIND
        }
        for variant, effect in sorted(harmful.items(), key=lambda each: each[1]["difference"]):
            facet = ("variant", variant)
            probe = Probe.VERSIONS if variant in tuple(Version) else Probe.PAIRS
            most, least = (percent(-end) for end in effect["interval"])
            yield Finding(
                basis=Basis.EXPERIMENT,
                claim=f"Loses accuracy on {describe_charts(facet)}",
                evidence="With the same values, this one change takes the score from "
                f"{percent(effect['a'])}% to {percent(effect['b'])}% over {counted(effect['n'], 'pair')}: "
                f"a loss of {percent(-effect['difference'])} points (interval {least}–{most}).",
                remedy=build_remedy(**_filter_for(facet) or {"probe": probe}),
                cost=-effect["difference"] * fmean(facet in each.facets for each in outcomes),
                facet=facet,
            )

    def observations(self, outcomes: Sequence[ChartOutcome]) -> Iterator[Finding]:
        """The model's precision: its score at a tight tolerance."""
        tolerance = outcomes[0].tolerance
        if tolerance <= _TIGHT_TOLERANCE or not mean_score(outcomes):
            return
        scores = [
            score_errors(each.errors, _TIGHT_TOLERANCE).score if each.errors else 0 for each in outcomes
        ]
        interval = mean_interval(scores, (each.unit for each in outcomes))
        tight, limit = percent(fmean(scores)), tolerance_text(_TIGHT_TOLERANCE)
        yield Finding(
            basis=Basis.OVERALL,
            claim=f"Reads {tight}% of a chart's values to within {limit}",
            evidence=f"Its score is {percent(mean_score(outcomes))}% at a tolerance of "
            f"{tolerance_text(tolerance)}, and {tight}% (interval {percent_range(interval)}) at {limit}.",
            remedy=build_remedy(
                "Charts without printed values train precision.", annotation_modes=AnnotationMode.UNLABELED
            ),
        )


def _filter_for(facet: Facet) -> dict[str, str]:
    """The option of `build` that selects a slice. Empty if there is none, as for a user's own tag."""
    dimension, value = _SAME_AS.get(facet, facet)
    name, known = _FILTERS.get(dimension, ("", ()))
    return {name: value} if value in known else {}
