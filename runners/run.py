"""A run from its first request to its last file."""

import gc
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from _chartbench.errors import InputError
from _chartbench.io.writing import write_json_lines
from _chartbench.progress import notify
from _chartbench.runners.contract import Model
from _chartbench.runners.cost import Budget, dollars
from _chartbench.runners.execution.interruption import run_until_interrupted
from _chartbench.runners.execution.judge import Docket, judge_dockets
from _chartbench.runners.execution.loop import Loop
from _chartbench.runners.execution.missing import finishing_command, has_unread_judgements, shortfalls
from _chartbench.runners.execution.plan import Plan, make_plan, prepare
from _chartbench.runners.execution.resume import grown_config, grown_truth, model_config, with_model
from _chartbench.runners.execution.resume_checks import refuse_changes, refuse_other_weights
from _chartbench.runners.models.catalog import ModelSpec
from _chartbench.runners.options import RunOptions, command_line
from _chartbench.runners.store.config import write_config
from _chartbench.runners.store.folder import JUDGEMENTS, TRUTH, locked, run_folder
from _chartbench.runners.store.load import Run, open_run, score_run
from _chartbench.runners.store.outputs import write_derived
from _chartbench.runners.tasks.catalog import truth_records


@dataclass(frozen=True, slots=True, kw_only=True)
class RunResult:
    run: Run
    shortfalls: list[str]  # what is missing and why, in sentences
    interrupted: bool
    error: InputError | None  # of a model that could not be opened, raised once the rest is reported


def run_benchmark(options: RunOptions, *, part_of: str | None = None) -> RunResult:
    """Ask what the run still lacks, and write its folder. Bad input is refused before any request.

    `part_of` is a larger command that makes this run among others, and so is the one to resume.
    """
    folder = run_folder(options.out, options.run_id)
    order = prepare(replace(options, run_id=folder.name))
    models = {spec: spec.create() for spec in [*order.specs, *filter(None, [order.judge])]}
    with locked(folder):
        plan = make_plan(order, folder)
        refuse_changes(plan)
        try:
            return _Proceedings(plan, models, part_of).conduct()
        except OSError as error:
            resume = part_of or command_line(order.options)
            raise InputError(
                f"Cannot write {error.filename or folder}: {error.strerror or error}. The replies so far are "
                f"kept. Free space or mend the permissions, and resume with: {resume}"
            ) from error


class _Proceedings:
    """One command's work in a locked folder."""

    def __init__(self, plan: Plan, models: Mapping[ModelSpec, Model], part_of: str | None) -> None:
        self._plan = plan
        self._part_of = part_of
        self._truth = grown_truth(plan)
        self._config = grown_config(plan, self._truth)
        limits = plan.order.options.limits
        budget = Budget(limits.max_cost, plan.spent(self._config))
        self._loop = Loop(models, max_retries=limits.max_retries, budget=budget, on_open=self._note_details)

    def conduct(self) -> RunResult:
        plan, loop = self._plan, self._loop
        write_config(plan.folder, self._config)  # first, since it is what marks the folder as a run's
        write_json_lines(plan.folder / TRUTH, truth_records(self._truth))
        notify(f"Run folder: {plan.folder}\nResume with: {self._part_of or self._config.command}")
        if plan.order.judge and plan.order.options.mock_from_truth:
            notify(f"--mock-from-truth leaves the judge real: {plan.order.judge.name} is asked as usual.")
        if kept := len(self._truth) - len(plan.order.task.truth):
            notify(f"{kept:,} samples that were answered earlier stay in the run and its reports.")

        # The SDK's classes and the truth last as long as the process. Frozen, they are not searched for
        # garbage between replies, nor again at exit.
        gc.freeze()
        interrupted = run_until_interrupted(self._ask(), loop.halt)

        for spec, reason in loop.stops.items():
            stopped = replace(model_config(self._config, plan, spec), stopped=reason)
            self._config = with_model(self._config, plan, spec, stopped)
        write_config(plan.folder, self._config)
        run = self._scored_run()
        write_derived(run, scored=self._config.scored)
        return RunResult(
            run=run,
            shortfalls=list(self._shortfalls(run)),
            interrupted=interrupted,
            error=InputError("\n".join(loop.errors.values())) if loop.errors else None,
        )

    async def _ask(self) -> None:
        plan, order = self._plan, self._plan.order
        await self._loop.ask_all(list(plan.questions()))
        if order.judge:
            dockets = [
                Docket(order.task.items(each.repeat), each.answers.history.results, each.judgements)
                for each in plan.sittings.values()
            ]
            await judge_dockets(self._loop, order.judge, order.task, dockets)

    def _scored_run(self) -> Run:
        """Reading the truth a second time would double the memory, so the loaded task serves if it can."""
        order = self._plan.order
        if len(self._truth) == len(order.task.truth) and self._config.options == order.task_options:
            return score_run(self._plan.folder, self._config, order.task)
        return open_run(self._plan.folder)

    def _note_details(self, spec: ModelSpec, details: Mapping[str, object]) -> None:
        model = model_config(self._config, self._plan, spec)
        refuse_other_weights(self._plan.folder, spec.name, model.details, details)
        self._config = with_model(self._config, self._plan, spec, replace(model, details=dict(details)))
        write_config(self._plan.folder, self._config)

    def _shortfalls(self, run: Run) -> Iterator[str]:
        budget, judge = self._loop.budget, run.config.judge
        unopened = {spec.name for spec in self._loop.errors}  # their errors say it all
        lacks = {name: lack for name, lack in shortfalls(run, self._plan).items() if name not in unopened}
        if not lacks:
            return
        yield from lacks.values()
        if judge and judge.stopped:
            yield f"The judge was stopped. {judge.stopped}"
        elif (asked := self._plan.order.judge) and self._loop.is_asking(asked) and has_unread_judgements(run):
            yield (
                "Some of the judge's replies cannot be read, and a resume does not pay for them again. "
                f"To try another --judge on the same answers, move the run's {JUDGEMENTS} files away."
            )
        if budget.exhausted:
            yield f"--max-cost is reached, with {dollars(budget.spent)} spent. Raise it, or leave it out."
        finishing = finishing_command(run, self._plan, lacks, over_budget=budget.exhausted)
        yield f"Finish it with: {self._part_of or finishing}"
