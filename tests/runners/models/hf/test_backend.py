import asyncio
import json
import shutil
from dataclasses import replace

import pytest

from _chartbench.errors import InputError
from _chartbench.prompts.answer import matrix_schema, token_limit
from _chartbench.runners.contract import Failure, Finish, Reply, Request
from _chartbench.runners.models.hf.backend import local_model
from _chartbench.runners.options import Decoding
from tests.runners.models.hf.asking import SMALL, ask, edit_weights, texts

pytestmark = pytest.mark.model


def test_the_image_changes_the_reply(either_qwen, pictures):
    first, second = texts(either_qwen, [Request(path.stem, (path, "Read it."), 16) for path in pictures])
    assert first != second


def test_a_batch_gives_what_single_requests_give(either_qwen, mixed):
    batched, single = (ask(either_qwen, mixed, batch_size=size)[1] for size in (4, 1))
    assert [(reply.text, reply.usage) for reply in batched] == [(reply.text, reply.usage) for reply in single]
    assert [reply.usage.output_tokens for reply in batched] == [12, 20, 7, 12]
    assert {reply.finish_reason for reply in batched} == {Finish.LENGTH}


def test_decoding_is_greedy_whatever_the_checkpoint_prefers(qwen):
    import torch
    from transformers import AutoModelForImageTextToText, AutoTokenizer

    network, tokenizer = (
        AutoModelForImageTextToText.from_pretrained(qwen),
        AutoTokenizer.from_pretrained(qwen),
    )
    tokens = tokenizer.encode("<|im_start|>user\n1, 1, 1<|im_end|>\n<|im_start|>assistant\n")
    for _ in range(30):
        tokens.append(int(network(torch.tensor([tokens])).logits[0, -1].argmax()))
    expected = tokenizer.decode(tokens[-30:], skip_special_tokens=True).strip()
    assert texts(qwen, [Request("q", ("1, 1, 1",), 30)]) == [expected]


def test_the_image_budget_sets_the_number_of_image_tokens(qwen, pictures):
    request = Request("q", (pictures[0], "?"), 1)
    small, large = (ask(qwen, [request], max_pixels=edge**2)[1][0] for edge in (56, 112))
    assert large.usage.input_tokens - small.usage.input_tokens == 4 * 4 - 2 * 2  # a token is 28 pixels square


def test_the_users_token_limit_replaces_that_of_the_request(qwen, mixed):
    assert {reply.usage.output_tokens for reply in ask(qwen, mixed, max_tokens=3)[1]} == {3}


def test_even_random_weights_give_the_right_shape_when_constrained(either_qwen, pictures):
    shapes = [(1, 1), (1, 4), (3, 2)]
    requests = [Request(str(s), (pictures[0], "?"), token_limit(s), matrix_schema(s)) for s in shapes]
    _, (*replies, free) = ask(either_qwen, [*requests, Request("free", ("?",), 9)], constrained=True)
    for (rows, columns), reply in zip(shapes, replies, strict=True):
        assert [len(row) for row in json.loads(reply.text)["values"]] == [columns] * rows
        assert reply.finish_reason is Finish.STOP
    assert [free.text] == texts(either_qwen, [Request("free", ("?",), 9)])


@pytest.mark.parametrize("constrained", [False, True])
def test_an_overflow_fails_the_affected_request_only_and_names_the_dtype(copied, pictures, constrained):
    from transformers import AutoTokenizer

    def overflow(weights):
        [name] = (name for name in weights if "embed_tokens" in name)
        weights[name][AutoTokenizer.from_pretrained(copied).encode("~")] = 1e6  # float16 ends at 65,504

    edit_weights(copied, overflow)
    requests = [Request(text, (pictures[0], text), 3, matrix_schema((1, 2))) for text in ("a", "~", "b c")]

    _, (first, failed, last) = ask(copied, requests, dtype="float16", constrained=constrained)

    assert failed == Failure(
        "The model's logits are not finite (NaN or infinity) in float16. "
        "Start a new run with dtype='bfloat16'."
    )
    assert (type(first), type(last)) == (Reply, Reply)
    assert all(texts(copied, requests, dtype="bfloat16", constrained=constrained))


def test_deplot_gives_no_table_from_logits_that_are_not_finite(deplot, mixed):
    edit_weights(deplot, lambda weights: weights["decoder.final_layer_norm.weight"].fill_(1e6))

    _, failures = ask(deplot, mixed[:2], dtype="float16")

    assert ["not finite" in failure.message for failure in failures] == [True, True]


def test_sampling_depends_on_the_repeat_and_not_on_the_batch(qwen, mixed):
    again = [replace(request, repeat=2) for request in mixed]

    together = texts(qwen, mixed + again, temperature=1.0, param={"repetition_penalty": 1.2})
    alone = texts(qwen, again[::-1], temperature=1.0, param={"repetition_penalty": 1.2}, batch_size=1)

    assert together[4:] == alone[::-1]
    assert all(first != second for first, second in zip(together[:4], together[4:], strict=True))


@pytest.mark.parametrize("param", [{"top_k": 1}, {"top_p": 1e-6}, {"min_p": 1}])
def test_a_filter_that_keeps_one_token_makes_sampling_greedy(qwen, mixed, param):
    assert texts(qwen, mixed, temperature=2.0, param=param) == texts(qwen, mixed)


def test_a_sampled_reply_keeps_to_its_grammar(qwen):
    requests = [Request("q", ("?",), token_limit((2, 2)), matrix_schema((2, 2)), repeat=n) for n in (1, 2, 3)]

    matrices = [
        json.loads(text)["values"] for text in texts(qwen, requests, temperature=1.0, constrained=True)
    ]

    assert [list(map(len, matrix)) for matrix in matrices] == [[2, 2]] * 3
    assert matrices[0] != matrices[1]


@pytest.mark.parametrize(
    "setting", [{"system_prompt": "Be exact."}, {"shots": 1}, {"thinking": False}, {"min_pixels": 9}]
)
def test_deplot_refuses_what_it_would_ignore(deplot, setting):
    with pytest.raises(InputError, match=f"`{next(iter(setting))}` would have no effect"):
        local_model(str(deplot), SMALL, Decoding(**setting))


def test_a_damaged_image_fails_its_own_request_only(qwen, mixed, tmp_path):
    (tmp_path / "bad.png").write_text("no image")
    _, (bad, *rest) = ask(qwen, [Request("bad", (tmp_path / "bad.png", "?"), 5), *mixed])
    assert isinstance(bad, Failure)
    assert "bad.png" in bad.message
    assert [reply.text for reply in rest] == texts(qwen, mixed)


def exhaust_memory_above(monkeypatch, most):
    import torch

    from _chartbench.runners.models.hf.readers.chat import ChatReader

    sizes, read = [], ChatReader.read

    def greedy_for_memory(self, requests):
        sizes.append(len(requests))
        if len(requests) > most:
            torch.empty(2**60, dtype=torch.uint8)
        return read(self, requests)

    monkeypatch.setattr(ChatReader, "read", greedy_for_memory)
    return sizes


def test_running_out_of_memory_halves_the_batch_and_loses_nothing(qwen, mixed, monkeypatch):
    expected = texts(qwen, mixed * 2)
    sizes = exhaust_memory_above(monkeypatch, 3)
    assert texts(qwen, mixed * 2, batch_size=8) == expected
    assert sizes == [8, 4, 2, 2, 2, 2]


def test_a_request_too_large_for_memory_is_a_failure_with_a_remedy(qwen, mixed, monkeypatch):
    exhaust_memory_above(monkeypatch, 0)
    _, failures = ask(qwen, mixed)
    assert ["`max_pixels`" in failure.message for failure in failures] == [True] * 4


def test_cancelling_ends_the_generation(qwen, monkeypatch):
    from _chartbench.runners.models.hf.worker import Worker

    results, answer = [], Worker.answer
    monkeypatch.setattr(Worker, "answer", lambda *arguments: results.extend(answer(*arguments)))

    async def cancel():
        model = local_model(str(qwen), SMALL, Decoding(), constrained=True)
        await model.open()
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(model.answer([Request("q", ("?",), 5000, matrix_schema((20, 20)))]), 0.1)

    asyncio.run(cancel())
    assert results == [Failure("Interrupted.")]


@pytest.fixture
def adapter(qwen, tmp_path):
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForImageTextToText

    config = LoraConfig(r=4, lora_alpha=64, target_modules=["q_proj", "v_proj"], init_lora_weights=False)
    tuned = get_peft_model(AutoModelForImageTextToText.from_pretrained(qwen), config)
    tuned.save_pretrained(tmp_path / "adapter")
    shutil.copytree(qwen, tmp_path / "merged")
    tuned.merge_and_unload().save_pretrained(tmp_path / "merged")
    return tmp_path / "adapter"


def test_an_adapter_answers_like_its_merged_model_and_unlike_its_base(qwen, adapter, mixed):
    details, replies = ask(adapter, mixed)
    assert [reply.text for reply in replies] == texts(adapter.parent / "merged", mixed) != texts(qwen, mixed)
    assert (details["weights"], details["adapter"]) == (str(qwen), str(adapter))
    assert details["revision"] != ask(qwen, [])[0]["revision"]


def test_an_adapter_that_does_not_fit_is_not_scored_as_its_base(adapter):
    config = json.loads((adapter / "adapter_config.json").read_text())
    (adapter / "adapter_config.json").write_text(json.dumps(config | {"target_modules": ["k_proj"]}))
    with pytest.raises(InputError, match="missing adapter keys"):
        ask(adapter, [])


def test_deplot_gives_a_table_for_exactly_one_image(deplot, mixed):
    _, (first, second, none, two) = ask(deplot, mixed, max_tokens=6)
    assert (first.is_table, second.is_table) == (True, True)
    assert 0 < first.usage.input_tokens <= 64  # patches of 16 pixels square, in a budget of 128 square
    assert ("has 0" in none.message, "has 2" in two.message) == (True, True)


def test_deplot_cannot_be_constrained(deplot):
    with pytest.raises(InputError, match=r"Drop \+constrained"):
        ask(deplot, [], constrained=True)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", "half a download", "cannot be loaded"),
        ("config.json", '{"model_type": "gpt2"}', "vision-language model"),
        ("config.json", "{", "config.json"),
        ("tokenizer.json", "{", "cannot be loaded"),
        ("processor_config.json", None, "processor"),
        ("chat_template.jinja", None, "no chat template"),
    ],
)
def test_a_damaged_folder_is_bad_input(copied, file, content, message):
    (copied / file).unlink()
    if content:
        (copied / file).write_text(content)
    with pytest.raises(InputError, match=message):
        ask(copied, [])


@pytest.mark.parametrize("option", [{"device": "cuda:99"}, {"device": "gpu"}, {"dtype": "int3"}])
def test_an_impossible_setting_names_the_possible_ones(qwen, option):
    with pytest.raises(InputError, match=f"`{next(iter(option))}` one of"):
        ask(qwen, [], **option)


def test_a_missing_extra_names_the_install_command(monkeypatch):
    monkeypatch.setattr("_chartbench.errors.find_spec", lambda name: None if name == "torch" else name)
    with pytest.raises(InputError, match=r"needs torch\. .*\[local\]"):
        local_model("owner/name", SMALL, Decoding())
