from itertools import repeat

import pytest

from _chartbench.analysis.read.analyze import analyze
from _chartbench.errors import InputError

ROWS = [
    {"sample_id": "a", "values": [[100, 200]], "chart_type": "line"},
    {"sample_id": "b", "values": [[1, 2]], "chart_type": "pie"},
]
COLUMNS = {name: [row[name] for row in ROWS] for name in ROWS[0]}
REPLIES = ["[[100, 300]]", [[10, 20]]]


def test_rows_and_a_batch_of_columns_give_the_same_report():
    report = analyze(REPLIES, ROWS)
    assert (report["oa"], report["slices"]["chart_type"]["line"]["oa"]) == (0.25, 0.5)
    assert report["diagnosis"]["scale"] == 1
    assert analyze(REPLIES, COLUMNS | {"completion": ["x", "y"]}) == report


@pytest.mark.slow
def test_a_dataset_is_analyzed_without_decoding_an_image():
    import datasets

    charts = datasets.Dataset.from_dict(COLUMNS | {"image": [{"bytes": b"no image", "path": None}] * 2})
    charts = charts.cast_column("image", datasets.Image())
    for form in (charts, charts.with_format("numpy"), charts.to_iterable_dataset()):
        assert analyze(REPLIES, form) == analyze(REPLIES, ROWS)


def test_the_findings_name_the_weak_slice_with_its_cost_and_a_remedy():
    rows = [ROWS[number % 2] | {"sample_id": str(number)} for number in range(40)]
    replies = [row["values"] if row["chart_type"] == "line" else [[7, 9]] for row in rows]
    first = analyze(replies, rows)["findings"][0]
    assert (first["basis"], first["claim"], first["cost"]) == ("weak_slice", "Is weak on pie charts", 0.5)
    assert first["slice"] == {"dimension": "chart_type", "value": "pie"}
    assert first["remedy"]["command"].startswith("chartbench-e build --chart-types pie ")


def test_several_replies_to_one_chart_are_its_repeats():
    assert analyze(REPLIES * 4, ROWS * 4)["n"] == 2


def test_two_charts_of_different_builds_may_share_an_id():
    assert (
        analyze(REPLIES, [row | {"sample_id": "a", "fingerprint": row["chart_type"]} for row in ROWS])["n"]
        == 2
    )


@pytest.mark.parametrize(
    ("replies", "charts", "message"),
    [
        (REPLIES, ROWS[:1], "2 replies for 1 charts"),
        (REPLIES, repeat(ROWS[0]), "2 replies for more than 2 charts"),
        ([], [], "at least one"),
        ("ab", ROWS, "must be a list"),
        (REPLIES, COLUMNS["values"], r"charts\[0\] is not a row"),
        (REPLIES, {"test": ROWS}, "Choose one split"),
        (REPLIES, [ROWS[0], {"values": [[1], [2, 3]]}], r"charts\[1\]"),
    ],
)
def test_bad_input_is_named(replies, charts, message):
    with pytest.raises(InputError, match=message):
        analyze(replies, charts)


def test_labelled_replies_are_placed_by_name_and_counted_as_ignoring_the_format():
    chart = {"values": [[1, 2]], "series_names": ["Sales"], "categories": ["a", "b"]}
    report = analyze(["b: 2\na: 1", '{"values": [[1, 2]]}'], [chart, chart])
    assert (report["oa"], report["ignored_format"]) == (1, 1)
