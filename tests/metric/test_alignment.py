import pytest

from _chartbench.metric.alignment import read_labelled_table
from _chartbench.metric.matrix import Status
from _chartbench.metric.tables import table_text

SERIES, YEARS = ["Imports", "Exports"], ["2018", "2019"]


@pytest.mark.parametrize(
    "text",
    [
        "TITLE | Trade <0x0A> Year | Imports | Exports <0x0A> 2018 | 1 | 3 <0x0A> 2019 | 2 | 4",
        "Year | exports | Imporls\n2020 | 9 | 9\n2019 | 4 | 2\n2018* | 3% | 1%",
        "Year | Exports (right) | Imports (in 1000 t)\n2018 | 3 | 1\n2019 | 4 | 2",
        "Year | Imports (share) | Imports | Exports\n2018 | 9 | 1 | 3\n2019 | 9 | 2 | 4",
        " | 2018 | 2019\nImports | 1 | 2\nExports | 3 | 4",
        "| Year | Imports | Exports |\n|---|--:|--:|\n| 2018 | 1 | 3 |\n| 2019 | 2 | 4 |",
        table_text([[1, 2], [3, 4]], SERIES, YEARS, "Trade"),
    ],
)
def test_cells_are_placed_by_their_labels(text):
    assert read_labelled_table(text, SERIES, YEARS).values == [[1, 2], [3, 4]]


def test_a_neighbouring_year_is_no_misspelling():
    reading = read_labelled_table("Year | Imports | Exports\n2017 | 1 | 3\n2019 | 2 | 4", SERIES, YEARS)
    assert reading.values == [[None, 2], [None, 4]]


@pytest.mark.parametrize(
    "text",
    [
        "Year | Value\n2018 | 1\n2019 | 2",
        "TITLE | Trade <0x0A> 2018 | 1% <0x0A> 2019 | 2%",
        "2018 | 2019\n2018 | 1\n2019 | 2",
        " | 2018 | 2019\nValue | 1 | 2",
        "Year | Share | Imports\n2018 | 9 | 1\n2019 | 9 | 2",
    ],
)
def test_a_lone_series_needs_no_name_and_no_header(text):
    assert read_labelled_table(text, ["Imports"], YEARS).values == [[1, 2]]


@pytest.mark.parametrize(
    ("cells", "value"),
    [("5 | 0.0", 5), ("- | -5", -5), ("5% | 5.0", 5), ("0 | 0", 0), ("5 | 6", None), ("5 | -5", None)],
)
def test_a_lone_series_in_several_columns_is_read_where_a_line_holds_one_number(cells, value):
    text = f"Year | Increase | Decrease\n2018 | 1 | 0\n2019 | {cells}"
    assert read_labelled_table(text, ["Imports"], YEARS).values == [[1, value]]


@pytest.mark.parametrize("line_break", ["<0x0A>", " <0x0A> ", "\n"])
def test_a_label_may_wrap_as_it_does_in_the_chart(line_break):
    text = "Quarter | Old/Town | Park/Q1/2019 | 1 | 3/Q2/2019 | 2 | 4".replace("/", line_break)
    assert read_labelled_table(text, ["Old Town", "Park"], ["Q1 2019", "Q2 2019"]).values == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("text", "cut_off", "status"),
    [
        ("", False, Status.NO_ANSWER),
        ("x | a | b\nc | 1 | 2", False, Status.WRONG_SHAPE),
        ("Year | Imports | Exports\n2018 | 1 | 3\n2019 | 2 | 4", True, Status.TRUNCATED),
        ("Year | Imports | Exports\n2018 | 1 | 3\n2019 | 2 | 4\n2019 | 2", True, Status.OK),
    ],
)
def test_status(text, cut_off, status):
    assert read_labelled_table(text, SERIES, YEARS, cut_off=cut_off).status is status
