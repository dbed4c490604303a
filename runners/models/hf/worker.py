"""One loaded model on one device. It answers batches, and makes them smaller when memory runs out."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from threading import Event
from time import perf_counter
from typing import Any, Protocol

import torch

from _chartbench.errors import InputError, option
from _chartbench.progress import notify
from _chartbench.runners.contract import Failure, Reply, Request
from _chartbench.runners.models.hf import deplot, hardware, loading
from _chartbench.runners.models.hf.chat import ChatReader
from _chartbench.runners.models.hf.checkpoint import Checkpoint
from _chartbench.runners.options import Decoding, LocalOptions

_DEFAULT_BATCH_SIZE = 8


class Reader(Protocol):
    """A family of models: how a request becomes its input, and its output a reply."""

    max_pixels: int

    def read(self, requests: Sequence[Request]) -> list[Reply]: ...


class _Interrupted(BaseException):
    """Aborts a forward pass after an interruption."""


class Worker:
    def __init__(
        self, checkpoint: Checkpoint, options: LocalOptions, decoding: Decoding, *, constrained: bool
    ) -> None:
        device = hardware.choose_device(options.device)
        dtype = hardware.choose_dtype(options.dtype, device)
        if checkpoint.model_type == deplot.MODEL_TYPE and dtype == "float16" and not options.dtype:
            dtype = "float32"  # its activations overflow float16
        network, self._reader = _load(checkpoint, options, decoding, device, dtype, constrained=constrained)
        self._name = (checkpoint.adapter or checkpoint.base).name
        self._interruption = _interruptible(network)
        self.batch_size = options.batch_size or _DEFAULT_BATCH_SIZE
        self.details: dict[str, object] = {
            "weights": checkpoint.base.name,
            "adapter": checkpoint.adapter and checkpoint.adapter.name,
            "revision": checkpoint.revision,
            "device": device,
            "dtype": dtype,
            "batch_size": self.batch_size,
            "max_pixels": self._reader.max_pixels,
            "decoding": "greedy, constrained" if constrained else "greedy",
            "versions": {name: version(name) for name in ("torch", "transformers")},
        }

    def answer(self, requests: Sequence[Request]) -> list[Reply | Failure]:
        results: list[Reply | Failure] = []
        try:
            while len(results) < len(requests):
                results += self._attempt(requests[len(results) :][: self.batch_size])
        except _Interrupted:
            results += [Failure("Interrupted.")] * (len(requests) - len(results))
        return results

    def interrupt(self) -> None:
        """Stop at the next layer, and answer nothing more. Called from another thread."""
        self._interruption.set()

    def _attempt(self, batch: Sequence[Request]) -> Sequence[Reply | Failure]:
        """A result for each request, or none at all if the batch has just been made smaller."""
        started = perf_counter()
        try:
            replies = self._reader.read(batch)
        except (IndexError, MemoryError, OSError, RuntimeError, ValueError) as error:
            # Keep only the message: the exception holds references to the batch's tensors.
            message, out_of_memory = str(error), hardware.is_out_of_memory(error)
        else:
            seconds = (perf_counter() - started) / len(batch)
            return [replace(reply, latency_seconds=seconds, served_model=self._name) for reply in replies]
        if out_of_memory:
            return self._halve(batch)
        if len(batch) == 1:
            return [Failure(message)]
        return [result for request in batch for result in self._attempt([request])]  # find the bad one

    def _halve(self, batch: Sequence[Request]) -> list[Failure]:
        hardware.release_memory()
        if len(batch) == 1:
            remedy = f"Lower {option('max_pixels')}, or use a smaller {option('dtype')}."
            return [Failure(f"Out of memory on a single request. {remedy}")]
        self.batch_size = len(batch) // 2
        notify(f"{self._name}: out of memory, so the batch size is now {self.batch_size}.")
        return []


def _load(
    checkpoint: Checkpoint,
    options: LocalOptions,
    decoding: Decoding,
    device: str,
    dtype: str,
    *,
    constrained: bool,
) -> tuple[Any, Reader]:
    loading.check_architecture(checkpoint)
    processor = loading.load_processor(checkpoint.base)
    name, pixels, tokens = checkpoint.base.name, options.max_pixels, decoding.max_tokens
    if checkpoint.model_type == deplot.MODEL_TYPE:
        if constrained:
            raise InputError(
                f"{name} writes tables and no JSON, so it cannot be constrained. Drop +constrained."
            )
        network = loading.load_network(checkpoint, device, dtype)
        return network, deplot.DePlotReader(network, processor, max_pixels=pixels, max_tokens=tokens)
    if not processor.chat_template:
        raise InputError(f"{name} has no chat template. Use the model's instruction-tuned checkpoint.")
    network = loading.load_network(checkpoint, device, dtype)
    return network, ChatReader(
        network, processor, max_pixels=pixels, max_tokens=tokens, constrained=constrained
    )


def _interruptible(network: Any) -> Event:
    """An event that aborts the forward pass, which can take minutes in a thread that Ctrl-C misses."""
    interruption = Event()

    def check(*_: object) -> None:
        if interruption.is_set():
            raise _Interrupted

    for stack in network.modules():
        if isinstance(stack, torch.nn.ModuleList):
            for layer in stack:
                layer.register_forward_pre_hook(check)
    return interruption
