from dataclasses import replace

import pytest

from _chartbench.analysis.read.effects import probe_figures
from _chartbench.metric.matrix import Status
from tests.analysis.charts import chart, read

TRUTH, TEXT = [[10, 20, 30, 40]], [[15, 30, 45, 60]]


def variant(name, reading, count=30, status=None, **fields):
    rows = (
        chart(TRUTH, sample_id=f"{n}{name}", pair_id=str(n), variant=name, **fields) for n in range(count)
    )
    return [read(row, reading, status=status) for row in rows]


def test_a_variant_is_measured_against_its_own_bases_alone():
    bases = variant("base", TRUTH)[:20] + variant("base", TEXT)[20:]
    effects = probe_figures(bases + variant("blur", TRUTH, count=20) + variant("log", TEXT, count=20))[
        "effects"
    ]
    assert {name: (each["difference"], each["n"], each["significant"]) for name, each in effects.items()} == {
        "blur": (0, 20, False),
        "log": (-1, 20, True),
    }


def test_bases_that_show_one_table_are_separate_pairs_in_one_cluster():
    bases = variant("base", TRUTH)[:20] + variant("base", TEXT)[20:]
    scans = variant("scan", TRUTH)[:20] + variant("scan", None, status=Status.REQUEST_FAILED)[20:]
    of_two_tables = [replace(each, unit=f"table {int(each.row.pair_id) % 2}") for each in bases + scans]
    effect, independent = (probe_figures(each)["effects"]["scan"] for each in (of_two_tables, bases + scans))
    assert (effect["difference"], effect["n"]) == (0, 20)
    assert effect["interval"][1] > independent["interval"][1]


def test_more_variants_widen_each_interval():
    one = variant("base", TRUTH) + variant("log", [[10, 20, 0, 0]])
    alone, among = (probe_figures(each)["effects"]["log"] for each in (one, one + variant("blur", TRUTH)))
    assert among["p_value"] == pytest.approx(2 * alone["p_value"])
    assert among["interval"][0] < alone["interval"][0] < -0.5 < alone["interval"][1] < among["interval"][1]


def test_failed_requests_are_no_effect():
    failed = variant("conflict", None, status=Status.REQUEST_FAILED, text_values=TEXT)
    assert probe_figures(variant("base", TRUTH) + failed) == {"effects": {}, "text_reliance": None}


def test_each_conflicting_cell_follows_the_text_the_image_or_neither():
    found = probe_figures(variant("conflict", [[15, 30, 30, None]], text_values=TEXT))["text_reliance"]
    assert (found["follows_text"], found["follows_image"], found["n"]) == (0.5, 0.25, 30)
