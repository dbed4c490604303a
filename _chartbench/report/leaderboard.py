"""The leaderboard: the ranked models of one or more runs, as a table and as `leaderboard.csv`."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean, stdev

from _chartbench.analysis.presentation import Measure, Presentation
from _chartbench.analysis.stats.ranks import Rank, rank_ranges
from _chartbench.analysis.stats.threshold import reported_interval
from _chartbench.analysis.summary import overall_figures
from _chartbench.analysis.wording import UNKNOWN, Figures, percent, percent_range
from _chartbench.report.axes import ScoreAxis, score_axis
from _chartbench.report.merging import check_comparable, chosen_models, condition_notes
from _chartbench.report.tables.breakdown import breakdown_tables
from _chartbench.report.tables.scorecard import CAVEAT_NOTES, abbreviations_note, caveats, title_of
from _chartbench.report.tables.slices import slice_tables
from _chartbench.report.tables.table import Column, Table, as_latex, printable
from _chartbench.report.tables.terminal import print_table
from _chartbench.runners.execution.cost import dollars
from _chartbench.runners.store.load import ModelRun, Run

_FORMULA_PREFIXES = ("=", "+", "-", "@")  # a spreadsheet runs a cell that starts with one


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    name: str
    run: Run
    model: ModelRun
    report: Figures  # of all repeats together
    rank: Rank
    repeat_std: float | None  # of the headline; None with one repeat

    @property
    def score(self) -> float | None:
        score: float | None = self.report[self.report["headline"]]
        return score

    @property
    def interval(self) -> list[float] | None:
        interval: list[float] | None = self.report["intervals"][self.report["headline"]]
        return interval

    @property
    def undecided(self) -> float:
        """The share of replies that count as wrong only because no rule could grade them."""
        return fmean(outcome.undecided for outcome in self.model.outcomes)

    @property
    def ranks(self) -> str:
        """The rank, or the range of those that the data cannot rule out."""
        return "–".join(map(str, sorted({self.rank.best, self.rank.worst})))


@dataclass(frozen=True, slots=True)
class Leaderboard:
    runs: Sequence[Run]
    entries: Sequence[Entry]  # best first, unless `keep_order`
    keep_order: bool = False  # the entries are in the user's order, as for the checkpoints of a training run

    @property
    def presentation(self) -> Presentation:
        return self.runs[0].task.presentation

    @property
    def shared(self) -> Figures:
        """One model's report, for the keys that all have in common: task, headline, n, set and so on."""
        return {**self.entries[0].report, "blind": all(run.config.options.blind for run in self.runs)}

    @property
    def reports(self) -> dict[str, Figures]:
        """Each model's report, by its name with its caveats."""
        return {_name_with_caveats(entry): entry.report for entry in self.entries}

    @property
    def notices(self) -> list[str]:
        return list(self.presentation.notices(self.reports))

    @property
    def caveats(self) -> list[str]:
        present = {caveat for entry in self.entries for caveat in caveats(entry.report)}
        return [caveat for caveat in CAVEAT_NOTES if caveat in present]

    @property
    def condition_notes(self) -> list[str]:
        """How the rows differ in prompting or grading. Every table and figure for a paper says so."""
        return list(condition_notes({entry.name: (entry.run, entry.model) for entry in self.entries}))

    @property
    def measures(self) -> list[str]:
        """The keys of the measures that any model has, the headline first."""
        return list(dict.fromkeys(name for entry in self.entries for name in entry.report["intervals"]))

    @property
    def headline(self) -> Measure:
        return self.presentation.measure(self.shared["headline"])

    @property
    def has_trend(self) -> bool:
        return self.keep_order and len(self.entries) > 1

    @property
    def capacity_lanes(self) -> dict[str, int]:
        """A lane for each model that has an interval on any ladder, so that none hides another."""
        names = (
            entry.name
            for entry in self.entries
            if any(map(reported_interval, entry.report["capacity"].values()))
        )
        return {name: lane for lane, name in enumerate(names)}

    @property
    def secondary_measures(self) -> dict[str, Measure]:
        """The measures, besides the headline, that get a column in the table."""
        measures = {key: self.presentation.measure(key) for key in self.measures[1:]}
        return {key: measure for key, measure in measures.items() if measure.in_leaderboard}

    def score_axis(self, intervals: Iterable[Sequence[float] | None]) -> ScoreAxis:
        """An axis that holds the intervals, which are fractions, and separates the models' scores."""
        plotted = [100 * end for interval in intervals for end in interval or ()]
        return score_axis(plotted, [100 * entry.score for entry in self.entries if entry.score is not None])


def rank_models(runs: Sequence[Run], *, models: Sequence[str] = (), keep_order: bool = False) -> Leaderboard:
    """`models` holds a NAME or NAME=LABEL for each row. By default every model has one."""
    check_comparable(runs)
    chosen = chosen_models(runs, models)
    ranks = rank_ranges({name: model.outcomes for name, (_, model) in chosen.items()})
    entries = [_entry(name, *chosen[name], ranks[name]) for name in (chosen if keep_order else ranks)]
    shown = [run for run in runs if any(entry.run is run for entry in entries)]
    return Leaderboard(shown, entries, keep_order)


def _entry(name: str, run: Run, model: ModelRun, rank: Rank) -> Entry:
    report = run.task.summary(model.outcomes)
    report |= model.report_keys | {"mock": report["mock"] or model.mock}
    return Entry(
        name=name, run=run, model=model, report=report, rank=rank, repeat_std=_repeat_std(run, model)
    )


def _repeat_std(run: Run, model: ModelRun) -> float | None:
    if len(model.repeats) < 2:
        return None
    headline = run.task.headline
    scores = [overall_figures(repeat.outcomes, headline)[headline] for repeat in model.repeats]
    return None if None in scores else stdev(scores)


def print_leaderboard(board: Leaderboard) -> None:
    for table in leaderboard_tables(board):
        print_table(table)


def leaderboard_tables(board: Leaderboard) -> list[Table]:
    """The leaderboard, then the task's breakdowns."""
    return [leaderboard_table(board), *breakdown_tables(board.reports, board.presentation)]


def leaderboard_latex(board: Leaderboard) -> str:
    """The printed tables, then the scores by chart type, or by the task's own main dimension."""

    def with_conditions(tables: Iterable[Table]) -> list[Table]:
        return [replace(table, notes=[*table.notes, *board.condition_notes]) for table in tables]

    tables = [_ranking_table(board), *with_conditions(breakdown_tables(board.reports, board.presentation))]
    by_slice = with_conditions(slice_tables(board.reports, board.shared, board.presentation, board.caveats))
    return "\n".join([*map(as_latex, tables), *(as_latex(each, fold=True) for each in by_slice)])


def leaderboard_table(board: Leaderboard) -> Table:
    """The ranking with the task's advice on what to run next, which a paper's caption leaves out."""
    table = _ranking_table(board)
    return replace(table, notes=[*table.notes, *board.notices])


def _ranking_table(board: Leaderboard) -> Table:
    """The leaderboard in percent. A figure that no model has, such as the cost, gets no column."""
    always: dict[Column, Callable[[Entry], str]] = {
        Column("Rank"): lambda entry: entry.ranks,
        Column("Model", numeric=False): _name_with_caveats,
        Column(board.headline.label): lambda entry: percent(entry.score),
        Column("95% interval"): lambda entry: percent_range(entry.interval),
    }
    columns = {column: list(map(cell, board.entries)) for column, cell in always.items()}
    columns |= _optional_columns(board)
    return Table(
        title=title_of(board.shared, board.presentation, board.caveats),
        columns=list(columns),
        rows=list(zip(*columns.values(), strict=True)),
        notes=list(_notes(board)),
    )


def _optional_columns(board: Leaderboard) -> dict[Column, list[str]]:
    entries = board.entries
    columns = {
        "SD": [percent(entry.repeat_std) for entry in entries],
        **{
            measure.label: [percent(entry.report.get(key)) for entry in entries]
            for key, measure in board.secondary_measures.items()
        },
        "Undecided": [
            percent(entry.undecided if "lower bound" in board.caveats else None) for entry in entries
        ],
        "Cut off": [percent(entry.model.cut_off) for entry in entries],
        "Tokens": [_tokens(entry.model) for entry in entries],
        "Cost": [UNKNOWN if entry.model.cost is None else dollars(entry.model.cost) for entry in entries],
    }
    return {
        Column(title): cells
        for title, cells in columns.items()
        if title == "Cut off" or set(cells) != {UNKNOWN}
    }


def _name_with_caveats(entry: Entry) -> str:
    warnings = caveats(entry.report)
    return f"{entry.name} ({', '.join(warnings)})" if warnings else entry.name


def _tokens(model: ModelRun) -> str:
    return f"{model.usage.input_tokens + model.usage.output_tokens:,}" if model.usage else UNKNOWN


def _notes(board: Leaderboard) -> Iterator[str]:
    floor = board.shared["floor"]
    yield "Scores are in percent. " + (
        f"There is no blind floor for these {board.presentation.noun}s."
        if floor is None
        else f"The blind floor, which a guess scores without looking, is {percent(floor)}."
    )
    yield from abbreviations_note([board.headline, *board.secondary_measures.values()], defined=True)
    if any(entry.repeat_std is not None for entry in board.entries):
        yield "Scores are means over the repeats, and SD is the standard deviation between them."
    if ties := list(_ties(board.entries)):
        yield f"These cannot be told apart (paired tests at 95%, Holm-corrected): {'; '.join(ties)}."
    yield from board.condition_notes
    yield from (CAVEAT_NOTES[caveat] for caveat in board.caveats)


def _ties(entries: Sequence[Entry]) -> Iterator[str]:
    """The ties in words. A group of models that are all tied is named once, not pair by pair."""
    tied = {(entry.name, other) for entry in entries for other in entry.rank.tied_with}
    listed: set[tuple[str, str]] = set()
    names = [entry.name for entry in entries]
    for index, name in enumerate(names):
        below = [other for other in names[index + 1 :] if (name, other) in tied]
        if listed.issuperset((name, other) for other in below):
            continue
        if len(below) > 1 and tied.issuperset(combinations(below, 2)):
            listed.update(combinations(below, 2))
            group = [name, *below]
            yield f"all {len(names)} models" if group == names else f"{', '.join(group)} from one another"
        else:
            yield f"{name} from {', '.join(below)}"


def leaderboard_csv(board: Leaderboard) -> str:
    """A row per model, in fractions from 0 to 1. What is not known is an empty cell."""
    rows = [_csv_row(entry, board.measures) for entry in board.entries]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: _csv_cell(value) for key, value in row.items()} for row in rows)
    return text.getvalue()


def _csv_row(entry: Entry, measures: Sequence[str]) -> dict[str, object]:
    report, model, usage = entry.report, entry.model, entry.model.usage
    row: dict[str, object] = {"rank": entry.rank.rank, "model": entry.name, "model_key": model.key}
    for name in measures:
        low, high = report["intervals"].get(name) or (None, None)
        row |= {name: report.get(name), f"{name}_low": low, f"{name}_high": high}
    return row | {
        "floor": report["floor"],
        "n": report["n"],
        "repeats": len(model.repeats),
        "repeat_std": entry.repeat_std,
        "rank_best": entry.rank.best,
        "rank_worst": entry.rank.worst,
        "tied_with": "; ".join(entry.rank.tied_with),
        "mock": report["mock"],
        "complete": report["complete"],
        "cut_off": model.cut_off,
        "input_tokens": usage and usage.input_tokens,
        "output_tokens": usage and usage.output_tokens,
        "reasoning_tokens": usage and usage.reasoning_tokens,
        "cost_usd": model.cost,
        "latency_seconds": model.latency_seconds,
        **report["status_counts"],
        **{name: report.get(name) for name in ("task", "set", "tolerance")},
        "run_id": entry.run.config.run_id,
        "intervals": json.dumps(report["intervals"]),
        "format_version": report["format_version"],
        "scorer_version": report["scorer_version"],
        "image_size": "x".join(map(str, report.get("image_size", ()))),
        **dict(_breakdown_cells(report, entry.run.task.presentation)),
        "lower_bound": report["lower_bound"],
        "undecided": entry.undecided,
        "rule": report.get("rule"),
    }


def _breakdown_cells(report: Figures, presentation: Presentation) -> Iterator[tuple[str, object]]:
    for breakdown in presentation.breakdowns:
        for name, figures in report.get(breakdown.key, {}).items():
            for suffix, value in breakdown.csv(figures).items():
                yield f"{breakdown.key}_{name}{suffix}", value


def _csv_cell(value: object) -> object:
    if isinstance(value, bool):
        return json.dumps(value)
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_PREFIXES) else text
