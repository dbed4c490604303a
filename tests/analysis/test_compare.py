from dataclasses import replace
from random import Random

import pytest

from _chartbench.analysis.compare import compare
from _chartbench.errors import InputError
from tests.analysis.charts import chart, outcomes, read


def in_four_slices(scores):
    return [replace(each, facets=(("type", "abcd"[n % 4]),)) for n, each in enumerate(outcomes(scores))]


def test_only_the_slice_that_differs_is_significant_and_it_is_corrected_for_four():
    a, b = in_four_slices([0.0, 1.0, 1.0, 1.0] * 14), in_four_slices([1.0] * 56)
    found = compare(a, b, headline="oa")
    slices = found["slices"]["type"]
    assert (found["difference"], found["a"], found["b"], found["comparisons"]) == (0.25, 0.75, 1, 4)
    assert [name for name, figures in slices.items() if figures["significant"]] == ["a"]
    assert found["p_value"] == pytest.approx(0.000465, rel=0.01)  # z = 14 / sqrt(16)
    assert slices["a"]["p_value"] == pytest.approx(4 * 0.000465, rel=0.01)


def test_pairing_finds_a_small_steady_gain_among_charts_that_vary_widely():
    a = [number % 10 / 10 for number in range(100)]
    found = compare(outcomes(a), outcomes([score + 0.05 for score in a])[::-1], headline="oa")
    assert 0.03 < found["interval"][0] < 0.05 < found["interval"][1] < 0.07


def test_a_failed_request_is_left_out_and_counted():
    found = compare(outcomes([1.0, 1.0]), outcomes([1.0, None]), headline="oa")
    assert (found["difference"], found["n"], found["unpaired"], found["complete"]) == (0, 1, 1, False)


def test_repeats_are_averaged_and_add_no_evidence():
    a, b = outcomes([0.0] * 5), outcomes([1.0] * 5)
    assert compare(a * 3, b * 2, headline="oa") == compare(a, b, headline="oa")


def test_the_same_ids_on_other_charts_are_refused():
    with pytest.raises(InputError, match="q0 has different fingerprints"):
        compare(outcomes([1.0], fingerprint="x"), outcomes([1.0], fingerprint="y"), headline="oa")


def test_charts_without_fingerprints_are_told_apart_by_their_values():
    with pytest.raises(InputError, match="a has different true values"):
        compare([read(chart([[1]]), [[1]])], [read(chart([[2]]), [[1]])], headline="oa")


def test_sides_with_nothing_in_common_are_refused():
    with pytest.raises(InputError, match="in common"):
        compare(outcomes([1.0, None]), outcomes([None, 1.0]), headline="oa")


def with_errors(errors):
    """Charts that are read this far off. None is a reply without an answer."""
    rows = [chart([[100]], sample_id=str(number)) for number in range(len(errors))]
    return [
        read(row, None if error is None else [[100 + error]]) for row, error in zip(rows, errors, strict=True)
    ]


def test_the_error_separates_models_that_are_both_always_right():
    found = compare(with_errors([2] * 30), with_errors([1] * 30), headline="oa", measures=["are"])
    assert (found["difference"], found["significant"]) == (0, False)
    assert (found["are"]["difference"], found["are"]["significant"]) == (pytest.approx(-0.01), True)


def test_the_error_is_compared_only_where_both_replies_were_parsed():
    found = compare(with_errors([1, 50, None]), with_errors([3, None, 9]), headline="oa", measures=["are"])
    assert [found["are"][key] for key in ("n", "a", "b")] == pytest.approx([1, 0.01, 0.03])
    assert compare(with_errors([1]), with_errors([None]), headline="oa", measures=["are"])["are"] is None


def test_equally_precise_models_with_rare_blunders_seldom_differ_in_error():
    random = Random(0)

    def model():
        return with_errors([100 if random.random() < 0.03 else random.gauss(0, 1) for _ in range(30)])

    trials = [compare(model(), model(), headline="oa", measures=["are"])["are"] for _ in range(100)]
    assert sum(trial["significant"] for trial in trials) <= 5
