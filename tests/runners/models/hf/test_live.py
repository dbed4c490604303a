import random
from copy import deepcopy

import numpy as np
import peft
import pytest
import torch
import transformers as hf

import chartbench_e
from chartbench_e import InputError
from tests.manual.pages import example
from tests.runners.tiny_models import save_tiny_deplot

pytestmark = pytest.mark.model


def load(folder):
    return hf.AutoModelForImageTextToText.from_pretrained(folder), hf.AutoProcessor.from_pretrained(folder)


@pytest.fixture
def pair(tiny_model):
    return load(tiny_model("qwen2_5_vl"))


def texts(bench, name):
    return [line["response"] for line in bench.response_log(model=name)]


def state_of(model, processor):
    return {
        "modes": [module.training for module in model.modules()],
        "attributes": [{key: id(value) for key, value in vars(each).items()} for each in model.modules()],
        "hooks": [len(module._forward_pre_hooks) for module in model.modules()],
        "attention": [
            each.config._attn_implementation for each in model.modules() if hasattr(each, "config")
        ],
        "generation": model.generation_config.to_dict(),
        "tokenizer": (processor.tokenizer.padding_side, processor.tokenizer.pad_token),
        "images": deepcopy(processor.image_processor.to_dict()),
        "random": (random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()),
    }


@pytest.mark.parametrize("flags", [{}, {"temperature": 1.0, "system_prompt": "Be exact."}], ids=str)
def test_a_loaded_model_replies_as_its_folder_does(bench, pair, flags):
    folder = f"hf:{pair[0].name_or_path}"

    bench.call({"live": pair, "saved": folder}, max_tokens=8, dtype="float32", **flags)

    assert texts(bench, "live") == texts(bench, "saved")
    assert all(texts(bench, "live"))


def test_a_wrapped_adapter_replies_as_its_folder_does(bench, pair):
    config = peft.LoraConfig(target_modules=["q_proj", "v_proj"], init_lora_weights=False, lora_dropout=0.5)
    bench.call({"base": pair}, max_tokens=8)
    adapted = peft.get_peft_model(pair[0], config).train()
    adapted.save_pretrained(bench.root / "adapter")

    models = {"live": (torch.nn.DataParallel(adapted), pair[1]), "saved": f"hf:{bench.root / 'adapter'}"}
    bench.call(models, max_tokens=8, dtype="float32")

    assert texts(bench, "live") == texts(bench, "saved") != texts(bench, "base")


@pytest.mark.parametrize("family", ["qwen", "deplot"])
@pytest.mark.parametrize("error", [None, KeyboardInterrupt, ZeroDivisionError])
def test_a_loaded_model_is_left_as_it_was_found(bench, pair, family, error):
    model, processor = pair if family == "qwen" else load(save_tiny_deplot(bench.root / "deplot"))
    next(model.train().children()).eval()
    processor.tokenizer.padding_side = "right"
    modes = []

    def watch(*_):
        modes.append(any(module.training for module in model.modules()))
        torch.rand(1)
        if error and len(modes) == 3:
            raise error

    model.register_forward_hook(watch)
    before = state_of(model, processor)

    if error:
        with pytest.raises(error):
            bench.call((model, processor), max_tokens=4, max_pixels=4096)
    else:
        bench.call((model, processor), max_tokens=4, max_pixels=4096, temperature=1.0)

    assert state_of(model, processor) == before
    assert set(modes) == {False}


def test_the_callers_autocast_reaches_a_function_and_a_loaded_model(bench, pair):
    seen = set()

    def note(*_):
        seen.add((len(_), torch.is_autocast_enabled("cpu"), torch.is_grad_enabled()))

    pair[0].register_forward_hook(note)
    with torch.autocast("cpu"), torch.no_grad():
        bench.call([pair, lambda *asked: note(*asked) or ""], max_samples=1, batch_size=1)

    assert seen == {(2, True, False), (3, True, False)}


@pytest.mark.parametrize(
    ("models", "flags", "message"),
    [
        (lambda model, processor: model, {}, r"is not a model.*\(model, processor\)"),
        (lambda model, processor: (processor, model), {}, r"is not a model.*\(model, processor\)"),
        (lambda model, processor: (model, processor.tokenizer), {}, "does not take both images and text"),
        (lambda model, processor: (model.model, processor), {}, "not a transformers model that generates"),
        (lambda *pair: pair, {"dtype": "float16"}, "`dtype` applies to hf:"),
        (lambda *pair: pair, {"thinking": True}, "no switch for thinking"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(bench, pair, models, flags, message):
    with pytest.raises(InputError, match=message):
        bench.call(models(*pair), **flags)

    assert not bench.folder.exists()


def test_the_manuals_callback_scores_each_step_and_does_not_change_the_training(bench, tiny_model):
    manual = {"chartbench_e": chartbench_e}
    callback = example("docs/training-and-ci.md", "class ChartBenchCallback")
    exec(callback.replace('run_id="charts"', 'run_id="trial", max_tokens=4'), manual)

    def trained_weights(*, scored):
        model, processor = load(tiny_model("qwen2_5_vl"))
        content = [{"type": "image", "image": str(bench.image(bench.rows[0]))}, {"type": "text", "text": "1"}]
        batch = processor.apply_chat_template(
            [{"role": "user", "content": content}], tokenize=True, return_dict=True, return_tensors="pt"
        )
        for layer in model.model.language_model.layers:
            layer.self_attn.attention_dropout = 0.5
        arguments = hf.TrainingArguments(
            bench.folder.parent,
            max_steps=3,
            save_steps=1,
            learning_rate=0.05,
            use_cpu=True,
            gradient_checkpointing=True,
            report_to=[],
        )
        hf.Trainer(
            model,
            arguments,
            data_collator=lambda _: {**batch, "labels": batch["input_ids"]},
            train_dataset=[{"input_ids": 0}],
            callbacks=[manual["ChartBenchCallback"](processor, bench.index)] * scored,
        ).train()
        return torch.cat([weights.flatten() for weights in model.parameters()])

    assert torch.equal(trained_weights(scored=True), trained_weights(scored=False))
    summary = bench.json("run_summary.json")["models"]
    assert [(model["model"], model["complete"]) for model in summary] == [
        (f"step-{n}", True) for n in (1, 2, 3)
    ]
    assert texts(bench, "step-1") != texts(bench, "step-3")
