"""A run from start to finish: plan, send what is missing, and write the run folder."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from _chartbench.errors import InputError, option
from _chartbench.io.writing import write_json_lines
from _chartbench.progress import notify
from _chartbench.runners.contract import Model, ModelSpec, Request
from _chartbench.runners.execution.cost import Estimate, dollars, estimate
from _chartbench.runners.execution.interruption import run_until_interrupted
from _chartbench.runners.execution.judge import AnswerSet, judge_all
from _chartbench.runners.execution.loop import RequestLoop
from _chartbench.runners.execution.missing import describe_missing, finishing_command, has_unread_judgements
from _chartbench.runners.execution.plan import RunState, make_plan, read_state
from _chartbench.runners.execution.resume import (
    backend_change,
    check_details,
    check_resumable,
    merged_config,
    merged_truth,
)
from _chartbench.runners.options import RunOptions, command_line
from _chartbench.runners.store.config import ModelConfig, write_config
from _chartbench.runners.store.folder import JUDGEMENTS, TRUTH, locked, run_folder
from _chartbench.runners.store.load import Run, open_run, score_run
from _chartbench.runners.store.outputs import write_derived
from _chartbench.runners.tasks.catalog import truth_records


@dataclass(frozen=True, slots=True, kw_only=True)
class RunResult:
    run: Run
    missing: list[str]  # what is missing and why, in sentences
    interrupted_by: int | None  # a signal
    error: InputError | None  # of a model that could not be opened; raise it after reporting the rest


def run_benchmark(options: RunOptions, *, resume_command: str | None = None) -> RunResult:
    """Send the requests that the run still lacks, and write its folder. Bad input is refused first.

    `resume_command` replaces the printed command, for a run that is part of a larger command.
    """
    folder = run_folder(options.out, options.run_id)
    plan = make_plan(replace(options, run_id=folder.name), folder)
    models = {spec: spec.create() for spec in [*plan.specs, *filter(None, [plan.judge])]}
    with locked(folder):
        state = read_state(plan, folder)
        check_resumable(state)
        try:
            return Runner(state, models, resume_command).run()
        except OSError as error:
            resume = resume_command or command_line(plan.options)
            raise InputError(
                f"Cannot write {error.filename or folder}: {error.strerror or error}. The replies so far are "
                f"kept. Free space or fix the permissions, and resume with: {resume}"
            ) from error


def estimate_run(options: RunOptions) -> list[Estimate]:
    """A dry run: each model's pending requests and their cost. It needs no key, and writes nothing."""
    folder = run_folder(options.out, options.run_id)
    state = read_state(make_plan(options, folder), folder)
    check_resumable(state)
    pending: dict[ModelSpec, list[Request]] = {spec: [] for spec in state.plan.specs}
    for job in state.pending_jobs():
        pending[job.spec].append(job.request)
    return [
        estimate(spec, requests, [entry.usage for entry in state.replies(spec.name) if entry.usage])
        for spec, requests in pending.items()
    ]


class Runner:
    """Carries out a plan in a locked run folder."""

    def __init__(
        self, state: RunState, models: Mapping[ModelSpec, Model], resume_command: str | None
    ) -> None:
        self._state = state
        self._plan = state.plan
        self._folder = state.folder
        self._resume_command = resume_command
        self._truth = merged_truth(state)
        self._config = merged_config(state, self._truth)
        self._loop = RequestLoop(
            models, self._plan.options.limits, spent=state.spent(self._config), on_open=self._record_details
        )

    def run(self) -> RunResult:
        plan, loop = self._plan, self._loop
        write_config(self._folder, self._config)  # first, since it marks the folder as a run's
        write_json_lines(self._folder / TRUTH, truth_records(self._truth))
        notify(f"Run folder: {self._folder}\nResume with: {self._resume_command or self._config.command}")
        if plan.judge and plan.options.mock_from_truth:
            notify(f"{option('mock_from_truth')} leaves the judge real: {plan.judge.name} is asked as usual.")
        if kept := len(self._truth) - len(plan.task.truth):
            notify(f"{kept:,} samples that were answered earlier stay in the run and its reports.")
        for spec in plan.specs:
            if not spec.identified and (stored := len(self._state.replies(spec.name))):
                notify(
                    f"{spec.name}: {stored:,} stored replies are reused, since they have its name. "
                    f"If its code or weights have changed, give it another name, or a new {option('run_id')}."
                )

        interrupted_by = run_until_interrupted(self._send_requests(), loop.halt)

        for spec, reason in loop.stop_reasons.items():
            self._update_model(spec, stopped=reason)
        self._record_image_sizes()
        run = self._scored_run()
        write_derived(run, scored=self._config.scored)
        for line in loop.warning_counts():
            notify(line)
        return RunResult(
            run=run,
            missing=list(self._missing(run)),
            interrupted_by=interrupted_by,
            error=InputError("\n".join(loop.open_errors.values())) if loop.open_errors else None,
        )

    async def _send_requests(self) -> None:
        plan = self._plan
        await self._loop.run(sorted(self._state.pending_jobs(), key=lambda job: job.last_failure))
        if plan.judge:
            answer_sets = [
                AnswerSet(plan.task.items(log.repeat), log.answers.history.results, log.judgements)
                for log in self._state.logs.values()
            ]
            await judge_all(self._loop, plan.judge, plan.task, answer_sets)

    def _scored_run(self) -> Run:
        """Reuses the loaded task if it can, since reading the truth again would double the memory."""
        plan = self._plan
        if len(self._truth) == len(plan.task.truth) and self._config.options == plan.task_options:
            return score_run(self._folder, self._config, plan.task)
        return open_run(self._folder)

    def _record_details(self, spec: ModelSpec, details: Mapping[str, object]) -> None:
        check_details(self._folder, self._model_config(spec), details)
        if change := backend_change(self._state, spec, self._model_config(spec)):
            notify(f"Warning: {change}")
        self._update_model(spec, details=dict(details))

    def _record_image_sizes(self) -> None:
        """The largest size at which each local model saw a chart, in earlier commands too."""
        for spec in self._plan.specs:
            if sizes := {entry.image_size for entry in self._state.replies(spec.name) if entry.image_size}:
                largest = max(sizes, key=lambda size: (math.prod(size), size))
                self._update_model(
                    spec, details=self._model_config(spec).details | {"image_size": list(largest)}
                )

    def _model_config(self, spec: ModelSpec) -> ModelConfig:
        if spec is self._plan.judge and self._config.judge:
            return self._config.judge
        return next(model for model in self._config.models if model.name == spec.name)

    def _update_model(self, spec: ModelSpec, **changes: Any) -> None:
        before = self._model_config(spec)
        after = replace(before, **changes)
        self._config = replace(
            self._config,
            models=[after if model is before else model for model in self._config.models],
            judge=after if self._config.judge is before else self._config.judge,
        )
        write_config(self._folder, self._config)

    def _missing(self, run: Run) -> Iterator[str]:
        budget, judge = self._loop.budget, run.config.judge
        unopened = {spec.name for spec in self._loop.open_errors}  # reported as errors instead
        missing = {
            name: text for name, text in describe_missing(run, self._state).items() if name not in unopened
        }
        if not missing:
            return
        yield from missing.values()
        if judge and judge.stopped:
            yield f"The judge was stopped. {judge.stopped}"
        elif self._plan.judge and self._loop.is_active(self._plan.judge) and has_unread_judgements(run):
            yield (
                "Some of the judge's replies cannot be read, and a resume does not pay for them again. "
                f"To try another {option('judge')} on these answers, move the run's {JUDGEMENTS} files away."
            )
        if budget.exhausted:
            spent = dollars(budget.spent)
            advice = "Raise it, or leave it out" + ("" if self._resume_command else ", as the next line does")
            yield f"{option('max_cost')} is reached, with {spent} spent. {advice}."
        finishing = finishing_command(run, self._plan, missing, over_budget=budget.exhausted)
        yield f"Finish it with: {self._resume_command or finishing}"
