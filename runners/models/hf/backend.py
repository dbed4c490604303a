"""`hf:` models. Nothing here imports torch until a model is opened."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

import msgspec

from _chartbench.engines import Engine
from _chartbench.errors import InputError, option, require_extra
from _chartbench.runners.contract import Failure, Model, ModelSpec, Reply, Request
from _chartbench.runners.models.hf.checkpoint import check_source, find_checkpoint
from _chartbench.runners.models.hf.cluster import ClusterModel
from _chartbench.runners.models.registry import ModelChoice
from _chartbench.runners.options import Decoding, LocalOptions, RunOptions

if TYPE_CHECKING:
    from _chartbench.runners.models.hf.worker import Worker

_SETTINGS = ("dtype", "max_pixels", "revision")  # device and batch size only change the speed


def model_spec(choice: ModelChoice, options: RunOptions) -> ModelSpec:
    entry, local = choice.entry, _local_options(choice, options.local)
    decoding = replace(options.decoding, max_tokens=options.decoding.max_tokens or entry.max_tokens)
    return ModelSpec(
        name=choice.name,
        create=lambda: local_model(
            entry.id, local, decoding, constrained=choice.constrained, engine=options.engine
        ),
        settings={"provider": entry.provider, "id": entry.id}
        | {key: getattr(local, key) for key in _SETTINGS},
        max_tokens=decoding.max_tokens,
    )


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
    return LocalModel(source, options, decoding, constrained=constrained)


def _local_options(choice: ModelChoice, flags: LocalOptions) -> LocalOptions:
    """The parameters of a registry entry, overridden by the options that the user gave."""
    parameters, known = choice.entry.parameters, asdict(flags)
    given = {key: value for key, value in known.items() if value is not None}
    try:
        if unknown := parameters.keys() - known:
            raise msgspec.ValidationError(f"Unknown parameter `{min(unknown)}`")
        if small := [key for key, value in parameters.items() if isinstance(value, int) and value < 1]:
            raise msgspec.ValidationError(f"`{small[0]}` must be 1 or more")
        return msgspec.convert(parameters | given, LocalOptions)
    except msgspec.ValidationError as error:
        raise InputError(
            f"{choice.registry.path}, model {choice.name!r}: {error}. It takes {', '.join(known)}."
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

    @property
    def batch_size(self) -> int:
        return self._worker.batch_size

    async def open(self) -> Mapping[str, object]:
        checkpoint = find_checkpoint(self._source, self._options.revision)
        # Read when torch is imported. With the default, idle threads spin and slow down a busy CPU.
        os.environ.setdefault("GOMP_SPINCOUNT", "10000")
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
