import json
from importlib.util import find_spec

import pytest

from _chartbench.errors import InputError
from tests.runners.models.hf.asking import ask, edit_weights, texts

pytestmark = pytest.mark.model

FP8 = {"quant_method": "fp8", "activation_scheme": "dynamic", "weight_block_size": [32, 32]}


def quantise(folder, config, scale_name):
    """Store one layer as FP8 numbers four times too large, with the scale that corrects them."""
    import torch

    def change(weights):
        name = next(name for name in weights if name.endswith("layers.0.self_attn.q_proj.weight"))
        weights[name] = (weights[name] * 4).to(torch.float8_e4m3fn)
        if scale_name:
            weights[name.removesuffix("weight") + scale_name] = torch.full((1, 1), 0.25)

    edit_weights(folder, change)
    own = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(own | ({"quantization_config": config} if config else {})))


@pytest.mark.parametrize(
    ("config", "scale_name", "message"),
    [
        ({"quant_method": "modelopt", "quant_algo": "FP8"}, "weight_scale", "quantised with modelopt.*vllm"),
        (None, "weight_scale", r"without 1 of its scales, such as \S+q_proj.weight_scale.*vllm"),
        (FP8, None, r"no scales for \S+q_proj.weight"),
    ],
)
def test_a_quantised_checkpoint_without_its_scales_is_refused(copied, config, scale_name, message):
    quantise(copied, config, scale_name)
    with pytest.raises(InputError, match=message):
        ask(copied, [])


def test_an_fp8_checkpoint_whose_scales_are_applied_answers(copied, mixed):
    quantise(copied, FP8, "weight_scale_inv")
    assert all(texts(copied, mixed))


@pytest.mark.parametrize(
    ("config", "package"),
    [
        ({"quant_method": "awq", "bits": 4}, "gptqmodel"),
        ({"quant_method": "bitsandbytes", "load_in_4bit": True}, "bitsandbytes"),
        ({"quant_method": "compressed-tensors"}, "compressed.tensors"),
    ],
)
def test_the_package_that_a_quantised_checkpoint_needs_is_named(copied, config, package):
    if find_spec(package.replace(".", "_")):
        pytest.skip("It is installed.")
    quantise(copied, config, "scales")
    with pytest.raises(InputError, match=f"pip install.*{package}.*Install the package"):
        ask(copied, [])


def test_missing_weights_are_not_replaced_by_random_ones(copied):
    edit_weights(copied, lambda weights: weights.pop("lm_head.weight"))
    with pytest.raises(InputError, match=r"lacks 1 of its weights, such as lm_head\.weight"):
        ask(copied, [])
