"""The table of backends. A new backend is a module in this folder and an entry here."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeGuard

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
    """A way to run models, selected by the prefix of a model's name, or by the type of a Python object."""

    factory: str  # "module:function", imported on use: (ModelChoice, RunOptions) -> ModelSpec
    example: str  # such a model, for messages
    matches: Callable[[object], bool] | None = None  # for Python objects; its key is then no prefix
    paid: bool = False  # requests cost money, at the prices of the model's registry entry
    pooled: bool = False  # runs together with other pooled models, within `max_workers`; else alone
    accepts: tuple[str, ...] = ()  # the fields of `Decoding` that it honours, besides the token limit


def is_loaded_pair(model: object) -> TypeGuard[tuple[Any, Any]]:
    """Whether it is a torch module with something else than a second model: `(model, processor)`."""
    if not (isinstance(model, tuple | list) and len(model) == 2 and _is_module(model[0])):
        return False
    return not (isinstance(model[1], str) or _is_module(model[1]) or inspect.isroutine(model[1]))


def _is_module(model: object) -> bool:
    return "torch" in sys.modules and isinstance(model, sys.modules["torch"].nn.Module)


def _is_function(model: object) -> bool:
    """Half of a `(model, processor)` can be called too, but would not return a reply."""
    is_theirs = type(model).__module__.startswith("transformers.")
    return callable(model) and not is_theirs and not (_is_module(model) and hasattr(model, "generate"))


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
    "function": Backend(
        factory="_chartbench.runners.models.function:model_spec",
        example="a function ask(image, prompt)",
        matches=_is_function,
    ),
    "live": Backend(
        factory="_chartbench.runners.models.hf.live:model_spec",
        example="a transformers (model, processor)",
        matches=is_loaded_pair,
        accepts=_EVERY_OPTION,
    ),
}


def named_backends() -> dict[str, Backend]:
    """The backends that a name can select, by their prefix."""
    return {prefix: backend for prefix, backend in BACKENDS.items() if not backend.matches}


def backend_of(provider: str) -> Backend:
    """The backend for a prefix. Every provider of a registry speaks OpenAI's protocol."""
    return named_backends().get(provider, BACKENDS["openai"])
