import json
import shutil

import pytest
from PIL import Image

from _chartbench.generator.audit import folder as audit_folder

pytestmark = pytest.mark.slow


@pytest.fixture
def rows(built_set):
    lines = (built_set / "metadata/index.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines[:6]]


@pytest.fixture
def folder(built_set, rows, tmp_path):
    """A copy of the first charts, free to be spoiled."""
    for name in ("images", "metadata"):
        (tmp_path / "set" / name).mkdir(parents=True)
    for row in rows:
        shutil.copy(built_set / row["image"], tmp_path / "set" / row["image"])
    write_index(tmp_path / "set", rows)
    return tmp_path / "set"


@pytest.fixture
def audit(cli, tmp_path):
    def run(folder, *options):
        finished = cli("audit", folder, "--out", tmp_path / "audit.json", *options)
        return finished, json.loads((tmp_path / "audit.json").read_text())

    return run


def write_index(folder, rows):
    (folder / "metadata/index.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def test_a_built_set_passes_with_every_type_readable(audit, built_set):
    finished, report = audit(built_set)
    assert (finished.code, report["readable"], report["charts"], report["misses"]) == (0, 1, 54, [])
    assert [tally["readable"] for tally in report["by_chart_type"].values()] == [1] * 18
    assert "The audit passed." in finished.stdout
    assert "54/54" in finished.stderr


def test_one_value_changed_by_a_tenth_fails_and_is_named(audit, folder, rows):
    drawn = rows[0]["values"][0][2]
    rows[0]["values"][0][2] = 1.1 * drawn
    write_index(folder, rows)
    finished, report = audit(folder)
    [miss] = report["misses"]
    assert finished.code == 1
    assert (miss["sample_id"], miss["row"], miss["column"]) == ("cb_0000001", 0, 2)
    assert miss["read"] == pytest.approx(drawn, rel=0.01)
    assert "cb_0000001 (line), values[0][2]" in finished.stdout


def test_two_swapped_images_fail(audit, folder, rows):
    first, second = (folder / row["image"] for row in rows[:2])
    contents = first.read_bytes(), second.read_bytes()
    first.write_bytes(contents[1])
    second.write_bytes(contents[0])
    finished, report = audit(folder)
    assert finished.code == 1
    assert {miss["sample_id"] for miss in report["misses"]} == {"cb_0000001", "cb_0000002"}


def test_lost_and_damaged_images_are_named_and_the_others_are_still_read(audit, folder, rows):
    lost, cut, text = (folder / row["image"] for row in rows[:3])
    lost.unlink()
    cut.write_bytes(cut.read_bytes()[:3000])
    text.write_text("not an image")
    finished, report = audit(folder)
    assert (finished.code, len(report["image_errors"])) == (1, 3)
    assert all(path.name in finished.stdout for path in (lost, cut, text))
    assert {(miss["sample_id"], miss["cause"]) for miss in report["misses"]} == {
        (row["sample_id"], "no_image") for row in rows[:3]
    }


def test_an_image_saved_again_in_another_mode_or_format_is_read(audit, folder, rows):
    for row, (mode, format) in zip(rows, [("RGBA", "PNG"), ("P", "PNG"), ("RGB", "BMP")], strict=False):
        Image.open(folder / row["image"]).convert(mode, palette=Image.Palette.ADAPTIVE).save(
            folder / row["image"], format
        )
    assert audit(folder)[1]["readable"] == 1


def test_every_split_of_a_parquet_only_folder_is_read(cli, audit, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "cache"))
    sizes = ["--total-samples", 2, "--train-samples", 3]
    cli("build", "--out", tmp_path / "set", *sizes, "--format", "parquet", "--workers", 1)
    for options, charts in (([], 5), (["--split", "train"], 3)):
        finished, report = audit(tmp_path / "set", *options)
        assert (finished.code, report["charts"]) == (0, charts)


@pytest.mark.parametrize("probe", ["pairs", "versions", "match"])
def test_a_probes_rows_are_read_where_they_show_one_chart(cli, audit, tmp_path, probe):
    options = ["--probe", probe, "--total-samples", 2, "--format", "files", "--workers", 1]
    cli("build", "--out", tmp_path / "set", *options)
    images = [json.loads(line)["image"] for line in (tmp_path / "set/metadata/index.jsonl").open()]
    finished, report = audit(tmp_path / "set")
    assert finished.code == 0
    assert (report["charts"], report["skipped"]) == (len(images) - images.count(None), images.count(None))


def test_charts_without_geometry_are_refused_with_the_reason(cli, folder, rows):
    write_index(folder, [{**row, "geometry": None} for row in rows])
    finished = cli("audit", folder)
    assert finished.code == 2
    assert "imported charts lack" in finished.stderr


def test_a_row_with_broken_geometry_is_named(cli, folder, rows):
    rows[1]["geometry"]["background"] = "white"
    write_index(folder, rows)
    finished = cli("audit", folder)
    assert finished.code == 2
    assert "cb_0000002: the colour 'white'" in finished.stderr


def test_the_report_may_not_replace_the_index(cli, folder):
    index = folder / "metadata/index.jsonl"
    before = index.read_bytes()
    assert cli("audit", folder, "--out", index).code == 2
    assert index.read_bytes() == before


def test_two_workers_give_the_report_of_one(audit, folder, rows, monkeypatch):
    monkeypatch.setattr(audit_folder, "_BATCH", 1)
    for row in rows[::2]:
        (folder / row["image"]).unlink()
    assert audit(folder, "--workers", 2)[1] == audit(folder, "--workers", 1)[1]
