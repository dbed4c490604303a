"""What `score` and `compare` do with replies that are already saved, whatever their task.

Run folders and the other tasks are imported on use, so that scoring an index waits for neither.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from _chartbench.analysis.compare import compare
from _chartbench.analysis.outcome import Outcome
from _chartbench.analysis.read.predicted import score_file
from _chartbench.dataset.row import Row, RowTask
from _chartbench.dataset.sources import open_truth
from _chartbench.errors import InputError
from _chartbench.metric.scoring import check_tolerance
from _chartbench.runners.tasks.options import TaskOptions


class _Side(NamedTuple):
    outcomes: Sequence[Outcome]
    report: dict[str, Any]
    name: str


def score_predictions(
    pred: Path,
    task: str | None,
    options: TaskOptions,
    *,
    judge: str | None = None,
    registry: Path | None = None,
) -> tuple[Sequence[Outcome], dict[str, Any]]:
    """The outcomes and report of a prediction file. Without a `task`, the truth's rows say which it is."""
    try:
        check_tolerance(options.tolerance)
    except ValueError as error:
        raise InputError(f"--tolerance: {error}") from None
    if task in (None, RowTask.READ):
        if not (options.truth_index or options.data):
            raise InputError(
                f"{pred} needs its truth. Give --truth with an index such as DIR/metadata/index.jsonl, "
                "or --data with a built folder or a Hub repository."
            )
        rows = _truth_rows(options)
        if all(row.task is RowTask.READ for row in rows):
            if judge or options.cot_score:
                raise InputError("The read task is scored by rule. Leave out --judge and --cot-score.")
            return score_file(rows, pred, options.tolerance)
        if task or any(row.task is RowTask.READ for row in rows):
            source = options.truth_index or options.data
            raise InputError(f"{source} holds `match` items. Score them alone, with --task match.")
    from _chartbench.runners.rescoring import score_saved

    return score_saved(task or RowTask.MATCH, options, pred, judge=judge, registry=registry)


def compare_saved(
    a: Path, b: Path, task: str | None, options: TaskOptions, *, tolerance: float | None
) -> dict[str, Any]:
    """Compare two prediction files or models' run folders. A `tolerance` of None keeps that of the runs."""
    first, second = (_open_side(path, task, options, tolerance) for path in (a, b))
    for key, remedy in (("task", "Compare two runs of one task"), ("tolerance", "Give --tolerance")):
        if first.report.get(key) != second.report.get(key):
            raise InputError(
                f"{a} has the {key} {first.report.get(key)}, and {b} has {second.report.get(key)}. {remedy}."
            )
    return {
        **{key: first.report[key] for key in ("task", "tolerance") if key in first.report},
        "names": {"a": first.name, "b": second.name},
        "unknown_ids": sum(side.report.get("unknown_ids", 0) for side in (first, second)),
        **compare(first.outcomes, second.outcomes, headline=first.report["headline"]),
    }


def _open_side(path: Path, task: str | None, options: TaskOptions, tolerance: float | None) -> _Side:
    from _chartbench.runners.store.folder import ANSWERS, PREDICTIONS
    from _chartbench.runners.store.load import open_model

    if not path.exists():
        raise InputError(f"{path}: no such file or folder. Check the path.")
    truth_given = bool(options.truth_index or options.data)
    if not truth_given and path.name == PREDICTIONS and path.with_name(ANSWERS).exists():
        path = path.parent  # a run holds the truth of its own predictions
    if not path.is_dir():
        options = options if tolerance is None else replace(options, tolerance=tolerance)
        return _Side(*score_predictions(path, task, options), str(path))
    run, model = open_model(path, tolerance=tolerance)
    outcomes = model.outcomes
    if truth_given and run.task.name in list(RowTask):
        chosen = {row.sample_id for row in _truth_rows(options)}
        if not (outcomes := [outcome for outcome in outcomes if outcome.sample_id in chosen]):
            raise InputError(f"{path} has no chart of the given truth. A run needs no --truth: leave it out.")
    return _Side(outcomes, run.task.summary(outcomes), f"{model.name} in {run.config.run_id}")


def _truth_rows(options: TaskOptions) -> list[Row]:
    index = Path(options.truth_index) if options.truth_index else None
    return open_truth(index, data=options.data, split=options.split, images=False).rows
