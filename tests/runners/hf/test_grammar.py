import pytest

from _chartbench.prompts.answer import matrix_schema, token_limit

pytestmark = pytest.mark.model

LONGEST_NUMBER = "-999999999999999.999999"


def allows(text, shape=(2, 2)):
    from llguidance import LLMatcher, LLTokenizer

    from _chartbench.runners.models.hf.grammar import grammar_of

    matcher = LLMatcher(LLTokenizer("byte"), grammar_of(matrix_schema(shape)), log_level=0)
    return matcher.consume_tokens(list(text.encode()))


@pytest.mark.parametrize(
    "text", ['{"values": [[1, 2.50], [-0.001, 12345678901.5]]}', ' {"values":[[0,0.0],[7.000125,10]]}']
)
def test_the_grammar_allows_any_value_a_chart_can_show(text):
    assert allows(text)


@pytest.mark.parametrize(
    "start", ["[[1]", "[[1, 2, ", "[[1, 2]]", "[[1, 2], [3, 4], ", '[["', "[[n", "[[1,  ", "[\n", "[[1e"]
)
def test_the_grammar_allows_no_other_shape_and_no_free_white_space(start):
    assert not allows('{"values": ' + start)


@pytest.mark.parametrize("digits", ["1" * 17, "1." + "0" * 7, "0." + "3" * 7, "00"])
def test_a_number_cannot_go_on_for_ever(digits):
    assert not allows('{"values": [[' + digits)


def test_the_longest_matrix_fits_in_twice_the_token_limit():
    row = f"[{', '.join([LONGEST_NUMBER] * 12)}]"
    longest = f' {{"values": [{", ".join([row] * 12)}]}}'
    assert allows(longest, (12, 12))
    assert len(longest) < 2 * token_limit((12, 12))


@pytest.mark.parametrize(("wanted", "written"), [("4", "["), ("[-", "[-")])
def test_a_forced_bracket_brings_no_minus_sign_and_a_wanted_one_does(wanted, written):
    import torch
    from transformers import AutoTokenizer

    from _chartbench.runners.models.hf.grammar import Grammars

    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolVLM-500M-Instruct")
    mask = Grammars(tokenizer, [tokenizer.eos_token_id]).mask([matrix_schema((1, 2))])
    for token in [0, *tokenizer.encode('{"values": [', add_special_tokens=False)]:
        scores = torch.zeros(1, len(tokenizer))
        for rank, text in enumerate(["[", "[-", wanted], start=1):
            scores[0, tokenizer.convert_tokens_to_ids(text)] = rank
        chosen = mask(torch.tensor([[token]]), scores).argmax()
    assert tokenizer.decode(chosen) == written
