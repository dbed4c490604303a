import json

import pytest
from PIL import Image

from tests.integrations.export.replies import is_true_answer


def conversations(folder):
    file = json.loads((folder / "dataset_info.json").read_text())["chartbench_e"]["file_name"]
    return [json.loads(line) for line in (folder / file).read_text("utf-8").splitlines()]


def test_each_chart_is_a_question_with_its_true_answer(exported, rows):
    for conversation, row in zip(conversations(exported("sharegpt")), rows, strict=True):
        question, answer = conversation["messages"]
        assert question["content"].count("<image>") == len(conversation["images"])
        assert (row.get("question") or row["prompt"]) in question["content"]
        assert is_true_answer(answer["content"], row)


@pytest.mark.parametrize("charts", ["core", "match", "versions"], indirect=True)
def test_the_images_are_the_sets_own_in_their_order(exported, charts, rows):
    folder = exported("sharegpt")
    for conversation, row in zip(conversations(folder), rows, strict=True):
        stored = [(charts / name).read_bytes() for name in row.get("images") or [row["image"]] if name]
        assert [(folder / name).read_bytes() for name in conversation["images"]] == stored


@pytest.mark.parametrize("charts", ["imported"], indirect=True)
def test_a_transparent_chart_is_put_on_white(exported):
    folder = exported("sharegpt")
    [conversation] = conversations(folder)
    assert Image.open(folder / conversation["images"][0]).getpixel((0, 0)) == (255, 255, 255)
