"""The diagnosis of a reader who copies tick labels without their axis's multiplier or offset."""

from dataclasses import fields

import pytest

from _chartbench.analysis.read.report import read_report
from _chartbench.dataset.row import Row
from _chartbench.generator.realistic.suite import RealisticRow
from tests.analysis.charts import axis, chart, read


def realistic(values, low, high, multiplier=1, offset=0, sample_id="a"):
    plain = chart([values], axis(low, high), sample_id=sample_id)
    return RealisticRow(
        **{field.name: getattr(plain, field.name) for field in fields(Row)},
        margins=[[0.02 * (high - low)] * len(values)],
        renderer="vega",
        style="excel",
        language="en",
        medium="digital",
        asked_in_full=True,
        axis_multipliers=[multiplier],
        axis_offsets=[offset],
        audit_clues=None,
    )


MILLIONS = {"values": [2e6, 7e6, 4e6], "low": 0, "high": 1e7, "multiplier": 1e6}
SHIFTED = {"values": [1002, 1007, 1004], "low": 1000, "high": 1010, "offset": 1000}
BOTH = {"values": [1.002, 1.007, 1.004], "low": 1, "high": 1.01, "multiplier": 1e-3, "offset": 1}


@pytest.mark.parametrize(
    ("figure", "reading", "mistake"),
    [
        (MILLIONS, [2.15, 6.85, 4], "missed_multiplier"),
        (MILLIONS, [2000, 7000, 4000], "scale"),
        (MILLIONS | {"multiplier": 1}, [2, 7, 4], "scale"),
        (MILLIONS, [9, 2.8, 5.5], "unexplained"),
        (SHIFTED, [2.15, 6.85, 4], "missed_offset"),
        (SHIFTED | {"offset": 0}, [2, 7, 4], "zero_baseline"),
        (BOTH, [2, 7, 4], "missed_multiplier"),
        (BOTH, [3, 8, 5], "missed_multiplier"),
        (BOTH, [0.002, 0.007, 0.004], "missed_offset"),
    ],
)
def test_the_mistake_is_named(figure, reading, mistake):
    assert read(realistic(**figure), [reading]).diagnosis == mistake


@pytest.mark.parametrize(("figure", "what"), [(MILLIONS, "multiplier"), (SHIFTED, "offset")])
def test_the_finding_builds_charts_with_such_an_axis(figure, what):
    rows = [realistic(**figure, sample_id=str(number)) for number in range(20)]
    report = read_report([read(row, [[2, 7, 4]]) for row in rows])
    [finding] = [each for each in report["findings"] if each["verdict"] == f"missed_{what}"]
    assert f"build --suite realistic --require-tag axis_{what} " in finding["remedy"]["command"]
    assert report["diagnosis"][f"missed_{what}"] == 20


def test_other_suites_do_not_claim_to_have_looked_for_it():
    assert "missed_offset" not in read_report([read(chart([[1]]), [[2]])])["diagnosis"]
