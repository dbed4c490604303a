"""`hf:` models. Nothing here imports torch until a model is opened."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from _chartbench.engines import Engine
from _chartbench.errors import require_extra
from _chartbench.runners.contract import Failure, Model, Reply, Request
from _chartbench.runners.models.hf.checkpoint import check_source, find_checkpoint
from _chartbench.runners.models.hf.cluster import ClusterModel
from _chartbench.runners.models.hf.options import LocalOptions

if TYPE_CHECKING:
    from _chartbench.runners.models.hf.worker import Worker


def local_model(
    source: str, options: LocalOptions, *, constrained: bool = False, engine: str = Engine.LOCAL
) -> Model:
    """The model in a folder or on the Hub. What can be refused without a download is refused now."""
    check_source(source)
    if engine == Engine.RAY:  # only the workers need torch
        require_extra("ray", "ray", needed_for="--engine ray")
        return ClusterModel(source, options, constrained=constrained)
    libraries = ("torch", "torchvision", "transformers", "accelerate", *(["llguidance"] * constrained))
    require_extra("local", *libraries, needed_for=f"hf:{source}")
    return LocalModel(source, options, constrained=constrained)


class LocalModel:
    """Runs in this process."""

    concurrency = 1
    _worker: "Worker"

    def __init__(self, source: str, options: LocalOptions, *, constrained: bool) -> None:
        self._source = source
        self._options = options
        self._constrained = constrained

    @property
    def batch_size(self) -> int:
        return self._worker.batch_size

    async def open(self) -> Mapping[str, object]:
        checkpoint = find_checkpoint(self._source, self._options.revision)
        # Read when torch is imported. With its long default, threads on a busy CPU do little but spin.
        os.environ.setdefault("GOMP_SPINCOUNT", "10000")
        from _chartbench.runners.models.hf.worker import Worker

        self._worker = await asyncio.to_thread(
            Worker, checkpoint, self._options, constrained=self._constrained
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
