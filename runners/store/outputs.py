"""The files derived from a run's response logs. Any of them can be deleted and written again."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from _chartbench.analysis.stability import model_stability, sample_stability, slice_summary
from _chartbench.analysis.summary import header
from _chartbench.io.writing import write_json, write_json_lines
from _chartbench.metric.matrix import Status
from _chartbench.metric.scoring import SCORER_VERSION
from _chartbench.runners.contract import Failure, Reply
from _chartbench.runners.execution.cost import cost_of
from _chartbench.runners.store.archive import archive_earlier_report
from _chartbench.runners.store.folder import (
    ANSWERS,
    PREDICTIONS,
    REPORT,
    SUMMARY,
    model_folder,
    repeat_folder,
)
from _chartbench.runners.store.load import ModelRun, Repeat, Run
from _chartbench.runners.tasks.catalog import task_entry


def write_derived(run: Run, *, scored: bool = True) -> None:
    """Write everything under `models/` except the response logs, and `run_summary.json`."""
    archive_earlier_report(run.folder)
    summaries = []
    for model in run.models:
        for repeat in model.repeats:
            _write_predictions(run, model, repeat)
        summaries.append(_model_summary(model) | (_write_scores(run, model) if scored else {}))
    write_json(run.folder / SUMMARY, _run_summary(run) | {"models": summaries})


def _write_predictions(run: Run, model: ModelRun, repeat: Repeat) -> None:
    folder = repeat_folder(run.folder, model.key, repeat.number)
    answer_key = task_entry(run.task.name).saved.answer_key
    write_json_lines(folder / PREDICTIONS, _predictions(repeat, answer_key, model.mock))
    write_json_lines(folder / "failures.jsonl", _failures(repeat))
    if not (folder / ANSWERS).exists():
        (folder / ANSWERS).touch()


def _predictions(repeat: Repeat, answer_key: str, mock: bool) -> Iterator[dict[str, Any]]:
    for outcome in repeat.outcomes:
        reply = repeat.answers.results.get(outcome.sample_id)
        yield {
            "sample_id": outcome.sample_id,
            answer_key: outcome.answer,
            "response": reply.text if isinstance(reply, Reply) else None,
            "is_table": isinstance(reply, Reply) and reply.is_table,
            "finish_reason": reply.finish_reason if isinstance(reply, Reply) else None,
            "status": outcome.status,
            "fingerprint": outcome.fingerprint,
            "mock": mock,
            **outcome.details(),
        }


def _failures(repeat: Repeat) -> Iterator[dict[str, Any]]:
    """The requests that failed and have had no reply since. A reply without an answer is not a failure."""
    for sample_id, replies in repeat.replies.items():
        for request_id, result in {sample_id: replies.answer, **replies.judgements}.items():
            if isinstance(result, Failure):
                yield {
                    "sample_id": sample_id,
                    "request_id": request_id,
                    "status": Status.REQUEST_FAILED,
                    "error": result.message,
                }


def _write_scores(run: Run, model: ModelRun) -> dict[str, Any]:
    """Write a model's score files, and return its figures for the run's summary."""
    headline, marked = run.task.headline, {"mock": model.mock}
    for repeat in model.repeats:
        folder = repeat_folder(run.folder, model.key, repeat.number)
        report = run.task.summary(repeat.outcomes)
        slices = header(repeat.outcomes, headline) | {"slices": report["slices"]}
        write_json(folder / REPORT, report | model.report_keys)
        write_json(folder / "slice_report.json", slices | marked)
    folder = model_folder(run.folder, model.key)
    repeats = [repeat.outcomes for repeat in model.repeats]
    stability = model_stability(repeats, headline=headline)
    write_json(folder / "model_stability.json", stability | marked)
    write_json(folder / "slice_summary.json", slice_summary(repeats, headline=headline) | marked)
    write_json_lines(folder / "sample_stability.jsonl", (line | marked for line in sample_stability(repeats)))
    means = {name: figures["mean"] for name, figures in stability["metrics"].items()}
    return means | {"intervals": stability["intervals"], "floor": stability["floor"]}


def _run_summary(run: Run) -> dict[str, Any]:
    judge, usage = run.config.judge, run.judge_usage
    return {
        "format_version": run.config.format_version,
        "scorer_version": SCORER_VERSION,
        "run_id": run.config.run_id,
        "task": run.task.name,
        "headline": run.task.headline,
        **next((outcome.rule_keys() for model in run.models for outcome in model.outcomes), {}),
        "set": run.config.set_name,
        "n": len(run.task.truth),
        "mock": any(model.mock for model in run.models),
        "complete": run.complete,
        "judge": judge and {"model": judge.name, "usage": usage, "cost": cost_of(usage, judge.prices)},
    }


def _model_summary(model: ModelRun) -> dict[str, Any]:
    statuses = Counter(outcome.status for outcome in model.outcomes)
    return {
        "model": model.name,
        "model_key": model.key,
        "repeats": len(model.repeats),
        "mock": model.mock,
        "complete": model.complete,
        "lower_bound": any(outcome.undecided for outcome in model.outcomes),
        "stopped": model.config.stopped,
        "status_counts": {status.value: statuses[status] for status in Status},
        "cut_off": model.cut_off,
        "usage": model.usage,
        "cost": model.cost,
        "latency_seconds": model.latency_seconds,
        "served_models": sorted({reply.served_model for reply in model.replies if reply.served_model}),
    }
