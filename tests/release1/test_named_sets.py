"""The `official` and `mini` sets, generated again from their seed, are those of release 1."""

from itertools import cycle

import pytest

from _chartbench.generator.options import make_recipe

# The only pin that imports private names. The public routes draw every image, which takes minutes.
from _chartbench.generator.samples import Split, make_rows
from tests.release1.support import assert_kept, chartbench, column_digests, expected, read, write_lines

pytestmark = pytest.mark.slow

BUILD_SIZE = 20_000
KEYS = ("sample_id", "fingerprint", "values", "prompt", "labeled", "chart_type", "difficulty_tier")


def generate(indexes):
    rows = (row for index in indexes for row in make_rows(make_recipe(), Split.TEST, index))
    return [{key: getattr(row, key) for key in KEYS} for row in rows]


def subset(rows, per_task):
    """The rows that `subset` draws, and the name that it gives them."""
    write_lines("index.jsonl", rows)
    printed = chartbench(f"subset --index index.jsonl --out subset.jsonl --per-task {per_task}")
    return read("subset.jsonl"), printed.partition("(set: ")[2].partition(")")[0]


def describe(rows, name):
    return {"name": name, "n": len(rows), **column_digests(rows)}


def record():
    rows = generate(range(BUILD_SIZE))
    return {
        "types": list(dict.fromkeys(row["chart_type"] for row in rows)),
        "tiers": "".join(row["difficulty_tier"].removeprefix("L") for row in rows),
        "official": describe(*subset(rows, 400)),
        "mini": describe(*subset(rows, 20)),
    }


def regenerate(per_task):
    """A subset depends only on ids, types and tiers, so the charts that it leaves out are not generated."""
    pinned = expected("named_sets")
    outlines = [
        {
            "sample_id": f"cb_{index + 1:07d}",
            "values": [[index]],
            "chart_type": kind,
            "difficulty_tier": f"L{tier}",
        }
        for index, (kind, tier) in enumerate(zip(cycle(pinned["types"]), pinned["tiers"]))
    ]
    chosen, _ = subset(outlines, per_task)
    return generate(outline["values"][0][0] for outline in chosen)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_seed_still_gives_the_official_set():
    assert_kept(expected("named_sets")["official"], describe(*subset(regenerate(400), 400)))


def test_the_seed_still_gives_the_mini_set_which_is_known_in_any_order_and_only_whole():
    first, *others = rows = regenerate(20)
    assert_kept(expected("named_sets")["mini"], describe(*subset(rows, 20)))
    assert subset([*others, first], 20)[1] == "mini"
    assert subset(others, 20)[1] == "custom"
    assert subset([first | {"values": [[1.0]], "labeled": [[False]]}, *others], 20)[1] == "custom"
