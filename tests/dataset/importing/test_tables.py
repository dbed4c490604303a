import pytest

from _chartbench.dataset.importing.sheet import read_csv
from _chartbench.dataset.importing.tables import ChartTable, read_chart_table, read_tables
from _chartbench.dataset.importing.values import DecimalMark
from _chartbench.errors import InputError


@pytest.fixture
def read(tmp_path):
    def read_text(text, saved_as="utf-8", *, encoding=None, decimal_mark=None):
        (tmp_path / "t.csv").write_bytes(text.encode(saved_as))
        return read_chart_table(read_csv(tmp_path / "t.csv", encoding), decimal_mark)

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        "Region,In,Out\nNorth,1200.5,-3\nSouth,,4\n",
        "Region;In;Out\r\nNorth;1.200,5;-3\r\nSouth;-;4\r\n",
        "Region\tIn\tOut\rNorth\t1 200,50 €\t−3\rSouth\tn/a\t4",
        'sep=,\n,In,Out\n"North","$1,200.50",(3)\nSouth,nan,4%\n',
        "Region, In, Out,,\n\nNorth, 1200.5, 3-,,\n,,,,\nSouth, #N/A, '4,,\n",
        "| Region | In | Out |\n|:--|---|--:|\n| North | 1200.5 | -3 |\n| South | | 4 |\n",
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


WRONG_SHAPES = {
    "long format": [
        "Region,year,percent\nNorth,2010,31\nSouth,2010,24\nNorth,2020,38\nSouth,2020,29",
        "Team,season,goals\nOwls,2021,40\nOwls,2022,52\nFoxes,2021,33\nFoxes,2022,47",
        "Drug,dose,effect\nA,5,0.3\nA,10,0.5\nB,20,0.4",
        "year,group,value\n2019,1,5\n2019,2,6\n2020,1,7",
    ],
    "looks like categories": [
        "visitors,year\n81.5,2016\n90.25,2017\n77.0,2018",
        "rainfall_mm,year\n612.4,1995\n580.9,1996\n701.3,1997",
        "sales,when\n100,2016\n150,2018\n230,2023",
        "sales,FY\n1.5,2016.0\n2.5,2017.0",
        "sales,month\n81,1\n90,2\n77,3",
        "Region,Year,percent\nNorth,2010,31\nSouth,2010,24",
        "X,Wave,Sales\n1,2019,15\n2,2020,9\n3,2021,4",
    ],
    "row numbers": [
        '"","Year","Sales"\n"1",2019,15\n"2",2020,9\n"3",2021,11',
        ",Year,Sales\n3,2019,15\n7,2020,9",
        "Unnamed: 0,Age,Weight\n0,20,61\n1,30,67",
        "No.;Age;Weight\n1;20;61\n2;30;67",
    ],
    "a value or a category": [
        "Jan,Feb,Mar\n10,20,30",
        "Apples,Pears\n1990,20%",
        "North,South\n-,20",
        "January,February,March\n10,20,30\n11,21,31",
        "Q1,Q2\n10,20\n11,21",
    ],
    "a value or a series name": [
        "Jan,12,-\nFeb,15,3\nMar,9,4",
        "North,n/a\nSouth,3",
        "North,,7\nSouth,3,4",
        "Jan,2010\nFeb,985",
        "North,2010\nSouth,1985",
        "2019,2020,2021\n10,20,30\n11,21,31",
    ],
    "another unit": [
        "Year,Energy\n2019,900 MWh\n2020,1.2 GWh",
        "k,v,w\na,900 g,1 kg",
        "k,v\na,$5\nb,6 EUR",
        "k,v\na,45 min\nb,2 hrs",
    ],
    "among percentages": ["k,v\na,12%\nb,0.15"],
    "a second table": [
        "Year,Sales\n2019,15\n2020,9\n\nRegion,2021\nNorth,4",
        "Year,Sales\n2019,15\n2020,9\nRegion,2021\nNorth,4",
        "Fruit,Sales\nApple,15\nPear,9\n,\nRegion,2021\nNorth,4",
        "Fruit,Sales\nApple,15\nPear,9\n\nBy region\nRegion,2021\nNorth,4",
        "Fruit,A,B\nApple,15,1\nRegion,2021,2022\nNorth,4,5",
        ",Sales\nJan,1\nFeb,2\nMar,3\n\nJan,4\nFeb,5",
        "Age,Men,,Age,Women\n20,1,,20,3\n30,2,,30,4",
    ],
    "a note or a category": ["k,v\na,1500\nSource: Mail,2010", "k,v\na,15\nNote: n = 1,200"],
}


@pytest.mark.parametrize(("text", "cause"), [(t, cause) for cause, ts in WRONG_SHAPES.items() for t in ts])
def test_a_table_of_another_shape_is_refused_with_its_cell(read, text, cause):
    with pytest.raises(InputError, match=rf"t.csv, line \d.*{cause}"):
        read(text)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Channel,Visits\nDirect,15\nSource: Search,9\nSource: Mail,4", [[15, 9, 4]]),
        ("Channel,Visits\nDirect,15\nSource: Search,9\nSource: Mail,\nNote: provisional", [[15, 9, None]]),
        ("k,v\na,15\nb,9\nSource: a survey, 2020", [[15, 9]]),
        ("k,v\na,1500\nb,900\n\nSource: a survey, 2020", [[1500, 900]]),
        ("Year,Imports,Exports\n2019,12,9", [[12], [9]]),
        ("Category,Feb,Mar\n10,20,30", [[20], [30]]),
        (",5,10\n1,2,3\n2,4,5", [[2, 4], [3, 5]]),
        (",In,Out\n2019,1,2\n2020,3,4", [[1, 3], [2, 4]]),
        ("Day,kcal\n1,1800\n2,1950\n3,2100", [[1800, 1950, 2100]]),
        ("City,Rent\nBern,1900\nGraz,2000\nLyon,2100", [[1900, 2000, 2100]]),
        ("Firm,Year\nA,1998.00\nB,2004.00", [[1998, 2004]]),
        ("Year,Rank\n2010,1\n2015,2\n2017,3", [[1, 2, 3]]),
        ("Dose,Effect\n0.5,10\n2,20\n5,30", [[10, 20, 30]]),
        ("Quarter,Sales\nQ1,1\nQ2,2\nQ1,3", [[1, 2, 3]]),
        ("Measure,2019,2020\nSales,$5,6 USD\nMargin,3%,4%", [[5, 3], [6, 4]]),
        ("k,v\n\na,3400\n\nb,2010\n\nc,500\n", [[3400, 2010, 500]]),
        ("k,v\na,1\nb,2\n\nc,3\nd,4", [[1, 2, 3, 4]]),
    ],
)
def test_a_sound_table_that_resembles_a_wrong_one_is_read(read, text, values):
    assert read(text).values == values


def test_a_folder_of_tables_is_read_without_images(tmp_path):
    (tmp_path / "b.csv").write_text("k,v\na,2")
    (tmp_path / "a.tsv").write_text("k\tv\na\t1")
    assert [(name, t.values) for name, t in read_tables(tmp_path).items()] == [("a", [[1]]), ("b", [[2]])]


def test_every_bad_table_of_a_folder_is_named(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("k,v\na,some")
    with pytest.raises(InputError, match=r"(?s)2 problems.*a\.csv.*b\.csv"):
        read_tables(tmp_path)
