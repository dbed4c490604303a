import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from _chartbench.metric.matrix import Status, fits, shape_of
from _chartbench.metric.parse import parse_reply, read_prediction

# Model-written replies, in shapes seen in public bug reports.
CASES, AWKWARD, PROSE, NATURAL = (
    [json.loads(line) for line in Path(__file__).with_name(name).read_text("utf-8").splitlines()]
    for name in ("replies.jsonl", "awkward_replies.jsonl", "prose_replies.jsonl", "natural_replies.jsonl")
)

ANSWER = [[12, 15.5, 9], [7, 8.25, 11]]
DRAFT = [[10, 14, 8], [6, 8, 10]]
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def fill(template, answer=ANSWER, draft=DRAFT):
    return template.replace("ANSWER", json.dumps(answer)).replace("DRAFT", json.dumps(draft))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_known_replies(case):
    assert parse_reply(case["reply"], case["shape"]) == case["values"], case["why"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_names_change_nothing_for_a_reply_without_labels(case):
    rows, columns = case["shape"]
    names = {"series_names": ["North", "South", "East"][:rows], "categories": list("PQRSTU")[:columns]}
    assert parse_reply(case["reply"], case["shape"], **names) == case["values"]


@pytest.mark.parametrize("case", AWKWARD, ids=lambda case: case["name"])
def test_awkward_replies(case):
    names = {key: case.get(key) for key in ("series_names", "categories")}
    accepted = [case["values"], None] if case["may_be_unread"] else [case["values"]]
    assert parse_reply(case["reply"], case["shape"], **names) in accepted


@pytest.mark.parametrize("case", PROSE, ids=lambda case: case["reply"][-50:])
def test_one_series_amid_prose(case):
    assert parse_reply(case["reply"], (1, 3)) == case["values"]


@pytest.mark.parametrize("case", NATURAL, ids=lambda case: case["reply"][-50:])
def test_a_natural_reply_is_never_misread(case):
    """Without names, a few replies are "unknowable": only their labels show which numbers are meant."""
    accepted = {"read": [case["values"]], "read or unread": [case["values"], None]}
    names = {key: case[key] for key in ("series_names", "categories")}
    shape = tuple(map(len, names.values()))
    assert parse_reply(case["reply"], shape, **names) in accepted[case["with_names"]]
    if case["without_names"] != "unknowable":
        assert parse_reply(case["reply"], shape) in accepted[case["without_names"]]


def test_a_list_of_the_categories_is_no_answer():
    reply = "The values along the bottom are [2019, 2020]."
    assert parse_reply(reply, (1, 2), categories=["2019", "2020"]) is None


@pytest.mark.parametrize(
    ("reply", "ignored"),
    [
        ('{"values": [[1, 2]]}', False),
        ('Here: {"values": [1, 2]}', False),
        ('{"values": [[1, 2, 3]]}', False),
        ("I cannot see the chart.", False),
        ("<think>1, 2 or", False),
        ("[[1, 2]]", True),
        ('{"answer": [1, 2]}', True),
        ("The first bar is 1 and the second 2.", True),
    ],
)
def test_a_reply_with_numbers_in_another_form_ignored_the_format(reply, ignored):
    assert read_prediction(reply, (1, 2)).ignored_format is ignored


def test_a_list_of_one_text_is_that_reply():
    assert read_prediction(['{"values": [[1, 2]]}'], (1, 2)).values == [[1, 2]]
    assert read_prediction(["12"], (1, 1)).values == [[12]]


WRAPPINGS = [
    "ANSWER",
    '{"values": ANSWER}',
    '{"Values": ANSWER}',
    '{"values": "ANSWER"}',
    '{"data": ANSWER}',
    '[{"values": ANSWER}]',
    "**values**: `ANSWER`",
    "values = np.array(ANSWER)",
    "```json\nANSWER\n```",
    "\\[ \\boxed{ANSWER} \\]",
    "<answer>ANSWER</answer>",
    "Here is the matrix ANSWER as I read it.",
    "Based on the ticks, I get:\nANSWER",
    "The axis covers [0, 20), so:\nANSWER",
    'See [the # of units] {"values": ANSWER}',
    "It's the chart's [approx.] reading: ANSWER",
    '{"values": ANSWER}\nI can\'t read the last one exactly.',
    '{"values": ANSWER}\nThe pixel positions were DRAFT.',
    '{"values": ANSWER}\nMy uncertainty:\nDRAFT',
    '{"values": ANSWER, "x_axis": {"values": DRAFT}}',
    '{"values": ANSWER, "note": "at first {\\"values\\": DRAFT}"}',
    '{"values": ANSWER, "raw values": DRAFT, "x-values": DRAFT}',
    '{"x_values": DRAFT, "values": ANSWER}',
    '{"draft": {"values": DRAFT}, "final": {"values": ANSWER}}',
    '{"values": ANSWER}\nas in {"values": [[number, number], [number, number]]}',
    '{"values": ANSWER}{"values": ANSWER}{"values": [[',
    '{"values": ANSWER}<think>or {"values": DRAFT}?</think>',
    '{"values": DRAFT}\nCorrection: ANSWER',
    '{"values": DRAFT\nSorry: {"values": ANSWER}',
    '{"values": [[1]]} No: {"values": ANSWER}',
    "At first DRAFT. Final answer:\n```\nANSWER\n```",
    '{"values": DRAFT}</think>{"values": DRAFT}</think>ANSWER',
    '<THINKING>{"values": DRAFT}</THINKING>ANSWER',
    '◁think▷{"values": DRAFT}◁/think▷ANSWER',
    '<|channel|>analysis<|message|>{"values": DRAFT}<|end|><|channel|>final<|message|>ANSWER',
    '<|channel>thought\n{"values": DRAFT}<channel|>ANSWER',
    '<seed:think>{"values": DRAFT}</seed:think>ANSWER',
    '{"values": DRAFT}\nAnswer: ANSWER',
    '{"values": DRAFT}\n最终答案：ANSWER',
    '{"values": DRAFT}\nSo I get <|begin_of_box|>ANSWER<|end_of_box|>',
    '{"values": DRAFT}\n$$\\boxed{ANSWER}$$',
    '{"values": DRAFT}\nI misread the scale. Again:\n```json\nANSWER\n```',
    "First pass: DRAFT\n<answer>ANSWER</answer>",
    '{"values": ANSWER} // was {"values": DRAFT}',
    '{"values": ANSWER /* or\n"values": DRAFT */}',
    '{"values": DRAFT} No: {/* final */ "source": "http://x", "values": ANSWER}',
    '{"values": ANSWER} rather than {"values": DRAFT}',
    '{"values": ANSWER}\nAs in your example: {"values": DRAFT}',
    'For example: {"values": ANSWER}',
    '{"values": ANSWER}\nThe range should be [0, 100].',
    '{"values": ANSWER}\nThe scale is <|begin_of_box|>[0, 100]<|end_of_box|>',
    '{"note": "it covers [0, 20) here", "values": ANSWER}',
    "Here are the values for all categories:\nANSWER",
    "Reading off the y-axis:\n```json\nANSWER\n```",
    "矩阵为ANSWER",
]

matrices = st.integers(1, 6).flatmap(
    lambda columns: st.lists(
        st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=columns, max_size=columns),
        min_size=1,
        max_size=4,
    )
)


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_the_answer_is_found(wrapping):
    assert parse_reply(fill(wrapping), (2, 3)) == ANSWER


@settings(quick, max_examples=40)
@given(matrices)
def test_a_matrix_survives_every_wrapping(matrix):
    draft = [[7 if cell != 7 else 8 for cell in row] for row in matrix]
    for wrapping in WRAPPINGS:
        assert parse_reply(fill(wrapping, matrix, draft), shape_of(matrix)) == matrix, wrapping


@quick
@given(matrices, st.data())
def test_a_reply_cut_anywhere_gives_the_whole_matrix_or_none(matrix, data):
    reply = json.dumps({"values": matrix})
    cut = reply[: data.draw(st.integers(0, len(reply)))]
    assert parse_reply(cut, shape_of(matrix)) == (matrix if cut.endswith(("]]", "}")) else None)


PIECES = [*"[]{},:\"'\\\n #.-1e", "values", "//", "/*", "*/", "null", "<think>", "</think>", "１", "10⁴", "٣"]


@quick
@given(st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=40).map("".join)))
def test_no_text_raises(text):
    matrix = parse_reply(text, (1, 2))
    assert matrix is None or fits(matrix, (1, 2))


@pytest.mark.parametrize(
    "reply",
    [
        "Either ANSWER or DRAFT.",
        '{"bars": {"values": ANSWER}, "errors": {"values": DRAFT}}',
        "Answer: DRAFT\nOr perhaps ANSWER",
        '{"x_values": ANSWER}',
        '{"values": DRAFT}\nOn second thoughts: {"values": null}',
        '{"values": DRAFT}\nFinal: {"values": [[null, null, null], [null, null, null]]}',
        '{"values": DRAFT}\nCorrected: {"values": [[12, 15.5, 9], [7, 8',
        '{"values": DRAFT}\nCorrected: {"values": [[',
        '{"values": DRAFT}\nCorrected: {"values": [[12, 15.5], [7, 8.25]]}',
        '{"values": [[12, ..., 9], [7, ..., 11]]}',
        '{"values": [ANSWER]}',
        '{"values": [[12, 15.5, 9], [7, 8.25, 11]',
        '{"values": [12, 15.5, 9, 7, 8.25, 11]}',
        '{"values": [[12, 7], [15.5, 8.25], [9, 11]]}',
        "The grid lines cross at ANSWER but I cannot see any bars.",
    ],
)
def test_nothing_is_guessed(reply):
    assert parse_reply(fill(reply), (2, 3)) is None


@pytest.mark.parametrize(
    ("reply", "row"),
    [
        ("The values are [4, 5, 6].", [4, 5, 6]),
        ("I read the bars:\n[4, 5, 6]\nThat is all.", [4, 5, 6]),
        ("Ticks:\n[0, 5, 10]\nBars:\n[4, 5, 6]", [4, 5, 6]),
        ("So <|begin_of_box|>[4, 5, 6]<|end_of_box|>.", [4, 5, 6]),
        ("The axis spans [0, 10]. Answer: [4, 5, 6]", [4, 5, 6]),
        ("[[4 5.5 600]]", [4, 5.5, 600]),
        ("[[4,,6]]", [4, None, 6]),
        ("[[4, 1 200, 6]]", [4, None, 6]),
        ("[[4, 10-2, 6/2]]", [4, None, None]),
        ('[["a], [b", 5, 6]]', [None, 5, 6]),
        ("[[4, # or 5\n 5, 6]]", [4, 5, 6]),
        ('{"values": [[4, 5, 6]}', [4, 5, 6]),
        (json.dumps(json.dumps({"values": [["4", "5", "6"]]}, indent=1)), [4, 5, 6]),
        ("The tick values are [0, 5, 10].", None),
        ("The years are\n[2019, 2020, 2021]", None),
        ("As shown in [1, 2, 3], bars are hard to read.", None),
        ('{"x": [2019, 2020, 2021]}', None),
        ('{"x":\n[2019, 2020, 2021]\n}', None),
        ("plt.yticks([0, 5, 10])", None),
        ("[4, 5; 6, 7]", None),
        ("X-axis:\n[2019, 2020, 2021]", None),
        ("The values for the years:\n[4, 5, 6]", [4, 5, 6]),
        ('{"values": [4, 5, 5]}\nAnswer: [4, 5, 6]', [4, 5, 6]),
        ("[[4 (approx.), 0.05, 6]]", [4, 0.05, 6]),
        ("[[4 (or so, roughly), 5]]", None),
        ("[(4, 5, 6)]", None),
        ("[[1,050, 2]]", None),
    ],
)
def test_one_series(reply, row):
    assert parse_reply(reply, (1, 3)) == (row and [row])


@pytest.mark.parametrize(
    ("reply", "cut_off", "status"),
    [
        ("", True, Status.TRUNCATED),
        ("", False, Status.NO_ANSWER),
        ('Maybe {"values": DRAFT}. Wait, the', True, Status.TRUNCATED),
        ('Maybe {"values": DRAFT}. Wait, the', False, Status.OK),
        ('Hm.</think>I read {"values": ANSWER}. Note that', True, Status.OK),
        ('```json\n{"values": ANSWER}\n```\nNote that', True, Status.OK),
        ('{"values": [[12, 15', None, Status.TRUNCATED),
        ('{"values": [[12, 15', False, Status.NO_ANSWER),
        ("<think>The first bar", None, Status.TRUNCATED),
        ('{"values": [[1, 2]]}', None, Status.WRONG_SHAPE),
        ('{"values": [[1, 2, 3], [4]]}', None, Status.WRONG_SHAPE),
    ],
)
def test_status(reply, cut_off, status):
    assert read_prediction(fill(reply), (2, 3), cut_off=cut_off).status is status


def test_a_misfit_is_kept_for_the_diagnosis_and_never_scored():
    reading = read_prediction("[[1], [2]]", (1, 2))
    assert (reading.values, reading.misfit) == (None, [[1], [2]])


@pytest.mark.parametrize(
    "matrix",
    [[[1, 2]], [1, 2], ((1, 2),), np.array([[1, 2]]), [np.float32([1, 2])], {"values": [["1", "2"]]}],
)
def test_matrices_come_in_many_containers(matrix):
    assert read_prediction(matrix, (1, 2)).values == [[1, 2]]


@pytest.mark.parametrize(
    "unit", ["[", "[]", "[1", '["', "[#", "[/*", "{", '"values":', "<think>", "\\", " ", "9"]
)
def test_long_runs_give_no_answer(unit):
    """At this length a quadratic scan would not finish. benchmarks/parser.py shows the ratios."""
    assert parse_reply('{"values": [[' + unit * 30_000, (2, 3)) is None


@pytest.mark.parametrize("start", ["", "```", "{"])
def test_a_long_blank_before_the_answer_is_passed_over(start):
    assert parse_reply(start + " " * 100_000 + "So: [[1]]", (1, 1)) == [[1]]
