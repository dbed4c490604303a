import math

import pytest

from _chartbench.metric.cells import read_cell, read_cells, read_truth


@pytest.mark.parametrize(
    ("text", "number"),
    {
        "1,200": 1200,
        "1'200": 1200,
        "1,23,456": 123456,
        "1.234.567,5": 1234567.5,
        "12,5": 12.5,
        "0,125": 0.125,
        "1.200": 1.2,
        "-$5": -5,
        "$-5": -5,
        "35 €": 35,
        "–4": -4,
        "about 12": 12,
        "12 (approx.)": 12,
        "12.3k": 12300,
        "$1.1M": 1100000,
        "2 billion": 2e9,
        "5 km": 5,
        "12 kg": 12,
        "12kg": 12,
        "5k kg": 5000,
        "3 MW": 3,
        "10^3": 1000,
        "2.5 x 10⁻²": 0.025,
        "1.5 \\times 10^{3}": 1500,
    }.items(),
)
def test_a_spelling_with_one_reading_is_read(text, number):
    assert read_cell(text) == number


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "10-12",
            "<5",
            "1/2",
            "5m",
            "5 Mt",
            "300 K",
            "(12)",
            "--5",
            "1.2.3",
            "1,2,3",
            "12 5",
            "2019 Q1",
            "1st",
            "3:45",
        ),
        *("2²", "½", "1_000", "0x10", "1e999", "nan", "5 or 6", ".", "9" * 5000),
        *(True, math.inf, 10**400, [1], None),
    ],
    ids=lambda cell: repr(cell)[:12],
)
def test_anything_else_is_unread(cell):
    assert read_cell(cell) is None


def test_a_decimal_comma_makes_its_neighbours_ambiguous():
    assert read_cells([["12,5", "1,200", "1.200", "7"]]) == [[12.5, None, None, 7]]


def test_a_truth_may_have_gaps_and_quoted_numbers():
    assert read_truth([["1.5", None, math.nan]]) == [[1.5, None, None]]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (None, "list of rows"),
        ([[1, 2], [3]], "one length"),
        ([[1, "high"]], "'high' in row 1, column 2"),
        ([[1, math.inf]], "inf in row 1"),
        ([[1, True]], "True in row 1"),
        ([[None]], "no number"),
        ([], "no number"),
    ],
)
def test_a_bad_truth_is_refused(values, cause):
    with pytest.raises(ValueError, match=cause):
        read_truth(values)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1.2万", 12_000),
        ("3 亿元", 3e8),
        ("-0.5萬", -5000),
        ("约2万亿", 2e12),
        ("7千万", 7e7),
        ("1亿2000万", None),
    ],
)
def test_chinese_magnitudes(text, number):
    assert read_cell(text) == number
