from _chartbench.report.tables.table import Column, Table
from _chartbench.report.tables.terminal import print_table


def test_the_terminal_shows_markup_and_control_codes_instead_of_obeying_them(capsys):
    print_table(Table("Title", [Column("Model")], [["[red]a[/red] :smile: \x1b[2J"]]))
    assert r"[red]a[/red] :smile: \x1b[2J" in capsys.readouterr().out


def test_a_narrow_window_gets_the_table_in_parts_with_every_figure_whole(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "40")
    figures = [f"{number}1,234,567" for number in range(1, 7)]
    print_table(Table("Title", [Column("Model", numeric=False), *map(Column, "abcdef")], [["gpt", *figures]]))
    rows = [line for line in capsys.readouterr().out.splitlines() if "gpt" in line]
    assert [row.split() for row in rows] == [["gpt", *figures[start : start + 2]] for start in (0, 2, 4)]
    assert max(map(len, rows)) <= 40
