"""The Ray engine: a copy of a local model on each GPU of a cluster, or on each node if it has no GPU."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from typing import Any

from _chartbench.engines import ray_cluster
from _chartbench.errors import InputError, naming_flags, on_command_line
from _chartbench.progress import notify
from _chartbench.runners.contract import Failure, Reply, Request
from _chartbench.runners.models.hf.checkpoint import Checkpoint, find_checkpoint
from _chartbench.runners.options import Decoding, LocalOptions

_ATTEMPTS = 4  # to load, or to answer a batch; a batch that kills this many workers is the cause

Share = Mapping[str, int]  # one replica's CPUs and GPUs, as Ray's actor options


class Replica:
    """The Ray actor. It loads in a method, since Ray would report an error in `__init__` as a death."""

    def load(
        self,
        checkpoint: Checkpoint,
        options: LocalOptions,
        decoding: Decoding,
        constrained: bool,
        flags: bool,
    ) -> dict[str, object]:
        from _chartbench.runners.models.hf.worker import Worker

        self._naming = naming_flags if flags else nullcontext  # so messages name options as the driver does
        with self._naming():
            self._worker = Worker(checkpoint, options, decoding, constrained=constrained)
        return self._worker.details

    def answer(self, requests: Sequence[Request]) -> list[Reply | Failure]:
        with self._naming():
            return self._worker.answer(requests)


class ClusterModel:
    """A model on a cluster. Each batch goes to an idle replica, and to another if that one dies.

    Ray's own retries would hold the batch for that actor, for ever if its node is gone.
    """

    batch_size: int
    concurrency: int

    def __init__(self, source: str, options: LocalOptions, decoding: Decoding, *, constrained: bool) -> None:
        self._source = source
        self._options = options
        self._decoding = decoding
        self._constrained = constrained

    async def open(self) -> Mapping[str, object]:
        """Waits for one replica, which fills a shared cache. The others join as they become ready."""
        self._checkpoint = find_checkpoint(self._source, self._options.revision)
        self._idle: asyncio.Queue[tuple[Any, Share] | None] = asyncio.Queue()
        self._cleanup = ExitStack()
        try:
            self._ray = self._cleanup.enter_context(ray_cluster())
            first, *others = plan_shares(self._ray.nodes(), self._options.device)
            self.concurrency = self._living = 1 + len(others)
            notify(f"{self._source}: waiting for the first of {self.concurrency} workers on the cluster.")
            details = await self._start(first)
        except BaseException:
            await self.close()
            raise
        self.batch_size = details["batch_size"]
        # Fixed now, or different kinds of GPU would each choose their own.
        self._options = replace(self._options, dtype=details["dtype"], max_pixels=details["max_pixels"])
        for share in others:
            self._add(share)
        return {**details, "engine": "ray", "workers": self.concurrency}

    async def answer(self, requests: Sequence[Request]) -> Sequence[Reply | Failure]:
        for _ in range(_ATTEMPTS):
            if (idle := await self._idle.get()) is None:
                self._idle.put_nowait(None)  # for the other callers
                return [Failure("No Ray worker is left. Check `ray status`.", fatal=True)] * len(requests)
            replica, share = idle
            try:
                results: list[Reply | Failure] = await replica.answer.remote(requests)
            except self._ray.exceptions.RayError as error:
                cause = _cause(error)
                notify(f"{self._source}: a worker was lost, and its batch goes to another. {cause}")
                self._ray.kill(replica)
                self._add(share)
            else:
                self._idle.put_nowait(idle)
                return results
        return [Failure(f"{_ATTEMPTS} workers died on this batch. {cause}")] * len(requests)

    async def close(self) -> None:
        self._cleanup.close()

    async def _start(self, share: Share) -> dict[str, Any]:
        for _ in range(_ATTEMPTS):
            replica = self._ray.remote(**share)(Replica).remote()
            self._cleanup.callback(self._ray.kill, replica)
            try:
                details: dict[str, Any] = await replica.load.remote(
                    self._checkpoint, self._options, self._decoding, self._constrained, on_command_line()
                )
            except self._ray.exceptions.RayError as error:
                cause = _cause(error)
                self._ray.kill(replica)
                if isinstance(error, self._ray.exceptions.RayTaskError):  # it would raise the same again
                    break
            else:
                self._idle.put_nowait((replica, share))
                return details
        raise InputError(
            f"A Ray worker cannot load {self._source}. {cause} "
            "Every node needs chartbench-e with the `local` extra, and the same paths."
        )

    def _add(self, share: Share) -> None:
        async def join() -> None:
            try:
                await self._start(share)
            except InputError as error:
                notify(str(error))
                self._living -= 1
                if not self._living:
                    self._idle.put_nowait(None)

        self._cleanup.callback(asyncio.create_task(join()).cancel)


def plan_shares(nodes: Sequence[Mapping[str, Any]], device: str | None) -> list[Share]:
    resources = [node["Resources"] for node in nodes if node["Alive"]]
    gpus = sum(int(node.get("GPU", 0)) for node in resources)
    if gpus and device != "cpu":
        return [{"num_gpus": 1, "num_cpus": 0}] * gpus
    if cpus := sorted((int(node["CPU"]) for node in resources if node.get("CPU", 0) >= 1), reverse=True):
        return [{"num_cpus": count} for count in cpus]
    raise InputError("The Ray cluster has no CPU or GPU to work on. Add a node with `ray start --address`.")


def _cause(error: Exception) -> str:
    """An error's message, without Ray's traceback."""
    cause = getattr(error, "cause", None) or error
    return f"{(str(cause) or type(cause).__name__).splitlines()[0].rstrip('.')}."
