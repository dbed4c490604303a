"""Parquet and a reward function for verl. Exported folders import `compute_score` by this module's path."""

from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from _chartbench.integrations.export.charts import (
    NAME,
    Chart,
    ChartSet,
    read_truth,
    score_reply,
    write_parquet,
)
from _chartbench.io.writing import write_text
from _chartbench.runners.contract import SavedReply

_COLUMNS = {
    "data_source": pa.string(),
    "prompt": pa.list_(pa.struct({"role": pa.string(), "content": pa.string()})),
    "ability": pa.string(),
    "reward_model": pa.struct({"style": pa.string(), "ground_truth": pa.string()}),
    "extra_info": pa.struct({"index": pa.int64(), "split": pa.string(), "sample_id": pa.string()}),
}
_REWARD = f'''\
"""The reward for verl. It needs chartbench-e in the trainer's environment."""

from {__name__} import compute_score

__all__ = ["compute_score"]
'''
_USAGE = """\
Install chartbench-e and qwen-vl-utils beside verl, on every node. Then add these to your training command:

```sh
python -m verl.trainer.main_ppo data.{files}="$DIR/{file}" data.max_prompt_length=4096 \\
  reward.custom_reward_function.path="$DIR/reward.py" reward.custom_reward_function.name=compute_score
```

The reward is a chart's share of right cells, by its margins if it has them. It is 0 for a reply that cannot
be read. Names in a reply are ignored, since the prompt asks for a plain matrix. To place labelled numbers by
name, as `chartbench-e run` does, add
`+reward.custom_reward_function.reward_kwargs.by_name=true`.
"""


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: str,
    extra_info: object = None,
    *,
    by_name: bool = False,
    **kwargs: object,
) -> float:
    """The reward for one reply, in verl's signature. It equals `chartbench_e.reward`."""
    row = read_truth(ground_truth)
    if not by_name:
        row = replace(row, series_names=None, categories=None)
    return score_reply(row, SavedReply(text=solution_str)).score


def write(folder: Path, chart_set: ChartSet) -> str:
    file = f"{chart_set.stem}.parquet"
    records = ((chart, _record(index, chart)) for index, chart in enumerate(chart_set.charts))
    write_parquet(folder / file, _COLUMNS, records)
    write_text(folder / "reward.py", _REWARD)
    return _USAGE.format(file=file, files="train_files" if chart_set.stem == "train" else "val_files")


def _record(index: int, chart: Chart) -> dict[str, object]:
    row = chart.row
    return {
        "data_source": f"{NAME}/{row.suite}",  # verl reports validation scores by source
        "prompt": [{"role": "user", "content": chart.prompt}],
        "ability": "chart_reading",
        "reward_model": {"style": "rule", "ground_truth": chart.truth},
        "extra_info": {"index": index, "split": row.split_name, "sample_id": row.sample_id},
    }
