"""How the read task's results are shown."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from _chartbench.analysis.presentation import Breakdown, Cell, Measure, Presentation, Section, ValueTable
from _chartbench.analysis.read import capacity
from _chartbench.analysis.read.advice import SATURATED, ChartAdvice
from _chartbench.analysis.read.mistakes import MEANINGS
from _chartbench.analysis.read.outcome import ChartOutcome
from _chartbench.analysis.wording import Figures, listed, percent, percent_range, spoken, tolerance_text
from _chartbench.dataset.folder.layout import locate_image
from _chartbench.dataset.row import Row
from _chartbench.dataset.suites import find_suite
from _chartbench.errors import flag


def _explain_score(report: Figures) -> str:
    limit = "their margins" if report["tolerance"] is None else tolerance_text(report["tolerance"])
    return (
        f"Overall accuracy (OA) is the share of a chart's values read to within {limit}, "
        "averaged over all charts."
    )


def _effects(report: Figures) -> dict[str, Figures]:
    return {f"{spoken(variant)} − base": effect for variant, effect in report.get("effects", {}).items()}


def _facts(report: Figures) -> Iterator[str]:
    if ignored := report.get("ignored_format"):
        yield f"Replies that ignored the asked format: {ignored:,}. Those that could be read are scored."
    if reliance := report.get("text_reliance"):
        text, image = (
            f"{percent(reliance[side])}% ({percent_range(reliance['intervals'][side])})"
            for side in ("follows_text", "follows_image")
        )
        yield f"Where table and image disagree, {text} of values follow the table and {image} the image."


def _saturation_notice(reports: Mapping[str, Figures]) -> Iterator[str]:
    at_ceiling = [name for name, report in reports.items() if _is_saturated(report)]
    if len(at_ceiling) > 1:
        yield (
            f"{listed(at_ceiling)} score over {SATURATED:.0%}, so this set is saturated and cannot separate "
            f"them by more than {100 * (1 - SATURATED):.0f} points. To find where each model fails, run "
            f"the capacity suite: chartbench-e run {flag('data')} capacity {flag('models')} MODELS "
            f"{flag('run_eval')}"
        )


def _is_saturated(report: Figures) -> bool:
    return bool(report["suite"] and find_suite(report["suite"]).is_saturable and report["oa"] > SATURATED)


def _question(row: Row, root: Path) -> Sequence[str | Path]:
    """The image, and the prompt only in a probe, where it may hold values."""
    images = [locate_image(root, name) for name in row.image_names]
    return [*images, row.prompt] if row.probe and row.prompt else images


def _value_table(outcome: ChartOutcome) -> ValueTable:
    row = outcome.row
    return ValueTable(
        title=row.title,
        series=row.series_names,
        categories=row.categories,
        cells=list(_cells(outcome)),
        geometry=row.geometry if outcome.answer else None,
        tags=[("size", str(rung[1]))] if (rung := capacity.rung_of(row)) else (),
    )


def _cells(outcome: ChartOutcome) -> Iterator[Cell]:
    """The cells that have a true value, row by row."""
    errors, margins = iter(outcome.errors), outcome.row.margins
    in_crowd = capacity.rung_of(outcome.row) is not None
    for row, series in enumerate(outcome.row.values):
        for column, true in enumerate(series):
            if true is not None:
                read, error = outcome.answer[row][column] if outcome.answer else None, next(errors, None)
                right = error is not None and bool(outcome.rule.is_right(error))
                margin = margins[row][column] if margins else None
                yield Cell(
                    row=row,
                    column=column,
                    true=true,
                    read=read,
                    right=right,
                    margin=margin,
                    in_crowd=in_crowd,
                )


PRESENTATION = Presentation(
    noun="chart",
    measures={
        "oa": Measure("OA", "values right, over all charts", "overall accuracy"),
        "spr": Measure("SPR", "replies parsed", "success parsing rate"),
        "nra": Measure("NRA", "values right, over parsed replies", "numerical reading accuracy"),
        "are": Measure("ARE", "relative error, each capped at 100%", "average relative error", compared=True),
        # One wild value dominates this mean, so it says little about a model's rank.
        "are_uncapped": Measure("ARE uncapped", "relative error", in_leaderboard=False),
        "chart_accuracy": Measure("Chart accuracy", "charts with every value right"),
        "rms_f1": Measure("RMS F1", "match of the model's own table"),
    },
    mistakes={mistake.value: meaning for mistake, meaning in MEANINGS.items()},
    advice=ChartAdvice(),
    sections=[
        Section("capacity", key="capacity", opens_page=True),
        Section("tolerance", key="tolerance_curve"),
    ],
    breakdowns=[
        Breakdown(
            key="capacity",
            title="Capacity: the size at which the score falls through 50%",
            note="In brackets is the 95% interval. Failed and missing requests are left out.",
            heading=capacity.capacity_heading,
            cell=capacity.capacity_cell,
            csv=capacity.capacity_csv,
            sentence=capacity.capacity_sentence,
        )
    ],
    lists_main_slices=False,
    main_dimension="chart_type",
    explain_score=_explain_score,
    contrasts=_effects,
    facts=_facts,
    notices=_saturation_notice,
    question=_question,
    value_table=_value_table,
)
