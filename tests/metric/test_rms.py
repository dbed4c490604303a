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


@pytest.mark.parametrize("text", ["", "I cannot see it.", "title | sales", "k | v", "k | v & a | 1"])
def test_a_text_without_cells_earns_nothing_and_is_no_reference(text):
    assert rms_f1(text, "k | v\na | 1") == 0
    with pytest.raises(ValueError, match="reference"):
        rms_f1(text, text)


@pytest.mark.parametrize(
    "table",
    [
        "| Crop | Tonnes |\n|---|---|\n| Oats | 12 |\n| Rye | **30** |",
        "| **Crop** | __Tonnes__ |\n|:--|--:|\n| *Oats* | `12` |\n| Rye | $30$ |",
        "| Crop | Tonnes |\n| :-: | :-: |\n| Oats | 12 |\n| Rye | 30 |",
        "| Crop | Tonnes |\n|-|-|\n| Oats | 12 |\n| Rye | 30",
        "| Crop | Tonnes |\n| Oats | 12 |\n| Rye | 30 |",
        "Crop | Tonnes\n--- | ---\nOats | 12\nRye | 30",
        "Crop | Tonnes\r\nOats | 12\r\nRye | 30</s>",
        "Here:\n```markdown\n| Crop | Tonnes |\n|---|---|\n| Oats | 12 |\n| Rye | 30 |\n```<|im_end|>",
        "<think>Crop | Tonnes\nOats | 9</think>Crop | Tonnes\nOats | 12\nRye | 30",
        "Sure, here:\nCrop,Tonnes\nOats,12\nRye,30",
        "> | Crop | Tonnes |\n> |-|-|\n> | Oats | 12 |\n> | Rye | 30 |",
        "| Crop | Tonnes |\n|-|-|\n| Oats | 12 |\n| Rye | 30 |\n\nCells are split by | here.",
        "\\begin{tabular}{l|r}\nCrop & Tonnes \\\\ \\hline\nOats & 12 \\\\\nRye & 30\n\\end{tabular}",
        "Crop\tTonnes\nOats\t12\nRye\t30",
        "<table><tr><th>Crop<th>Tonnes<tr><td>Oats<td><b>12</b><tr><td>Rye<td>30</table>",
    ],
)
def test_the_forms_of_one_table_agree(table):
    assert rms_f1(table, "Crop | Tonnes\nOats | 12\nRye | 30") == 1


@pytest.mark.parametrize(
    "table",
    [
        "Site; crop,Oil; gas\nA; oats,1.5\nB; rye,3",
        '"Site; crop","Oil; gas"\n"A; oats",1.5\n"B; rye",3',
        '"Site; crop";"Oil; gas"\n"A; oats";1,5\n"B; rye";3',
        "Site,Oil; gas\nA; oats,1.5\nB; rye,3",
    ],
)
def test_a_name_may_hold_another_delimiter(table):
    assert rms_f1(table, "Site | Oil; gas\nA; oats | 1.5\nB; rye | 3") == 1


def test_comma_separated_tables_are_compared_by_their_cells():
    assert rms_f1("k,v\na,1\nb,9", "k,v\na,1\nb,2") == 0.5
