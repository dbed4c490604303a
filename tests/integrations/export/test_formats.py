import json
import shutil

import pytest
from filelock import FileLock

FORMATS = ("sharegpt", "verl", "lmms-eval")


@pytest.fixture
def export(cli, charts_of, tmp_path):
    def run(format_name, *flags, data=None):
        data = data or charts_of("core")
        return cli("export", "--data", data, "--format", format_name, "--out", tmp_path / "out", *flags)

    return run


@pytest.mark.parametrize(
    ("format_name", "count", "files"),
    [
        ("sharegpt", 2, {"README.md", "dataset_info.json", "images", "train.jsonl"}),
        ("verl", 2, {"README.md", "reward.py", "train.parquet"}),
        ("lmms-eval", 3, {"README.md", "chartbench_e.yaml", "test.parquet"}),
    ],
)
def test_training_formats_default_to_the_train_split(export, tmp_path, format_name, count, files):
    finished = export(format_name)
    assert f"Exported {count} charts" in finished.stdout
    assert "test charts" not in finished.stderr
    assert {path.name for path in (tmp_path / "out").iterdir()} == files


def test_test_charts_become_training_data_only_when_asked_for(export, charts_of):
    refused = export("sharegpt", data=charts_of("imported"))
    assert refused.code == 2
    assert "no split 'train'. Give --split with one of: test" in refused.stderr
    asked = export("sharegpt", "--split", "test", data=charts_of("imported"))
    assert asked.code == 0
    assert "These are test charts" in asked.stderr


def test_max_samples_limits_the_export(export):
    assert "Exported 4 charts" in export("verl", "--split", "all", "--max-samples", 4).stdout


def test_a_named_set_is_exported_under_its_name(export, charts_of, tmp_path, monkeypatch):
    monkeypatch.setattr("_chartbench.generator.cache.cached_set", lambda name, split: charts_of("core"))
    monkeypatch.setattr("_chartbench.integrations.export.lmms_eval.set_name", lambda rows: "mini")
    assert export("lmms-eval", data="mini").code == 0
    assert "task: chartbench_e_mini\n" in (tmp_path / "out/chartbench_e_mini.yaml").read_text()
    assert "--tasks chartbench_e_mini " in (tmp_path / "out/README.md").read_text()


@pytest.mark.parametrize(
    ("format_name", "flags", "data", "message"),
    [
        ("alpaca", (), None, "Give --format one of: sharegpt, verl, lmms-eval"),
        ("verl", ("--split", "validation"), None, "has no split 'validation'"),
        ("verl", ("--max-samples", 0), None, "--max-samples is 0"),
        ("verl", (), "mini", "only a test split"),
        ("lmms-eval", (), "nowhere", "no such file or folder"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(export, tmp_path, format_name, flags, data, message):
    finished = export(format_name, *flags, data=data)
    assert finished.code == 2
    assert message in finished.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("occupant", ["out", "out/README.md"])
def test_an_occupied_output_is_left_as_it_is(export, tmp_path, occupant):
    (tmp_path / occupant).parent.mkdir(exist_ok=True)
    (tmp_path / occupant).write_text("mine")
    finished = export("sharegpt")
    assert finished.code == 2
    assert "Give a new or empty folder as --out" in finished.stderr
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_an_export_in_progress_is_not_disturbed_and_a_killed_one_is_replaced(export, tmp_path):
    partial = tmp_path / "out/.building/export/half.jsonl"
    partial.parent.mkdir(parents=True)
    partial.touch()
    with FileLock(tmp_path / "out/.building/lock"):
        assert "in use by another process" in export("verl").stderr
    assert partial.exists()
    assert export("verl").code == 0
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"README.md", "reward.py", "train.parquet"}


@pytest.mark.parametrize("format_name", FORMATS)
def test_a_missing_image_leaves_no_partial_export(export, charts_of, tmp_path, format_name):
    damaged = shutil.copytree(charts_of("core"), tmp_path / "damaged")
    max(damaged.glob("images/**/*.png")).unlink()
    finished = export(format_name, "--split", "all", data=damaged)
    assert finished.code == 2
    assert "no such image" in finished.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["<image>", "an <audio> tag"])
def test_a_name_that_a_tool_would_take_for_a_placeholder_is_refused(export, charts_of, tmp_path, name):
    image = shutil.copy(next(charts_of("core").glob("images/**/*.png")), tmp_path / "chart.png")
    row = {
        "sample_id": "a",
        "image": image.name,
        "values": [[1]],
        "series_names": ["s"],
        "categories": [name],
    }
    (tmp_path / "index.jsonl").write_text(json.dumps(row))
    finished = export("lmms-eval", data=tmp_path / "index.jsonl")
    assert finished.code == 2
    assert "Rename the series or category" in finished.stderr
