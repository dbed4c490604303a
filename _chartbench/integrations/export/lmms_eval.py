"""A task folder for lmms-eval's `--include_path`. Its YAML names the functions here by this module's path."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from statistics import fmean
from typing import Any

import pyarrow as pa

from _chartbench.dataset.named_sets import CUSTOM, set_name
from _chartbench.dataset.row import Row, RowTask
from _chartbench.dataset.suites import suite_of
from _chartbench.integrations.export.charts import (
    IMAGE_TAG,
    NAME,
    ChartSet,
    read_truth,
    score_reply,
    write_parquet,
)
from _chartbench.io.writing import write_text
from _chartbench.metric.matrix import shape_of
from _chartbench.progress import notify
from _chartbench.prompts.answer import token_limit
from _chartbench.runners.contract import Failure, SavedReply
from _chartbench.runners.models.openai_chat.backend import DEFAULT_MAX_TOKENS

Doc = Mapping[str, Any]

# lmms-eval puts these in the place of a reply.
_FAILURE_MARKS = ("[LMMS_EVAL_REQUEST_FAILED", "[LMMS_EVAL_BUDGET_EXCEEDED")
_COLUMNS = dict.fromkeys(("sample_id", "prompt", "answer", "truth"), pa.string())

# For each task: (metric, aggregation, whether higher is better). The first is the headline.
_COUNTS = (("failed_requests", "count_failed", False), ("empty_replies", "count", False))
_METRICS = {
    RowTask.READ: (
        *((name, "mean", True) for name in ("oa", "spr", "nra", "chart_accuracy")),
        ("are", "mean", False),
        *_COUNTS,
    ),
    RowTask.MATCH: (("accuracy", "mean", True), ("undecided", "count", False), *_COUNTS),
}
_TASK = """\
task: {task}
dataset_path: parquet
dataset_kwargs:
  data_files:
    test: {file}
test_split: test
output_type: generate_until
doc_to_visual: !function {module}.doc_to_visual
doc_to_text: !function {module}.doc_to_text
doc_to_messages: !function {module}.doc_to_messages
doc_to_target: answer
generation_kwargs:
  max_new_tokens: {max_tokens}
  temperature: 0
  do_sample: false
  until: []  # the default would end a reply at its first blank line
reasoning_tags: none  # the benchmark's parser drops reasoning itself
process_results: !function {module}.process_results
cluster_key: unit  # a chart and its variants are one sample
metadata:
  version: {version}
metric_list:
"""
_METRIC = """\
  - metric: {0}
    aggregation: !function {module}.{1}
    higher_is_better: {2}
"""
_USAGE = """\
Install chartbench-e beside lmms-eval, and `filelock<4`, without which lmms-eval 0.7.3 does not start.
Then, for a model behind an OpenAI-compatible server:

```sh
lmms-eval eval --include_path "$DIR" --tasks {task} --log_samples --output_path output/lmms-eval \\
  --model openai --model_args model=MODEL,base_url=http://localhost:8000/v1,api_key=KEY
```

The prompts, images and scorer are those of `chartbench-e run`. The token limit is {max_tokens};
for a model that reasons, raise it with `--gen_kwargs max_new_tokens=N`.

A failed request scores 0, so **publish a score only if `failed_requests` is 0**.
Some of lmms-eval's models give an empty reply in place of an error: if `empty_replies` is not 0,
read the log.
"""


def write(folder: Path, chart_set: ChartSet) -> str:
    rows, file = chart_set.rows, f"{chart_set.stem}.parquet"
    records = (
        (each, dict(zip(_COLUMNS, (each.row.sample_id, each.prompt, each.answer, each.truth), strict=True)))
        for each in chart_set.charts
    )
    write_parquet(folder / file, _COLUMNS, records)
    known_as = set_name(rows)
    task = NAME if known_as == CUSTOM else f"{NAME}_{known_as}"
    settings = {"task": task, "max_tokens": _max_tokens(rows), "module": __name__}
    config = _TASK.format(file=file, version=suite_of(rows[0]).version, **settings)
    config += "".join(_METRIC.format(*metric, **settings) for metric in _METRICS[rows[0].task])
    write_text(folder / f"{task}.yaml", config)
    return _USAGE.format(**settings)


def _max_tokens(rows: Sequence[Row]) -> int:
    """lmms-eval has one limit for all charts."""
    return max([DEFAULT_MAX_TOKENS, *(token_limit(shape_of(row.values)) for row in rows if row.values)])


def doc_to_visual(doc: Doc) -> list[Any]:
    return [image.convert("RGB") for image in doc["images"]]


def doc_to_text(doc: Doc) -> str:
    """The prompt for a model that takes no messages. Such a model puts a single image first by itself."""
    return str(doc["prompt"]).removeprefix(IMAGE_TAG)


def doc_to_messages(doc: Doc) -> list[dict[str, Any]]:
    content = []
    for text, image in zip_longest(doc["prompt"].split(IMAGE_TAG), doc_to_visual(doc)):
        if text:
            content.append({"type": "text", "text": text})
        if image is not None:
            content.append({"type": "image", "url": image})
    return [{"role": "user", "content": content}]


def process_results(doc: Doc, results: Sequence[str]) -> dict[str, object]:
    """One chart's value of each metric. lmms-eval takes standard errors from `score` and `unit`."""
    row, text = read_truth(doc["truth"]), results[0]
    failed = text.startswith(_FAILURE_MARKS)
    outcome = score_reply(row, Failure(text) if failed else SavedReply(text=text))
    metrics = [name for name, _, _ in _METRICS[row.task]]
    scores = {metrics[0]: outcome.score, **outcome.measures()}
    values: dict[str, object] = {
        name: {} if score is None else {"score": score, "unit": outcome.unit}
        for name, score in scores.items()
    }
    values |= {"failed_requests": failed, "empty_replies": not text, "undecided": outcome.undecided}
    return {name: values[name] for name in metrics}


def mean(values: Sequence[Mapping[str, Any]]) -> float | None:
    """The mean over the charts that have a score: `nra` and `are` leave out unread replies."""
    scores = [value["score"] for value in values if value]
    return fmean(scores) if scores else None


def count(values: Sequence[bool]) -> int:
    return sum(values)


def count_failed(values: Sequence[bool]) -> int:
    """Warns, and does not raise: lmms-eval saves the replies only after this."""
    if failed := count(values):
        notify(
            f"INCOMPLETE: {failed:,} of {len(values):,} requests failed and score 0, so the scores of "
            "ChartBench-E are too low. Run it again before you publish them."
        )
    return failed
