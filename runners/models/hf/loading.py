"""Loads a checkpoint through the stock Auto classes, and refuses weights that are only partly there."""

import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import transformers
from huggingface_hub import try_to_load_from_cache
from safetensors import SafetensorError, safe_open
from transformers.quantizers import AutoHfQuantizer

from _chartbench.errors import InputError, option, require_extra
from _chartbench.runners.models.hf.checkpoint import Checkpoint, Weights
from _chartbench.runners.models.hf.hardware import is_out_of_memory

_SCALE = re.compile(r"(_proj_scale|weight_scale|scale_inv|scale_weight|\.scales|qzeros|absmax|SCB)")
_SERVE_IT = (
    "Serve it with a package that reads its format, such as vllm, and use openai:<model>; "
    "or choose the unquantised checkpoint."
)


def load_processor(weights: Weights) -> Any:
    with _explaining_errors(weights):
        processor = transformers.AutoProcessor.from_pretrained(
            weights.name, revision=weights.commit, trust_remote_code=False
        )
    if not hasattr(processor, "tokenizer"):
        raise InputError(f"{weights.name} has no processor for images and text. Save it beside the weights.")
    return processor


def check_architecture(checkpoint: Checkpoint) -> None:
    """Refuse an unsupported model type or quantisation before the weights are downloaded."""
    method = checkpoint.quantization
    # transformers only warns of an unknown method, and then takes the stored numbers for the weights.
    if method not in (None, "bitsandbytes") and not AutoHfQuantizer.supports_quant_method(
        {"quant_method": method}
    ):
        raise InputError(
            f"{checkpoint.base.name} is quantised with {method}, which transformers "
            f"{transformers.__version__} would load without its scales. {_SERVE_IT}"
        )
    known = transformers.models.auto.modeling_auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES
    if checkpoint.model_type not in known:
        raise InputError(
            f"{checkpoint.base.name} is of type {checkpoint.model_type!r}, which transformers "
            f"{transformers.__version__} does not know as a vision-language model. "
            "Choose another model, upgrade transformers, or serve it and use openai:<model>."
        )


def load_network(checkpoint: Checkpoint, device: str, dtype: str) -> Any:
    base = checkpoint.base
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    with _explaining_errors(base):
        network, loaded = transformers.AutoModelForImageTextToText.from_pretrained(
            base.name,
            revision=base.commit,
            dtype=dtype,
            device_map=device,
            trust_remote_code=False,
            output_loading_info=True,
        )
    if unused := sorted(filter(_SCALE.search, loaded["unexpected_keys"])):
        raise InputError(
            f"{base.name} is quantised, but was loaded without {len(unused)} of its scales, such as "
            f"{unused[0]}, so its weights are wrong. {_SERVE_IT}"
        )
    if checkpoint.quantization and (unscaled := _fp8_without_scales(base)):
        raise InputError(
            f"{base.name} is quantised, but has no scales for {unscaled[0]}. "
            "Download or save the model again."
        )
    if missing := sorted(loaded["missing_keys"]):  # transformers would fill them with random numbers
        raise InputError(
            f"{base.name} lacks {len(missing)} of its weights, such as {missing[0]}. "
            "Download or save the model again."
        )
    if checkpoint.adapter:
        _add_adapter(network, checkpoint.adapter)
    return network.eval()


def _fp8_without_scales(weights: Weights) -> list[str]:
    """Where transformers converts FP8 to a wider type, it does not report missing scales."""
    config = weights.commit and try_to_load_from_cache(weights.name, "config.json", revision=weights.commit)
    folder = Path(config).parent if isinstance(config, str) else Path(weights.name)
    dtypes: dict[str, str] = {}
    for path in folder.glob("*.safetensors"):
        with safe_open(path, "pt") as file:
            names = file.keys()
            dtypes |= {name: file.get_slice(name).get_dtype() for name in names}
    scaled = {name.rpartition(".")[0] for name in dtypes if "scale" in name}
    return [
        name
        for name, dtype in dtypes.items()
        if dtype.startswith("F8") and name.rpartition(".")[0] not in scaled
    ]


def _add_adapter(network: Any, adapter: Weights) -> None:
    """Load a LoRA adapter. PEFT changes the network in place."""
    require_extra("local", "peft", needed_for="A LoRA adapter")
    from peft import PeftModel

    with _explaining_errors(adapter), warnings.catch_warnings():
        # PEFT only warns if an adapter does not fit, and the base model would be scored instead.
        warnings.filterwarnings("error", message=".*missing adapter keys")
        PeftModel.from_pretrained(network, adapter.name, revision=adapter.commit)


@contextmanager
def _explaining_errors(weights: Weights) -> Iterator[None]:
    try:
        yield
    except (
        ImportError,
        MemoryError,
        OSError,
        RuntimeError,
        SafetensorError,
        UserWarning,
        ValueError,
    ) as error:
        cause = " ".join(str(error).split())[:300].rstrip(".")
        if is_out_of_memory(error):
            remedy = f"Choose a smaller model or {option('dtype')}, or another {option('device')}."
        elif isinstance(error, ImportError):  # as for most kinds of quantisation
            remedy = "Install the package that is named, and run the command again."
        elif weights.commit:
            remedy = "Check your connection and the free space, or name a folder that holds the weights."
        else:
            remedy = "Check that the folder holds all that save_pretrained wrote for the model and processor."
        raise InputError(f"{weights.name} cannot be loaded: {cause}. {remedy}") from None
