from _chartbench.analysis.read.presentation import PRESENTATION
from _chartbench.analysis.read.report import read_report
from _chartbench.metric.matrix import Status
from _chartbench.report.tables.scorecard import scorecard
from tests.analysis.charts import chart, read


def figures(table):
    return {row[0]: row[1] for row in table.rows}


def test_a_report_shows_in_percent_with_what_became_of_the_replies():
    rows = [chart([[100, 200]], sample_id=name) for name in "abcd"]
    outcomes = [
        read(rows[0], [[100, 200]]),
        read(rows[1], [[1000, 2000]]),
        read(rows[2], status=Status.TRUNCATED),
        read(rows[3], status=Status.REQUEST_FAILED, mock=True),
    ]
    table = scorecard(read_report(outcomes, unknown_ids=2), PRESENTATION)
    assert table.title.endswith("4 charts, custom set, tolerance 5% (mock, incomplete)")
    expected = {"OA": "25.0", "SPR": "50.0", "Truncated": "33.3", "Blind floor": "–"}
    assert figures(table).items() >= expected.items()
    assert table.notes[:3] == [
        "Replies: ok (2), truncated (1), request_failed (1).",
        "Mistakes: scale (1).",
        "Left out, as the truth lacks their ids: 2 predictions.",
    ]


def test_a_probe_shows_each_variant_against_its_base():
    outcomes = [
        read(chart([[10]], sample_id=f"{pair}{variant}", pair_id=str(pair), variant=variant), [[answer]])
        for pair in range(30)
        for variant, answer in [("base", 10), ("blur", 10), ("log_scale", 13)]
    ]
    rows = {row[0]: row[1:] for row in scorecard(read_report(outcomes), PRESENTATION).rows}
    assert rows["log scale − base"][::2] == ["-100.0", "points over 30 pairs: a clear difference"]
    assert rows["blur − base"][::2] == ["+0.0", "points over 30 pairs: within chance"]
