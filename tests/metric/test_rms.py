import json
from pathlib import Path

import pytest

from _chartbench.metric.rms import rms_f1

# The scores come from DePlot's reference implementation.
CASES = [json.loads(line) for line in Path(__file__).with_name("rms_cases.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_it_matches_the_reference_implementation(case):
    assert rms_f1(case["prediction"], case["reference"]) == pytest.approx(case["f1"], abs=1e-4)


@pytest.mark.parametrize(
    ("predicted", "true"), [("0", "0.0"), ("50%", "50"), ("1,200", "1200"), ("High", "high")]
)
def test_spellings_of_one_value_agree(predicted, true):
    assert rms_f1(f"k | v\na | {predicted}", f"k | v\na | {true}") == 1


@pytest.mark.parametrize("text", ["", "k,v\na,1", "title | sales", "k | v"])
def test_an_empty_table_earns_nothing(text):
    assert rms_f1(text, text) == 0
