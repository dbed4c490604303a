from datetime import datetime, time
from zipfile import ZipFile

import pytest
from openpyxl import Workbook
from openpyxl.styles import Font
from PIL import Image

from _chartbench.dataset.importing.tables import ChartTable, read_tables
from _chartbench.dataset.importing.values import DecimalMark
from _chartbench.dataset.sources import open_truth
from _chartbench.errors import InputError

ROWS = [["Region", "In", "Out"], ["North", 1.234, -3], ["South", None, 4]]
VALUES = [[1.234, None], [-3, 4]]


def workbook(**sheets):
    book = Workbook()  # with one empty sheet
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


@pytest.fixture
def read(tmp_path):
    def read_book(book, replace=(), **options):
        """`replace` edits the XML, to store what only Excel would."""
        book.save(tmp_path / "saved")
        with ZipFile(tmp_path / "saved") as saved, ZipFile(tmp_path / "t.xlsx", "w") as edited:
            for name in saved.namelist():
                content = saved.read(name).replace(b"<v></v>", b"<v/>").replace(b"<v />", b"<v/>")
                for old, new in dict(replace).items():
                    content = content.replace(old, new)
                edited.writestr(name, content)
        return read_tables(tmp_path, **options)["t"]

    return read_book


def test_titles_notes_and_stray_styles_are_not_part_of_the_table(read):
    book = workbook(S=[["Trade"], [], *ROWS, [], ["Source: a survey"]])
    book["S"].merge_cells("A1:C1")
    book["S"]["ZZ90000"].font = Font(bold=True)
    assert read(book) == ChartTable("Trade", ["In", "Out"], ["North", "South"], VALUES)


def test_the_decimal_mark_applies_to_text_cells_only(read):
    book = workbook(S=[["k", "v"], ["a", 1.234], ["b", "5,678"]])
    assert read(book, decimal_mark=DecimalMark.COMMA).values == [[1.234, 5.678]]
    with pytest.raises(InputError, match=r"sheet 'S'.*B3.*ambiguous"):
        read(book)


@pytest.mark.parametrize(
    ("stored", "number_format", "value"),
    [
        (0.07, "0%", 7),
        (0.1234, "0.0%;[Red]-0.0%", 12.34),
        (7, '0"%"', 7),
        (7, r"0\%", 7),
        (1234.5, "#,##0", 1234.5),
        (-12, '_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_)', -12),
        (53.6, '0.0"M"', 53.6),
        ("#N/A", "General", None),
    ],
)
def test_a_number_is_on_the_scale_that_its_format_shows(read, stored, number_format, value):
    book = workbook(S=[["k", "v"], ["a", stored], ["b", 1]])
    book["S"]["B2"].number_format = number_format
    assert read(book).values == [[value, 1]]


@pytest.mark.parametrize(
    ("stored", "number_format", "name"),
    [
        (datetime(2020, 3, 1), "mm-dd-yy", "2020-03-01"),
        (datetime(2020, 3, 1), "mmm-yy", "Mar 2020"),
        (datetime(2020, 3, 1), "[$-409]mmmm;@", "Mar"),
        (datetime(2020, 3, 1), "d-mmm", "01 Mar"),
        (datetime(2020, 3, 1), "yyyy", "2020"),
        (datetime(2020, 3, 1, 9, 30), "m/d/yy h:mm", "2020-03-01 09:30"),
        (time(9, 30), "h:mm", "09:30"),
        (2020.0, "General", "2020"),
    ],
)
def test_a_date_is_named_by_the_parts_that_its_format_shows(read, stored, number_format, name):
    book = workbook(S=[["Date", "v"], [stored, 1]])
    book["S"]["A2"].number_format = number_format
    assert read(book).categories == [name]


FORMULA = [["k", "v"], ["a", 2], ["b", "=B2*3"]]
BY_EXCEL = {b'fullCalcOnLoad="1"': b""}


@pytest.mark.parametrize(
    ("replace", "value"),
    [
        ({b"<v/>": b"<v>6</v>"}, 6),
        ({b"<v/>": b"<v>0</v>", **BY_EXCEL}, 0),
        ({b'r="B3"': b'r="B3" t="str"', **BY_EXCEL}, None),
    ],
)
def test_a_formula_gives_its_stored_result(read, replace, value):
    assert read(workbook(S=FORMULA), replace).values == [[2, value]]


@pytest.mark.parametrize("replace", [{}, {b"<v/>": b"<v>0</v>"}], ids=["no result", "a placeholder"])
def test_a_formula_that_was_never_calculated_is_refused(read, replace):
    with pytest.raises(InputError, match="B3: its formula has not been calculated"):
        read(workbook(S=FORMULA), replace)


def formats(**by_cell):
    return lambda sheet: [setattr(sheet[cell], "number_format", code) for cell, code in by_cell.items()]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda sheet: sheet.merge_cells("B2:B3"), "B3.*merged"),
        (lambda sheet: sheet.merge_cells("B1:C1"), "C1.*merged"),
        (lambda sheet: sheet.row_dimensions.group(3, hidden=True), "A3: it is hidden"),
        (lambda sheet: sheet.column_dimensions.group("B", "C", hidden=True), "B1: it is hidden"),
        (lambda sheet: sheet.cell(2, 2, "#DIV/0!"), "B2.*not a number"),
        (lambda sheet: sheet.cell(2, 2, True), "B2.*not a number"),
        (lambda sheet: sheet.cell(2, 2, datetime(2020, 5, 1)), "B2.*not a number"),
        (lambda sheet: sheet.cell(90000, 700, 1), "limit of 1,000,000 cells"),
        (lambda sheet: setattr(sheet, "sheet_state", "hidden"), "every sheet is empty or hidden"),
        (formats(C2='0.0,,"M"'), "C2.*thousands or millions"),
        (formats(C2='0 "MWh"', C3='0 "GWh"'), "C3.*another unit"),
    ],
)
def test_a_cell_that_the_chart_may_show_otherwise_is_refused(read, change, message):
    book = workbook(S=ROWS)
    change(book["S"])
    with pytest.raises(InputError, match=message):
        read(book)


@pytest.mark.parametrize("name", ["t.xlsx", "t.xls"])
def test_a_file_that_is_no_workbook_is_refused(tmp_path, name):
    (tmp_path / name).write_bytes(b"\xd0\xcf\x11\xe0")
    with pytest.raises(InputError, match=r"Save it again as \.xlsx"):
        read_tables(tmp_path)


@pytest.fixture
def imported(cli, tmp_path):
    for name in "ab":
        Image.new("RGB", (9, 9)).save(tmp_path / f"{name}.png")

    def run(tables=tmp_path):
        done = cli("import", "--images", tmp_path, "--tables", tables, "--out", tmp_path / "set")
        return (
            done.stderr if done.code else {r.sample_id: r.values for r in open_truth(tmp_path / "set").rows}
        )

    return run


def test_a_workbook_has_a_sheet_for_each_chart(imported, tmp_path):
    book = workbook(a=ROWS, b=[["k", "v"], ["x", 5]], draft=ROWS)
    book["draft"].sheet_state = "hidden"
    book.save(tmp_path / "all.xlsx")
    assert imported(tmp_path / "all.xlsx") == {"a": VALUES, "b": [[5]]}


def test_a_folder_mixes_workbooks_with_csv_files_which_come_first(imported, tmp_path):
    for name in "ab":
        workbook(About=[["Made by", "our lab"]], Data=ROWS).save(tmp_path / f"{name}.xlsx")
    (tmp_path / "b.csv").write_text("k,v\nx,5")
    assert imported() == {"a": VALUES, "b": [[5]]}


def test_workbooks_are_not_opened_if_every_image_has_a_csv_file(imported, tmp_path):
    (tmp_path / "budget.xls").write_bytes(b"\0")
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("k,v\nx,5")
    assert imported() == {"a": [[5]], "b": [[5]]}


def test_a_charts_workbook_with_two_sheets_is_refused(imported, tmp_path):
    workbook(Old=ROWS, New=ROWS).save(tmp_path / "a.xlsx")
    assert "has the sheets 'Old', 'New'" in imported()
