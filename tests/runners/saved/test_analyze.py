import json
from itertools import repeat

import pytest

from _chartbench.errors import InputError
from _chartbench.runners.saved.analyze import analyze
from tests.analysis.charts import write_lines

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


@pytest.mark.slow
def test_the_records_of_a_data_frame_are_rows():
    import datasets

    charts = datasets.Dataset.from_dict(COLUMNS | {"categories": [["x", "y"]] * 2, "unit": ["kg", None]})
    assert analyze(REPLIES, charts.to_pandas().to_dict("records")) == analyze(REPLIES, charts)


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


RECORDS = [{"sample_id": "a", "response": "[[100, 300]]"}, {"sample_id": "b", "values": [[10, 20]]}]


@pytest.mark.parametrize(
    "replies",
    [
        RECORDS,
        RECORDS[::-1],
        [{"sample_id": "a", "response": None, "error": "HTTP 429"}, *RECORDS],
        [{"response": "[[100, 300]]"}, {"values": [[10, 20]]}],
        [["[[100, 300]]"], [{"role": "assistant", "content": '{"values": [[10, 20]]}'}]],
        [{"choices": [{"message": {"content": text}}]} for text in (REPLIES[0], '{"values": [[10, 20]]}')],
    ],
)
def test_every_form_of_the_same_replies_gives_the_same_report(replies):
    assert analyze(replies, ROWS) == analyze(REPLIES, ROWS)


def test_records_of_repeats_may_come_in_any_order():
    assert analyze([RECORDS[1]] * 3 + [RECORDS[0]] * 3, ROWS * 3) == analyze(REPLIES * 3, ROWS * 3)


@pytest.mark.parametrize("failed", [{"response": None, "error": "HTTP 429"}, TimeoutError()])
def test_a_failed_request_makes_the_report_incomplete(failed):
    report = analyze([REPLIES[0], failed], ROWS)
    assert (report["complete"], report["status_counts"]["request_failed"]) == (False, 1)


def test_records_give_the_report_that_their_file_gives(cli, tmp_path):
    records = [RECORDS[1], {"sample_id": "z", "response": "[[1]]"}]
    truth, pred = write_lines(tmp_path / "truth", ROWS), write_lines(tmp_path / "pred", records)
    cli("score", "--truth", truth, "--pred", pred, "--out", tmp_path / "out")
    report = analyze(records, ROWS)
    assert (report["unknown_ids"], report["status_counts"]["missing"]) == (1, 1)
    assert json.loads(json.dumps(report)) == json.loads((tmp_path / "out").read_text())


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([{"sample_id": "a", "output": "[[1]]"}, None], r'replies\[0\]: there is neither "values"'),
        ([RECORDS[1], "[[1]]"], r"replies\[0\] is for 'b'"),
        ([record | {"sample_id": "z" + record["sample_id"]} for record in RECORDS], "no sample_id matches"),
        ([["[[1, 2]]", "[[3, 4]]"], None], "2 replies"),
    ],
)
def test_replies_that_would_be_misscored_are_refused(replies, message):
    with pytest.raises(InputError, match=message):
        analyze(replies, ROWS)
