import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from huggingface_hub import constants
from PIL import Image

from _chartbench.dataset.row import UserTag
from _chartbench.dataset.sources import open_truth
from tests.dataset.loopback_hub import LoopbackHub, Repository

CSV = "Region,In\nNorth,1.234\nSouth,"
TEXT, NUMBER = pa.string(), pa.float64()
RECORDS = [{"Region": "North", "In": 1.234, "Of another chart": None}, {"Region": "South", "In": None}]


def png(color="red"):
    file = io.BytesIO()
    Image.new("RGB", (9, 9), color).save(file, "PNG")
    return file.getvalue()


def save(path, *rows):
    pq.write_table(pa.Table.from_pylist([{"image": png(), "table": CSV} | row for row in rows]), path)
    return path


@pytest.fixture
def imported(cli, tmp_path):
    def run(data, *flags):
        done = cli("import", "--data", data, "--out", tmp_path / "set", *flags)
        return (done.code, done.stderr) if done.code else open_truth(tmp_path / "set").rows

    return run


@pytest.mark.parametrize(
    "table",
    [
        CSV,
        "| Region | In |\n|---|---|\n| North | 1.2340 |\n| South | - |",
        "Region | In <0x0A> North | 1.2340 <0x0A> South | nan",
        # With their types, because older releases of Arrow sort the keys when they infer one.
        pa.scalar(RECORDS, pa.list_(pa.struct({"Region": TEXT, "In": NUMBER, "Of another chart": NUMBER}))),
        json.dumps(RECORDS),
        pa.scalar(
            {"Region": ["North", "South"], "In": [1.234, float("nan")]},
            pa.struct({"Region": pa.list_(TEXT), "In": pa.list_(NUMBER)}),
        ),
        json.dumps({"columns": ["Region", "In"], "data": [["North", 1.234], ["South", None]]}),
        [["Region", "In"], ["North", "1.2340"], ["South", None]],
    ],
)
def test_a_table_may_be_text_rows_records_or_columns(imported, tmp_path, table):
    [row] = imported(save(tmp_path / "d.parquet", {"table": table}))
    assert (row.series_names, row.categories, row.values) == (["In"], ["North", "South"], [[1.234, None]])


@pytest.mark.parametrize("image", [png(), {"bytes": png(), "path": "x.png"}, "beside.png"], ids=range(3))
def test_an_image_may_be_bytes_or_a_path(imported, tmp_path, image):
    (tmp_path / "beside.png").write_bytes(png())
    [row] = imported(save(tmp_path / "d.parquet", {"image": image}))
    assert (tmp_path / "set" / row.image).read_bytes() == png()


def test_columns_give_ids_and_tags(imported, tmp_path):
    data = save(tmp_path / "d.parquet", {"key": "../a/b", "csv": "k,v\nx,5", "year": 2020})
    [row] = imported(data, "--id-column", "key", "--table-column", "csv", "--tag-columns", "year")
    assert (row.sample_id, row.image) == ("../a/b", "images/000001.png")
    assert (row.values, row.user_tags) == ([[5]], [UserTag("year", "2020")])


def test_a_chart_with_a_row_for_each_question_is_imported_once(imported, tmp_path):
    rows = imported(save(tmp_path / "d.parquet", {}, {}, {"image": png("blue")}))
    assert [row.sample_id for row in rows] == ["000001", "000003"]


def test_a_folders_test_split_is_the_default(imported, tmp_path):
    for split in ("train", "test"):
        save(tmp_path / f"{split}-00000-of-00001.parquet", {"id": split})
    assert [row.sample_id for row in imported(tmp_path)] == ["test"]


def test_a_dataset_that_was_saved_to_disk_is_imported(imported, tmp_path):
    import datasets

    charts = datasets.Dataset.from_dict({"image": [Image.new("RGB", (9, 9))], "table": [CSV]})
    datasets.DatasetDict(train=charts, val=charts).save_to_disk(tmp_path / "saved")
    assert [row.values for row in imported(tmp_path / "saved", "--split", "val")] == [[[1.234, None]]]


def test_a_dataset_on_the_hub_is_imported(imported, tmp_path, monkeypatch):
    card = b"---\nconfigs: [{config_name: default, data_files: [{split: train, path: data/train-*}]}]\n---\n"
    files = {"README.md": card, "data/train-0.parquet": save(tmp_path / "d.parquet", {}).read_bytes()}
    with LoopbackHub() as hub:
        hub.repositories["datasets/org/name"] = Repository(private=False, files=files)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        assert [row.values for row in imported("org/name")] == [[[1.234, None]]]


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        ([{}], ["--table-column", "csv"], "no column 'csv'. Give --table-column one of: image, table"),
        ([{}], ["--images", "."], "either --images and --tables, or --data"),
        ([{}, {"table": None}], [], "row 2: None is neither CSV"),
        ([{}, {"table": "k,v\na,some"}], [], "row 2, line 2, column 2"),
        ([{}, {"image": None}], [], "row 2: None is neither an image"),
        ([{"image": b"text"}], [], "d.parquet, row 1: damaged"),
        ([{"image": "../outside.png"}], [], "leads outside"),
        ([{"id": 7}, {"id": 7, "image": png("blue")}], [], "row 2: the id '7'"),
    ],
    ids=range(8),
)
def test_a_bad_row_is_named_and_nothing_is_written(imported, tmp_path, rows, flags, message):
    code, stderr = imported(save(tmp_path / "d.parquet", *rows), *flags)
    assert (code, (tmp_path / "set").exists()) == (2, False)
    assert message in stderr
