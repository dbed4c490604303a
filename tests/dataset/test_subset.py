import json
from collections import Counter

import pytest

from _chartbench.dataset.folder.layout import Format
from _chartbench.dataset.folder.writing import write_folder
from _chartbench.dataset.row import row_fields
from _chartbench.dataset.subset import draw_subset, spread
from _chartbench.errors import InputError
from tests.dataset.charts import chart, contents, png, write_lines

TIERS = ["L1"] * 5 + ["L2"] * 3 + ["L3", "L4"]


def build(types, each):
    return [
        chart(n, chart_type=f"type{n % types}", difficulty_tier=TIERS[n // types % 10])
        for n in range(types * each)
    ]


def pairs(count):
    """A paired variant may be of another type than its base."""
    return [
        chart(2 * n + place, chart_type="line" if place else f"type{n % 2}", pair_id=f"p{n}", variant=variant)
        for n in range(count)
        for place, variant in enumerate(["base", "chart_type"])
    ]


def test_each_type_keeps_the_tier_proportions():
    rows = draw_subset(build(2, 100), 20).rows
    expected = {"L1": 10, "L2": 6, "L3": 2, "L4": 2}
    for name in ("type0", "type1"):
        assert Counter(row.difficulty_tier for row in rows if row.chart_type == name) == expected


def test_roundings_cancel_over_the_types():
    rows = draw_subset(build(10, 10), 1).rows
    assert Counter(row.difficulty_tier for row in rows) == Counter(TIERS)


def test_the_seed_alone_decides_the_draw():
    rows = build(3, 50)
    assert draw_subset(rows, 7).rows == draw_subset(rows[::-1], 7).rows[::-1]
    assert draw_subset(rows, 7).rows != draw_subset(rows, 7, seed=1).rows


def test_a_small_subset_is_the_same_from_the_build_and_from_its_official_subset():
    rows = build(3, 1111)
    assert draw_subset(draw_subset(rows, 400).rows, 20).rows == draw_subset(rows, 20).rows


def test_a_subset_takes_pairs_whole_and_counts_their_bases():
    subset = draw_subset(pairs(10), 2)
    assert subset.counts == {"type0": 2, "type1": 2}
    assert list(Counter(row.pair_id for row in subset.rows).values()) == [2] * 4


def test_spread_takes_the_types_in_turn():
    rows = [chart(n, chart_type=name) for n, name in enumerate("aaabbc")]
    assert [row.chart_type for row in spread(rows, 99)] == list("abcaba")
    assert spread(rows, 4) == spread(rows, 5)[:4]
    assert spread(rows, None) == rows
    with pytest.raises(InputError, match="`max_samples` is 0"):
        spread(rows, 0)


def test_spread_cuts_no_pair():
    assert [row.pair_id for row in spread(pairs(5), 3)] == ["p0", "p0", "p1", "p1"]


@pytest.fixture
def index(tmp_path):
    rows = [chart(n, chart_type="pie") for n in range(3)]
    rows += [chart(n, chart_type="area", semantic_risk_tags=["log_scale"]) for n in range(3, 8)]
    return write_lines(tmp_path / "metadata" / "index.jsonl", [row_fields(row) | {"mine": 1} for row in rows])


def test_the_command_names_the_types_that_had_fewer(cli, index):
    out = index.with_name("log.jsonl")
    done = cli("subset", "--index", index, "--out", out, "--per-task", 2, "--require-risk-tag", "log_scale")
    assert "fewer than 2: pie (0)." in done.stdout
    written = [json.loads(line) for line in out.read_text().splitlines()]
    assert [(record["chart_type"], record["mine"]) for record in written] == [("area", 1)] * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--require-risk-tag", "log"], "dual_axis, legend_confusion, log_scale"),
        (["--require-risk-tag", "dual_axis"], "build --require-tag dual_axis"),
        (["--per-task", "-1"], "Give 1 or more"),
    ],
)
def test_bad_options_write_nothing(cli, index, arguments, message):
    done = cli("subset", "--index", index, "--out", index.with_name("out.jsonl"), *arguments)
    assert (done.code, message in done.stderr) == (2, True)
    assert not index.with_name("out.jsonl").exists()


def test_a_subset_never_replaces_the_index(cli, index):
    before = index.read_bytes()
    assert cli("subset", "--index", index, "--out", index, "--per-task", 1).code == 2
    assert index.read_bytes() == before


@pytest.mark.parametrize("name", ["metadata/index.jsonl", "metadata/summary.json", "README.md"])
@pytest.mark.parametrize("format", Format)
def test_a_subset_never_takes_the_place_of_a_built_folders_own_file(cli, tmp_path, name, format):
    write_folder(tmp_path, [chart(0), chart(1)], lambda _: png(0), format=format)
    before = contents(tmp_path)
    assert cli("subset", "--index", tmp_path, "--out", tmp_path / name, "--per-task", 1).code == 2
    assert contents(tmp_path) == before
