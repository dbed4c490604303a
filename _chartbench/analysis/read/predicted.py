"""Scoring a file of predictions against the truth of the read task."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from _chartbench.analysis.read.outcome import ChartOutcome, chart_outcome
from _chartbench.analysis.read.report import read_report
from _chartbench.dataset.predictions import Prediction, read_predictions
from _chartbench.dataset.row import Row
from _chartbench.errors import InputError


def score_file(
    rows: Sequence[Row], path: Path, tolerance: float
) -> tuple[list[ChartOutcome], dict[str, Any]]:
    """An outcome for each row, and their report."""
    predictions = read_predictions(path)
    unknown_ids = _count_unknown(rows, predictions, path)
    _check_fingerprints(rows, predictions, path)
    outcomes = [chart_outcome(row, predictions.get(row.sample_id), tolerance) for row in rows]
    return outcomes, read_report(outcomes, unknown_ids=unknown_ids)


def _count_unknown(rows: Sequence[Row], predictions: Mapping[str, Prediction], path: Path) -> int:
    known = sum(row.sample_id in predictions for row in rows)
    if not known:
        raise InputError(
            f"{path}: no sample_id matches the truth. This file starts with {next(iter(predictions))!r}, "
            f"and the truth with {rows[0].sample_id!r}. Check --truth and --split."
        )
    return len(predictions) - known


def _check_fingerprints(rows: Sequence[Row], predictions: Mapping[str, Prediction], path: Path) -> None:
    for row in rows:
        found = predictions.get(row.sample_id)
        if found and found.fingerprint and row.fingerprint and found.fingerprint != row.fingerprint:
            raise InputError(
                f"{path}, line {found.line}: {row.sample_id} has the fingerprint {found.fingerprint}, and in "
                f"the truth {row.fingerprint}, so it answers another chart. Ids repeat across seeds and "
                "levels: give the truth of the build that the model was shown."
            )
