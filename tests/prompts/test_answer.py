import json

import pytest

from _chartbench.prompts.answer import answer_text, token_limit


def test_the_ideal_reply_writes_numbers_as_labels_do():
    assert answer_text([[12.0, -0.25], [None, 3e6]]) == '{"values": [[12, -0.25], [null, 3000000]]}'


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (1, 40), (12, 12)])
def test_the_token_limit_holds_a_fenced_matrix_at_a_token_a_character(rows, columns):
    reply = f"Here is the data:\n```json\n{json.dumps({'values': [[-1234567.891] * columns] * rows})}\n```"
    assert len(reply) <= token_limit((rows, columns))
