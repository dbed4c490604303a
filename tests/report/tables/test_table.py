import pytest

from _chartbench.analysis.wording import percent, points
from _chartbench.report.tables.table import Column, Table, as_latex, as_markdown
from _chartbench.report.tables.terminal import print_table


def table_of(name):
    return Table("Title", [Column("Model", numeric=False), Column("OA")], [[name, "50.0"]], ["A 5% note."])


@pytest.mark.parametrize(
    ("fraction", "shown"),
    [(0, "0.0"), (0.0001, "0.1"), (0.12345, "12.3"), (0.9999, "99.9"), (1, "100.0"), (None, "–")],
)
def test_rounding_never_passes_a_score_for_perfect_or_for_nothing(fraction, shown):
    assert percent(fraction) == shown


def test_a_difference_that_rounds_to_nothing_has_no_minus_sign():
    assert [points(each) for each in (-0.0001, -0.1, 0.025)] == ["+0.0", "-10.0", "+2.5"]


def test_markdown_keeps_a_name_as_text_in_one_cell():
    lines = as_markdown(table_of("a|b\n<i>[c](d) *e*")).splitlines()
    assert lines[2:5] == [
        "| Model | OA |",
        "| :--- | ---: |",
        r"| a\|b\\n&lt;i&gt;\[c\](d) \*e\* | 50.0 |",
    ]


def test_latex_keeps_a_name_as_text_in_one_cell():
    latex = as_latex(table_of(r"[x] a_b & \input{c} 1–2"))
    assert r"{[}x{]} a\_b \& \textbackslash{}input\{c\} 1--2 & 50.0 \\" in latex
    assert r"\caption{Title. A 5\% note.}" in latex
    assert r"\begin{tabular}{lr}" in latex


def test_latex_joins_no_signs_of_a_name_into_another():
    assert r"models-\kern0pt -org !\textasciigrave{} & 50.0" in as_latex(table_of("models--org !`"))


def test_the_terminal_shows_markup_and_control_codes_instead_of_obeying_them(capsys):
    print_table(table_of("[red]a[/red] :smile: \x1b[2J"))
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
