import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from _chartbench.metric.matrix import Names, Status
from _chartbench.metric.parse import parse_reply, read_prediction

SERIES, YEARS = ["Imports", "Exports"], ["2019", "2020", "2021"]
TRADE = [[12.5, 30, 47], [8, 21, 66]]
TABLE = (
    "| Year | Exports | Imports |\n|:-:|--|--|\n| 2021 | 66 | 47 |\n| 2019 | 8 | 12.5 |\n| 2020 | 21 | 30 |"
)
RECORDS = [
    {"value": TRADE[row][column], "year": int(YEARS[column]), "series": SERIES[row], "confidence": 0.9}
    for row in (1, 0)
    for column in (2, 0, 1)
]


def read(reply, series=SERIES, categories=YEARS):
    return parse_reply(reply, (len(series), len(categories)), series_names=series, categories=categories)


@pytest.mark.parametrize(
    "reply",
    [
        '{"Exports": [8, 21, 66], "Imports": [12.5, 30, 47]}',
        "{'exports': [8, 21, 66], 'IMPORTS ($bn)': [12.5, 30, 47],}",
        '{"2021": [47, 66], "2019": [12.5, 8], "2020": [30, 21]}',
        '{"values":{"2020":{"Exports":21,"Imports":30},"2019":{"Exports":8,"Imports":12.5},'
        '"2021":{"Exports":"66","Imports":"47%"}}}',
        '{"Exports": {"values": [8, 21, 66], "errors": [1, 1, 1]}, "Imports": {"values": [12.5, 30, 47]}}',
        '[{"data": [8, 21, 66], "label": "Exports"}, {"data": [12.5, 30, 47], "label": "Imports"}]',
        '{"series": ["Exports", "Imports"], "values": [[8, 21, 66], [12.5, 30, 47]]}',
        '{"categories": [2021, 2020, 2019], "values": [[47, 30, 12.5], [66, 21, 8]]}',
        '{"Year": [2021, 2020, 2019], "Imports": [47, 30, 12.5], "Exports": [66, 21, 8]}',
        '{"x": [2021, 2020, 2019], "series": [{"name": "Exports", "y": [66, 21, 8]},'
        ' {"name": "Imports", "y": [47, 30, 12.5]}]}',
        '[{"Year": 2019, "Imports": 12.5, "Exports": 8}, {"Year": 2020, "Imports": 30, "Exports": 21},'
        ' {"Year": 2021, "Imports": 47, "Exports": 66}]',
        '{"values": [["Exports", 8, 21, 66], ["Imports", 12.5, 30, 47]]}',
        '[["Year", "Exports", "Imports"], [2019, 8, 12.5], [2020, 21, 30], [2021, 66, 47]]',
        json.dumps(RECORDS, indent=2),
        json.dumps({"Exports": TRADE[1], "Total": [20.5, 51, 113], "Imports": TRADE[0]}, indent="\t"),
        json.dumps(json.dumps({"Exports": TRADE[1], "Imports": TRADE[0]})),
        "- **Exports**: [8, 21, 66]\n- **Imports:** [12.5, 30, 47]",
        "Categories: [2019, 2020, 2021]\nExports = [8, 21, 66]\nImports = [12.5, 30, 47]",
        "Years: [2021, 2020, 2019]\nExports: [66, 21, 8]\nImports: [47, 30, 12.5]",
        "1. Exports (red): 8, 21, 66\n\n2. Imports (blue): 12.5, 30, 47.",
        "Exports:\n[8, 21, 66]\n\nImports:\n[12.5, 30, 47]",
        "Exports: [8, 21, 66], Imports: [12.5, 30, 47]",
        'The values for "Exports" are [8, 21, 66].\nThe values for "Imports" are [12.5, 30, 47].',
        "### Exports\n- 2019: 8\n- 2020: 21\n- 2021: 66\n\n### Imports\n- 2021: 47"
        "\n- 2020: 30\n- 2019: ~12.5",
        "For the Exports line:\n2019 = 8\n2020 = 21\n2021 = 66\nFor Imports:"
        "\n2019 = 12.5\n2020 = 30\n2021 = 47",
        "2019: Imports 12.5, Exports 8\n2020: Imports = 30, Exports = 21\n2021: Exports: 66; Imports: 47",
        "Exports: 2019: 8, 2020: 21, 2021: 66\nImports: 2019: 12.5, 2020: 30, 2021: 47",
        "2019:\n  Imports: 12.5\n  Exports: 8\n2020:\n  Imports: 30\n  Exports: 21"
        "\n2021:\n  Imports: 47\n  Exports: 66",
        TABLE,
        f"The axis has ticks at [0, 50, 100].\n\n{TABLE}\n\nNote that in\n2020: 30 is an estimate.",
        f'{{"values": [[1, 2, 3], [4, 5, 6]]}}\nI misread the axis. Corrected table:\n{TABLE}',
        f"{TABLE.replace('30', '3')}\n\nWait, let me check again. The final values:\n\n{TABLE}",
        "| | 2019 | 2020 | 2021 |\n|---|---|---|---|\n| **Exports** | 8 | 21 | 66 |"
        "\n| Imports | 12.5 | 30 | 47 |",
        "TITLE | Trade <0x0A> Year | Imports | Exports <0x0A> 2019 | 12.5 | 8"
        " <0x0A> 2020 | 30 | 21 <0x0A> 2021 | 47 | 66",
        "Here it is, as CSV:\nYear,Exports,Imports\n2019,8,12.5\n2020,21,30\n2021,66,47"
        "\nHope this helps, friend",
        ',2019,2020,2021\n"Exports",8,21,66\n"Imports",12.5,30,47',
        "Year;Exports;Imports\n2019;8;12,5\n2020;21;30\n2021;66;47",
        "Exports\t8\t21\t66\nImports\t12.5\t30\t47",
        "year,series,value\n" + "\n".join(f"{r['year']},{r['series']},{r['value']}" for r in RECORDS),
        '<table><thead><tr><th rowspan="2">Year</th><th colspan="2">Trade</th></tr>\n<tr><th>Exports</th>'
        "<th>Imports</th></tr></thead><tr><td>2019</td><td>8</td><td>12.5</td></tr><tr><td>2020</td>"
        "<td>21</td><td>30</td></tr><tr><td>2021</td><td>66</td><td>&#52;7</td></tr></table>",
    ],
)
def test_labelled_numbers_are_placed_by_name(reply):
    assert read(reply) == TRADE


@pytest.mark.parametrize(
    "reply",
    [
        '{"2021": 47, "2019": 12.5, "2020": 30}',
        '{"values": [[2021, 47], [2019, 12.5], [2020, 30]]}',
        '[{"y": 47, "x": 2021}, {"y": 12.5, "x": 2019}, {"y": 30, "x": 2020}]',
        "- 2021: 47 (the peak)\n- 2019: about 12.5\n- 2020: 30%",
        "2021: 47, 2019: 12.5, 2020: 30",
        "2021 - 47\n2019 - 12.5\n2020 - 30",
        "Exports: [8, 21, 66]\nImports: [12.5, 30, 47]\nTotal: [20.5, 51, 113]",
        "| 2021 | 2020 | 2019 |\n|---|---|---|\n| 47 | 30 | 12.5 |",
        "| Year | Billion dollars |\n|---|---|\n| 2021 | 47 |\n| 2020 | 30 |\n| 2019 | 12.5 |",
        "2021,47\n2020,30\n2019,12.5",
        TABLE,
    ],
)
def test_a_lone_series_needs_no_name(reply):
    assert read(reply, ["Imports"]) == [[12.5, 30, 47]]


def test_a_gap_or_a_missing_name_leaves_its_cells_unread():
    assert read("2019: 12.5\n2020: n/a\n2021: 47", ["Imports"]) == [[12.5, None, 47]]
    assert read(TABLE.replace("2020", "2018")) == [[12.5, None, 47], [8, None, 66]]


def test_a_similar_name_is_another_series():
    reply = '{"Product A": [1, 2, 3], "Product C": [4, 5, 6]}'
    assert read(reply, ["Product A", "Product B"]) == [[1, 2, 3], [None] * 3]


@pytest.mark.parametrize(
    "reply",
    [
        '{"Exports": [8, 21], "Imports": [12.5, 30]}',
        f"{TABLE}\n\n{TABLE.replace('30', '3')}",
        f"<think>{TABLE}</think>I cannot tell.",
    ],
)
def test_doubt_is_unread(reply):
    assert read(reply) is None


def test_names_that_repeat_place_nothing():
    assert read('{"Q1": 1, "Q2": 2}', ["Sales"], ["Q1", "Q2", "Q1"]) is None


def test_a_row_and_a_column_may_share_a_name():
    assert read('{"B": {"A": 3, "B": 4}, "A": {"A": 1, "B": 2}}', ["A", "B"], ["A", "B"]) == [
        [1, 2],
        [3, 4],
    ]


def test_times_of_day_are_names():
    assert read("10:00: 5\n09:30: 7", ["Calls"], ["09:30", "10:00"]) == [[7, 5]]


def test_chinese_labels_and_magnitudes():
    assert read("上海：约1.2万\n北京：3亿元", ["销售额"], ["北京", "上海"]) == [[3e8, 12000]]


@pytest.mark.parametrize(
    "reply",
    [
        f"{TABLE.replace('30', '3')}\n\nMATRIX",
        f'{{"values": MATRIX}}\n\nAs a table:\n{TABLE.replace("12.5", "13")}',
        '{"values": MATRIX, "errors": {"Imports": [1, 1, 1], "Exports": [2, 2, 2]}}',
    ],
)
def test_the_asked_matrix_outranks_working_and_remarks(reply):
    assert read(reply.replace("MATRIX", str(TRADE))) == TRADE


def test_a_table_that_was_cut_off_is_truncated():
    names = Names(["Imports"], YEARS)
    reading = read_prediction("2019: 12.5\n2020: 30\n2021: 4", (1, 3), cut_off=True, names=names)
    assert reading.status is Status.TRUNCATED


@pytest.mark.parametrize("names", [["Imports"], "IE", 5])
def test_names_must_fit_the_shape(names):
    with pytest.raises(ValueError, match="series_names must be a list of 2"):
        parse_reply("", (2, 3), series_names=names)


def test_series_names_alone_place_rows():
    assert parse_reply("Exports: [3, 4]\nImports: [1, 2]", (2, 2), series_names=SERIES) == [[1, 2], [3, 4]]


PIECES = [
    *'[]{},:|"\n\t -&*?!',
    "Imports",
    "2019",
    "2020",
    "5",
    "values",
    "<table>",
    "<tr>",
    "<td>",
    "\r",
    "\0",
]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_text_raises(text):
    matrix = read(text, ["Imports"], YEARS[:2])
    assert matrix is None or len(matrix[0]) == 2
