"""The prompt pilot: the baseline prompt against the type-specific ones, on the same few charts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from _chartbench.analysis.compare import compare
from _chartbench.analysis.stats.paired import pair_up
from _chartbench.analysis.summary import FORMAT_VERSION
from _chartbench.dataset.folder.layout import INDEX
from _chartbench.dataset.folder.writing import write_folder
from _chartbench.dataset.row import Sample
from _chartbench.dataset.taxonomy import ChartType, Split, Tier
from _chartbench.errors import InputError, flag
from _chartbench.generator.options import make_recipe
from _chartbench.generator.samples import make_samples
from _chartbench.io.writing import write_json
from _chartbench.metric.scoring import SCORER_VERSION
from _chartbench.prompts.templates import find_template
from _chartbench.runners.models.catalog import resolve_models
from _chartbench.runners.options import RunOptions, command_line
from _chartbench.runners.run import RunResult, run_benchmark
from _chartbench.runners.tasks.options import PromptMode

COMPARISON = "comparison.json"

_TIERS = (Tier.L1, Tier.L2, Tier.L3)
_CHARTS_PER_TIER = 18  # one of each of core's chart types


@dataclass(frozen=True, slots=True)
class Pilot:
    arms: list[RunResult]  # the baseline's run, then the other unless the first was interrupted
    comparisons: dict[str, dict[str, Any]]  # by model, for those that answered in both; B is type-specific


def run_pilot(options: RunOptions, *, seed: int, baseline_prompts: Path | None) -> Pilot:
    """Build the charts under `options.out`, run both arms beside them, and write the comparison."""
    for spec in resolve_models(options):  # refuse bad input before the charts are drawn
        if spec.prompt:
            raise InputError(f"{spec.name} has a fixed prompt, so both arms would be the same. Leave it out.")
        spec.create()
    for chart_type in ChartType:
        find_template(chart_type, baseline_prompts)
    specific = replace(options.task_options, truth_index=str(_build_charts(options.out / "charts", seed)))
    baseline = (
        replace(specific, prompts_dir=str(baseline_prompts))
        if baseline_prompts
        else replace(specific, prompt_mode=PromptMode.UNIFIED)
    )
    suffix = "_mock" if options.mock_from_truth else ""  # so that a real run can follow in the same folder
    own_flags = [
        flag("seed"),
        str(seed),
        *([flag("baseline_prompts"), str(baseline_prompts)] if baseline_prompts else []),
    ]
    command = command_line(options, ["pilot", *own_flags])
    arms = []
    for name, task_options in (("baseline", baseline), ("type_specific", specific)):
        arm = replace(options, task_options=task_options, run_id=name + suffix, run_eval=True)
        arms.append(run_benchmark(arm, resume_command=command))
        if arms[-1].interrupted_by or arms[-1].error:
            return Pilot(arms, {})
    pilot = Pilot(arms, dict(_comparisons(*arms)))
    write_json(options.out / COMPARISON, _report(pilot))
    return pilot


def _build_charts(folder: Path, seed: int) -> Path:
    """Build the pilot's charts, and return the path of their index."""
    samples = list(_samples(seed))
    images = {name: content for sample in samples for name, content in sample.images.items()}
    write_folder(folder, [sample.row for sample in samples], images.__getitem__)
    return folder / INDEX


def _samples(seed: int) -> Iterator[Sample]:
    """A build cycles through the chart types, so each round of them takes one tier."""
    for index in range(len(_TIERS) * _CHARTS_PER_TIER):
        recipe = make_recipe(seed=seed, tiers=(_TIERS[index // _CHARTS_PER_TIER],))
        yield from make_samples(recipe, Split.TEST, index)


def _comparisons(baseline: RunResult, specific: RunResult) -> Iterator[tuple[str, dict[str, Any]]]:
    earlier = {model.name: model for model in baseline.run.models}
    for b in specific.run.models:
        if (a := earlier.get(b.name)) and pair_up(a.outcomes, b.outcomes):
            comparison = compare(a.outcomes, b.outcomes, headline=specific.run.task.headline)
            yield b.name, comparison | {"cut_off": {"a": a.cut_off, "b": b.cut_off}}


def _report(pilot: Pilot) -> dict[str, Any]:
    a, b = (arm.run for arm in pilot.arms)
    return {
        "format_version": FORMAT_VERSION,
        "scorer_version": SCORER_VERSION,
        "a": a.config.run_id,
        "b": b.config.run_id,
        "n": len(a.task.truth),
        "mock": any(model.mock for model in a.models),
        "complete": a.complete and b.complete,
        "models": pilot.comparisons,
    }
