import asyncio
import json
import shutil
from dataclasses import replace

import pytest
from PIL import Image

from _chartbench.errors import InputError
from _chartbench.prompts.answer import matrix_schema, token_limit
from _chartbench.runners.contract import Failure, Finish, Request
from _chartbench.runners.models.hf.backend import local_model
from _chartbench.runners.options import Decoding, LocalOptions

pytestmark = pytest.mark.model

SMALL = LocalOptions(device="cpu", dtype="float32", max_pixels=128**2)


def ask(source, requests, *, constrained=False, max_tokens=None, **options):
    async def session():
        decoding = Decoding(max_tokens=max_tokens)
        model = local_model(str(source), replace(SMALL, **options), decoding, constrained=constrained)
        try:
            return await model.open(), await model.answer(requests)
        finally:
            await model.close()

    return asyncio.run(session())


def texts(source, requests, **options):
    return [reply.text for reply in ask(source, requests, **options)[1]]


@pytest.fixture(params=["qwen2_5_vl", "qwen3_vl"])
def either_qwen(request, tiny_model):
    return tiny_model(request.param)


@pytest.fixture
def qwen(tiny_model):
    return tiny_model("qwen2_5_vl")


@pytest.fixture
def copied(qwen, tmp_path):
    return shutil.copytree(qwen, tmp_path / "copy")


@pytest.fixture
def pictures(tmp_path):
    Image.linear_gradient("L").save(tmp_path / "linear.png")
    Image.radial_gradient("L").resize((300, 200)).save(tmp_path / "radial.png")
    return tmp_path / "linear.png", tmp_path / "radial.png"


@pytest.fixture
def mixed(pictures):
    first, second = pictures
    return [
        Request("one image", (first, "Read it."), 12),
        Request("a long prompt", (second, "Read it with care. " * 5), 20),
        Request("no image", ("What is 2 + 2?",), 7),
        Request("two images", ("A:", first, "B:", second, "Which?"), 12),
    ]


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


def test_the_users_token_limit_replaces_the_requests(qwen, mixed):
    assert {reply.usage.output_tokens for reply in ask(qwen, mixed, max_tokens=3)[1]} == {3}


def test_even_random_weights_give_the_right_shape_when_constrained(either_qwen, pictures):
    shapes = [(1, 1), (1, 4), (3, 2)]
    requests = [Request(str(s), (pictures[0], "?"), token_limit(s), matrix_schema(s)) for s in shapes]
    _, (*replies, free) = ask(either_qwen, [*requests, Request("free", ("?",), 9)], constrained=True)
    for (rows, columns), reply in zip(shapes, replies, strict=True):
        assert [len(row) for row in json.loads(reply.text)["values"]] == [columns] * rows
        assert reply.finish_reason is Finish.STOP
    assert [free.text] == texts(either_qwen, [Request("free", ("?",), 9)])


def test_a_thought_that_is_cut_off_is_no_answer(copied):
    template = copied / "chat_template.jinja"
    template.write_text(template.read_text().replace("assistant\n", "assistant\n<think>\n"))
    _, [reply] = ask(copied, [Request("q", ("?",), 4)], max_tokens=20)
    assert (reply.text, reply.finish_reason) == ("", Finish.LENGTH)
    assert reply.reasoning


def test_a_damaged_image_fails_its_own_request_only(qwen, mixed, tmp_path):
    (tmp_path / "bad.png").write_text("no image")
    _, (bad, *rest) = ask(qwen, [Request("bad", (tmp_path / "bad.png", "?"), 5), *mixed])
    assert isinstance(bad, Failure)
    assert "bad.png" in bad.message
    assert [reply.text for reply in rest] == texts(qwen, mixed)


def exhaust_memory_above(monkeypatch, most):
    import torch

    from _chartbench.runners.models.hf.chat import ChatReader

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


@pytest.fixture
def deplot(tmp_path):
    from tests.runners.tiny_models import save_tiny_deplot

    return save_tiny_deplot(tmp_path / "deplot")


def test_deplot_gives_a_table_for_exactly_one_image(deplot, mixed):
    _, (first, second, none, two) = ask(deplot, mixed, max_tokens=6)
    assert (first.is_table, second.is_table) == (True, True)
    assert 0 < first.usage.input_tokens <= 64  # patches of 16 pixels square, in a budget of 128 square
    assert ("has 0" in none.message, "has 2" in two.message) == (True, True)


def test_deplot_cannot_be_constrained(deplot):
    with pytest.raises(InputError, match=r"Drop \+constrained"):
        ask(deplot, [], constrained=True)


def test_missing_weights_are_not_replaced_by_random_ones(copied):
    from safetensors.torch import load_file, save_file

    weights = {name: tensor.clone() for name, tensor in load_file(copied / "model.safetensors").items()}
    del weights["lm_head.weight"]
    save_file(weights, copied / "model.safetensors")
    with pytest.raises(InputError, match=r"lacks 1 of its weights, such as lm_head\.weight"):
        ask(copied, [])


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
