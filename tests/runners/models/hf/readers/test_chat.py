"""Thinking and chat templates. A tiny model's logits are steered, since random weights do not think."""

import itertools
import json

import pytest

from _chartbench.errors import InputError
from _chartbench.prompts.answer import matrix_schema
from _chartbench.runners.contract import Example, Finish, Request
from _chartbench.runners.models.hf.backend import local_model
from _chartbench.runners.options import Decoding
from tests.runners.models.hf.asking import SMALL, ask, edit_template

pytestmark = pytest.mark.model

ANSWER = '{"values": [[1, 2]]}'
QUESTION = Request("q", ("?",), 30, matrix_schema((1, 2)))
THOUGHT = " ".join(map(str, range(40)))  # 109 tokens, and no loop
SWITCH = "assistant\n<think>\n{% if enable_thinking is false %}\n</think>\n\n{% endif %}"


@pytest.fixture
def steer(copied, monkeypatch):
    """Makes the model want to write a text. Returns the list that will hold its prompts."""
    from transformers import AutoTokenizer

    from _chartbench.runners.models.hf import loading

    load = loading.load_network

    def to_write(text):
        tokenizer, prompts = AutoTokenizer.from_pretrained(copied), []
        wanted = itertools.chain(tokenizer.encode(text), itertools.repeat(tokenizer.eos_token_id))

        def prefer(_, __, keywords, output):
            prompts.append(tokenizer.decode(keywords["input_ids"][0]))
            output.logits[:, -1, next(wanted)] += 1000

        def load_steered(*arguments):
            network = load(*arguments)
            network.register_forward_hook(prefer, with_kwargs=True)
            return network

        monkeypatch.setattr(loading, "load_network", load_steered)
        return prompts

    return to_write


@pytest.fixture(params=["the template", "the model", "the model, with special tokens"])
def opening(request, copied):
    """What the model writes before its thought, by who opens `<think>`."""
    from transformers import AutoProcessor

    if request.param == "the template":
        edit_template(copied, "assistant\n", "assistant\n<think>\n")
        return ""
    if request.param == "the model":
        return "<think>"
    processor = AutoProcessor.from_pretrained(copied)
    processor.tokenizer.add_tokens(["<think>", "</think>"], special_tokens=True)
    processor.save_pretrained(copied)
    return "\n<think>"


@pytest.mark.parametrize("constrained", [False, True])
def test_a_thought_has_room_beyond_the_answers_limit(copied, steer, opening, constrained):
    steer(f"{opening}{THOUGHT}</think>\n\n{ANSWER}")

    _, [reply] = ask(copied, [QUESTION], constrained=constrained)

    assert (reply.reasoning, reply.text, reply.finish_reason) == (THOUGHT, ANSWER, Finish.STOP)


def test_the_grammar_starts_after_the_thought(copied, steer, opening):
    steer(f"{opening}{THOUGHT}</think>\n\nI would rather not say.")

    _, [reply] = ask(copied, [QUESTION], constrained=True)

    assert reply.reasoning == THOUGHT
    assert len(json.loads(reply.text)["values"][0]) == 2


def test_a_false_start_of_a_thought_is_no_part_of_a_constrained_answer(copied, steer):
    steer("<th" + ANSWER)
    assert ask(copied, [QUESTION], constrained=True)[1][0].text == ANSWER


def test_a_model_that_does_not_think_gets_no_more_room(copied, steer):
    steer(THOUGHT)

    _, [reply] = ask(copied, [QUESTION])

    assert (reply.text, reply.finish_reason) == (THOUGHT[:30].strip(), Finish.LENGTH)


def test_a_thought_that_is_cut_off_is_no_answer(copied, steer, opening):
    steer(f"{opening}{ANSWER} {THOUGHT}")

    _, [reply] = ask(copied, [QUESTION], max_tokens=40)

    assert (reply.text, reply.finish_reason, reply.usage.output_tokens) == ("", Finish.LENGTH, 40)
    assert reply.reasoning.startswith(ANSWER)


def test_a_thought_that_loops_is_cut_off_early(copied, steer):
    paragraph = "Wait, let me look at the second bar again, since it might be a little higher. "
    steer("<think>" + paragraph * 100)

    _, [reply] = ask(copied, [Request("no schema", ("?",), 30)])

    assert (reply.text, reply.finish_reason, reply.provider_finish_reason) == (
        "",
        Finish.LENGTH,
        "repetition",
    )
    assert 8 <= reply.reasoning.count("Wait") <= 10
    assert "temperature=0.6" in reply.warning


@pytest.mark.parametrize(("thinking", "end"), [(True, "<think>\n"), (False, "</think>\n\n")])
def test_thinking_is_switched_in_the_template(copied, steer, thinking, end):
    edit_template(copied, "assistant\n", SWITCH.replace("\n</think>\n\n", "{{ '\\n</think>\\n\\n' }}"))
    prompts = steer(THOUGHT)

    _, [reply] = ask(copied, [QUESTION], thinking=thinking)

    assert prompts[0].endswith(end)
    assert reply.usage.output_tokens == (len(THOUGHT) if thinking else 30)


def test_the_system_prompt_and_the_examples_are_turns_before_the_question(copied, steer, pictures):
    edit_template(copied, "assistant\n", "assistant {{ reasoning_effort }}\n")
    prompts = steer("")
    request = Request("q", ("Second?",), 5, examples=(Example((pictures[0], "First?"), "[[7]]"),))

    ask(copied, [request], system_prompt="Be exact.", reasoning_effort="low", max_pixels=28**2)

    assert prompts[0].split("<|im_start|>")[1:] == [
        "system\nBe exact.<|im_end|>\n",
        "user\n<|vision_start|><|image_pad|><|vision_end|>First?<|im_end|>\n",
        "assistant\n[[7]]<|im_end|>\n",
        "user\nSecond?<|im_end|>\n",
        "assistant low\n",
    ]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"thinking": True}, "no switch for thinking. Leave out thinking=True"),
        ({"thinking": False}, "no switch for thinking. Leave out thinking=False"),
        ({"reasoning_effort": "high"}, "no reasoning effort"),
        ({"system_prompt": "Be exact."}, "takes no system prompt"),
    ],
)
def test_a_setting_that_the_template_drops_is_refused_before_the_model_is_opened(copied, setting, message):
    edit_template(copied, "in messages", "in messages if message.role != 'system'")
    with pytest.raises(InputError, match=message):
        local_model(str(copied), SMALL, Decoding(**setting))
