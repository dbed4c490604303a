"""Loads a checkpoint through the stock Auto classes, and refuses weights that are only partly there."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import transformers
from safetensors import SafetensorError

from _chartbench.errors import InputError, option, require_extra
from _chartbench.runners.models.hf.checkpoint import Checkpoint, Weights
from _chartbench.runners.models.hf.hardware import is_out_of_memory


def load_processor(weights: Weights) -> Any:
    with _explaining_errors(weights):
        processor = transformers.AutoProcessor.from_pretrained(
            weights.name, revision=weights.commit, trust_remote_code=False
        )
    if not hasattr(processor, "tokenizer"):
        raise InputError(f"{weights.name} has no processor for images and text. Save it beside the weights.")
    return processor


def check_architecture(checkpoint: Checkpoint) -> None:
    """Refuse an unsupported model type before its weights are downloaded."""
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
    if missing := sorted(loaded["missing_keys"]):  # transformers would fill them with random numbers
        raise InputError(
            f"{base.name} lacks {len(missing)} of its weights, such as {missing[0]}. "
            "Download or save the model again."
        )
    if checkpoint.adapter:
        _add_adapter(network, checkpoint.adapter)
    return network.eval()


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
        elif weights.commit:
            remedy = "Check your connection and the free space, or name a folder that holds the weights."
        else:
            remedy = "Check that the folder holds all that save_pretrained wrote for the model and processor."
        raise InputError(f"{weights.name} cannot be loaded: {cause}. {remedy}") from None
