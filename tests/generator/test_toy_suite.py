"""A suite that is one table entry works everywhere, and leaves `core` as it is."""

import importlib
import json
import shlex
import shutil
import sys
from collections import Counter
from dataclasses import replace
from itertools import islice

import datasets
import pytest
from PIL import Image

import chartbench_e
from _chartbench.dataset.folder.layout import CARD, INDEX, SUMMARY
from _chartbench.dataset.named_sets import digest, set_name
from _chartbench.dataset.sources import open_truth
from _chartbench.dataset.subset import spread
from _chartbench.dataset.suites import SUITES
from _chartbench.dataset.taxonomy import Split
from _chartbench.dataset.truth import read_rows
from _chartbench.errors import InputError
from _chartbench.generator.audit.check import check_chart, margin_auditor
from _chartbench.generator.options import make_recipe
from _chartbench.generator.samples import make_rows
from _chartbench.integrations import builder
from tests.dataset.charts import contents, write_lines
from tests.generator import toy_suite

BUILD_COMMAND = "_chartbench.cli.build"


@pytest.fixture(autouse=True)
def _toy_in_the_table(monkeypatch, tmp_path):
    """The flags and the configs are read from the table on import, so they are made again."""
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path / "assets")
    importlib.import_module(BUILD_COMMAND)
    monkeypatch.setitem(SUITES, "toy", "tests.generator.toy_suite:SUITE")
    monkeypatch.delitem(sys.modules, BUILD_COMMAND)
    configs = {config.name: config for config in builder.builder_configs()}
    monkeypatch.setattr(builder.ChartBenchE, "builder_configs", configs)


@pytest.fixture
def build(cli, tmp_path):
    def run(*arguments, name="toy"):
        done = cli("build", "--suite", "toy", "--out", tmp_path / name, "--workers", 1, *arguments)
        assert done.code == 0, done.stderr
        return tmp_path / name

    return run


@pytest.fixture
def load(tmp_path):
    return lambda *names, **options: chartbench_e.load(*names, cache_dir=tmp_path / "cache", **options)


def records(folder):
    return [json.loads(line) for line in (folder / INDEX).read_text().splitlines()]


def test_a_default_build_has_the_suite_s_size_columns_and_format(build):
    folder = build()
    first, summary = records(folder)[0], json.loads((folder / SUMMARY).read_text())
    assert list(first.items())[-4:] == [
        ("suite", "toy"),
        ("margins", [[2, 2]]),
        ("shade", "black"),
        ("size", 2),
    ]
    assert (summary["format_version"], summary["splits"]) == (2, {"test": 12})
    assert summary["origin"]["options"]["generator_version"] == 3
    assert summary["distributions"]["test"]["size"] == {"2": 4, "3": 4, "4": 4}
    assert "chartbench_e.analyze(" in (folder / CARD).read_text()


def test_its_default_build_is_a_named_set_with_other_splits_on_request(build, cli):
    assert open_truth(None, data="toy").rows == read_rows(build() / INDEX)
    train = read_rows(build("--train-samples", 12, name="train") / INDEX)
    assert open_truth(None, data="toy", split="train").rows == train
    assert cli("audit", "--data", "toy", "--workers", 1).code == 0


def test_reports_name_its_default_build_by_the_digest_in_its_entry(build, monkeypatch):
    first, *others = rows = read_rows(build() / INDEX)
    monkeypatch.setitem(toy_suite.SUITE.known_sets, (12, digest(rows)), "toy")
    assert set_name([*others, first]) == "toy"
    assert set_name([replace(first, margins=[[9.0, 9.0]]), *others]) == "custom"


def test_core_keeps_its_charts_columns_and_format(cli, built_set, tmp_path):
    assert cli("build", "--out", tmp_path, "--total-samples", 2).code == 0
    assert records(tmp_path) == records(built_set)[:2]
    assert [(row["suite"], "margins" in row) for row in records(tmp_path)] == [("core", False)] * 2
    assert json.loads((tmp_path / SUMMARY).read_text())["format_version"] == 1


def test_its_filter_narrows_a_build_and_the_recorded_command_makes_it_again(build, cli, tmp_path):
    folder = build("--shades", "GREY")
    assert [row["shade"] for row in records(folder)] == ["grey"] * 6
    _, *words = shlex.split(json.loads((folder / SUMMARY).read_text())["origin"]["command"])
    assert cli(*(tmp_path / "again" if word == "DIR" else word for word in words)).code == 0
    assert contents(tmp_path / "again") == contents(folder)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--suite toy --tiers L1", "--tiers is an option of the suite core, not of toy"),
        ("--suite toy --challenge-level standard", "use these options: --seed, --shades."),
        ("--suite toy --probe pairs", "--probe is an option of the suite core"),
        ("--shades grey", "--shades is an option of the suite toy, not of core"),
        ("--suite toy --shades pink", "Unknown shade 'pink'. Give one of: black, grey."),
        ("--suite tin", "Unknown suite 'tin'. Give one of: core,"),
    ],
)
def test_another_suite_s_option_is_refused(cli, tmp_path, arguments, message):
    done = cli("build", "--out", tmp_path / "out", *arguments.split())
    assert (done.code, message in done.stderr) == (2, True), done.stderr
    assert not (tmp_path / "out").exists()


def test_a_folder_of_one_suite_is_not_overwritten_by_another(build, cli):
    assert "with suite toy, not core" in cli("build", "--out", build()).stderr


def test_a_missing_extra_stops_a_build_but_not_reading(build, cli, tmp_path, monkeypatch):
    folder = build()
    needy = replace(toy_suite.SUITE, extra="paint", extra_modules=("no_such_module",))
    monkeypatch.setattr(toy_suite, "NEEDY", needy, raising=False)
    monkeypatch.setitem(SUITES, "toy", "tests.generator.toy_suite:NEEDY")
    assert '".[paint]"' in cli("build", "--suite", "toy", "--out", tmp_path / "other").stderr
    assert len(read_rows(folder / INDEX)) == 12


def test_load_gives_three_different_splits_of_the_default_size(load):
    splits = load("toy")
    assert splits.num_rows == {"train": 12, "validation": 12, "test": 12}
    assert len({str(split["values"][:]) for split in splits.values()}) == 3


def test_load_and_the_commands_share_one_copy_of_its_default_build(load, monkeypatch):
    charts = load("toy", "test")
    monkeypatch.setattr("_chartbench.generator.cache.fill_folder", None)
    assert [row.values for row in open_truth(None, data="toy").rows] == list(charts["values"])


def test_another_seed_or_size_stays_out_of_the_cache_of_named_sets(load, monkeypatch):
    monkeypatch.setattr("_chartbench.generator.cache.fill_folder", None)
    assert (len(load("toy", "test", seed=7)), len(load("toy", "test", num_samples=3))) == (12, 3)


def test_generated_stored_and_parquet_charts_are_the_same(build, load, tmp_path):
    folder = build()
    parquet = datasets.load_dataset(str(folder), split="test", cache_dir=tmp_path / "cache")
    assert parquet.features["size"] == datasets.Value("int64")
    for charts in (load("toy", "test"), load(data_dir=folder, split="test")):
        assert charts.features.type == parquet.features.type
        assert list(charts) == list(parquet)
    assert open_truth(build("--format", "parquet", name="packed"), images=False).rows == read_rows(
        folder / INDEX
    )


def test_its_filter_applies_to_generated_and_stored_charts(build, load, tmp_path):
    assert set(load("toy", "test", shades=["grey"])["shade"]) == {"grey"}
    assert list(load(data_dir=build(), split="test", shades="grey")["shade"]) == ["grey"] * 6
    direct = chartbench_e.ChartBenchE(config_name="toy", shades="grey", cache_dir=tmp_path)
    assert direct.config.charts.recipe.shades == ("grey",)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("toy", {"tiers": "L1"}, "`tiers` is an option of the suite core"),
        ("standard", {"shades": "grey"}, "`shades` is an option of the suite toy"),
        ("toy", {"shapes": "round"}, "Unknown option `shapes`"),
    ],
)
def test_load_refuses_another_suite_s_option(load, name, options, message):
    with pytest.raises(InputError, match=message):
        load(name, **options)


@pytest.mark.slow
def test_the_training_stream_is_endless_and_can_be_chats(load):
    charts = list(islice(load("toy", "train", streaming=True, chat=True), 30))
    assert len({chart["sample_id"] for chart in charts}) == 30
    assert charts[0]["prompt"][0]["content"][1]["text"] == "How long are the 2 strips?"
    assert json.loads(charts[0]["completion"][0]["content"][0]["text"])["values"] == charts[0]["values"]


def test_a_report_has_its_slices_and_its_floor(load):
    charts = load("toy", "test")
    report = chartbench_e.analyze([[[50] * size] for size in charts["size"]], charts)
    assert {size: figures["n"] for size, figures in report["slices"]["size"].items()} == dict.fromkeys(
        "234", 4
    )
    assert report["floor"] == pytest.approx(report["oa"])


def test_a_run_asks_the_suite_s_own_prompt_and_refuses_another(build, cli, tmp_path):
    run = ("run", "--data", build(), "--models", "baseline:blind", "--out", tmp_path / "runs")
    assert cli(*run, "--run-eval", "--run-id", "toy").code == 0
    assert read_rows(tmp_path / "runs/toy/truth_subset.jsonl") == read_rows(tmp_path / "toy" / INDEX)
    assert json.loads((tmp_path / "runs/toy/run_config.json").read_text())["format_version"] == 2
    refused = cli(*run, "--prompt-mode", "unified")
    assert (refused.code, "does not apply to the suite toy" in refused.stderr) == (2, True)


def test_max_samples_and_subsets_are_balanced_over_its_strata(build, cli):
    folder = build("--total-samples", 36)
    in_blocks = sorted(read_rows(folder / INDEX), key=lambda row: (row.shade, row.size))
    kinds = [("black", 2), ("grey", 2), ("black", 3), ("grey", 3), ("black", 4), ("grey", 4)]
    assert [(row.shade, row.size) for row in spread(in_blocks, 6)] == kinds
    subset = folder / "metadata/small.jsonl"
    assert cli("subset", "--index", folder, "--out", subset, "--per-task", 3).code == 0
    assert Counter((row.shade, row.size) for row in read_rows(subset)) == dict.fromkeys(kinds, 1)


def test_it_is_published_as_a_config_of_its_name(build, cli, tmp_path):
    folder = build("--format", "files")
    assert cli("publish", folder, "--repo", "me/charts", "--dry-run", tmp_path / "hub").code == 0
    assert open_truth(None, data=f"{tmp_path / 'hub'}:toy", images=False).rows == read_rows(folder / INDEX)


@pytest.mark.parametrize(
    "own",
    [
        {"suite": "mine", "margins": "wide", "size": "large", "style": 3},
        {"suite": ["a", "b"], "margins": [[9]], "size": 4},
        {"suite": "toy", "size": "large"},
        {"suite": "core", "margins": [[9]]},
        {"margins": [[9]], "shade": None},
    ],
    ids=str,
)
def test_a_user_s_own_keys_of_the_same_names_are_ignored(tmp_path, own):
    record = {"sample_id": "a", "values": [[1]]}
    [row] = read_rows(write_lines(tmp_path / "truth.jsonl", [record | own]))
    assert [row] == read_rows(write_lines(tmp_path / "plain.jsonl", [record]))
    assert (row.suite, row.margins) == ("core", None)
    assert chartbench_e.analyze([[[5]]], [record | own])["oa"] == 0


@pytest.mark.parametrize(
    ("margins", "cause"),
    [
        (None, "margins"),
        ([[2]], "differ in shape"),
        ([[2, 0]], "positive"),
        ([[2, float("nan")]], "positive"),
    ],
)
def test_a_row_of_the_suite_without_usable_margins_is_refused(build, margins, cause):
    folder = build("--total-samples", 1)
    write_lines(folder / INDEX, [records(folder)[0] | {"margins": margins}])
    with pytest.raises(InputError, match=f"line 1: .*{cause}"):
        read_rows(folder / INDEX)


def audit(cli, folder):
    done = cli("audit", folder, "--workers", 1, "--out", folder.parent / "audit.json")
    return done.code, json.loads((folder.parent / "audit.json").read_text())


def test_the_audit_passes_and_counts_each_of_its_groups(build, cli):
    code, report = audit(cli, build())
    assert (code, report["readable"], report["values"]) == (0, 1, 2 * 2 * (2 + 3 + 4))
    assert report["by_group"]["shade/size"]["grey/3"]["values"] == 6


def test_one_value_moved_by_two_margins_fails_the_audit(build, cli):
    folder = build()
    *others, last = records(folder)
    last["values"][0][1] += 4
    write_lines(folder / INDEX, [*others, last])
    code, report = audit(cli, folder)
    assert (code, [(miss["column"], miss["cause"]) for miss in report["misses"]]) == (1, [(1, "wrong_truth")])


@pytest.mark.parametrize(("size", "failures"), [(4, []), (2, ["where shade/size is black/2."])])
def test_a_misread_value_fails_only_where_its_group_falls_below_its_threshold(build, cli, size, failures):
    folder = build()
    path = folder / next(row["image"] for row in records(folder) if row["size"] == size)
    image = Image.open(path).copy()
    image.paste("white", (0, 0, 100, toy_suite.STRIP))
    image.save(path)
    _, report = audit(cli, folder)
    assert [miss["cause"] for miss in report["misses"]] == ["misread"]
    assert [failure.partition("readable ")[2] for failure in report["failures"]] == failures


def test_a_reader_is_not_shown_the_truth():
    shown = []
    auditor = margin_auditor(
        lambda row, _: shown.append(row) or row.values, None, least_readable=1, least_by_group={}
    )
    [row] = make_rows(make_recipe("toy"), Split.TEST, 0)
    assert len(check_chart(auditor, row, "pixels").misses) == 2
    assert [(row.values, row.margins, row.geometry.anchors) for row in shown] == [([[None, None]], [], [])]


def test_an_index_that_mixes_suites_is_read_but_not_audited(build, built_set, cli, tmp_path):
    folder = shutil.copytree(build(), tmp_path / "mixed")
    write_lines(folder / INDEX, [records(folder)[0], records(built_set)[0]])
    assert [row.suite for row in read_rows(folder / INDEX)] == ["toy", "core"]
    assert "mixes the suites toy and core" in cli("audit", folder).stderr
