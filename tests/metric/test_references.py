import datasets
import pytest

import chartbench_e

VALUES, MARGINS = [[[1, 1000]]], [[[2, 2]]]
REPLY = ["[[3, 1010]]"]  # by margin the first cell is right; within 5% it is the second
LABELLED, NAMES = ['{"b": 1000, "a": 1}'], {"series_names": [["Sales"]], "categories": [["a", "b"]]}


def test_margins_decide_which_cells_are_right_and_errors_stay_relative():
    result = chartbench_e.score(["[[3, 1000]]"], VALUES, margins=MARGINS)
    assert (result["oa"], result["are"], result["rule"]) == (1, 0.5, "margins")


@pytest.mark.parametrize(("read", "oa"), [(1_000_000.4, 1), (1_000_000.2, 1), (1_000_000.400001, 0)])
def test_a_cell_exactly_one_margin_away_is_right(read, oa):
    assert chartbench_e.score([[[read]]], [[[1_000_000.3]]], margins=[[[0.1]]])["oa"] == oa


def test_a_chart_without_margins_keeps_the_tolerance_beside_one_with_them():
    assert chartbench_e.reward(["[[3, 1000]]"] * 2, VALUES * 2, margins=[*MARGINS, None]) == [1, 0.5]


def test_a_score_of_charts_with_and_without_margins_says_so():
    result = chartbench_e.score(["[[3, 1000]]"] * 2, VALUES * 2, margins=[*MARGINS, None])
    assert (result["oa"], result["rule"]) == (0.75, "mixed")


@pytest.mark.parametrize("tolerance", [0.05, 0.1])
def test_a_stated_tolerance_is_refused_beside_margins(tolerance):
    with pytest.raises(ValueError, match="no tolerance"):
        chartbench_e.score(REPLY, VALUES, tolerance, margins=MARGINS)


@pytest.mark.parametrize("margins", [[[[2]]], [[[2, 0]]], [[[2, None]]], [[[2, -1]]], [2], [], "2"])
def test_margins_must_be_positive_and_fit_the_values(margins):
    with pytest.raises(ValueError, match="margin"):
        chartbench_e.score(REPLY, VALUES, margins=margins)


def test_a_gap_needs_no_margin():
    assert chartbench_e.score(REPLY, [[[1, None]]], margins=[[[2, None]]])["oa"] == 1


def test_a_trainer_that_dropped_the_margins_is_told():
    with pytest.raises(ValueError, match="scored by its margins"):
        chartbench_e.reward(REPLY, VALUES, suite=["capacity"])


def test_a_users_own_suite_and_margins_columns_are_ignored():
    assert chartbench_e.reward(["[[1, 1010]]"], VALUES, suite=["mine"], margins=["wide"]) == [1]


@pytest.mark.parametrize("columns", [{"margins": MARGINS}, {"sample_id": ["a"], "fingerprint": ["f"]}, {}])
def test_a_dataset_column_is_not_scored_without_the_datasets_margins(columns):
    charts = datasets.Dataset.from_dict({"values": VALUES, "suite": ["capacity"], **columns})
    if isinstance(charts["values"], list):
        pytest.skip("a column of this version of datasets does not know its dataset")
    with pytest.raises(ValueError, match="scored by its margins"):
        chartbench_e.score(REPLY, charts["values"])


def test_a_users_own_dataset_may_name_a_suite_as_ours():
    charts = datasets.Dataset.from_dict({"sample_id": ["a"], "values": VALUES, "suite": ["realistic"]})
    assert chartbench_e.score(["[[1, 1010]]"], charts["values"])["oa"] == 1


def test_score_places_by_the_names_it_is_given():
    assert chartbench_e.score(LABELLED, VALUES, **NAMES)["oa"] == 1


def test_score_places_a_decoded_object_by_name():
    assert chartbench_e.score([{"B": 2, "A": 1}], [[[1, 2]]], categories=[["A", "B"]])["oa"] == 1


@pytest.mark.parametrize("function", [chartbench_e.score, chartbench_e.reward])
@pytest.mark.parametrize(
    "record",
    [
        {"sample_id": "a", "response": "[[1, 2]]"},
        {"sample_id": "a", "values": None, "response": "[[1, 2]]"},
        [{"generated_text": "[[1, 2]]"}],
    ],
)
def test_a_record_that_holds_a_reply_is_refused_and_not_scored_0(function, record):
    with pytest.raises(ValueError, match=r"chartbench_e\.analyze"):
        function([record], [[[1, 2]]])


def test_a_record_with_values_is_scored():
    records = [{"sample_id": "a", "values": [[1, 2]]}, {"sample_id": "b", "values": None}]
    assert chartbench_e.score(records, [[[1, 2]]] * 2)["oa"] == 0.5


def test_reward_places_by_name_only_when_asked():
    assert chartbench_e.reward(LABELLED, VALUES, **NAMES) == [0]
    assert chartbench_e.reward(LABELLED, VALUES, **NAMES, by_name=True) == [1]


def test_the_evaluate_module_takes_margins_and_names_chart_by_chart():
    metric = chartbench_e.load_metric()
    metric.add(prediction="[[3, 1000]]", reference=VALUES[0], margins=MARGINS[0])
    assert metric.compute(predictions=LABELLED, references=VALUES, **NAMES)["oa"] == 1
