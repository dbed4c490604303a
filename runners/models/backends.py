"""The table of backends. A new backend is a module in this folder and an entry here."""

from dataclasses import dataclass

_EVERY_OPTION = (
    "temperature",
    "reasoning_effort",
    "thinking",
    "system_prompt",
    "shots",
    "param",
    "min_pixels",
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Backend:
    """A way to run models, selected by the prefix of a model's name."""

    factory: str  # "module:function", imported on use: (ModelChoice, RunOptions) -> ModelSpec
    example: str  # a name with this prefix, for messages
    paid: bool = False  # requests cost money, at the prices of the model's registry entry
    pooled: bool = False  # runs together with other pooled models, within `max_workers`; else alone
    accepts: tuple[str, ...] = ()  # the fields of `Decoding` that it honours, besides the token limit


BACKENDS = {
    "hf": Backend(
        factory="_chartbench.runners.models.hf.backend:model_spec",
        example="hf:<Hub id or folder>",
        accepts=_EVERY_OPTION,
    ),
    "openai": Backend(
        factory="_chartbench.runners.models.openai_chat.backend:model_spec",
        example="openai:<model>",
        paid=True,
        pooled=True,
        accepts=_EVERY_OPTION,
    ),
    "baseline": Backend(factory="_chartbench.runners.models.scripted:model_spec", example="baseline:blind"),
}


def backend_of(provider: str) -> Backend:
    """The backend for a prefix. Every provider of a registry speaks OpenAI's protocol."""
    return BACKENDS.get(provider, BACKENDS["openai"])
