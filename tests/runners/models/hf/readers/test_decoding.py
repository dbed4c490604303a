import json

import pytest

from _chartbench.prompts.answer import matrix_schema
from _chartbench.runners.contract import Request
from _chartbench.runners.models.hf.sampling import Sampling

pytestmark = pytest.mark.model


def stops(text, shape):
    """Whether a reply is taken for a loop at any point, at a token a character."""
    from _chartbench.runners.models.hf.readers.decoding import is_looping, most_repeats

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


def test_tokens_are_drawn_in_proportion_to_their_tempered_chances():
    import torch

    from _chartbench.runners.models.hf.readers.decoding import Sampler

    sampler = Sampler(Sampling(temperature=0.5), Request("q", ()))
    draws = [sampler.draw(torch.tensor([1.0, 2.0]).log()) for _ in range(2000)]

    assert sum(draws) / len(draws) == pytest.approx(4 / 5, abs=0.03)  # 1 : 2, squared


def test_penalties_apply_to_the_tokens_that_were_seen():
    import torch

    from _chartbench.runners.models.hf.readers.decoding import Sampler

    scores = torch.tensor([4.0, -1.0, 4.0, 4.0])
    sampling = Sampling(repetition_penalty=2.0, presence_penalty=0.5)
    Sampler(sampling, Request("q", ()), prompt=[0, 1]).penalize(scores, [2, 2])

    assert scores.tolist() == [2.0, -2.0, 1.5, 4.0]
