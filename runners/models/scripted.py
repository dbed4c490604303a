"""The baseline and the mock: one model, which says what the task wrote for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from _chartbench.runners.contract import Reply, Request


@dataclass(frozen=True, slots=True)
class ScriptedModel:
    """Each request holds the model's line as its only part."""

    mock: bool
    batch_size: int = 1000
    concurrency: int = 1

    async def open(self) -> Mapping[str, object]:
        return {}

    async def answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        return [Reply(text=str(request.parts[0]), mock=self.mock) for request in requests]

    async def close(self) -> None:
        pass
