import json
import os
import subprocess
import sys
from pathlib import Path

import datasets
import pytest
from huggingface_hub import constants

from _chartbench.dataset.folder.layout import INDEX, Format
from _chartbench.dataset.folder.summary import Origin
from _chartbench.dataset.folder.writing import fill_folder
from _chartbench.dataset.hub import staging
from _chartbench.dataset.sources import open_truth
from _chartbench.dataset.taxonomy import Split
from _chartbench.errors import InputError
from tests.dataset.charts import contents, png, samples, write_lines
from tests.dataset.loopback_hub import TOKEN, LoopbackHub, Repository

REPO = ("--repo", "org/name")

WITHOUT_OUR_PACKAGE = """
import json, sys
sys.modules["_chartbench"] = sys.modules["chartbench_e"] = None
import datasets, evaluate
datasets.config.USE_PARQUET_EXPORT = False
charts = datasets.load_dataset("org/name", "standard", split="test")
streamed = list(datasets.load_dataset("org/name", "standard", split="test", streaming=True))
scores = evaluate.load("org/name").compute(
    predictions=["[[105, 220]]", [[100, None]], None], references=[[[100, 200]]] * 3
)
print(json.dumps({
    "ids": [list(charts["sample_id"]), [row["sample_id"] for row in streamed]],
    "pixels": [charts[4]["image"].getpixel((0, 0)), streamed[4]["image"].getpixel((0, 0))],
    "extreme": len(datasets.load_dataset("org/name", "extreme", split="test")),
    "are": scores["are"],
}))
"""


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with LoopbackHub() as server:
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "token"))
        monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path / "assets")
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        yield server


@pytest.fixture
def built(tmp_path):
    def build(name="standard", size=5, format=Format.BOTH):
        out = tmp_path / f"{name}_{size}"
        options = {"seed": 7, "generator_version": 1}
        origin = Origin(name=name, command="chartbench-e build --seed 7", options=options, format=format)
        fill_folder(out, origin, {Split.TEST: size, Split.TRAIN: 2}, samples, workers=1)
        return out

    return build


def uploaded(hub, kind="datasets"):
    files = hub.repositories[f"{kind}/org/name"].files
    return {name: content for name, content in files.items() if name != ".gitattributes"}


@pytest.mark.parametrize("kind", ["datasets", "spaces"])
def test_a_dry_run_writes_exactly_what_is_uploaded(cli, hub, built, tmp_path, kind):
    what = built() if kind == "datasets" else "--metric"
    assert cli("publish", what, *REPO, "--dry-run", tmp_path / "dry").code == 0
    assert not hub.repositories
    assert cli("publish", what, *REPO).code == 0
    assert uploaded(hub, kind) == contents(tmp_path / "dry")
    assert hub.repositories[f"{kind}/org/name"].private


def test_the_card_says_how_the_charts_were_made(cli, hub, built):
    cli("publish", built(), *REPO)
    card = uploaded(hub)["README.md"].decode()
    for fact in ("license: apache-2.0", "Seed: 7", "Generator version: 1", "build --seed 7", "dtype: image"):
        assert fact in card


@pytest.mark.parametrize("format", Format)
def test_a_subset_becomes_a_config_and_other_files_are_not_uploaded(
    cli, built, tmp_path, monkeypatch, format
):
    monkeypatch.setattr(staging, "SHARD_SIZE", 2)
    folder, dry = built(format=format), tmp_path / "dry"
    cli("subset", "--index", folder, "--out", folder / "metadata" / "small.jsonl", "--per-task", 3)
    write_lines(folder / "metadata" / "pred.jsonl", [{"sample_id": "test_0", "values": [[0.5, None]]}])
    assert "Leaving out" in cli("publish", folder, *REPO, "--dry-run", dry).stderr
    subset = datasets.load_dataset(str(dry), "standard-small", split="test", cache_dir=tmp_path / "cache")
    listed = open_truth(dry / "standard" / "metadata" / "small.jsonl").rows
    assert list(subset["sample_id"]) == [row.sample_id for row in listed]
    assert len(open_truth(None, data=str(dry), images=False).rows) == 5
    assert not list(dry.rglob("pred*"))


def test_levels_share_a_repository_and_one_published_again_loses_its_old_subsets(cli, hub, built):
    first = built()
    cli("subset", "--index", first / INDEX, "--out", first / "metadata" / "small.jsonl", "--per-task", 1)
    for folder in (built("extreme", 3), first):
        cli("publish", folder, *REPO)
    assert "Replacing the config standard" in cli("publish", built(size=4), *REPO).stderr
    assert not [name for name in uploaded(hub) if "small" in name]
    assert len(open_truth(None, data="org/name", images=False).rows) == 4
    extreme = open_truth(None, data="org/name:extreme")
    assert [(extreme.root / row.image).read_bytes() for row in extreme.rows] == [png(0), png(1), png(2)]


def test_nothing_becomes_public_without_the_flag(cli, hub, built):
    folder = built()
    cli("publish", folder, *REPO)
    cli("publish", folder, *REPO, "--public")
    assert not hub.repositories["datasets/org/name"].private
    before = uploaded(hub)
    assert "public already" in cli("publish", built("extreme"), *REPO).stderr
    assert uploaded(hub) == before


def test_a_repository_or_folder_that_holds_something_else_is_left_alone(cli, hub, built, tmp_path):
    folder = built()
    hub.repositories["datasets/org/name"] = Repository(True, {"README.md": b"mine"})
    hub.repositories["spaces/org/name"] = Repository(True, {"README.md": b"mine"})
    write_lines(tmp_path / "dry" / "README.md", [])
    for arguments in ([folder], ["--metric"], [folder, "--dry-run", tmp_path / "dry"]):
        assert "holds other files" in cli("publish", *arguments, *REPO).stderr
    assert uploaded(hub) == uploaded(hub, "spaces") == {"README.md": b"mine"}


@pytest.mark.parametrize("token", ["", "hf_wrong"])
def test_a_missing_or_refused_token_says_how_to_log_in(cli, hub, built, monkeypatch, token):
    monkeypatch.setenv("HF_TOKEN", token)
    done = cli("publish", built(), *REPO)
    assert (done.code, "hf auth login" in done.stderr, hub.repositories) == (2, True, {})


def test_a_hub_that_is_down_is_named(cli, hub, built):
    hub.__exit__()
    assert f"{hub.url} cannot be reached" in cli("publish", built(), *REPO).stderr


def test_a_changed_folder_is_not_published(cli, hub, built):
    folder = built()
    (folder / INDEX).write_text((folder / INDEX).read_text().replace("0.5", "0.6"))
    assert "no longer holds" in cli("publish", folder, *REPO).stderr


@pytest.mark.parametrize("name", ["name", "org/parse", "org/v1.0", "org/a b"])
def test_a_name_that_evaluate_could_not_load_is_refused(cli, tmp_path, name):
    assert cli("publish", "--metric", "--repo", name, "--dry-run", tmp_path).code == 2


def test_run_and_score_take_a_published_repository(cli, hub, tmp_path):
    charts = Path(__file__).parents[2] / "release1" / "stored" / "charts"
    blind_oa = (1 / 10 + 0 / 7) / 2  # only the guess of 395,000 for 404,000 is within 5%
    cli("publish", charts, *REPO)
    run = ("run", "--data", "org/name", "--models", "baseline:blind", "--out", tmp_path, "--run-id", "r")
    for _ in ("start", "resume"):
        assert cli(*run, "--run-eval").code == 0
    [repeat] = tmp_path.glob("r/models/*/repeat_01")
    scored = tmp_path / "scored.json"
    assert (
        cli("score", "--data", "org/name:standard", "--pred", repeat / "pred.jsonl", "--out", scored).code
        == 0
    )
    for report in (repeat / "report.json", scored):
        assert json.loads(report.read_text())["oa"] == pytest.approx(blind_oa)


def test_view_takes_a_published_repository(cli, hub, built, tmp_path):
    cli("publish", built(), *REPO)
    assert cli("view", "org/name", "--out", tmp_path / "set.html").code == 0
    assert (tmp_path / "set.html").read_text("utf-8").count('"url":"data:image/') == 5


def test_a_repository_that_lost_a_file_is_refused(cli, hub, built, monkeypatch):
    monkeypatch.setattr(staging, "SHARD_SIZE", 2)
    cli("publish", built(format=Format.FILES), *REPO)
    del hub.repositories["datasets/org/name"].files["standard/data/test-00001.parquet"]
    with pytest.raises(InputError, match="3 of the test split's 5 rows"):
        open_truth(None, data="org/name")


def test_a_repository_of_a_later_format_asks_for_an_upgrade(cli, hub, built):
    cli("publish", built(), *REPO)
    hub.repositories["datasets/org/name"].files["standard/metadata/summary.json"] = b'{"format_version": 3}'
    with pytest.raises(InputError, match="Upgrade chartbench-e"):
        open_truth(None, data="org/name")


def test_an_unknown_repository_is_bad_input(hub):
    with pytest.raises(InputError, match=r"not a local path.*does not exist"):
        open_truth(None, data="org/absent")


@pytest.mark.slow
def test_what_is_published_loads_without_our_package(cli, hub, built, tmp_path):
    for what in (built(), built("extreme", 3), "--metric"):
        assert cli("publish", what, *REPO, "--public").code == 0
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_CACHE")}
    environment |= {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "home")}
    command = [sys.executable, "-c", WITHOUT_OUR_PACKAGE]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {
        "ids": [[f"test_{number}" for number in range(5)]] * 2,
        "pixels": [[4, 0, 0]] * 2,
        "extreme": 3,
        "are": pytest.approx(0.2875),
    }
