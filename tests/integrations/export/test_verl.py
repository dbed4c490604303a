import json
from runpy import run_path

import pyarrow.parquet as pq
import pytest

import chartbench_e

# Folders that users have exported import it from here.
from _chartbench.integrations.export.verl import compute_score
from tests.integrations.export.replies import image_count, reply


def test_the_folders_reward_follows_each_charts_tolerance_or_margins(exported, rows):
    folder = exported("verl")
    reward = run_path(folder / "reward.py")["compute_score"]
    for record, row in zip(pq.read_table(folder / "test.parquet").to_pylist(), rows, strict=True):
        assert record["prompt"][0]["content"].count("<image>") == len(record["images"]) == image_count(row)
        given = {
            "data_source": record["data_source"],
            "ground_truth": record["reward_model"]["ground_truth"],
            "extra_info": record["extra_info"],
        }
        replies = [reply(row, error=0.9), reply(row, error=1.1), ""]
        assert [reward(solution_str=text, **given) for text in replies] == [1, 0, 0]


@pytest.mark.parametrize(
    ("text", "by_name", "expected"),
    [
        ('{"values": [[100, 300]]}', False, 0.5),
        ("<think>[[100, 200]]", False, 0),
        ('{"b": 200, "a": 100}', False, 0),
        ('{"b": 200, "a": 100}', True, 1),
    ],
)
def test_the_reward_is_the_same_as_for_trl(text, by_name, expected):
    chart = {"values": [[100, 200]], "series_names": ["s"], "categories": ["a", "b"]}
    truth = json.dumps({"sample_id": "x", **chart})
    assert compute_score("chartbench_e/core", text, truth, by_name=by_name) == expected
    columns = {name: [value] for name, value in chart.items()}
    assert chartbench_e.reward([text], by_name=by_name, **columns) == [expected]
