import re
from dataclasses import replace
from random import Random

import pytest

from _chartbench.analysis.findings import Basis, list_findings
from _chartbench.analysis.read.advice import ChartAdvice
from _chartbench.analysis.read.report import read_report
from _chartbench.metric.matrix import Status
from tests.analysis.charts import read
from tests.report.runs import exact, off_by, scored, tagged_rows

ROWS = tagged_rows(240)
ADVICE = ChartAdvice()


def findings_of(outcomes, report):
    return list_findings(outcomes, report, ADVICE, "chart")


def filters(remedy):
    return re.fullmatch(r"chartbench-e build ?(.*) --train-samples .*", remedy.command)[1]


def is_log(row):
    return row.axis_scale == "log"


def weaknesses(outcomes):
    findings = findings_of(outcomes, read_report(outcomes))
    return [(finding.claim, filters(finding.remedy)) for finding in findings if finding.cost]


@pytest.mark.parametrize(
    ("where", "kind", "options"),
    [
        (is_log, "charts with a log scale", "--require-tag log_scale"),
        (lambda row: "blur" in row.perceptual_tags, "blurred images", "--require-tag blur"),
        (lambda row: row.chart_type == "pie", "pie charts", "--chart-types pie"),
        (lambda row: row.difficulty_tier == "L4", "tier L4 charts", "--tiers L4"),
        (lambda row: row.theme_domain == "sport", "charts about sport", ""),
    ],
)
def test_a_reader_with_one_weakness_gets_that_finding_and_none_for_overlapping_slices(where, kind, options):
    assert weaknesses(scored(ROWS, off_by(1.3, where))[0]) == [(f"Is weak on {kind}", options)]


def test_two_weaknesses_come_in_the_order_of_their_cost():
    def reader(row):
        return off_by(10 if row.chart_type == "box" else 1.3 if is_log(row) else 1)(row)

    first, second, third = findings_of(*scored(ROWS, reader))
    assert (first.claim, first.cost) == ("Gets the power of ten wrong", pytest.approx(1 / 6))
    assert first.evidence.startswith("It does so in 40 of 240 replies")
    assert first.evidence.endswith("Most are on box plots.")
    assert (second.facet, second.cost) == (
        ("axis_scale", "log"),
        pytest.approx(sum(map(is_log, ROWS)) / 240),
    )
    assert third.claim == f"Gets all the remaining {200 - sum(map(is_log, ROWS))} charts right"


def test_a_worse_slice_comes_before_a_milder_one_with_the_figures_of_the_whole_slice():
    def reader(row):
        wrong = {"pie": 4, "box": 3, "radar": 2}.get(row.chart_type, 0)
        return [[value * (1.3 if place < wrong else 1) for place, value in enumerate(row.values[0])]]

    findings = findings_of(*scored(ROWS, reader))
    assert [(each.facet[1], each.cost) for each in findings] == [
        ("pie", pytest.approx(1 / 6)),
        ("box", pytest.approx(0.75 / 6)),
        ("radar", pytest.approx(0.5 / 6)),
    ]
    assert findings[1].evidence.startswith("It scores 25.0% on 40 such charts")


@pytest.mark.parametrize(
    ("reader", "claim"),
    [
        (exact, "Gets all 240 charts right"),
        (off_by(1.3, ROWS[::7].__contains__), "Shows no clear weakness"),
        (off_by(1.3, lambda row: ROWS.index(row) % 7 < 4), "Is weak overall, with no single cause"),
    ],
)
def test_that_there_is_no_weakness_is_said_once(reader, claim):
    assert [finding.claim for finding in findings_of(*scored(ROWS, reader))] == [claim]


@pytest.mark.parametrize(
    "where", [lambda row: True, is_log, ROWS[::7].__contains__], ids=["all", "log", "some"]
)
@pytest.mark.parametrize("text", ["The first bar is near {0}, and the last near {3}.", "[{0}, {1}, {2}]"])
def test_replies_that_ignore_the_format_get_advice_on_the_format_and_none_on_training(where, text):
    outcomes = [
        read(row, response=text.format(*row.values[0])) if where(row) else read(row, row.values)
        for row in ROWS
    ]
    findings = findings_of(outcomes, read_report(outcomes))
    assert "--system-prompt" in findings[0].remedy.note
    assert [finding.remedy.command for finding in findings] == [None] * len(findings)


@pytest.mark.parametrize("skill", [0.5, 0.9])
def test_misses_that_fall_at_random_are_seldom_called_a_weakness(skill):
    random = Random(1)
    right, wrong = (scored(ROWS[:120], reader) for reader in (exact, off_by(1.3)))
    trials = [
        [pair[random.random() > skill] for pair in zip(right[0], wrong[0], strict=True)] for _ in range(60)
    ]
    assert sum(bool(findings_of(outcomes, right[1])[0].cost) for outcomes in trials) <= 3


def test_failed_requests_are_no_weakness_of_the_model():
    outcomes = [
        read(row, status=Status.REQUEST_FAILED) if is_log(row) else read(row, row.values) for row in ROWS
    ]
    assert weaknesses(outcomes) == []


def test_cut_off_replies_call_for_more_tokens_before_training():
    outcomes = [
        read(row, status=Status.TRUNCATED) if row in ROWS[:9] else read(row, row.values) for row in ROWS
    ]
    first = findings_of(outcomes, read_report(outcomes))[0]
    assert (first.verdict, first.cost) == ("truncated", pytest.approx(9 / 240))
    assert "--max-tokens" in first.remedy.note


def test_a_reader_that_gets_nothing_right_is_not_said_to_beat_the_floor():
    claims = [finding.claim for finding in findings_of(*scored(ROWS, off_by(1.3)))]
    assert claims[0] == "Is not shown to beat a blind guess"
    assert sum("blind guess" in claim for claim in claims) == 1


def test_a_reader_at_the_floor_is_told_so_before_its_format_errors():
    failures = (Status.TRUNCATED, Status.REFUSED, Status.NO_ANSWER)
    outcomes = [read(row, status=failures[place % 3]) for place, row in enumerate(ROWS[:30])]
    outcomes += scored(ROWS[30:], off_by(1.3))[0]
    first, second, _ = findings_of(outcomes, read_report(outcomes))
    assert first.claim == "Is not shown to beat a blind guess"
    assert second.verdict in failures


def test_a_nearly_perfect_model_is_sent_to_the_capacity_suite():
    [finding] = findings_of(*scored(ROWS, off_by(1.3, lambda row: row is ROWS[0])))
    assert "--data capacity" in finding.remedy.command


def test_a_good_score_on_too_few_charts_is_no_weakness():
    assert weaknesses(scored(ROWS[:3], off_by(1.3, lambda row: row is ROWS[0]))[0]) == []


def test_a_score_whose_interval_is_above_the_floor_is_not_taken_for_guessing():
    outcomes, report = scored(ROWS[:5], off_by(1.3, lambda row: row is ROWS[0]))
    assert report["floor"] < 0.37 < report["intervals"]["oa"][0]  # Wilson's for 4 of 5 starts at 0.376
    assert findings_of(outcomes, report)[0].claim == "Shows no clear weakness"


def test_a_mistake_is_counted_in_full_where_it_overlaps_a_weak_slice():
    def reader(row):
        factor = 10 if row in ROWS[:24] else 1.3 if row.chart_type == "pie" else 1
        return off_by(factor)(row)

    pies, tenfold, _ = findings_of(*scored(ROWS, reader))
    assert pies.claim == "Is weak on pie charts"
    assert tenfold.evidence.startswith("It does so in 24 of 240 replies")
    assert tenfold.cost == pytest.approx(24 / 240)


def test_a_probe_names_the_harmful_change_but_not_the_withheld_image():
    variants = [
        replace(row, sample_id=row.sample_id + variant, pair_id=row.sample_id, variant=variant)
        for row in ROWS[:40]
        for variant in ("base", "labeled", "conflict", "blind")
    ]
    outcomes, report = scored(variants, off_by(1.3, lambda row: row.variant in ("conflict", "blind")))
    [(claim, options)] = weaknesses(outcomes)
    assert claim == "Loses accuracy on charts whose table in the prompt disagrees with the image"
    assert options == "--probe versions"
    assert findings_of(outcomes, report)[0].basis is Basis.EXPERIMENT
