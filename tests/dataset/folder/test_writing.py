import json
from dataclasses import replace
from itertools import count

import datasets
import pytest

from _chartbench.dataset.folder import workspace
from _chartbench.dataset.folder import writing as folder
from _chartbench.dataset.folder.layout import INDEX, SUMMARY, Format
from _chartbench.dataset.folder.summary import Origin
from _chartbench.dataset.folder.writing import fill_folder, write_folder
from _chartbench.dataset.row import RowTask
from _chartbench.dataset.sources import open_truth
from _chartbench.dataset.taxonomy import Split
from _chartbench.errors import InputError
from tests.dataset.charts import chart, contents, png, samples

ORIGIN = Origin(name="standard", command="make them", options={"seed": 1}, format=Format.BOTH)
SIZES = {Split.TEST: 25, Split.TRAIN: 3}


def fill(out, make_samples=samples, **changes):
    return fill_folder(out, replace(ORIGIN, **changes), SIZES, make_samples, workers=1)


def stop_at_chart_14(split, index):
    if index == 14:
        raise KeyboardInterrupt
    return samples(split, index)


@pytest.fixture
def load(tmp_path):
    return lambda out, **options: datasets.load_dataset(str(out), cache_dir=tmp_path / "cache", **options)


@pytest.mark.parametrize(
    ("format", "names"),
    [
        (Format.FILES, {"images", "index.jsonl"}),
        (Format.PARQUET, {"data"}),
        (Format.BOTH, {"images", "index.jsonl", "data"}),
    ],
)
def test_a_format_writes_its_own_files_and_no_others(tmp_path, format, names):
    fill(tmp_path, format=format)
    found = {path.name for path in (*tmp_path.iterdir(), *(tmp_path / "metadata").iterdir())}
    assert found == names | {"README.md", "metadata", "summary.json"}


def test_the_summary_counts_each_split(tmp_path):
    fill(tmp_path)
    summary = json.loads((tmp_path / SUMMARY).read_text())
    assert summary["splits"] == {"test": 25, "train": 3}
    assert summary["distributions"]["train"] == {"chart_type": {"pie": 3}}


def test_load_dataset_keeps_the_order_of_several_files(tmp_path, load, monkeypatch):
    monkeypatch.setattr(folder, "SHARD_SIZE", 10)
    fill(tmp_path / "out")
    loaded = load(tmp_path / "out")
    assert len(list((tmp_path / "out" / "data").iterdir())) == 4
    assert list(loaded["test"]["values"]) == [[[n + 0.5, None]] for n in range(25)]
    assert loaded["train"][2]["image"].getpixel((0, 0)) == (2, 0, 0)


def test_load_dataset_notices_a_lost_file(tmp_path, load, monkeypatch):
    monkeypatch.setattr(folder, "SHARD_SIZE", 10)
    fill(tmp_path / "out")
    (tmp_path / "out" / "data" / "test-00001.parquet").unlink()
    with pytest.raises(datasets.exceptions.NonMatchingSplitsSizesError):
        load(tmp_path / "out")


def test_load_dataset_tells_apart_two_folders_of_one_name(tmp_path, load):
    for number in (1, 2):
        write_folder(tmp_path / str(number) / "charts", [chart(number)], lambda _: png(0))
        assert load(tmp_path / str(number) / "charts", split="test")[0]["sample_id"] == f"test_{number}"


def test_rows_with_no_image_or_with_several_open_everywhere(tmp_path, load):
    item = {"task": RowTask.MATCH, "options": ["A", "B"], "answer": "B", "values": []}
    rows = [chart(0, **item), chart(1, **item, image=None, images=["images/7.png", "images/8.png"])]
    out = tmp_path / "out"
    write_folder(out, rows, lambda name: png(int(name[-5])), format=Format.PARQUET)
    first, second = load(out, split="test")
    assert (first["images"], second["image"]) == (None, None)
    assert [image.getpixel((0, 0))[0] for image in second["images"]] == [7, 8]
    assert open_truth(out, images=False).rows == rows


def test_the_card_of_a_match_probe_does_not_score_letters_as_values(tmp_path):
    item = chart(0, task=RowTask.MATCH, options=["A", "B"], answer="B")
    write_folder(tmp_path, [item], lambda _: png(0))
    card = (tmp_path / "README.md").read_text()
    assert ("chartbench-e run --data" in card, "chartbench_e.score" in card) == (True, False)


@pytest.mark.parametrize("format", Format)
def test_no_reader_takes_an_interrupted_build_for_a_finished_one(tmp_path, load, format):
    out = tmp_path / "out"
    with pytest.raises(KeyboardInterrupt):
        fill(out, stop_at_chart_14, format=format)
    for source in (out, out / INDEX):
        with pytest.raises(InputError, match="unfinished"):
            open_truth(source)
    with pytest.raises(FileNotFoundError, match="unfinished"):
        load(out)


@pytest.mark.parametrize("format", Format)
def test_a_resumed_build_keeps_what_it_finished_and_ends_the_same(tmp_path, format):
    fill(tmp_path / "whole", format=format)
    with pytest.raises(KeyboardInterrupt):
        fill(tmp_path / "out", stop_at_chart_14, format=format)
    made = []
    fill(tmp_path / "out", lambda *place: made.append(place) or samples(*place), format=format)
    assert [index for split, index in made if split is Split.TEST] == list(range(10, 25))
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


@pytest.mark.parametrize("moves", range(5))
def test_a_build_stopped_while_it_installs_its_files_ends_the_same(tmp_path, monkeypatch, moves):
    fill(tmp_path / "whole")
    calls = count()

    def install(out, name):
        if next(calls) == moves:
            raise KeyboardInterrupt
        workspace.install(out, name)

    monkeypatch.setattr(folder, "install", install)
    with pytest.raises(KeyboardInterrupt):
        fill(tmp_path / "out")
    fill(tmp_path / "out")
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_the_same_build_again_draws_nothing(tmp_path):
    assert fill(tmp_path) == fill(tmp_path, make_samples=None)


@pytest.mark.parametrize("name", ["images/test_3.png", "data/train-00000.parquet", "metadata/index.jsonl"])
def test_the_same_build_again_restores_what_was_lost_and_keeps_subsets(tmp_path, name):
    fill(tmp_path)
    (tmp_path / "metadata" / "mine.jsonl").write_text("{}")
    before = contents(tmp_path)
    (tmp_path / name).write_bytes(b"")
    fill(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["thesis.tex", "README.md", "images/cat.png", "metadata/summary.json"])
def test_a_folder_that_holds_something_else_is_left_alone(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match="holds other files"):
        fill(tmp_path)
    assert contents(tmp_path) == {name: b"{}"}


def test_another_build_is_left_alone_whether_whole_or_not(tmp_path):
    fill(tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        fill(tmp_path / "half", stop_at_chart_14)
    before = contents(tmp_path)
    for name in ("whole", "half"):
        with pytest.raises(InputError, match="seed 1, not 2"):
            fill(tmp_path / name, options={"seed": 2})
    assert contents(tmp_path) == before


def test_a_build_is_not_finished_with_other_libraries(tmp_path, monkeypatch):
    with pytest.raises(KeyboardInterrupt):
        fill(tmp_path, stop_at_chart_14)
    monkeypatch.setattr(workspace, "library_versions", lambda _: {"pillow": "99"})
    with pytest.raises(InputError, match="other library versions"):
        fill(tmp_path)


def test_a_build_is_finished_by_a_later_release_of_ours(tmp_path, monkeypatch):
    with pytest.raises(KeyboardInterrupt):
        fill(tmp_path, stop_at_chart_14)
    versions = workspace.library_versions
    monkeypatch.setattr(workspace, "library_versions", lambda suite: versions(suite) | {"chartbench-e": "99"})
    assert fill(tmp_path).splits == SIZES


def test_pieces_that_lack_the_suite_column_are_brought_up_to_date(tmp_path, monkeypatch):
    """Release 1 wrote no `suite`, and may have been killed with batches and a Parquet file done."""
    fill(tmp_path / "whole")
    with monkeypatch.context() as patch:
        patch.setattr("_chartbench.dataset.row._suite_columns", lambda _: ())
        patch.setattr("_chartbench.dataset.folder.writing._write_index", None)
        with pytest.raises(TypeError):
            fill(tmp_path / "resumed")
    fill(tmp_path / "resumed", make_samples=None)
    assert contents(tmp_path / "resumed") == contents(tmp_path / "whole")


def test_two_builds_never_write_one_folder(tmp_path):
    with workspace.claimed(tmp_path, ORIGIN), pytest.raises(InputError, match="another process"):
        fill(tmp_path)
