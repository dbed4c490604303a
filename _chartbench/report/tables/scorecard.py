"""One report as a table, and the title and notes that any table of scores carries."""

from collections.abc import Iterator, Mapping, Sequence

from _chartbench.analysis.stats.intervals import ALPHA
from _chartbench.report.tables.table import Column, Table
from _chartbench.report.wording import (
    Figures,
    caveats,
    counted,
    percent,
    percent_range,
    points,
    points_range,
    spoken,
    tolerance_text,
)

CAVEAT_NOTES = {
    "mock": "Mock: replies that were made from the truth to test the set-up. They are no model's result.",
    "incomplete": "Incomplete: some replies or judgements are missing. "
    "A missing reply counts as 0, and an unjudged one is left out.",
}

_DEFINITIONS = {
    "oa": "values right, over all charts",
    "spr": "replies parsed",
    "nra": "values right, over parsed replies",
    "are": "relative error, each capped at 100%",
    "are_uncapped": "relative error",
    "chart_accuracy": "charts with every value right",
    "rms_f1": "match of the model's own table",
}


def scorecard(report: Figures) -> Table:
    """Each measure of a `report.json` with its interval, then what became of the replies."""
    measures = [
        [spoken(name), percent(report[name]), percent_range(interval), _DEFINITIONS.get(name, "")]
        for name, interval in report["intervals"].items()
    ]
    return Table(
        title=title_of(report, caveats(report)),
        columns=[Column("Measure", False), Column("%"), Column("95% interval"), Column("", False)],
        rows=[
            *measures,
            *(() if report["headline"] == "oa" else _main_slices(report)),
            *(
                [name, points(each["difference"]), points_range(each["interval"]), _verdict(each)]
                for name, each in contrasts(report).items()
            ),
            ["Blind floor", percent(report["floor"]), "", "what a guess scores without looking"],
            ["Truncated", percent(report["truncated_share"]), "", "replies that end before their answer"],
        ],
        notes=[
            *_tally("Replies", report["status_counts"]),
            *_tally("Mistakes", report.get("diagnosis", {})),
            *further_facts(report),
            *(CAVEAT_NOTES[caveat] for caveat in caveats(report)),
        ],
    )


def _main_slices(report: Figures) -> Iterator[list[str]]:
    """A published benchmark is quoted by its first dimension, such as direction or version."""
    headline = report["headline"]
    for value, figures in next(iter(report["slices"].values()), {}).items():
        interval = percent_range(figures["intervals"][headline])
        yield [f"  {spoken(value)}", percent(figures[headline]), interval, counted(figures["n"], "question")]


def title_of(report: Figures, warnings: Sequence[str]) -> str:
    """What was scored, such as "ChartBench-E read: 360 charts, mini set, tolerance 5% (mock)"."""
    facts = [counted(report["n"], noun_of(report))]
    if report.get("set"):
        facts.append(f"{report['set']} set")
    if report.get("blind"):
        facts.append("images withheld")
    if "tolerance" in report:
        facts.append(f"tolerance {tolerance_text(report['tolerance'])}")
    title = f"ChartBench-E {report['task']}: {', '.join(facts)}"
    return f"{title} ({', '.join(warnings)})" if warnings else title


def noun_of(report: Figures) -> str:
    return "chart" if report["headline"] == "oa" else "question"


def contrasts(report: Figures) -> dict[str, Figures]:
    """The paired differences in a report, by name: a probe's effects, or a task's gaps."""
    effects = {f"{spoken(variant)} − base": each for variant, each in report.get("effects", {}).items()}
    return effects | {
        spoken(name).replace(" - ", " − "): each for name, each in report.get("gaps", {}).items()
    }


def further_facts(report: Figures) -> list[str]:
    """Sentences on what only some tasks and probes report."""
    return list(_further_facts(report))


def _further_facts(report: Figures) -> Iterator[str]:
    if reliance := report.get("text_reliance"):
        text, image = (
            f"{percent(reliance[side])}% ({percent_range(reliance['intervals'][side])})"
            for side in ("follows_text", "follows_image")
        )
        yield f"Where table and image disagree, {text} of values follow the table and {image} the image."
    if report.get("all") is not None:
        yield f"All, the published mean over the versions with an image: {percent(report['all'])}%."
    yield from _tally("Decided by", report.get("decided_by", {}))
    if bias := report.get("position_bias"):
        leanings = ", ".join(f"{letter} {points(each['bias'])}" for letter, each in bias.items())
        yield f"Chosen more often than true, in points: {leanings}."
    if (spread := report.get("shuffle", {}).get("spread")) is not None:
        yield f"The best and the worst order of options are {percent(spread)} points apart."
    if cot := report.get("cot"):
        yield (
            f"Steps were marked in {counted(cot['scored'], 'reply', 'replies')}, and could not be in "
            f"{cot['failed']:,}. Right answers by wrong steps: {cot['right_by_wrong_steps']:,}."
        )
        if gap := cot["gap"]:
            yield f"CoT score − accuracy: {points(gap['difference'])} ({points_range(gap['interval'])})."
        yield from _tally("Wrong steps", cot["errors"])
    if unknown := report.get("unknown_ids"):
        yield f"Left out, as the truth lacks their ids: {counted(unknown, 'prediction')}."


def _verdict(contrast: Figures) -> str:
    pairs = counted(contrast["n"], "pair")
    return f"points over {pairs}: {'a clear difference' if contrast['p_value'] < ALPHA else 'within chance'}"


def _tally(subject: str, counts: Mapping[str, int]) -> list[str]:
    present = sorted(filter(counts.get, counts), key=lambda name: -counts[name])
    return [f"{subject}: {', '.join(f'{name} ({counts[name]:,})' for name in present)}."] if present else []
