import json

import pytest

from _chartbench.prompts.answer import matrix_schema

pytestmark = pytest.mark.model


def stops(text, shape):
    """Whether a reply is taken for a loop at any point, at a token a character."""
    from _chartbench.runners.models.hf.decoding import is_looping, most_repeats

    tokens, repeats = list(text.encode()), most_repeats(matrix_schema(shape))
    return any(is_looping(tokens[:length], repeats) for length in range(len(tokens) + 1))


@pytest.mark.parametrize("indent", [None, 4])
@pytest.mark.parametrize("cell", [0, 1_000_000_000_000, 33.333333333333336])
@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (20, 1), (5, 5)])
def test_a_right_answer_is_no_loop_even_if_all_its_cells_are_equal(shape, cell, indent):
    assert not stops(json.dumps({"values": [[cell] * shape[1]] * shape[0]}, indent=indent), shape)


@pytest.mark.parametrize("endless", ["12.5, " * 9, "[1, 2, 3], " * 6, "1" + "0" * 50, " " * 50])
def test_a_reply_that_repeats_itself_beyond_any_answer_is_a_loop(endless):
    assert stops('{"values": [[' + endless, (2, 3))
