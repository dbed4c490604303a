import json
import re
import shutil
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from _chartbench.dataset.folder.layout import INDEX
from _chartbench.dataset.taxonomy import Ladder
from _chartbench.errors import InputError
from _chartbench.generator.audit.check import check_chart
from _chartbench.generator.capacity.audit import AUDITOR
from _chartbench.generator.capacity.samples import ladder_prompt
from tests.dataset.charts import write_lines

ENDS = list(product(Ladder, (1, 12)))


def missed(row, pixels):
    misses = check_chart(AUDITOR, row, pixels).misses
    assert not any(miss.cause.is_tolerated for miss in misses)
    return [(miss.row, miss.column) for miss in misses]


def asking(row, **names):
    """The row with other names, in its prompt too."""
    row = replace(row, **names)
    return replace(row, prompt=ladder_prompt(row.ladder, row.series_names, row.categories))


def test_every_value_of_every_rung_is_recovered(cli, every_rung, tmp_path):
    assert cli("audit", every_rung, "--workers", 1, "--out", tmp_path / "audit.json").code == 0
    report = json.loads((tmp_path / "audit.json").read_text())
    assert (report["missed"], len(report["by_group"]["ladder/size"])) == (0, 72)


def test_one_value_moved_by_two_margins_fails_the_command(cli, every_rung, tmp_path):
    folder = shutil.copytree(every_rung, tmp_path / "charts")
    records = [json.loads(line) for line in (folder / INDEX).read_text().splitlines()[:6]]
    records[1]["values"][0][3] += 2 * records[1]["margins"][0][3]
    write_lines(folder / INDEX, records)
    done = cli("audit", folder / INDEX, "--workers", 1)
    assert (done.code, "cap_0000002" in done.stdout + done.stderr) == (1, True)


@pytest.mark.parametrize(("ladder", "rung"), ENDS)
def test_every_value_moved_by_two_margins_is_missed(chart_of, ladder, rung):
    row, pixels = chart_of(ladder, rung)
    signs = np.resize([1, -1], np.shape(row.values))
    moved = replace(row, values=(row.values + 2 * signs * row.margins).tolist())
    assert len(missed(moved, pixels)) == signs.size


@pytest.mark.parametrize(("ladder", "rung"), ENDS)
def test_a_question_that_names_other_marks_is_answered_for_those(chart_of, ladder, rung):
    row, pixels = chart_of(ladder, rung)
    reversed_row = asking(row, categories=row.categories[::-1])
    assert missed(reversed_row, pixels)
    assert not missed(replace(reversed_row, values=[series[::-1] for series in row.values]), pixels)


@pytest.mark.parametrize("rung", [1, 12])
def test_a_trace_follows_the_line_that_is_named(chart_of, rung):
    row, pixels = chart_of("trace", rung)
    other = row.other_marks[0]
    renamed = asking(row, series_names=[other.name.removeprefix("line ")])
    assert missed(renamed, pixels)
    assert not missed(replace(renamed, values=other.values), pixels)


def test_a_search_for_a_marker_that_is_not_the_only_one_finds_nothing(chart_of):
    row, pixels = chart_of("search", 6)
    first, second, *_ = (name.split() for name in row.categories)
    common = asking(row, categories=[f"{first[0]} {second[1]}", *row.categories[1:]])
    assert [miss.read for miss in check_chart(AUDITOR, common, pixels).misses] == [None, None]


@pytest.mark.parametrize("ladder", Ladder)
def test_a_prompt_that_asks_for_another_mark_than_the_row_fails(chart_of, ladder):
    row, pixels = chart_of(ladder, 6)
    assert missed(replace(row, prompt=row.prompt.replace(row.categories[0], row.categories[1])), pixels)


@pytest.mark.parametrize("ladder", Ladder)
@pytest.mark.parametrize("number", ["0", "999", ""])
def test_a_name_that_no_mark_has_is_missed(chart_of, ladder, number):
    row, pixels = chart_of(ladder, 3)
    name = re.sub(r"\d+$|^[a-z]+", number, row.categories[0])
    assert (0, 0) in missed(asking(row, categories=[name, *row.categories[1:]]), pixels)


@pytest.mark.parametrize("ladder", Ladder)
def test_nothing_is_read_from_a_blank_or_resized_image(chart_of, ladder):
    row, pixels = chart_of(ladder, 3)
    for wrong in (np.full_like(pixels, 255), pixels[::2, ::2]):
        assert len(missed(row, wrong)) == np.size(row.values)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"size": 5}, "no rung of size 5"),
        ({"ladder": "rope"}, "Unknown ladder"),
        ({"categories": None}, "needs"),
    ],
)
def test_a_row_that_cannot_be_audited_is_named(chart_of, change, message):
    row, pixels = chart_of("series", 1)
    with pytest.raises(InputError, match=f"cap_0000001: .*{message}"):
        check_chart(AUDITOR, replace(row, **change), pixels)


def test_a_plot_outside_the_image_is_refused(chart_of):
    row, pixels = chart_of("stack", 1)
    with pytest.raises(InputError, match=r"geometry\.plot"):
        check_chart(AUDITOR, replace(row, geometry=replace(row.geometry, plot=(0, 2000, 900, 2100))), pixels)


@pytest.mark.parametrize("colors", [[], ["red"]])
def test_a_geometry_that_the_reader_cannot_use_is_refused(chart_of, colors):
    row, pixels = chart_of("series", 1)
    with pytest.raises(InputError, match="cap_0000001: its geometry does not describe a chart"):
        check_chart(AUDITOR, replace(row, geometry=replace(row.geometry, colors=colors)), pixels)
