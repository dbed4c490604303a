"""The blind baseline and the mock: models whose replies the task writes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from _chartbench.errors import InputError
from _chartbench.runners.contract import ModelSpec, Reply, Request, Script
from _chartbench.runners.models.registry import ModelChoice
from _chartbench.runners.options import RunOptions

BASELINE = "baseline:blind"


def model_spec(choice: ModelChoice, options: RunOptions) -> ModelSpec:
    if choice.name != BASELINE:
        raise InputError(f"Unknown model {choice.name!r}. Did you mean {BASELINE}?")
    return scripted_spec(BASELINE, Script.BLIND)


def scripted_spec(name: str, script: Script) -> ModelSpec:
    mock = script is Script.TRUTH
    return ModelSpec(name=name, create=lambda: ScriptedModel(mock), settings={"mock": mock}, script=script)


@dataclass(frozen=True, slots=True)
class ScriptedModel:
    """Replies with the request's only part, in which the run has put the task's scripted reply."""

    mock: bool
    batch_size: int = 1000
    concurrency: int = 1

    async def open(self) -> Mapping[str, object]:
        return {}

    async def answer(self, requests: Sequence[Request]) -> Sequence[Reply]:
        return [Reply(text=str(request.parts[0]), mock=self.mock) for request in requests]

    async def close(self) -> None:
        pass
