"""The table of backends. A new backend is a module in this folder and an entry here."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Backend:
    """A way to run models, selected by the prefix of a model's name."""

    factory: str  # "module:function", imported on use: (ModelChoice, RunOptions) -> ModelSpec
    example: str  # a name with this prefix, for messages
    paid: bool = False  # requests cost money, at the prices of the model's registry entry
    pooled: bool = False  # runs together with other pooled models, within `max_workers`; else alone


BACKENDS = {
    "hf": Backend(
        factory="_chartbench.runners.models.hf.backend:model_spec", example="hf:<Hub id or folder>"
    ),
    "openai": Backend(
        factory="_chartbench.runners.models.openai_chat.backend:model_spec",
        example="openai:<model>",
        paid=True,
        pooled=True,
    ),
    "baseline": Backend(factory="_chartbench.runners.models.scripted:model_spec", example="baseline:blind"),
}


def backend_of(provider: str) -> Backend:
    """The backend for a prefix. Every provider of a registry speaks OpenAI's protocol."""
    return BACKENDS.get(provider, BACKENDS["openai"])
