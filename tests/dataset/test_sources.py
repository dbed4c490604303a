import shutil

import datasets
import pytest

from _chartbench.dataset.folder import writing as folder
from _chartbench.dataset.folder.layout import INDEX, Format
from _chartbench.dataset.folder.summary import Origin
from _chartbench.dataset.folder.writing import fill_folder, write_folder
from _chartbench.dataset.row import row_fields
from _chartbench.dataset.sources import TruthSource, open_truth
from _chartbench.dataset.taxonomy import Split
from _chartbench.errors import InputError
from tests.dataset.charts import chart, png, samples, write_lines

ROWS = [chart(number) for number in range(12)]


def image_of(name):
    return png(int(name.removeprefix("images/test_").removesuffix(".png")))


@pytest.fixture
def parquet_only(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path / "assets")
    monkeypatch.setattr(folder, "SHARD_SIZE", 10)
    write_folder(tmp_path / "charts", ROWS, image_of, format=Format.PARQUET)
    return tmp_path / "charts"


def test_an_index_and_its_folder_give_the_same_charts(tmp_path):
    write_folder(tmp_path, ROWS, image_of)
    expected = TruthSource(ROWS, tmp_path)
    assert (
        open_truth(tmp_path / INDEX)
        == open_truth(tmp_path)
        == open_truth(None, data=str(tmp_path))
        == expected
    )
    assert open_truth(tmp_path / INDEX, tmp_path / "elsewhere").root == tmp_path / "elsewhere"


def test_an_index_outside_metadata_is_rooted_in_its_own_folder(tmp_path):
    assert open_truth(write_lines(tmp_path / "mine.jsonl", map(row_fields, ROWS))).root == tmp_path


@pytest.mark.parametrize("suffix", ["", ":imported"])
def test_parquet_alone_gives_the_rows_and_their_images(parquet_only, suffix):
    source = open_truth(None, data=f"{parquet_only}{suffix}")
    assert source.rows == ROWS
    assert (source.root / ROWS[11].image).read_bytes() == png(11)


def test_a_subset_takes_its_images_from_parquet(parquet_only, tmp_path):
    subset = write_lines(tmp_path / "subset.jsonl", [row_fields(ROWS[5])])
    source = open_truth(subset, data=str(parquet_only))
    assert [(source.root / row.image).read_bytes() for row in source.rows] == [png(5)]
    write_lines(subset, [row_fields(chart(5, values=[[9, 9]]))])
    with pytest.raises(InputError, match="same values"):
        open_truth(subset, data=str(parquet_only))


def test_a_subset_kept_in_a_parquet_only_folder_finds_its_images(parquet_only):
    subset = write_lines(parquet_only / "metadata" / "small.jsonl", [row_fields(ROWS[5])])
    for source in (open_truth(subset), open_truth(subset, parquet_only), open_truth(None, data=str(subset))):
        assert [(source.root / row.image).read_bytes() for row in source.rows] == [png(5)]


def test_an_index_of_several_splits_takes_its_images_from_each(tmp_path):
    origin = Origin(name="standard", command=None, options={}, format=Format.FILES)
    fill_folder(tmp_path / "charts", origin, {Split.TEST: 2, Split.TRAIN: 3}, samples, workers=1)
    subset = write_lines(tmp_path / "subset.jsonl", map(row_fields, [chart(1), chart(2, "train")]))
    source = open_truth(subset, data=str(tmp_path / "charts"), split="all")
    assert [(source.root / row.image).read_bytes() for row in source.rows] == [png(1), png(2)]


def test_parquet_that_datasets_saved_again_keeps_each_image_with_its_row(parquet_only, tmp_path):
    loaded = datasets.load_dataset(str(parquet_only), split="test", cache_dir=tmp_path / "cache")
    loaded.map(lambda row: {"image": row["image"].copy()}).to_parquet(tmp_path / "again.parquet")
    source = open_truth(tmp_path / "again.parquet")
    assert [(source.root / row.image).read_bytes() for row in source.rows] == [png(n) for n in range(12)]


def test_a_copy_that_lost_a_file_is_refused(parquet_only):
    (parquet_only / "data" / "test-00001.parquet").unlink()
    with pytest.raises(InputError, match="10 of the test split's 12 rows"):
        open_truth(parquet_only)


def test_a_copy_that_lost_a_whole_split_is_refused(tmp_path):
    origin = Origin(name="standard", command=None, options={}, format=Format.PARQUET)
    fill_folder(tmp_path, origin, {Split.TEST: 2, Split.TRAIN: 3}, samples, workers=1)
    (tmp_path / "data" / "train-00000.parquet").unlink()
    with pytest.raises(InputError, match=r"train-\*\.parquet"):
        open_truth(tmp_path, split="all", images=False)


def test_parquet_without_a_card_opens(parquet_only):
    (parquet_only / "README.md").unlink()
    shutil.rmtree(parquet_only / "metadata")
    assert open_truth(parquet_only, images=False).rows == ROWS


def test_what_holds_no_charts_is_named(parquet_only, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "text.parquet").write_text("text")
    for data, message in {
        None: "No charts are named",
        f"{tmp_path}/empty": "holds neither",
        f"{tmp_path}/absent": "no such file or folder",
        f"{tmp_path}/text.parquet": "not Parquet",
        f"{parquet_only}:extreme": "no config 'extreme'. Give one of: imported",
    }.items():
        with pytest.raises(InputError, match=message):
            open_truth(None, data=data)
