"""The exported task, driven as lmms-eval drives it. tools/check_lmms_eval.py uses lmms-eval itself."""

import json
from pkgutil import resolve_name

import pytest
import yaml

from tests.integrations.export.replies import image_count, reply

MODULE = "_chartbench.integrations.export.lmms_eval"  # folders that users have exported name it


class TaskLoader(yaml.SafeLoader):
    pass


def function(loader, node):
    assert node.value.startswith(MODULE)
    return resolve_name(node.value)


TaskLoader.add_constructor("!function", function)


@pytest.fixture
def folder(exported):
    return exported("lmms-eval")


@pytest.fixture
def task(folder):
    return yaml.load((folder / "chartbench_e.yaml").read_text(), TaskLoader)


@pytest.fixture
def docs(folder, task, tmp_path):
    from datasets import Dataset

    file = folder / task["dataset_kwargs"]["data_files"]["test"]
    return list(Dataset.from_parquet(str(file), cache_dir=str(tmp_path / "cache")))


def scores(task, docs, replies):
    results = [task["process_results"](doc, [text]) for doc, text in zip(docs, replies, strict=True)]
    return {
        each["metric"]: each["aggregation"]([result[each["metric"]] for result in results])
        for each in task["metric_list"]
    }


def test_each_chart_is_shown_and_scored_by_its_own_rule(task, docs, rows):
    for doc, row in zip(docs, rows, strict=True):
        [message] = task["doc_to_messages"](doc)
        images = [part["url"] for part in message["content"] if part["type"] == "image"]
        assert images == task["doc_to_visual"](doc)
        assert len(images) == image_count(row)
        assert (row.get("question") or row["prompt"]) in task["doc_to_text"](doc)
    headline = task["metric_list"][0]["metric"]
    for error, expected in ((0.9, 1), (1.1, 0)):
        assert scores(task, docs, [reply(row, error=error) for row in rows])[headline] == expected


@pytest.mark.parametrize("charts", ["core"], indirect=True)
@pytest.mark.parametrize(
    "mark", ["[LMMS_EVAL_REQUEST_FAILED after 5 retries]", "[LMMS_EVAL_BUDGET_EXCEEDED]"]
)
def test_a_failed_request_is_counted_and_its_message_is_not_read(task, docs, rows, capsys, mark):
    replies = [reply(rows[0]), f"{mark} {json.dumps(rows[1]['values'])}", ""]
    assert scores(task, docs, replies) == pytest.approx(
        dict.fromkeys(["oa", "spr", "chart_accuracy"], 1 / 3)
        | {"nra": 1, "are": 0, "failed_requests": 1, "empty_replies": 1}
    )
    assert "INCOMPLETE: 1 of 3 requests failed" in capsys.readouterr().err
