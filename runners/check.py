"""The model check: one easy chart for each model, to learn whether a long run would work."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from _chartbench.analysis.outcome import Outcome
from _chartbench.dataset.taxonomy import AnnotationMode, ChartType, Split, Tier
from _chartbench.errors import InputError
from _chartbench.generator.options import make_recipe
from _chartbench.generator.samples import make_samples
from _chartbench.runners.contract import Failure, Replies, Reply, Task
from _chartbench.runners.execution.interruption import run_until_interrupted
from _chartbench.runners.execution.loop import RequestLoop
from _chartbench.runners.execution.plan import ItemRequest
from _chartbench.runners.models.catalog import resolve_models
from _chartbench.runners.options import RunOptions
from _chartbench.runners.store.digests import Digests
from _chartbench.runners.store.journal import Journal
from _chartbench.runners.tasks.catalog import DEFAULT_TASK, create_task
from _chartbench.runners.tasks.options import TaskOptions

_EASY = make_recipe(
    chart_types=(ChartType.BAR_V,), tiers=(Tier.L1,), annotation_modes=(AnnotationMode.LABELED,)
)


@dataclass(frozen=True, slots=True)
class Check:
    model: str
    result: Reply | Failure
    outcome: Outcome


def check_models(options: RunOptions) -> list[Check]:
    """Send each model one chart. A missing key fails only the models that need it."""
    specs = resolve_models(options)
    models, errors = {}, {}
    for spec in specs:
        try:
            models[spec] = spec.create()
        except InputError as error:
            errors[spec] = str(error)
    loop = RequestLoop(models, options.limits)
    with TemporaryDirectory() as scratch:
        task = _one_chart(Path(scratch))
        [row] = task.truth
        planned = ItemRequest(row, task.request(row), Digests().of(task.request(row)))
        journals = {spec: Journal(Path(scratch, f"{place}.jsonl")) for place, spec in enumerate(specs)}
        jobs = [planned.job_for(spec, task, journals[spec]) for spec in models]
        run_until_interrupted(loop.run(jobs), loop.halt)
        results = {spec: dict(journal.history.results) for spec, journal in journals.items()}
    checks = []
    for spec in specs:
        unasked = Failure((errors | loop.stop_reasons).get(spec, "Interrupted."))
        result = results[spec].get(row.sample_id, unasked)
        checks.append(Check(spec.name, result, task.outcome(row, Replies(result))))
    return checks


def _one_chart(root: Path) -> Task[Any, Any]:
    [sample] = make_samples(_EASY, Split.TEST, 0)
    for name, content in sample.images.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_bytes(content)
    return create_task(DEFAULT_TASK, [sample.row], TaskOptions(dataset_root=str(root)))
