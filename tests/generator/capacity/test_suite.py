"""`capacity` as users meet it: its options, its order, its floor, and every route to its charts."""

import json
import shlex
from collections import Counter
from itertools import islice

import datasets
import numpy as np
import pytest

import chartbench_e
from _chartbench.dataset.folder.layout import INDEX, SUMMARY
from _chartbench.dataset.sources import open_truth
from _chartbench.dataset.subset import spread
from _chartbench.dataset.taxonomy import Ladder, Split
from _chartbench.dataset.truth import read_rows
from _chartbench.generator.capacity.suite import SUITE
from _chartbench.generator.options import make_recipe
from _chartbench.generator.samples import make_rows
from tests.dataset.charts import contents


@pytest.fixture
def build(cli, tmp_path):
    def run(arguments):
        out = tmp_path / "charts"
        done = cli("build", "--suite", "capacity", "--out", out, "--workers", 1, *arguments.split())
        assert done.code == 0, done.stderr
        return out

    return run


@pytest.fixture
def load(tmp_path):
    return lambda *names, **options: chartbench_e.load(*names, cache_dir=tmp_path / "cache", **options)


def imbalance(keys, kinds):
    counts = sorted(Counter(keys).values())
    return counts[-1] - (counts[0] if len(counts) == kinds else 0)


def test_the_default_build_has_ten_charts_on_each_rung(default_rows):
    assert SUITE.default_size(make_recipe("capacity")) == len(default_rows)
    assert list(Counter((row.ladder, row.size) for row in default_rows).values()) == [10] * 72


def test_every_prefix_and_every_sample_is_balanced_over_ladders_and_rungs(default_rows):
    for count in range(1, 150):
        for rows in (default_rows[:count], spread(default_rows, count)):
            assert imbalance((row.ladder for row in rows), 6) <= 1
            assert imbalance((row.rung for row in rows), 12) <= 1
            assert imbalance(((row.ladder, row.rung) for row in rows), 72) <= 1


@pytest.mark.parametrize("ladder", Ladder)
def test_a_blind_guess_scores_about_a_tenth(default_rows, ladder):
    rows = [row for row in default_rows if row.ladder == ladder]
    scores = [np.mean(abs(np.subtract(SUITE.floor(row), row.values)) <= row.margins) for row in rows]
    assert 0.05 <= np.mean(scores) <= 0.15


def test_no_chart_is_repeated_within_a_split_across_splits_or_across_seeds(default_rows):
    others = [
        *make_rows(make_recipe("capacity"), Split.TRAIN, 0),
        *make_rows(make_recipe("capacity"), Split.TRAIN, 10**16),
        *make_rows(make_recipe("capacity"), Split.VALIDATION, 0),
        *make_rows(make_recipe("capacity", seed=43), Split.TEST, 0),
    ]
    assert len({row.fingerprint for row in default_rows + others}) == 724
    assert len({str(row.values) for row in default_rows + others}) == 724


def test_filters_give_the_default_builds_charts_on_their_rungs(build, default_rows):
    rows = read_rows(build("--ladders trace,series --sizes 4-5") / INDEX)
    wanted = {("series", 4), ("trace", 4), ("trace", 5)}
    assert {row.fingerprint for row in rows} == {
        row.fingerprint for row in default_rows if (row.ladder, row.size) in wanted
    }
    assert len(rows) == 30


def test_the_recorded_command_makes_a_filtered_build_again(build, cli, tmp_path):
    folder = build("--ladders stack --sizes 1-1,000 --rungs 2-3 --total-samples 2")
    _, *words = shlex.split(json.loads((folder / SUMMARY).read_text())["origin"]["command"])
    assert cli(*(tmp_path / "again" if word == "DIR" else word for word in words)).code == 0
    assert contents(tmp_path / "again") == contents(folder)


@pytest.mark.parametrize(
    ("given", "bounds"),
    [
        ("100-2000", (100, 2000)),
        (" 1,000 – 4,000 ", (1000, 4000)),
        ("64", (64, 64)),
        (64, (64, 64)),
        ((8, 30), (8, 30)),
        ([8, 30], (8, 30)),
    ],
)
def test_sizes_are_a_range_a_number_or_a_pair(given, bounds):
    assert make_recipe("capacity", sizes=given).sizes == bounds


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--sizes 200-100", "--sizes is '200-100'. Give LOW-HIGH"),
        ("--sizes 4,8", "Give LOW-HIGH"),
        ("--sizes 100,200", "Give LOW-HIGH"),
        ("--sizes 1.5-9", "Give LOW-HIGH"),
        ("--sizes big", "Give LOW-HIGH"),
        ("--ladders trace --sizes 65-900", "the sizes are trace: 2, 3, 4, 5, 7, 10, 13, 18, 25, 34, 47, 64."),
        ("--rungs 13", "No rung is within --rungs."),
        ("--ladders pie", "Unknown ladder 'pie'"),
    ],
)
def test_a_filter_that_is_malformed_or_leaves_nothing_is_refused(cli, tmp_path, arguments, message):
    done = cli("build", "--suite", "capacity", "--out", tmp_path / "out", *arguments.split())
    assert (done.code, message in done.stderr) == (2, True), done.stderr
    assert not (tmp_path / "out").exists()


def test_load_parquet_and_a_built_folder_give_the_same_charts(every_rung, load, tmp_path):
    parquet = datasets.load_dataset(str(every_rung), split="test[:6]", cache_dir=tmp_path / "cache")
    splits = load("capacity", num_samples=6)
    assert splits.num_rows == {"train": 6, "validation": 6, "test": 6}
    assert list(splits["test"]) == list(parquet)


def test_the_filters_apply_to_a_built_folder(every_rung, load):
    charts = load(data_dir=every_rung, split="test", ladders=["heatmap", "trace"], sizes=(40, 80))
    assert sorted(charts["size"]) == [42, 47, 64, 80]


def test_the_training_stream_outlasts_the_default_size_and_can_be_chats(load):
    stream = load("capacity", "train", ladders="series", sizes=4, streaming=True, chat=True)
    charts = list(islice(stream, 12))
    assert len({chart["fingerprint"] for chart in charts}) == 12
    assert charts[0]["categories"][3] in charts[0]["prompt"][0]["content"][1]["text"]
    assert json.loads(charts[0]["completion"][0]["content"][0]["text"])["values"] == charts[0]["values"]


def test_it_is_published_as_the_config_capacity(every_rung, cli, tmp_path):
    assert cli("publish", every_rung, "--repo", "me/charts", "--dry-run", tmp_path / "hub").code == 0
    published = open_truth(None, data=f"{tmp_path / 'hub'}:capacity", images=False)
    assert published.rows == read_rows(every_rung / INDEX)
