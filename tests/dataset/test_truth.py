import pytest

from _chartbench.dataset.row import Row
from _chartbench.dataset.truth import ALL_SPLITS, read_rows, row_from
from _chartbench.errors import InputError
from tests.dataset.charts import write_lines

AXIS = {"kind": "y", "scale": "log", "low": 1, "high": 10, "point_low": [0, 9], "point_high": [0, 0]}
GEOMETRY = {"anchors": [[[1, 1]]], "resolution": [[1]], "colors": ["#000000"], "axes": [AXIS], "axis_of": [0]}


@pytest.fixture
def read(tmp_path):
    return lambda *records, **options: read_rows(write_lines(tmp_path / "truth.jsonl", records), **options)


def test_an_id_and_values_are_enough(read):
    assert read({"sample_id": "a", "values": [[1, None]], "mine": {}}) == [
        Row(sample_id="a", values=[[1, None]])
    ]


def test_rows_as_other_tools_write_them_are_accepted(read):
    record = {"sample_id": 7, "values": ["1,200", float("nan")], "categories": [2020, 2021], "seed": "4"}
    assert read(record) == [Row(sample_id="7", values=[[1200, None]], categories=["2020", "2021"], seed=4)]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"sample_id": "a"}, "duplicate sample_id 'a', first seen on line 1"),
        ({"values": []}, "empty"),
        ({"values": [[1, 2], [3]]}, "differ in length"),
        ({"values": [[], [3]]}, "differ in length"),
        ({"values": [[None]]}, "is null"),
        ({"values": [["many"]]}, "'many' in row 1, column 1"),
        ({"values": [[float("inf")]]}, "inf"),
        ({"values": [[True]]}, "True"),
        ({"series_names": ["x", "y"]}, "2 `series_names` for 1 rows"),
        ({"categories": []}, "0 `categories`"),
        ({"labeled": [[True, False]]}, "`labeled`"),
        ({"geometry": GEOMETRY | {"axis_of": [1]}}, "axis_of"),
        ({"geometry": GEOMETRY | {"anchors": []}}, "`geometry`"),
        ({"geometry": GEOMETRY | {"axes": [AXIS | {"low": 0}]}}, "log axis cannot run from 0"),
        ({"task": "match"}, "needs `options`"),
    ],
)
def test_a_row_that_cannot_be_scored_is_named_with_its_line(read, fields, cause):
    with pytest.raises(InputError, match=f"truth.jsonl, line 2: .*{cause}"):
        read({"sample_id": "a", "values": [[1]]}, {"sample_id": "b", "values": [[1]]} | fields)


def test_an_empty_file_is_bad_input(read):
    with pytest.raises(InputError, match="holds no charts"):
        read()


def test_the_default_split_is_the_only_one_or_else_test(read):
    train, test = ({"sample_id": name, "split": name, "values": [[1]]} for name in ("train", "test"))
    assert [row.sample_id for row in read(train)] == ["train"]
    assert [row.sample_id for row in read(train, test)] == ["test"]
    assert [row.sample_id for row in read(train, test, split="train")] == ["train"]
    assert len(read(train, test, split=ALL_SPLITS)) == 2
    with pytest.raises(InputError, match=r"no split 'dev'.*test, train"):
        read(train, test, split="dev")


def test_a_mapping_is_checked_like_a_line():
    assert row_from({"sample_id": "a", "values": (1, 2)}) == Row(sample_id="a", values=[[1, 2]])
    with pytest.raises(ValueError, match="categories"):
        row_from({"sample_id": "a", "values": [[1, 2]], "categories": ["x"]})
