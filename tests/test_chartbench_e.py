import json
import pickle
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import islice

import datasets
import pytest
from PIL import Image

import chartbench_e
from _chartbench.dataset.folder.layout import INDEX
from _chartbench.dataset.suites import find_suite
from _chartbench.integrations import shards
from tests.dataset.charts import png, write_lines

streams = pytest.mark.slow  # an IterableDataset imports torch where it is installed


@pytest.fixture
def load(tmp_path):
    return lambda *arguments, **options: chartbench_e.load(
        *arguments, cache_dir=tmp_path / "cache", **options
    )


@pytest.fixture(scope="module")
def index(built_set):
    return [json.loads(line) for line in (built_set / INDEX).read_text().splitlines()]


def assert_same_charts(charts, records, root):
    for chart, record in zip(charts, records, strict=True):
        assert chart["image"].tobytes() == Image.open(root / record["image"]).tobytes()
        assert chart | {"image": record["image"]} == record


def test_every_public_name_exists_and_scoring_imports_nothing_heavy():
    assert all(getattr(chartbench_e, name) for name in chartbench_e.__all__)
    program = "import sys, chartbench_e; chartbench_e.score([None], [[[1]]]); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.split()
    assert {"chartbench_e", "datasets", "matplotlib", "torch"} & set(modules) == {"chartbench_e"}


@pytest.mark.parametrize("options", [{}, {"streaming": True}, {"num_proc": 2}], ids=str)
@streams
def test_generated_charts_are_those_of_a_build(load, built_set, index, options):
    assert_same_charts(load("standard", split="test", num_samples=3, **options), index[:3], built_set)


def test_load_dataset_gives_the_index_and_the_features_of_the_builder(built_set, index, tmp_path):
    charts = datasets.load_dataset(str(built_set), split="test", cache_dir=tmp_path)
    assert_same_charts(charts, index, built_set)
    assert charts.features.type == chartbench_e.ChartBenchE(cache_dir=tmp_path).info.features.type
    assert charts.features["image"] == datasets.Image()


@pytest.mark.slow
@pytest.mark.parametrize("probe", ["pairs", "versions", "match"])
def test_a_probe_is_the_same_generated_stored_and_in_parquet(load, cli, tmp_path, probe):
    assert cli("build", "--out", tmp_path / probe, "--total-samples", 2, "--probe", probe).code == 0
    parquet = datasets.load_dataset(str(tmp_path / probe), split="test", cache_dir=tmp_path / "cache")
    for charts in (
        load(split="test", num_samples=2, probe=probe),
        load(split="test", data_dir=tmp_path / probe),
    ):
        assert charts.features.type == parquet.features.type
        assert list(charts) == list(parquet)


def test_the_builder_has_three_splits_and_a_config_for_each_level(tmp_path):
    assert list(chartbench_e.ChartBenchE.builder_configs)[:3] == ["standard", "advanced", "extreme"]
    builder = chartbench_e.ChartBenchE(
        cache_dir=tmp_path, config_name="advanced", num_samples=1, train_samples=2
    )
    builder.download_and_prepare()
    splits = builder.as_dataset()
    assert splits.num_rows == {"train": 2, "validation": 1, "test": 1}
    assert splits["validation"][0]["challenge_level"] == "advanced"


@pytest.mark.parametrize("stored", [False, True])
@streams
def test_filters_hold_for_generated_and_for_stored_charts(load, built_set, stored):
    filters = {"chart_types": ["waterfall", "pie"], "require_tag": "compositional_reasoning"}
    options = {"data_dir": built_set if stored else None, "annotation_modes": "labeled"}
    (chart,) = load(split="test", num_samples=1, streaming=True, **filters, **options)
    assert (chart["chart_type"], chart["annotation_mode"]) == ("waterfall", "labeled")


def test_data_dir_is_read_afresh_when_its_index_changes(load, built_set, index, tmp_path):
    folder = shutil.copytree(built_set, tmp_path / "charts")
    assert_same_charts(load(data_dir=folder, split="test", num_samples=2), index[:2], built_set)
    write_lines(folder / INDEX, index[5:])
    assert_same_charts(load(data_dir=folder, split="test", num_samples=2), index[5:7], built_set)


def test_the_cache_key_holds_every_option_and_the_generator_version(tmp_path, monkeypatch):
    def key(**options):
        return chartbench_e.ChartBenchE(cache_dir=tmp_path, **options).cache_dir

    variations = [
        {},
        {"seed": 1},
        {"task_mode": "random"},
        {"tiers": "L2"},
        {"num_samples": 5},
        {"chat": True},
    ]
    keys = {key(**options) for options in variations}
    assert key(chart_types="pie,line") == key(chart_types=["line", "pie"])
    later = replace(find_suite("core"), version=99)
    monkeypatch.setattr(shards, "suite_of", lambda _: later)
    assert len(keys | {key()}) == len(variations) + 1


@pytest.mark.parametrize("streaming", [False, True])
@streams
def test_an_image_of_the_same_name_in_the_working_folder_is_not_taken(
    load, built_set, index, tmp_path, monkeypatch, streaming
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "images").mkdir()
    (tmp_path / index[0]["image"]).write_bytes(png(0))
    options = {"split": "test", "streaming": streaming}
    for charts in (
        load(num_samples=1, **options),
        datasets.load_dataset(str(built_set), cache_dir=tmp_path / "cache", **options),
    ):
        assert_same_charts(charts.take(1), index[:1], built_set)


@streams
def test_the_streamed_train_split_is_endless_and_leaves_no_files(load, tmp_path, monkeypatch):
    (sample,) = shards.make_samples(shards.make_recipe(), shards.Split.TRAIN, 0)
    asked = []
    monkeypatch.setattr(shards, "make_samples", lambda _, __, index: asked.append(index) or [sample])
    stream = load(split="train", streaming=True).select_columns("sample_id")
    beyond = 1001
    assert len(list(islice(stream, beyond))) == beyond
    assert asked[:beyond] == list(range(beyond))
    assert not list(tmp_path.iterdir())


@pytest.mark.model
def test_data_loader_workers_repeat_no_chart(load):
    from torch.utils.data import DataLoader

    stream = pickle.loads(pickle.dumps(load(split="train", streaming=True)))  # as where workers are spawned
    loader = DataLoader(stream, num_workers=2, collate_fn=list)
    assert len({chart["fingerprint"] for (chart,) in islice(loader, 8)}) == 8


@pytest.mark.parametrize("streaming", [False, True])
@streams
def test_a_chat_completion_earns_the_whole_reward(load, index, streaming):
    (chart,) = load(split="test", num_samples=1, chat=True, streaming=streaming)
    (message,) = chart["prompt"]
    assert [part["type"] for part in message["content"]] == ["image", "text"]
    assert message["content"][1]["text"] == index[0]["prompt"]
    assert chartbench_e.reward([chart["completion"]], [chart["values"]]) == [1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "hard"}, "standard"),
        ({"split": "dev"}, "train, validation, test"),
        ({"num_samples": -1}, "1 or more"),
        ({"num_samples": 0}, "1 or more"),
        ({"chart_types": ["bar"]}, "Unknown chart type 'bar'.*bar_v"),
        ({"seed": 1.5}, "whole number"),
        ({"data_dir": "/no/such/folder"}, "no such file or folder"),
    ],
)
def test_bad_options_say_what_is_allowed(load, options, message):
    with pytest.raises(chartbench_e.InputError, match=message):
        load(**{"num_samples": 1} | options)


@pytest.mark.slow
def test_the_metric_and_the_report_agree_with_score(load, built_set):
    charts = load(data_dir=built_set, split="test[:4]")
    replies = [json.dumps({"values": values}) for values in charts["values"][:3]] + [None]
    computed = chartbench_e.load_metric().compute(predictions=replies, references=charts["values"])
    assert computed == chartbench_e.score(replies, charts["values"])
    assert computed["oa"] == chartbench_e.analyze(replies, charts)["oa"] == 0.75
