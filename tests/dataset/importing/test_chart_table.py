import pytest

from _chartbench.dataset.importing.chart_table import ChartTable, DecimalMark, read_chart_table
from _chartbench.dataset.importing.spreadsheet import read_sheet
from _chartbench.errors import InputError


@pytest.fixture
def read(tmp_path):
    def read_text(text, saved_as="utf-8", *, encoding=None, decimal_mark=None):
        (tmp_path / "t.csv").write_bytes(text.encode(saved_as))
        return read_chart_table(read_sheet(tmp_path / "t.csv", encoding), decimal_mark)

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        "Region,In,Out\nNorth,1200.5,-3\nSouth,,4\n",
        "Region;In;Out\r\nNorth;1.200,5;-3\r\nSouth;-;4\r\n",
        "Region\tIn\tOut\rNorth\t1 200,50 €\t−3\rSouth\tn/a\t4",
        'sep=,\n,In,Out\n"North","$1,200.50",(3)\nSouth,nan,4%\n',
        "Region, In, Out,,\n\nNorth, 1200.5, 3-,,\n,,,,\nSouth, #N/A, '4,,\n",
        ",,,\n,Region,In,Out\n,North,1200.5,-3\n,South,..,4\n",
        'Region,In,Out\nNorth,"1200,5",-3\nSouth,,4\n\nSource: a survey, 2020\nAll rights reserved,,\n',
    ],
)
def test_spreadsheets_save_one_table_in_many_ways(read, text):
    assert read(text) == ChartTable(None, ["In", "Out"], ["North", "South"], [[1200.5, None], [-3, 4]])


@pytest.mark.parametrize("above", ["Trade\n", "Trade;;\n;;\n", "Trade\nExported;yesterday\n\n"])
def test_lines_above_the_header_give_the_title(read, above):
    assert read(f"{above}Region;In;Out\nNorth;1,5;2\n") == ChartTable(
        "Trade", ["In", "Out"], ["North"], [[1.5], [2]]
    )


def test_a_unit_that_starts_like_a_magnitude_is_none(read):
    assert read("k,v\na,5 kg\nb,6MB\nc,7 kWh").values == [[5, 6, 7]]


def test_years_may_name_the_series(read):
    table = read("Output\nCountry,1992,1994\nPoland,nan,nan\nSpain,2,3")
    assert (table.series_names, table.values) == (["1992", "1994"], [[None, 2], [None, 3]])


def test_a_last_category_that_starts_like_a_footnote_is_kept(read):
    table = read("k,v\nVisits,9\n# of users,5\n* provisional,\n")
    assert (table.categories, table.values) == (["Visits", "# of users"], [[9, 5]])


def test_gaps_at_either_end_keep_their_categories(read):
    table = read(",Sales\n2019,\n2020,5\n2021,\n")
    assert (table.categories, table.values) == (["2019", "2020", "2021"], [[None, 5, None]])


def test_a_table_is_read_in_the_given_encoding(read):
    assert read("City;Sales\nŁódź;5\n", "cp1250", encoding="cp1250").categories == ["Łódź"]


@pytest.mark.parametrize(("mark", "value"), [(DecimalMark.POINT, 1234), (DecimalMark.COMMA, 1.234)])
def test_the_user_settles_an_ambiguous_mark(read, mark, value):
    assert read("k;v\na;1,234", decimal_mark=mark).values == [[value]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("k;v\na;7\nb;1,234", r"t.csv, line 3, column 2 \(cell B3\): '1,234' is ambiguous: 1234 or 1.234"),
        ("k;v\na;1.5\nb;2,5", "B3.*another decimal mark"),
        ("k,v\na,1\nb,about half", "B3.*not a number"),
        ("k,v\na,53.6M", "B2.*with or without its magnitude"),
        ("k,v\na,1\nb,$3 million", "B3.*with or without its magnitude"),
        ('k,v\na,1\n"b,2\nc,3', "line 3: .*Close each quote"),
        ('k,v\n"a,1\nb,2\n"c",3', "line 2: .*Close each quote"),
        ("k,v\na,high\nb,2", "B2.*not a number"),
        ("k,v\na,1,200\nb,2", "C2.*no name in the header"),
        ("k,v,w\na,1\nb,2,3", "C2.*has 2 cells"),
        ("k,v,v\na,1,2", "C1.*two series"),
        ("k,v\n,1\nb,2", "A2.*no name"),
        ("a,1.5\nb,2", "B1.*a value or a series name"),
        ("k,\n2019,5\n2020,6", "B2.*a value or a series name"),
        (",Year,Sales\n0,2019,5\n1,2020,6", "A1.*row numbers"),
        ("k,v\na,\nb,-", "no number"),
        ("k,v\n", "no table"),
        ("PK\3\4\0\0", "not a text file"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cell(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_total_is_kept_with_a_notice(read, capsys):
    assert read("k,v\na,1\nTotal,1").categories == ["a", "Total"]
    assert "'Total' is scored" in capsys.readouterr().err
