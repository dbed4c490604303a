import pytest

from _chartbench.metric.alignment import read_labelled_table, table_f1
from _chartbench.metric.matrix import Names, Status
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


def test_a_name_that_looks_like_emphasis_is_found():
    table = "Method | Calls\n__init__ | 3\nrun | 5"
    assert read_labelled_table(table, ["Calls"], ["__init__", "run"]).values == [[3, 5]]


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


@pytest.mark.parametrize(
    ("names", "label"),
    [
        (["Imports", "Exports"], "Exports"),  # which the table already has
        (["Imports", "Tariffs"], "Exports"),
        (["Product A", "Services"], "Product B"),
        (["Product A", "Product B"], "Product"),
        (["North East region", "Islands"], "North West region"),
        (["Sales (2018)", "Sales (2019)"], "Sales"),
        (["华东地区", "海外"], "华南地区"),
    ],
)
def test_a_similarly_named_series_is_not_taken_for_a_missing_one(names, label):
    text = f"Year | {names[1]} | {label}\n2018 | 3 | 9\n2019 | 4 | 9"
    assert read_labelled_table(text, names, YEARS).values == [[None, None], [3, 4]]


@pytest.mark.parametrize(
    "header",
    [
        "Minimum | First quartile | Median | Third quartile | Maximum",
        "Lower whisker | Lower quartile (Q1) | Q2 | Upper quartile (Q3) | Upper whisker",
        "low | 25th percentile | 50% | P75 | high",
    ],
)
def test_a_box_plot_s_statistics_may_have_any_usual_name(header):
    text, names = (
        f"Site | {header}\nA | 1 | 2 | 3 | 4 | 5",
        Names(["Min", "Q1", "Median", "Q3", "Max"], ["A"]),
    )
    assert read_labelled_table(text, *names).values == [[1], [2], [3], [4], [5]]
    assert table_f1(text, [[1], [2], [3], [4], [5]], names) == 1


@pytest.mark.parametrize(
    ("text", "f1"),
    [
        ("Year | Imports (left) | Exports (right)\n2018 | 10 | 30\n2019 | 20 | 40", 1),
        ("Title | Imports | Exports\n2018 | 10 | 30\n2019 | 20 | 40", 1),
        ("Year | Imports | Exports\n2018 | 10.5 | 30\n2019 | 20 | 50", 2.95 / 4),
        ("Year | Imports | Exports\n2018 | 10 | 30", 2 * 2 / (2 + 4)),
        ("Year | Imports | Exports\n2018 | 10 | 30\n2019 | 20 | 40\n2020 | 1 | 1", 2 * 4 / (6 + 4)),
        ("Year | Imporls | Exports\n2018 | 10 | 30\n2019 | 20 | 40", (2 + 2 * 11 / 12) / 4),
        ("I cannot read it.", 0),
    ],
)
def test_rms_f1_counts_wrong_missing_extra_and_misspelt_entries(text, f1):
    assert table_f1(text, [[10, 20], [30, 40]], Names(SERIES, YEARS), "Trade") == pytest.approx(f1)


def test_characters_that_a_model_writes_as_byte_tokens_are_decoded():
    text = "k | v<0x0A>K<0xC3><0xB6>ln | <0xE2><0x88><0x92>1<0x0A><0xE6><0x98><0x86><0xE6><0x98><0x8E> | 2"
    assert read_labelled_table(text, ["Sales"], ["昆明", "Köln"]).values == [[2, -1]]
