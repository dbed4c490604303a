import re
from pathlib import Path

from _chartbench.dataset.taxonomy import ChartType
from _chartbench.generator.core.charts.catalog import KINDS
from _chartbench.generator.core.spec import AxisMode
from _chartbench.prompts.templates import BY_TYPE, OUR_TEMPLATES

MANUAL = Path(__file__).parents[4] / "docs/reference/core.md"


def test_each_chart_type_has_an_entry_and_a_prompt():
    assert set(KINDS) == set(ChartType) == {path.stem for path in (OUR_TEMPLATES / BY_TYPE).glob("*.txt")}


def test_the_manual_s_table_says_which_factors_apply_to_each_type():
    table = MANUAL.read_text(encoding="utf-8").split("## Chart types")[1].split("##")[0]
    lines = [[cell.strip(" `") for cell in line.split("|")[2:-1]] for line in table.splitlines()]
    documented = {cells[0]: cells[1:] for cells in lines if cells and cells[0] in KINDS}
    assert set(documented) == set(KINDS)
    for chart_type, (*sizes, _, truncated, log, legend, negative) in documented.items():
        kind, counts = KINDS[chart_type], [list(map(int, re.findall(r"\d+", size))) for size in sizes]
        assert [(count[0], count[-1]) for count in counts] == [kind.rows, kind.columns]
        assert bool(truncated) == (AxisMode.TRUNCATED in kind.axis_modes)
        assert bool(log) == (AxisMode.LOG in kind.axis_modes)
        assert bool(legend) == kind.has_series_legend(kind.rows[1])
        assert bool(negative) == kind.can_be_negative
