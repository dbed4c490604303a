import pytest

from _chartbench.analysis.stability import model_stability, sample_stability, slice_summary
from tests.analysis.charts import chart, outcomes, read

FACETS = (("tier", "L1"),)
REPEATS = [outcomes(scores, facets=FACETS) for scores in ([1.0, 1.0], [1.0, 0.0], [0.0, None])]


def test_a_model_has_the_mean_and_spread_of_its_repeats():
    stability = model_stability(REPEATS, headline="oa")
    assert stability["metrics"]["oa"] == {"mean": 0.5, "std": 0.5, "min": 0, "max": 1, "values": [1, 0.5, 0]}
    assert (stability["repeats"], stability["n"], stability["complete"]) == (3, 2, False)


def test_one_repeat_has_no_spread_and_no_agreement():
    stability = model_stability(REPEATS[:1], headline="oa")
    assert (stability["metrics"]["oa"]["std"], stability["agreement"]) == (None, None)


def test_a_slice_has_the_spread_of_its_repeats():
    assert slice_summary(REPEATS, headline="oa")["slices"]["tier"]["L1"]["stability"]["values"] == [1, 0.5, 0]


def test_a_failed_request_is_no_disagreement():
    first, second = sample_stability(REPEATS)
    assert first["agreement"] == pytest.approx(1 / 3)
    assert (second["scores"], second["mean"], second["agreement"]) == ([1.0, 0.0, None], 0.5, 0.0)


def test_readings_agree_cell_by_cell_even_where_both_are_wrong():
    row = chart([[1, 2, 3, 4]])
    (line,) = sample_stability([[read(row, [[100, 2, None, 4]])], [read(row, [[101, 2, None, 8]])]])
    assert line["agreement"] == 0.75
