import base64
import json

import pytest
from PIL import Image

from _chartbench.dataset.suites import SUITES
from _chartbench.runners.execution.plan import make_plan
from _chartbench.runners.options import RunOptions
from _chartbench.runners.run import estimate_run
from tests.runners.bench import lines


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path / "cache")


@pytest.fixture
def with_train(bench):
    """Three train charts of each type. The first repeats the values of a chart under test."""
    for number in range(7, 16):
        row = bench._chart(number) | {"split": "train"}
        bench.rows.append(row | ({"values": bench.rows[number - 7]["values"]} if number < 10 else {}))
    bench.write_index()
    return bench


def examples(data, **keywords):
    plan = make_plan(RunOptions.from_keywords(models="gpt-5.2", data=data, **keywords))
    return [(each.item, each.request.examples) for each in plan.requests[1]]


def test_solved_train_charts_of_the_same_type_precede_the_question(with_train):
    bench = with_train
    assert bench.run("--shots", 2, "--run-eval").code == 0

    [messages] = (each.body["messages"] for each in bench.server.requests if bench.sample(each) == "cb_1")
    shown = [
        base64.b64decode(turn["content"][0]["image_url"]["url"].partition(",")[2]) for turn in messages[::2]
    ]
    assert [turn["role"] for turn in messages] == ["user", "assistant", "user", "assistant", "user"]
    assert shown == [bench.image(bench.rows[number - 1]).read_bytes() for number in (10, 13, 1)]
    assert [json.loads(turn["content"])["values"] for turn in messages[1::2]] == [[[100, 200]], [[130, 260]]]
    assert bench.report()["oa"] == 1


def test_a_run_grows_with_the_same_examples_and_no_others(with_train):
    bench = with_train
    bench.run("--shots", 1, "--max-samples", 2)

    assert "shots was 1 and is now 2" in bench.run("--shots", 2).stderr
    assert (bench.run("--shots", 1).code, len(bench.asked)) == (0, 4)
    Image.new("RGB", (56, 28), "blue").save(bench.image(bench.rows[9]))
    assert "the prompt for cb_1 has changed" in bench.run("--shots", 1).stderr


@pytest.mark.parametrize(("flags", "found"), [(["--shots", 3], 2), (["--shots", 1, "--split", "train"], 0)])
def test_too_few_train_charts_are_an_error_before_any_request(with_train, flags, found):
    finished = with_train.run(*flags)

    assert (finished.code, with_train.asked) == (2, [])
    assert f"the train split has {found} that are not under test" in finished.stderr


def test_a_set_without_a_train_split_has_no_examples(bench):
    assert "the train split has 0" in bench.run("--shots", 1).stderr


def test_the_estimate_counts_the_examples(with_train):
    def cost(shots):
        keywords = {"truth_index": with_train.index, "out": with_train.root, "max_tokens": 1, "shots": shots}
        return estimate_run(RunOptions.from_keywords(models="gpt-5.2", **keywords))[0].cost

    output = 6 * 14 / 1e6  # a token for each chart
    assert (cost(2) - output) / (cost(0) - output) == pytest.approx(3, rel=0.05)


@pytest.mark.parametrize("suite", SUITES)
def test_a_generated_set_gets_the_charts_that_its_train_split_would_have(suite, cli, tmp_path):
    build = ["build", "--suite", suite, "--seed", 7, "--total-samples", 2, "--workers", 1]
    assert cli(*build, "--out", tmp_path / "test").code == 0
    cli(*build, "--out", tmp_path / "both", "--train-samples", 18)
    kind = "ladder" if suite == "capacity" else "chart_type"
    train = [row for row in lines(tmp_path / "both/metadata/index.jsonl") if row["split"] == "train"]

    for row, [example] in examples(tmp_path / "test", shots=1):
        first = next(each for each in train if each[kind] == getattr(row, kind))
        assert json.loads(example.answer)["values"] == first["values"]
        assert example.parts[0].read_bytes() == (tmp_path / "both" / first["image"]).read_bytes()
        assert example.parts[1] == first["prompt"]


def test_train_charts_under_test_are_no_examples_even_if_left_for_later(cli, tmp_path):
    cli("build", "--out", tmp_path / "set", "--total-samples", 1, "--train-samples", 20, "--workers", 1)
    stored = [row["values"] for row in lines(tmp_path / "set/metadata/index.jsonl")]

    [(_, [example])] = examples(tmp_path / "set", split="train", max_samples=1, shots=1)

    assert json.loads(example.answer)["values"] not in stored


def test_another_task_has_no_examples(cli, tmp_path):
    cli("build", "--out", tmp_path / "set", "--probe", "match", "--total-samples", 1, "--workers", 1)
    finished = cli("run", "--data", tmp_path / "set", "--models", "gpt-5.2", "--shots", 1, "--dry-run")
    assert "--shots does not apply to the task match" in finished.stderr


def test_in_table_mode_the_examples_are_answered_with_tables(with_train):
    (_, [example]), *_ = examples(with_train.index, shots=1, prompt_mode="table")
    assert all(word in example.answer for word in ("North", "Sales", "100", "200"))


def test_a_document_parser_takes_no_examples(with_train):
    assert "Leave out --shots" in with_train.run("--models", "paddleocr-vl-1.5", "--shots", 1).stderr
