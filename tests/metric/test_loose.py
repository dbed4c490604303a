import pytest

from _chartbench.metric.parse import parse_reply, read_prediction


@pytest.mark.parametrize(
    ("reply", "cut_off", "row"),
    [
        ("19.7, -4, 1.5k.", None, [19.7, -4, 1500]),
        ("<think>5, 6, 7</think>\n20%, 30%, 50%\n", False, [20, 30, 50]),
        ("21000\n26000\n2.5", False, [21000, 26000, 2.5]),
        ("19.7, 19.6, 18", None, None),  # may be the start of 18.4
        ("19.7, 19.6, 18.", True, None),
        ("219,000, 200.", False, None),
        ("19.7, 19.6.", False, None),
        ("The ticks are 0, 5, 10.", False, None),
    ],
)
def test_a_reply_of_only_numbers_is_a_row_once_it_has_ended(reply, cut_off, row):
    assert read_prediction(reply, (1, 3), cut_off=cut_off).values == (row and [row])


@pytest.mark.parametrize(
    "reply",
    [
        "[1, 2], [3, 4].",
        "```json\n[1, 2]\n[3, 4]\n```",
        '["1", "2"],\n["3", "4"],',
        '[{"values": [1, 2]}, {"values": [3, 4]}]',
        '[\n  { "values": [1, 2] },\n  { "values": [3, 4] }\n]',
    ],
)
def test_rows_given_one_by_one_are_a_matrix(reply):
    assert parse_reply(reply, (2, 2)) == [[1, 2], [3, 4]]
    assert parse_reply(reply, (3, 2)) is None
    assert read_prediction(reply, (2, 2), cut_off=True).values is None


@pytest.mark.parametrize(
    "reply",
    [
        "South: [3, 4]\nNorth: [1, 2]",
        '[{"name": "South", "values": [3, 4]}, {"name": "North", "values": [1, 2]}]',
        '["North", "South"]\n[1, 2]',
        '{"values": [1, 2]}\n{"values": [1, 2]}',
        "[1, 2] or [3, 4]",
        "[1, 2], [3, 4], [5",
    ],
)
def test_rows_that_are_named_repeated_or_unfinished_are_not_gathered(reply):
    assert parse_reply(reply, (2, 2)) is None


def test_a_lone_row_said_twice_is_still_one_row():
    assert parse_reply("[1, 2]\n[1, 2]", (1, 2)) == [[1, 2]]
