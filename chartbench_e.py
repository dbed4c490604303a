"""ChartBench-E: how well does a vision-language model read the numbers in charts, and why does it fail?

run = chartbench_e.run(ask_your_model, "mini")  # ask_your_model(image, prompt) returns the reply's text
run.scores, run.report
"""

import sys
from collections.abc import Callable, Iterable
from functools import partial
from os import PathLike
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from _chartbench.errors import InputError
from _chartbench.integrations.trl import reward
from _chartbench.metric.parse import parse_reply
from _chartbench.metric.rms import rms_f1
from _chartbench.metric.scoring import score
from _chartbench.runners.saved.analyze import analyze

# The builder needs `datasets`, whose import takes longer than scoring does, so it waits to be asked for.
# But `datasets` 3, loading this file as a script, looks only at the names that are already here.
if TYPE_CHECKING or "datasets.load" in sys.modules:
    from _chartbench.integrations.builder import ChartBenchE

if TYPE_CHECKING:
    from _chartbench.integrations.python import ScoredRun

__all__ = [
    "ChartBenchE",
    "InputError",
    "analyze",
    "batched",
    "load",
    "load_metric",
    "parse_reply",
    "reward",
    "rms_f1",
    "run",
    "score",
]


def run(models: Any, data: Any = None, **flags: Any) -> "ScoredRun":
    """Have models read charts, and write the run folder and report that `chartbench-e run` writes.

    Args:
        models: one model, a list, or a dict whose keys name them. A model is a name as in `--models`,
            a plain or async function `ask(image, prompt) -> str` of a PIL image, a `batched` function,
            or a loaded transformers `(model, processor)`.
        data: a set's name such as `mini`, a path, or a `datasets.Dataset`.
        flags: those of the command, such as `out`, `run_id` and `max_samples`. The same `run_id` resumes.

    Returns:
        The run, which prints as its leaderboard. `scores[name]` has the keys of `report.json`, `folder` and
        `report` are paths, and `missing` says which requests have no reply.
    """
    from _chartbench.integrations.python import run_models

    return run_models(models, data, flags)


def batched(function: Callable[..., Any]) -> Callable[..., Any]:
    """Mark `function(images, prompts) -> texts` as one to which `run` gives lists of `batch_size`."""
    from _chartbench.runners.models.function import batched

    return batched(function)


def load(
    name: str = "standard",
    split: str | None = None,
    *,
    num_samples: int | None = None,
    seed: int = 42,
    task_mode: str = "benchmark",
    chart_types: str | Iterable[str] | None = None,
    tiers: str | Iterable[str] | None = None,
    annotation_modes: str | Iterable[str] | None = None,
    require_tag: str | None = None,
    probe: str | None = None,
    data_dir: str | PathLike[str] | None = None,
    chat: bool = False,
    streaming: bool = False,
    num_proc: int | None = None,
    cache_dir: str | PathLike[str] | None = None,
    **suite_options: Any,
) -> Any:
    """The charts that `chartbench-e build` makes with the same options, as a `datasets.Dataset`.

    Args:
        name: a challenge level of the suite `core` (`standard`, `advanced` or `extreme`), another suite,
            or `mini` or `official`. Those two are fixed sets with only a test split. They and a suite's
            default build are drawn once, into the cache that `--data` uses. A path that exists wins over
            the name of a set or suite.
        split: `train`, `validation` or `test`. Without it, a dict of all three.
        num_samples: charts in each split; for a probe, base charts. The default is the suite's own (1,000
            for `core`), but the streamed train split is endless, and `data_dir` gives all that it holds.
        seed: the same seed gives the same charts.
        task_mode: `benchmark` cycles through chart types and annotation modes; `random` draws them.
        chart_types, tiers, annotation_modes: take only charts with one of these names.
        require_tag: take only charts with this event, perturbation or trap.
        probe: `pairs`, `versions` or `match`, in place of plain charts.
        data_dir: a built folder or a subset file, to load instead of generating. The filters apply
            to it; its level, seed, task mode and probe are those it was built with.
        chat: give `prompt` and `completion` as lists of messages, as TRL's trainers take them.
        streaming: give an `IterableDataset`, which draws as it is read and writes no cache files.
        num_proc: processes that draw a Dataset.
        cache_dir: where `datasets` keeps it.
        suite_options: the suite's own options, as `chartbench-e build --help` lists them.
    """
    from _chartbench.integrations.builder import ChartBenchE

    make_builder = partial(
        ChartBenchE,
        config_name=name,
        splits=_splits_named(split),
        num_samples=num_samples,
        seed=seed,
        task_mode=task_mode,
        chart_types=chart_types,
        tiers=tiers,
        annotation_modes=annotation_modes,
        require_tag=require_tag,
        probe=probe,
        suite_options=suite_options,
        data_dir=data_dir,
        chat=chat,
        workers=num_proc,
    )
    if streaming:
        with TemporaryDirectory() as scratch:  # for the lock file that any builder leaves in its cache
            return make_builder(cache_dir=scratch).as_streaming_dataset(split)
    builder = make_builder(cache_dir=cache_dir)
    builder.download_and_prepare(num_proc=num_proc)
    return builder.as_dataset(split)


def load_metric(**options: Any) -> Any:
    """What `evaluate.load("./metric")` gives in a clone. Options are those of `evaluate.Metric`."""
    from _chartbench.metric import metric

    return metric.ChartBenchE(**options)


def _splits_named(split: str | None) -> list[str] | None:
    """The splits in an expression such as `train[:10%]+validation`; None for all."""
    if split is None or str(split) == "all":
        return None
    return [part.partition("[")[0].strip() for part in str(split).split("+")]


def __getattr__(name: str) -> Any:
    if name != "ChartBenchE":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from _chartbench.integrations.builder import ChartBenchE

    return ChartBenchE
