from _chartbench.report.tables.table import Column, Table, as_latex, as_markdown


def table_of(name):
    return Table("Title", [Column("Model", numeric=False), Column("OA")], [[name, "50.0"]], ["A 5% note."])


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


def test_a_folded_table_continues_under_the_same_first_column():
    table = Table("Title", [Column("Model", False), *map(Column, "abcdefghijk")], [["m", *"0123456789X"]])
    latex = as_latex(table, fold=True)
    assert r"\begin{tabular}{lrrrrrr}" in latex
    assert [line.strip(" \\") for line in latex.splitlines() if "&" in line] == [
        "Model & a & b & c & d & e & f",
        "m & 0 & 1 & 2 & 3 & 4 & 5",
        "Model & g & h & i & j & k",
        "m & 6 & 7 & 8 & 9 & X",
    ]
