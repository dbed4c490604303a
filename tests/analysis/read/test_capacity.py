import re
from dataclasses import replace

import pytest

from _chartbench.analysis.read.capacity import capacity_cell, capacity_sentence
from _chartbench.analysis.read.report import read_report
from _chartbench.metric.matrix import Status
from tests.analysis.charts import chart, read
from tests.analysis.read.ladders import ladder_rows, up_to

ROWS = ladder_rows("trace", "heatmap", "series")
READER = up_to(heatmap=16, trace=0, series=256)


def outcomes_of(reader):
    return [read(row, reader(row)) for row in ROWS]


def test_each_ladder_has_a_size_or_a_bound():
    capacity = read_report(outcomes_of(READER))["capacity"]
    assert {name: (each["size"], each["interval"], each["bound"]) for name, each in capacity.items()} == {
        "series": (None, None, "above"),
        "heatmap": (32, [16, 64], None),
        "trace": (None, None, "below"),
    }
    assert [(each["size"], each["n"], each["oa"]) for each in capacity["heatmap"]["rungs"]] == [
        (4, 10, 1),
        (16, 10, 1),
        (64, 10, 0),
        (256, 10, 0),
    ]


def test_other_charts_have_no_capacity():
    assert "capacity" not in read_report([read(chart([[1]]), [[1]])])


def test_repeats_of_a_chart_count_once():
    outcomes = outcomes_of(lambda row: row.values if row.size < 64 or row.sample_id[-1] < "4" else None)
    assert read_report(outcomes * 3)["capacity"] == read_report(outcomes)["capacity"]


def test_a_failed_request_is_not_taken_for_a_limit():
    outcomes = [
        read(row, row.values)
        if row.size < 256 and row.ladder != "trace"
        else read(row, status=Status.REQUEST_FAILED)
        for row in ROWS
    ]
    capacity = read_report(outcomes)["capacity"]
    assert [capacity["heatmap"][key] for key in ("bound", "n", "complete")] == ["above", 30, False]
    assert [capacity_cell(capacity[name]) for name in ("heatmap", "trace")] == ["over 64", "no replies"]


def test_the_sentence_names_the_best_models_and_the_next_best():
    limits = {"weak": 0, "a": 64, "next": 16, "b": 64}
    models = {
        name: read_report(outcomes_of(up_to(heatmap=limit, trace=0, series=0)))["capacity"]["heatmap"]
        for name, limit in limits.items()
    }
    assert capacity_sentence("heatmap", models) == (
        "Each of a and b reads heatmaps of up to about 130 cells (interval 64–260); "
        "next best: next, 32 (16–64)."
    )


def test_a_bound_in_doubt_shows_its_interval_and_ranks_after_a_certain_one():
    readers = {
        "erratic": lambda row: row.values if row.size < 64 or row.sample_id[-1] < "6" else None,
        "steady": lambda row: row.values,
    }
    models = {name: read_report(outcomes_of(each))["capacity"]["heatmap"] for name, each in readers.items()}
    assert re.fullmatch(
        r"steady reads heatmaps of 256 cells, the most that were tried; "
        r"next best: erratic, over 256 \(\d\d to over 256\)\.",
        capacity_sentence("heatmap", models),
    )


def test_a_cell_rounds_the_size_and_marks_an_open_end():
    figures = {"size": 1512.3, "interval": [784, 16560], "open_ends": ["above"]}
    assert capacity_cell(figures) == "1,500 (780 to over 16,560)"


def test_the_findings_are_the_ladders_that_cost_most_with_the_sizes_to_train_on():
    first, second = read_report(outcomes_of(READER))["findings"]
    assert (first["claim"], first["cost"]) == ("Fails the trace ladder from its start", pytest.approx(1 / 3))
    assert second["claim"] == "Fails the heatmap ladder beyond about 32 cells"
    assert "build --suite capacity --ladders heatmap --sizes 16-64 " in second["remedy"]["command"]


def test_an_unknown_ladder_gets_figures_but_never_reaches_a_command():
    report = read_report([read(replace(row, ladder="my; own"), READER(row)) for row in ROWS[40:80]])
    assert report["capacity"]["my; own"]["size"] == 32
    assert "own" not in report["findings"][0]["remedy"]["command"]
