"""The comparison of two models' saved replies: prediction files, or models in run folders."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from _chartbench.analysis.compare import compare
from _chartbench.analysis.presentation import Presentation
from _chartbench.errors import InputError, option
from _chartbench.progress import notify
from _chartbench.runners.score import Scores, score_predictions
from _chartbench.runners.store.folder import ANSWERS, PREDICTIONS
from _chartbench.runners.store.load import Run, open_model
from _chartbench.runners.tasks.catalog import task_entry
from _chartbench.runners.tasks.options import TaskOptions


@dataclass(frozen=True, slots=True)
class Source:
    """Where one side's replies are."""

    side: str  # "a" or "b"
    path: Path
    model: str | None = None  # one of a run's models, by name


@dataclass(frozen=True, slots=True)
class _Side:
    name: str
    scores: Scores
    image_size: list[int] | None = None


def compare_saved(
    a: Source, b: Source, task_name: str | None, options: TaskOptions, *, tolerance: float | None
) -> tuple[Presentation, dict[str, Any]]:
    """The comparison of B with A, and how to show it. Without `tolerance`, runs keep their own."""
    sides = {source.side: _open_side(source, task_name, options, tolerance) for source in (a, b)}
    first, second = (side.scores for side in sides.values())
    remedies = {
        "task": "Compare two runs of one task",
        "rule": "Compare two runs on the same charts",
        "tolerance": f"Give {option('tolerance')}",
    }
    for key, remedy in remedies.items():
        if first.report.get(key) != second.report.get(key):
            raise InputError(
                f"{a.path} has the {key} {first.report.get(key)}, and {b.path} has "
                f"{second.report.get(key)}. {remedy}."
            )
    presentation = first.task.presentation
    measures = [key for key, measure in presentation.measures.items() if measure.compared]
    comparison = {
        **{key: first.report[key] for key in remedies if key in first.report},
        "names": {name: side.name for name, side in sides.items()},
        "unknown_ids": sum(scores.report.get("unknown_ids", 0) for scores in (first, second)),
        **compare(first.outcomes, second.outcomes, headline=first.task.headline, measures=measures),
    }
    if any(side.image_size for side in sides.values()):
        comparison["image_size"] = {name: side.image_size for name, side in sides.items()}
    return presentation, comparison | _side_by_side(first, second, presentation)


def _side_by_side(a: Scores, b: Scores, presentation: Presentation) -> dict[str, Any]:
    """The task's notices and breakdowns, for the questions that both sides answered."""
    in_a, in_b = ({each.sample_id for each in side.outcomes if each.complete} for side in (a, b))
    paired, reports = in_a & in_b, {}
    for name, side in {"A": a, "B": b}.items():
        outcomes = [each for each in side.outcomes if each.complete and each.sample_id in paired]
        reports[name] = side.report if len(outcomes) == len(side.outcomes) else side.task.summary(outcomes)
    breakdowns = {
        key: {
            name: {"a": figures, "b": reports["B"][key][name]} for name, figures in reports["A"][key].items()
        }
        for key in (breakdown.key for breakdown in presentation.breakdowns)
        if all(key in report for report in reports.values())
    }
    return breakdowns | {"notices": list(presentation.notices(reports))}


def _open_side(source: Source, task_name: str | None, options: TaskOptions, tolerance: float | None) -> _Side:
    path, model_option = source.path, f"{source.side}_model"
    if not path.exists():
        raise InputError(f"{path}: no such file or folder. Check the path.")
    truth_given = bool(options.truth_index or options.data)
    if not truth_given and path.name == PREDICTIONS and path.with_name(ANSWERS).exists():
        path = path.parent  # a run holds the truth of its own predictions
    if not path.is_dir():
        if source.model is not None:
            raise InputError(
                f"{option(model_option)} picks one of a run's models, and {path} is a prediction file. "
                "Leave it out, or name the run's folder."
            )
        options = options if tolerance is None else replace(options, tolerance=tolerance)
        return _Side(str(path), score_predictions([path], task_name, options))
    run, model = open_model(path, tolerance=tolerance, name=source.model, name_option=model_option)
    _warn_of_unused_options(run, task_name, options)
    outcomes, entry = model.outcomes, task_entry(run.task.name)
    if truth_given and "truth_index" in entry.accepts:
        chosen = {item.sample_id for item in entry.load(options, False).items}
        if not (outcomes := [outcome for outcome in outcomes if outcome.sample_id in chosen]):
            raise InputError(
                f"{path} has no chart of the given truth. A run needs no {option('truth')}: leave it out."
            )
    scores = Scores(run.task, outcomes, run.task.summary(outcomes))
    return _Side(f"{model.name} in {run.config.run_id}", scores, model.image_size)


def _warn_of_unused_options(run: Run, task_name: str | None, options: TaskOptions) -> None:
    """These options say how to read a prediction file. A run is scored as it was asked."""
    given_and_own = {
        "task": (task_name, run.task.name),
        "prompt_mode": (options.prompt_mode, run.config.options.prompt_mode),
    }
    for name, (given, own) in given_and_own.items():
        if given not in (None, own):
            notify(f"Warning: {option(name, given)} does not apply to {run.folder}. A run keeps its own.")
