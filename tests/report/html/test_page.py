import json
import re
from dataclasses import replace
from random import Random

import pytest
from PIL import Image

from _chartbench.analysis.findings import list_findings
from _chartbench.analysis.read.advice import ChartAdvice
from _chartbench.dataset.row import Row
from _chartbench.report.html.page import render_page, top_findings
from _chartbench.report.leaderboard import rank_models
from _chartbench.runners.contract import Request
from _chartbench.runners.store.digests import Digests
from tests.analysis.read.ladders import ladder_rows, up_to
from tests.report.runs import charts_in, exact, off_by, scored, tagged_rows, write_run


def page_of(run, **limits):
    return "".join(render_page(rank_models([run]), **limits))


def with_images(root, rows, size=(40, 30)):
    """Random pixels, which no format can compress."""
    for row in rows:
        pixels = Random(row.sample_id).randbytes(3 * size[0] * size[1])
        Image.frombytes("RGB", size, pixels).save(root / f"{row.sample_id}.png", compress_level=0)
    return [replace(row, image=f"{row.sample_id}.png") for row in rows]


def test_the_page_keeps_to_its_size_and_says_what_it_shows(tmp_path):
    rows = with_images(tmp_path, tagged_rows(60), size=(120, 90))
    run = write_run(tmp_path / "run", rows, {"a": exact}, dataset_root=str(tmp_path))
    page = page_of(run, max_bytes=500_000)
    assert 450_000 < len(page.encode()) < 501_000
    assert f"This page holds {len(charts_in(page))} of the 60 charts" in page


@pytest.fixture
def forty_charts(monkeypatch):
    monkeypatch.setattr("_chartbench.report.html.selection.MAX_CHARTS", 40)


def test_the_selection_holds_every_case_of_a_rare_error_and_no_right_answer(tmp_path, forty_charts):
    rows = tagged_rows(300)
    rows[77] = replace(rows[77], theme_domain="rare")

    def reader(row):
        return off_by(10 if row in rows[200:205] else 1.3 if row in rows[:100] else 1)(row)

    page = page_of(write_run(tmp_path, rows, {"a": reader, "baseline:blind": off_by(2)}))
    ids = {chart["id"] for chart in charts_in(page)}
    assert {row.sample_id for row in [rows[77], *rows[200:205]]} <= ids
    assert ids <= {row.sample_id for row in rows[:100] + rows[200:205]}
    assert "leaves out 260. A model made an error on 65 of those." in " ".join(page.split())


def test_right_answers_fill_the_rest_from_every_slice(tmp_path, forty_charts):
    rows = tagged_rows(300)
    rows[77] = replace(rows[77], theme_domain="rare")
    assert "cb_0077" in {chart["id"] for chart in charts_in(page_of(write_run(tmp_path, rows, {"a": exact})))}


def test_an_error_in_a_late_repeat_is_kept(tmp_path):
    factors = iter([1] * 7 + [10])
    run = write_run(tmp_path, tagged_rows(1), {"a": lambda row: off_by(next(factors))(row)}, repeats=8)
    assert [reading["repeat"] for reading in charts_in(page_of(run))[0]["readings"]] == [1, 2, 3, 4, 8]


def test_a_long_reply_keeps_its_start_and_its_end(tmp_path):
    run = write_run(tmp_path, tagged_rows(1), {"a": lambda row: "start" + "." * 1_000_000 + "end"})
    reply = charts_in(page_of(run))[0]["readings"][0]["reply"]
    assert re.fullmatch(r"start\.+\s+\[… 996,008 characters left out …\]\s+\.+end", reply)


def test_thousands_of_a_users_own_tags_do_not_swell_the_heat_map(tmp_path):
    rows = [Row(sample_id=str(number), values=[[1]], theme_domain=f"topic{number}") for number in range(300)]
    page = page_of(write_run(tmp_path, rows, {"a": exact}))
    assert len(re.findall(r'<th scope="col">topic\d+</th>', page)) == 40
    assert "Only the 40 largest slices" in page


def test_no_reading_is_drawn_over_an_image_that_is_not_the_one_that_was_sent(tmp_path, capsys):
    rows = with_images(tmp_path, tagged_rows(3))

    def reader(row):
        sent = Digests().of(Request(row.sample_id, (tmp_path / row.image,)))
        return {"response": json.dumps(row.values), "image_hash": sent.image}

    run = write_run(tmp_path / "run", rows, {"a": reader}, dataset_root=str(tmp_path))
    (tmp_path / rows[0].image).replace(tmp_path / rows[1].image)
    assert [chart["pictures"] == [None] for chart in charts_in(page_of(run))] == [True, True, False]
    assert "2 charts without an image" in capsys.readouterr().err


def test_a_large_image_is_shrunk_but_keeps_the_size_to_which_its_geometry_refers(tmp_path):
    rows = with_images(tmp_path, tagged_rows(1), size=(2400, 100))
    [chart] = charts_in(page_of(write_run(tmp_path / "run", rows, {"a": exact}, dataset_root=str(tmp_path))))
    [picture] = chart["pictures"]
    assert (picture["width"], picture["height"]) == (2400, 100)
    assert len(picture["url"]) < 100_000


def test_a_run_without_a_reply_has_a_page_that_claims_nothing(tmp_path):
    page = page_of(write_run(tmp_path, tagged_rows(6), {"a": lambda row: None}))
    assert "nothing to find yet" in page
    assert "incomplete" in page


def test_a_weakness_that_models_share_is_shown_once_for_the_model_it_costs_most():
    rows, advice = tagged_rows(240), ChartAdvice()
    readers = {
        "exact": exact,
        "slips": off_by(1.3, lambda row: row.axis_scale == "log" and row not in rows[:60]),
        "fails": off_by(1.3, lambda row: row.axis_scale == "log"),
    }
    findings = {name: list_findings(*scored(rows, each), advice, "chart") for name, each in readers.items()}
    [first] = top_findings(findings, advice)
    assert (first.model, first.also) == ("fails", ["slips"])


def test_a_page_of_models_without_a_weakness_says_so_once(tmp_path):
    page = page_of(write_run(tmp_path, tagged_rows(12), {"a": exact, "b": exact}))
    opening = re.search(r'data-findings-of="">(.*?)</ol>', page, re.S)[1]
    assert re.findall(r"<h3>(.*?)</h3>", opening) == ["No model shows a clear weakness"]


def test_a_model_that_fails_later_on_a_ladder_is_not_said_to_fail_from_its_start(tmp_path):
    limits = {"weak": 0, "as-weak": 0, "strong": 64}
    readers = {name: up_to(heatmap=limit, trace=256) for name, limit in limits.items()}
    page = page_of(write_run(tmp_path, ladder_rows("heatmap", "trace"), readers))
    opening = re.search(r'data-findings-of="">(.*?)</ol>', page, re.S)[1]
    assert "Fails the heatmap ladder from its start" in opening
    assert re.findall(r"also a weakness of (.*?)\.", opening) == ["as-weak"]
