"""One loaded model on one device. It answers batches, and makes them smaller when memory runs out."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from threading import Event
from time import perf_counter
from typing import Any, Protocol

import torch

from _chartbench.errors import option
from _chartbench.progress import notify
from _chartbench.runners.contract import Failure, Reply, Request
from _chartbench.runners.models.hf import hardware, loading
from _chartbench.runners.models.hf.checkpoint import Checkpoint
from _chartbench.runners.models.hf.readers import deplot
from _chartbench.runners.models.hf.readers.chat import ChatReader
from _chartbench.runners.models.hf.readers.images import check_min_pixels
from _chartbench.runners.models.hf.readers.template import ChatTemplate
from _chartbench.runners.models.hf.sampling import sampling_of
from _chartbench.runners.options import Decoding, LocalOptions

_DEFAULT_BATCH_SIZE = 8


class Reader(Protocol):
    """A family of models: how a request becomes its input, and its output a reply."""

    max_pixels: int

    def read(self, requests: Sequence[Request]) -> list[Reply | None]:
        """A reply for each request, or None where its logits were not finite."""


class _Interrupted(BaseException):
    """Aborts a forward pass after an interruption."""


class Batcher:
    """Answers requests with a reader. An error fails only the request that causes it."""

    def __init__(self, name: str, reader: Reader, dtype: str, batch_size: int | None) -> None:
        self._name = name
        self._reader = reader
        self._dtype = dtype
        self.batch_size = batch_size or _DEFAULT_BATCH_SIZE

    def answer(self, requests: Sequence[Request]) -> list[Reply | Failure]:
        results: list[Reply | Failure] = []
        try:
            while len(results) < len(requests):
                results += self._attempt(requests[len(results) :][: self.batch_size])
        except _Interrupted:
            results += [Failure("Interrupted.")] * (len(requests) - len(results))
        return results

    def _attempt(self, batch: Sequence[Request]) -> Sequence[Reply | Failure]:
        """A result for each request, or none at all if the batch has just been made smaller."""
        started = perf_counter()
        try:
            replies = self._reader.read(batch)
        except ImportError as error:  # FP8 asks for its kernels only now
            failure = Failure(f"{str(error).strip()} Install the package that is named.", fatal=True)
            return [failure] * len(batch)
        except (IndexError, MemoryError, OSError, RuntimeError, ValueError) as error:
            # Keep only the message: the exception holds references to the batch's tensors.
            message, out_of_memory = str(error), hardware.is_out_of_memory(error)
        else:
            seconds = (perf_counter() - started) / len(batch)
            return [
                replace(reply, latency_seconds=seconds, served_model=self._name)
                if reply
                else self._after_overflow(request, alone=len(batch) == 1)
                for request, reply in zip(batch, replies, strict=True)
            ]
        if out_of_memory:
            return self._halve(batch)
        if len(batch) == 1:
            return [Failure(message)]
        return [result for request in batch for result in self._attempt([request])]  # find the bad one

    def _after_overflow(self, request: Request, *, alone: bool) -> Reply | Failure:
        if not alone:  # padding or another request's image may be the cause
            return self._attempt([request])[0]
        wider = "bfloat16" if self._dtype == "float16" else "float32"
        remedy = (
            f"No {option('dtype')} has more range, so check the weights."
            if self._dtype == "float32"
            else f"Start a new run with {option('dtype', wider)}."
        )
        return Failure(f"The model's logits are not finite (NaN or infinity) in {self._dtype}. {remedy}")

    def _halve(self, batch: Sequence[Request]) -> list[Failure]:
        hardware.release_memory()
        if len(batch) == 1:
            remedy = f"Lower {option('max_pixels')}, or use a smaller {option('dtype')}."
            return [Failure(f"Out of memory on a single request. {remedy}")]
        self.batch_size = len(batch) // 2
        notify(f"{self._name}: out of memory, so the batch size is now {self.batch_size}.")
        return []


class Worker(Batcher):
    """Loads a checkpoint, and can be interrupted from another thread."""

    def __init__(
        self, checkpoint: Checkpoint, options: LocalOptions, decoding: Decoding, *, constrained: bool
    ) -> None:
        device = hardware.choose_device(options.device)
        dtype = hardware.choose_dtype(options.dtype, device)
        if checkpoint.model_type == deplot.MODEL_TYPE and dtype == "float16" and not options.dtype:
            dtype = "float32"  # its activations overflow float16
        processor = checked_processor(checkpoint, decoding, constrained=constrained)
        network = loading.load_network(checkpoint, device, dtype)
        reader = make_reader(
            checkpoint.base.name, network, processor, options, decoding, constrained=constrained
        )
        super().__init__((checkpoint.adapter or checkpoint.base).name, reader, dtype, options.batch_size)
        self._interruption = _interruptible(network)
        strategy = "sampling" if sampling_of(decoding).temperature else "greedy"
        self.details: dict[str, object] = {
            "weights": checkpoint.base.name,
            "adapter": checkpoint.adapter and checkpoint.adapter.name,
            "revision": checkpoint.revision,
            "device": device,
            "dtype": dtype,
            "batch_size": self.batch_size,
            "max_pixels": self._reader.max_pixels,
            "decoding": f"{strategy}, constrained" if constrained else strategy,
            "versions": {name: version(name) for name in ("torch", "transformers")},
        }

    def interrupt(self) -> None:
        """Stop at the next layer, and answer nothing more. Called from another thread."""
        self._interruption.set()


def checked_processor(checkpoint: Checkpoint, decoding: Decoding, *, constrained: bool) -> Any:
    """The model's processor, if the model can honour the settings. No weights are loaded."""
    loading.check_architecture(checkpoint)
    processor = loading.load_processor(checkpoint.base)
    check_processor(checkpoint.base.name, checkpoint.model_type, processor, decoding, constrained=constrained)
    return processor


def check_processor(
    name: str, model_type: str, processor: Any, decoding: Decoding, *, constrained: bool
) -> None:
    if model_type == deplot.MODEL_TYPE:
        deplot.check_settings(name, decoding, constrained=constrained)
    else:
        ChatTemplate(name, processor, decoding)
        if decoding.min_pixels:
            check_min_pixels(name, processor.image_processor)


def make_reader(
    name: str, network: Any, processor: Any, options: LocalOptions, decoding: Decoding, *, constrained: bool
) -> Reader:
    """The reader for a network. It changes the settings of the network and the processor."""
    pixels = options.max_pixels
    if network.config.model_type == deplot.MODEL_TYPE:
        return deplot.DePlotReader(network, processor, decoding, max_pixels=pixels)
    return ChatReader(name, network, processor, decoding, max_pixels=pixels, constrained=constrained)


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
