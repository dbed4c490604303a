"""The registry: the models that have a short name, and the providers that serve them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from _chartbench.errors import InputError, option
from _chartbench.io.records import check_version, read_json
from _chartbench.runners.contract import Prices
from _chartbench.runners.models.backends import named_backends
from _chartbench.runners.options import RESERVED_PARAMETERS

FORMAT_VERSION = 1
OUR_REGISTRY = Path(__file__).resolve().parents[1] / "model_registry.json"
CONSTRAINED = "+constrained"  # a suffix for any model's name

_Text = Annotated[str, msgspec.Meta(min_length=1)]
_Variable = Annotated[str, msgspec.Meta(pattern=r"^[A-Z_][A-Z0-9_]*$")]  # so that no key is pasted there

T = TypeVar("T")


def vllm_thinking(enabled: bool) -> dict[str, Any]:
    return {"chat_template_kwargs": {"enable_thinking": enabled}}


class Provider(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A server that speaks OpenAI's chat protocol."""

    base_url: _Text
    key_variable: _Variable
    url_variable: _Variable | None = None
    limit_parameter: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    borrows_openai: bool = False  # without a key of its own, use OpenAI's key and address together
    ignores: tuple[str, ...] = ()  # parameters that it accepts without effect, and that we therefore refuse
    # The parameters that switch thinking on and off; empty if it has none. The defaults are vLLM's.
    thinking_on: dict[str, Any] = msgspec.field(default_factory=lambda: vllm_thinking(True))
    thinking_off: dict[str, Any] = msgspec.field(default_factory=lambda: vllm_thinking(False))


OPENAI = Provider(
    base_url="https://api.openai.com/v1",
    key_variable="OPENAI_API_KEY",
    url_variable="OPENAI_BASE_URL",
    limit_parameter="max_completion_tokens",
    thinking_on={},
    thinking_off={"reasoning_effort": "none"},
)
SILICONFLOW = Provider(
    base_url="https://api.siliconflow.cn/v1",
    key_variable="SILICONFLOW_API_KEY",
    url_variable="SILICONFLOW_BASE_URL",
    borrows_openai=True,
    thinking_on={"enable_thinking": True},
    thinking_off={"enable_thinking": False},
)
ANTHROPIC = Provider(
    base_url="https://api.anthropic.com/v1",
    key_variable="ANTHROPIC_API_KEY",
    url_variable="ANTHROPIC_BASE_URL",
    ignores=("reasoning_effort", "response_format"),
    thinking_on={},  # its form and budget depend on the model
    thinking_off={"thinking": {"type": "disabled"}},
)
PROVIDERS = {
    "openai": OPENAI,
    "siliconflow": SILICONFLOW,
    "anthropic": ANTHROPIC,
    "gemini": Provider(
        base_url="https://generativelanguage.googleapis.com/v1beta/openai",
        key_variable="GEMINI_API_KEY",
        url_variable="GEMINI_BASE_URL",
        thinking_on={},
        thinking_off={"reasoning_effort": "none"},
    ),
    "dashscope": Provider(
        base_url="https://dashscope.aliyuncs.com/compatible-mode/v1",
        key_variable="DASHSCOPE_API_KEY",
        url_variable="DASHSCOPE_BASE_URL",
        thinking_on={"enable_thinking": True},
        thinking_off={"enable_thinking": False},
    ),
    "openrouter": Provider(
        base_url="https://openrouter.ai/api/v1",
        key_variable="OPENROUTER_API_KEY",
        url_variable="OPENROUTER_BASE_URL",
        thinking_on={"reasoning": {"enabled": True}},
        thinking_off={"reasoning": {"enabled": False}},
    ),
}


class RegistryEntry(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    provider: _Text  # or the prefix of a backend
    id: _Text
    parameters: dict[str, Any] = {}
    max_tokens: Annotated[int, msgspec.Meta(ge=1)] | None = None
    timeout_seconds: Annotated[float, msgspec.Meta(gt=0, le=1e6)] | None = None
    prices: Prices | None = None
    prompt: _Text | None = None  # sent in place of the task's, for a model that was trained on fixed prompts
    reply_format: Literal["table"] | None = None
    enabled: bool = True  # whether `all` includes it
    note: str | None = None


@dataclass(frozen=True, slots=True)
class Registry:
    path: Path
    models: Mapping[str, RegistryEntry]
    providers: Mapping[str, Provider]

    @property
    def enabled(self) -> list[str]:
        return [key for key, entry in self.models.items() if entry.enabled]

    @property
    def prefixes(self) -> list[str]:
        return list(dict.fromkeys([*self.providers, *named_backends()]))

    def find(self, name: str) -> "ModelChoice | None":
        """The model that a key of the registry, or `<prefix>:<id>`, stands for."""
        key = name.removesuffix(CONSTRAINED)
        prefix, _, model_id = key.partition(":")
        entry = self.models.get(key)
        if entry is None and prefix in self.prefixes and model_id:
            entry = RegistryEntry(provider=prefix, id=model_id)
        if entry is None:
            return None
        return ModelChoice(
            name=name, entry=entry, registry=self, registered=key in self.models, constrained=key != name
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelChoice:
    """A model's name and what it stands for: the input of a backend's factory."""

    name: str  # as it was typed
    entry: RegistryEntry
    registry: Registry
    registered: bool  # else the entry was made from `<prefix>:<id>`
    constrained: bool


class _File(msgspec.Struct):
    models: dict[str, Any]
    providers: dict[str, Any] = {}
    format_version: int = FORMAT_VERSION


def read_registry(path: Path | None = None) -> Registry:
    path = path or OUR_REGISTRY
    file = read_json(path, _File)
    check_version(path, file.format_version, FORMAT_VERSION)
    registry = Registry(
        path,
        models=_convert(path, "model", file.models, RegistryEntry),
        providers=PROVIDERS | _convert(path, "provider", file.providers, Provider),
    )
    spellings = Counter(key.lower() for key in registry.models)
    for key, entry in registry.models.items():
        if problem := _key_problem(key, spellings[key.lower()]) or _entry_problem(entry, registry):
            raise InputError(f"{path}, model {key!r}: {problem}")
    return registry


def _convert(path: Path, noun: str, records: Mapping[str, Any], kind: type[T]) -> dict[str, T]:
    converted = {}
    for key, record in records.items():
        try:
            converted[key] = msgspec.convert(record, kind, strict=False)
        except msgspec.ValidationError as error:
            cause = str(error).replace(" - at `$.", " at `")
            raise InputError(
                f"{path}, {noun} {key!r}: {cause}. Fix it; {OUR_REGISTRY} shows the format."
            ) from None
    return converted


def _key_problem(key: str, spellings: int) -> str | None:
    if key in ("", "all") or "," in key or key != key.strip() or key.endswith(CONSTRAINED):
        return f"{option('models')} could not name this key. Rename it."
    if spellings > 1:
        return "another key differs from it only in case, and they would share a folder. Rename one."
    return None


def _entry_problem(entry: RegistryEntry, registry: Registry) -> str | None:
    if entry.provider not in (known := registry.prefixes):
        return f'unknown provider {entry.provider!r}. Use {", ".join(known)}, or add it under "providers".'
    if taken := [name for name in RESERVED_PARAMETERS if name in entry.parameters]:
        return (
            f'the run sets "{taken[0]}" itself. Remove it; a token limit goes in the entry\'s "max_tokens".'
        )
    return None
