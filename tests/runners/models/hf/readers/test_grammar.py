import pytest

from _chartbench.prompts.answer import matrix_schema, token_limit

pytestmark = pytest.mark.model

LONGEST_NUMBER = "-999999999999999.999999"


def allows(text, shape=(2, 2)):
    from llguidance import LLMatcher, LLTokenizer

    from _chartbench.runners.models.hf.readers.grammar import grammar_of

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


@pytest.fixture(scope="module")
def next_token():
    """What a constrained model writes after `text` in a 1 x 2 matrix, given its choices, best first."""
    import torch
    from transformers import AutoTokenizer

    from _chartbench.runners.models.hf.readers.grammar import Grammars

    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolVLM-500M-Instruct")
    grammars = Grammars(tokenizer, [tokenizer.eos_token_id])

    def best(scores):
        return int(scores.argmax())

    def choose(text, choices):
        matcher, scores = grammars.matcher(matrix_schema((1, 2))), torch.zeros(len(tokenizer))
        for token in tokenizer.encode('{"values": ' + text, add_special_tokens=False):
            assert matcher.enforce(token, scores, best) == token
        for rank, choice in enumerate(reversed(choices), start=1):
            scores[tokenizer.convert_tokens_to_ids(choice)] = rank
        return tokenizer.decode(matcher.enforce(best(scores), scores, best))

    return choose


@pytest.mark.parametrize(
    ("text", "choices", "written"),
    [
        ("[", ["4", "[-", "["], "["),
        ("[[8.2", ["k", "8", ","], ","),
        ("[[8", ["]", ".", ","], ","),
        ("[[8, 2", [",", "5", "]"], "]"),
    ],
)
def test_overruling_the_model_adds_no_sign_and_no_digit(next_token, text, choices, written):
    assert next_token(text, choices) == written


@pytest.mark.parametrize(
    ("text", "choices", "written"),
    [("[", ["[-", "["], "[-"), ("[[8, 2", ["5", "]"], "5"), ("[[", ['"', "7", "3"], "7")],
)
def test_a_sign_or_digit_is_written_where_it_is_wanted_or_needed(next_token, text, choices, written):
    assert next_token(text, choices) == written
