"""`hf:` models. Nothing here imports torch until a model is opened."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from _chartbench.engines import Engine
from _chartbench.errors import InputError, option, require_extra
from _chartbench.runners.contract import Failure, Model, ModelSpec, Reply, Request
from _chartbench.runners.models.hf.checkpoint import Checkpoint, check_source, find_checkpoint
from _chartbench.runners.models.hf.cluster import ClusterModel
from _chartbench.runners.models.hf.sampling import NEED_TEMPERATURE, SAMPLING_KEYS, sampling_of
from _chartbench.runners.models.registry import ModelChoice
from _chartbench.runners.options import Decoding, LocalOptions, RunOptions

if TYPE_CHECKING:
    from _chartbench.runners.models.hf.worker import Worker

_SETTINGS = ("dtype", "max_pixels", "revision")  # device and batch size only change the speed
_ALWAYS_HONOURED = ("max_tokens", "temperature", "param")


def model_spec(choice: ModelChoice, options: RunOptions) -> ModelSpec:
    entry, local = choice.entry, _local_options(choice, options.local)
    decoding = _decoding(choice, options.decoding)
    check_pixel_limits(decoding, local)
    return ModelSpec(
        name=choice.name,
        create=lambda: local_model(
            entry.id, local, decoding, constrained=choice.constrained, engine=options.engine
        ),
        settings={"provider": entry.provider, "id": entry.id}
        | {key: getattr(local, key) for key in _SETTINGS}
        | template_settings(decoding)
        | sampling_of(decoding).changed(),
        max_tokens=decoding.max_tokens,
    )


def check_pixel_limits(decoding: Decoding, local: LocalOptions) -> None:
    if decoding.min_pixels and local.max_pixels and decoding.min_pixels > local.max_pixels:
        raise InputError(f"{option('min_pixels')} is above {option('max_pixels')}. Change one of them.")


def template_settings(decoding: Decoding) -> dict[str, object]:
    """The given options that the chat template reads, as a run stores them."""
    chosen = {"thinking": decoding.thinking, "reasoning_effort": decoding.reasoning_effort}
    return {key: value for key, value in chosen.items() if value is not None}


def local_model(
    source: str,
    options: LocalOptions,
    decoding: Decoding,
    *,
    constrained: bool = False,
    engine: Engine = Engine.LOCAL,
) -> Model:
    """The model in a folder or on the Hub. Problems that show without a download are raised now."""
    check_source(source)
    if engine is Engine.RAY:  # only the workers need torch
        require_extra("ray", "ray", needed_for=option("engine", engine))
        return ClusterModel(source, options, decoding, constrained=constrained)
    libraries = ("torch", "torchvision", "transformers", "accelerate", *(["llguidance"] * constrained))
    require_extra("local", *libraries, needed_for=f"hf:{source}")
    model = LocalModel(source, options, decoding, constrained=constrained)
    if decoding.given().keys() - _ALWAYS_HONOURED:
        model.check_settings()
    return model


def _decoding(choice: ModelChoice, flags: Decoding) -> Decoding:
    """The token limit and the sampling parameters of a registry entry, overridden by the user's."""
    own = {key: value for key, value in choice.entry.parameters.items() if key in SAMPLING_KEYS}
    if flags.temperature is not None:
        own.pop("temperature", None)
    if flags.temperature == 0:
        own = {key: value for key, value in own.items() if key not in NEED_TEMPERATURE}
    return replace(flags, max_tokens=flags.max_tokens or choice.entry.max_tokens, param=own | flags.param)


def _local_options(choice: ModelChoice, flags: LocalOptions) -> LocalOptions:
    """The parameters of a registry entry, overridden by the options that the user gave."""
    parameters = {key: value for key, value in choice.entry.parameters.items() if key not in SAMPLING_KEYS}
    known = asdict(flags)
    given = {key: value for key, value in known.items() if value is not None}
    try:
        if unknown := parameters.keys() - known:
            raise msgspec.ValidationError(f"Unknown parameter `{min(unknown)}`")
        if small := [key for key, value in parameters.items() if isinstance(value, int) and value < 1]:
            raise msgspec.ValidationError(f"`{small[0]}` must be 1 or more")
        return msgspec.convert(parameters | given, LocalOptions)
    except msgspec.ValidationError as error:
        raise InputError(
            f"{choice.registry.path}, model {choice.name!r}: {error}. "
            f"It takes {', '.join([*known, *SAMPLING_KEYS])}."
        ) from None


class LocalModel:
    """A model that runs in this process."""

    concurrency = 1
    _worker: "Worker"

    def __init__(self, source: str, options: LocalOptions, decoding: Decoding, *, constrained: bool) -> None:
        self._source = source
        self._options = options
        self._decoding = decoding
        self._constrained = constrained
        # Read when torch is imported. With the default, idle threads spin and slow down a busy CPU.
        os.environ.setdefault("GOMP_SPINCOUNT", "10000")

    @property
    def batch_size(self) -> int:
        return self._worker.batch_size

    @cached_property
    def _checkpoint(self) -> Checkpoint:
        return find_checkpoint(self._source, self._options.revision)

    def check_settings(self) -> None:
        """Refuse now what the model cannot honour. It is opened only after the hosted models were paid."""
        checkpoint = self._checkpoint
        from _chartbench.runners.models.hf.worker import checked_processor

        checked_processor(checkpoint, self._decoding, constrained=self._constrained)

    async def open(self) -> Mapping[str, object]:
        checkpoint = self._checkpoint  # its errors need not wait for torch
        from _chartbench.runners.models.hf.worker import Worker

        self._worker = await asyncio.to_thread(
            Worker, checkpoint, self._options, self._decoding, constrained=self._constrained
        )
        return self._worker.details

    async def answer(self, requests: Sequence[Request]) -> Sequence[Reply | Failure]:
        try:
            return await asyncio.to_thread(self._worker.answer, requests)
        except asyncio.CancelledError:
            self._worker.interrupt()
            raise

    async def close(self) -> None:
        if hasattr(self, "_worker"):
            from _chartbench.runners.models.hf.hardware import release_memory

            del self._worker
            release_memory()
