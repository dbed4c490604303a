"""`inspect eval chartbench_e/read`. Inspect imports this module through its entry point."""

import json
import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

import msgspec
from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import ChatMessageUser, ContentImage, ContentText, ModelOutput
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer, stderr
from inspect_ai.solver import TaskState, generate

from _chartbench.dataset.images import prepare_image
from _chartbench.dataset.named_sets import is_named_set, refuse_other_seed
from _chartbench.dataset.row import CORE, Row, RowTask, row_fields
from _chartbench.dataset.sources import open_truth
from _chartbench.dataset.subset import spread
from _chartbench.dataset.suites import only_suite, suite_of
from _chartbench.dataset.taxonomy import ChallengeLevel, Split
from _chartbench.dataset.truth import row_from
from _chartbench.errors import InputError
from _chartbench.generator.cache import cached_build
from _chartbench.generator.options import make_recipe, one_of
from _chartbench.metric.scoring import UNSTATED_TOLERANCE, ChartScore, aggregate
from _chartbench.prompts.answer import answer_text
from _chartbench.runners.contract import Finish, Replies, Reply
from _chartbench.runners.tasks.options import PromptMode, TaskOptions, stated_tolerance
from _chartbench.runners.tasks.read import ENTRY, ReadTask, askable_rows

_CORE_CHARTS = 108  # each of 18 types twice in each of 3 annotation modes
_FINISH = {"max_tokens": Finish.LENGTH, "model_length": Finish.LENGTH, "content_filter": Finish.REFUSAL}
_TAGS = ("chart_type", "annotation_mode", "difficulty_tier", "fingerprint")

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])


def _unprefixed(function: FunctionT) -> FunctionT:
    """Inspect puts the function's package before a name, or not, depending on how it was installed.

    A function that belongs to no module keeps the name that it is given.
    """
    function.__module__ = ""
    return function


@task(name="chartbench_e/read")
@_unprefixed
def read(
    data: str | None = None,
    split: str | None = None,
    num_samples: int | None = None,
    challenge_level: str = "standard",
    seed: int = 42,
    prompt_mode: str = "type_specific",
    tolerance: float = UNSTATED_TOLERANCE,
    *,
    suite: str = CORE,
    suite_options: dict[str, Any] | None = None,
) -> Task:
    """Read the numbers in charts: those of `data` (a set's name, a path or a Hub id), or new ones."""
    if num_samples is not None and num_samples < 1:
        raise InputError(f"num_samples is {num_samples}. Give 1 or more.")
    if data is None:
        level = {} if challenge_level == ChallengeLevel.STANDARD else {"challenge_level": challenge_level}
        recipe = make_recipe(suite, seed=seed, **level | (suite_options or {}))
        split = one_of(Split, split or Split.TEST, "split")
        recipe.check_splits([split])
        default = _CORE_CHARTS if suite == CORE else recipe.default_sizes()[split]
        data = str(cached_build(recipe, split, num_samples or default))
        num_samples = None  # for a probe it counts bases, whose variants must all stay
    elif suite != CORE or suite_options:
        raise InputError("`suite` and `suite_options` choose new charts, and `data` stored ones. Give one.")
    elif is_named_set(data):
        refuse_other_seed(data, seed)
    source = open_truth(None, data=data, split=split)
    if any(row.task is not RowTask.READ for row in source.rows):
        raise InputError(f"{data} holds questions of the match task. Name charts that are to be read.")
    mode = one_of(ENTRY.prompt_modes, prompt_mode, "prompt_mode")
    options = TaskOptions(
        dataset_root=str(source.root), prompt_mode=mode, tolerance=stated_tolerance(tolerance)
    )
    reading = ReadTask(spread(askable_rows(source.rows, mode), num_samples), options)
    return Task(
        dataset=MemoryDataset([_sample(reading, row) for row in reading.truth], name="chartbench_e"),
        solver=generate(),
        scorer=chart_score(options.tolerance, prompt_mode=mode.value),
        version=only_suite(data, source.rows).version,
    )


def _image(path: Path) -> ContentImage:
    prepared = prepare_image(path)
    return ContentImage(image=prepared.data_url if prepared.converted else str(path), detail="high")


def _sample(reading: ReadTask, row: Row) -> Sample:
    content = [
        _image(part) if isinstance(part, Path) else ContentText(text=part)
        for part in reading.request(row).parts
    ]
    tags = (*_TAGS, *suite_of(row).slices)
    return Sample(
        id=row.sample_id,
        input=[ChatMessageUser(content=content)],
        target=answer_text(row.values),
        metadata={"unit": row.cluster_id} | {tag: getattr(row, tag) for tag in tags} | {"row": _record(row)},
    )


def _record(row: Row) -> Any:
    """The row as the scorer needs it, margins included. Inspect keeps it in the log."""
    return msgspec.to_builtins(row_fields(replace(row, prompt=None, geometry=None)))


@metric("chartbench_e/reading_metrics", scores="unreduced")
@_unprefixed
def reading_metrics() -> Metric:
    """`oa`, `spr`, `nra`, `are` and the rest, pooled over the epochs. NaN stands for null."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        figures = aggregate([ChartScore(**each.score.metadata["chart"]) for each in scores])
        if tables := [f1 for each in scores if (f1 := each.score.metadata.get("rms_f1")) is not None]:
            figures["rms_f1"] = fmean(tables)
        headline_first = {"oa": figures["oa"]} | figures
        return {name: math.nan if value is None else value for name, value in headline_first.items()}

    return compute


@scorer(name="chartbench_e/chart_score", metrics=[reading_metrics(), stderr(cluster="unit")])
@_unprefixed
def chart_score(tolerance: float | None = None, *, prompt_mode: str = "type_specific") -> Scorer:
    """A chart's share of right cells, as `chartbench-e run` scores it."""
    reading = ReadTask((), TaskOptions(tolerance=tolerance, prompt_mode=PromptMode(prompt_mode)))

    async def score(state: TaskState, target: Target) -> Score:
        # A log of release 1 has no row.
        row = row_from(state.metadata.get("row") or {"sample_id": state.sample_id, **json.loads(target.text)})
        outcome = reading.outcome(row, Replies(_reply(state.output)))
        return Score(
            value=outcome.score,
            answer=outcome.answer and answer_text(outcome.answer),
            explanation=outcome.status.value,
            metadata={
                "chart": outcome.chart_score._asdict(),
                "rms_f1": outcome.rms_f1,
                **outcome.rule_keys(),
            },
        )

    return score


def _reply(output: ModelOutput) -> Reply:
    """Inspect moves reasoning out of the text. Its presence tells a cut-off answer from a draft."""
    if not output.choices:
        return Reply(text=output.completion)
    thoughts = [part.text for part in output.message.content_list if part.type == "reasoning"]
    return Reply(
        text=output.completion,
        reasoning="".join(thoughts) or None,
        finish_reason=_FINISH.get(output.stop_reason, Finish.STOP),
    )
