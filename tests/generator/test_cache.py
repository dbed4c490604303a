import json
import os
import shutil
import subprocess
import sys

import pytest

import chartbench_e
from _chartbench.dataset.folder.layout import CARD, INDEX, SUMMARY
from _chartbench.dataset.named_sets import set_name
from _chartbench.dataset.sources import open_truth
from _chartbench.dataset.suites import find_suite
from _chartbench.dataset.taxonomy import Split
from _chartbench.dataset.truth import read_rows
from _chartbench.errors import InputError
from _chartbench.generator import cache
from _chartbench.generator.options import make_recipe
from tests.dataset.charts import contents, write_lines
from tests.release1.support import column_digests, expected

ASSETS = "huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE"


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(ASSETS, tmp_path / "assets")
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "datasets")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def generated_mini(tmp_path_factory):
    assets = tmp_path_factory.mktemp("assets")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ASSETS, assets)
        return assets, cache.cached_set("mini")


@pytest.fixture
def mini(generated_mini, _empty_cache, monkeypatch):
    """The rows of `mini`, which is in the cache. Generating anything again fails the test."""
    assets, folder = generated_mini
    monkeypatch.setattr(ASSETS, assets)
    monkeypatch.setattr(cache, "fill_folder", None)
    return read_rows(folder / INDEX)


def small_build():
    return cache.cached_build(make_recipe(), Split.TEST, 2)


@pytest.mark.slow
def test_mini_holds_the_charts_that_a_whole_build_has_under_those_ids(mini, built_set):
    assert set_name(mini) == "mini"  # by the digest that release 1 shipped
    source, whole = (
        open_truth(None, data="mini"),
        {row.sample_id: row for row in read_rows(built_set / INDEX)},
    )
    shared = [row for row in source.rows if row.sample_id in whole]
    assert shared
    for row in shared:
        assert row == whole[row.sample_id]
        assert (source.root / row.image).read_bytes() == (built_set / row.image).read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["mini", "official"])
def test_a_named_subset_has_the_ids_that_release_1_drew(name):
    indexes = cache._subset_indexes(make_recipe(), find_suite("core").subsets[name])
    ids = column_digests([{"sample_id": f"cb_{index + 1:07d}"} for index in indexes])
    assert ids["sample_id"] == expected("named_sets")[name]["sample_id"]


@pytest.mark.slow
def test_run_score_and_compare_take_a_name(mini, cli, tmp_path):
    done = cli("run", "--data", "mini", "--models", "baseline:blind", "--run-id", "first", "--max-samples", 3)
    assert done.code == 0, done.stderr
    pred = write_lines(
        tmp_path / "p.jsonl", [{"sample_id": row.sample_id, "values": row.values} for row in mini]
    )
    assert cli("score", "--data", "mini", "--pred", pred, "--out", "report.json").code == 0
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["set"], report["n"], report["oa"]) == ("mini", 360, 1)
    assert cli("compare", pred, pred, "--data", "mini").code == 0


@pytest.mark.slow
def test_a_subset_of_a_named_set_is_audited_with_that_set_s_images(mini, cli, tmp_path):
    drawn = cli("subset", "--data", "mini", "--out", "few.jsonl", "--per-task", 1)
    assert "--data mini" in drawn.stderr
    assert cli("audit", "few.jsonl", "--data", "mini", "--out", "audit.json").code == 0
    assert json.loads((tmp_path / "audit.json").read_text())["charts"] == 18


@pytest.mark.slow
def test_a_named_set_is_published_under_its_name(mini, cli, tmp_path):
    assert cli("publish", "--data", "mini", "--repo", "me/charts", "--dry-run", "hub").code == 0
    assert open_truth(None, data="hub:mini", images=False).rows == mini
    assert "--per-task 20" in (tmp_path / "hub" / CARD).read_text()


@pytest.mark.slow
def test_load_gives_the_test_split_alone_and_can_select_from_it(mini):
    splits = chartbench_e.load("mini")
    assert list(splits) == ["test"]
    assert list(splits["test"]["fingerprint"]) == [row.fingerprint for row in mini]
    assert len(set(chartbench_e.load("mini", "test", num_samples=18)["chart_type"])) == 18
    assert list(chartbench_e.load("mini", "test", chart_types="pie")["chart_type"]) == ["pie"] * 20


@pytest.mark.parametrize("name", ["mini", "official"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seed": 7}, "seed=7 does not apply"),
        ({"split": "train"}, "no split 'train'. Give one of: test"),
        ({"probe": "pairs"}, "`probe` does not apply"),
        ({"task_mode": "random"}, "`task_mode` does not apply"),
    ],
)
def test_load_refuses_to_vary_a_fixed_set_before_generating_it(tmp_path, name, options, message):
    with pytest.raises(InputError, match=message):
        chartbench_e.load(name, **options)
    assert not (tmp_path / "assets").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("audit --data official --split train", "official has only a test split"),
        (
            "audit --data mimi",
            "no set of that name. Give a path, a Hub dataset as org/name, or one of: mini,",
        ),
        ("audit mini", "For that set, give --data mini"),
        ("audit", "No charts are named"),
        ("subset --data official --out few.jsonl --per-task 0", "--per-task is 0"),
        ("publish charts --data mini --repo me/charts --dry-run hub", "Give either"),
    ],
)
def test_a_command_refuses_bad_input_before_generating_a_set(cli, tmp_path, arguments, message):
    done = cli(*arguments.split())
    assert (done.code, message in done.stderr) == (2, True), done.stderr
    assert not list(tmp_path.iterdir())


def test_a_path_that_exists_wins_over_a_name(built_set, tmp_path, capsys):
    shutil.copytree(built_set, tmp_path / "mini")
    assert len(open_truth(None, data="mini").rows) == len(chartbench_e.load("mini", "test")) == 54
    assert "not the set mini" in capsys.readouterr().err


def test_a_folder_named_after_a_level_does_not_change_load(tmp_path):
    (tmp_path / "standard").mkdir()
    assert len(chartbench_e.load("standard", "test", num_samples=1)) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "images/cb_0000002.png").unlink(),
        lambda folder: (folder / SUMMARY).unlink(),
        lambda folder: (folder / SUMMARY).write_text("{"),
        lambda folder: (folder / INDEX).write_text((folder / INDEX).read_text().splitlines()[0]),
    ],
    ids=["image", "no summary", "cut summary", "index"],
)
def test_a_damaged_set_is_made_again(damage):
    whole = contents(small_build())
    damage(small_build())
    assert contents(small_build()) == whole


@pytest.mark.slow
def test_two_processes_at_once_generate_a_set_once(tmp_path):
    program = (
        "from _chartbench.generator.cache import Split, cached_build\n"
        "from _chartbench.generator.options import make_recipe\n"
        "print('ready', flush=True); input()\n"
        "folder = cached_build(make_recipe(), Split.TEST, 10)\n"
        "print(len(list(folder.glob('images/*.png'))))"
    )
    environment = os.environ | {"HF_ASSETS_CACHE": str(tmp_path), "PYTHONPATH": os.pathsep.join(sys.path)}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    both = [
        subprocess.Popen([sys.executable, "-c", program], env=environment, text=True, **pipes) for _ in "ab"
    ]
    assert [process.stdout.readline() for process in both] == ["ready\n"] * 2
    for process in both:
        print(file=process.stdin, flush=True)
    counts, notices = zip(*(process.communicate() for process in both), strict=True)
    assert counts == ("10\n", "10\n")
    assert "".join(notices).count("Generating the set") == 1
