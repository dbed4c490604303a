"""A transformers model that the user has loaded, perhaps to train it. It is left as it was found."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from functools import partial
from importlib.metadata import version
from typing import Any

import msgspec
import torch
import transformers

from _chartbench.errors import InputError
from _chartbench.runners.contract import Failure, ModelSpec, Reply, Request
from _chartbench.runners.event_loop import in_calling_thread
from _chartbench.runners.models.hf.backend import check_pixel_limits, template_settings
from _chartbench.runners.models.hf.sampling import sampling_of
from _chartbench.runners.models.hf.worker import Batcher, check_processor, make_reader
from _chartbench.runners.models.registry import ModelChoice
from _chartbench.runners.options import RunOptions

_WRAPPED_ATTRIBUTES = ("module", "_orig_mod")  # of (Distributed)DataParallel, and of torch.compile


def model_spec(choice: ModelChoice, options: RunOptions) -> ModelSpec:
    name, decoding = choice.name, options.decoding
    model, processor = options.sources[name]
    network = _unwrapped(name, model)
    if not (hasattr(processor, "tokenizer") and hasattr(processor, "image_processor")):
        raise InputError(
            f"The processor of {name} is of type {type(processor).__name__}, which does not take both images "
            "and text. Give (model, processor), with the processor from AutoProcessor.from_pretrained."
        )
    check_pixel_limits(decoding, options.local)
    check_processor(name, network.config.model_type, processor, decoding, constrained=False)
    settings = {"max_pixels": options.local.max_pixels} | template_settings(decoding)
    return ModelSpec(
        name=name,
        create=lambda: LiveModel(name, network, processor, options),
        settings=settings | msgspec.to_builtins(sampling_of(decoding)),
        max_tokens=decoding.max_tokens,
    )


class LiveModel:
    """Decodes as an `hf:` model does, but in the caller's thread, and on the device where the weights are."""

    concurrency = 1
    _batcher: Batcher

    def __init__(self, name: str, network: Any, processor: Any, options: RunOptions) -> None:
        self._name = name
        self._network = network
        self._processor = processor
        self._options = options
        self._borrowed = ExitStack()

    @property
    def batch_size(self) -> int:
        return self._batcher.batch_size

    async def open(self) -> Mapping[str, object]:
        network, local, decoding = self._network, self._options.local, self._options.decoding
        dtype = str(network.dtype).removeprefix("torch.")
        with ExitStack() as stack:
            stack.enter_context(_borrowed(network))
            processor = deepcopy(self._processor)  # a reader sets its image size and padding
            reader = make_reader(self._name, network, processor, local, decoding, constrained=False)
            self._batcher = Batcher(self._name, reader, dtype, local.batch_size)
            self._borrowed = stack.pop_all()
        return {
            "weights": network.name_or_path or None,
            "device": str(network.device),
            "dtype": dtype,
            "batch_size": self.batch_size,
            "max_pixels": reader.max_pixels,
            "decoding": "sampling" if sampling_of(decoding).temperature else "greedy",
            "versions": {name: version(name) for name in ("torch", "transformers")},
        }

    async def answer(self, requests: Sequence[Request]) -> Sequence[Reply | Failure]:
        return await in_calling_thread(partial(self._batcher.answer, requests))

    async def close(self) -> None:
        self._borrowed.close()


def _unwrapped(name: str, model: Any) -> Any:
    """The transformers model inside any wrappers. PEFT has put an adapter's layers into it."""
    while not isinstance(model, transformers.PreTrainedModel):
        if inner := next((key for key in _WRAPPED_ATTRIBUTES if key in model._modules), None):
            model = model.get_submodule(inner)
        elif hasattr(model, "get_base_model") and not model.active_peft_config.is_prompt_learning:
            model = model.get_base_model()
        else:
            break
    if not (isinstance(model, transformers.PreTrainedModel) and model.can_generate()):
        raise InputError(
            f"{name} is of type {type(model).__name__}, and not a transformers model that generates text. "
            "Load it with AutoModelForImageTextToText, or call it from a function ask(image, prompt)."
        )
    return model


@contextmanager
def _borrowed(network: Any) -> Iterator[None]:
    """The network in eval mode. Afterwards every attribute and torch's random state are restored.

    Generating leaves more behind than the mode: Qwen keeps position offsets that its next training step
    would use, and a tensor that was cached in inference mode cannot be trained through.
    """
    modules = list(network.modules())
    modes = [module.training for module in modules]
    configs = [config for module in modules if hasattr(config := vars(module).get("config"), "__dict__")]
    namespaces: list[Any] = [*map(vars, [*modules, *configs]), *(module._buffers for module in modules)]
    copies = [dict(namespace) for namespace in namespaces]
    gpus = {each.device.index for each in network.parameters() if each.device.type == "cuda"}
    with torch.random.fork_rng(sorted(gpus), device_type="cuda"):
        try:
            network.eval()
            yield
        finally:
            for module, mode in zip(modules, modes, strict=True):  # parents first
                if module.training != mode:
                    module.train(mode)  # some adapters unmerge their weights here
            for namespace, copy in zip(namespaces, copies, strict=True):
                namespace.clear()
                namespace.update(copy)
