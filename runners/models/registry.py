"""The registry: the models that have a short name, and the providers that serve them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from _chartbench.errors import InputError
from _chartbench.io.records import check_version, read_json
from _chartbench.runners.cost import Prices

FORMAT_VERSION = 1
OUR_REGISTRY = Path(__file__).resolve().parents[1] / "model_registry.json"
LOCAL = "hf"  # in place of a provider: the weights run here
CONSTRAINED = "+constrained"  # after any name in --models

_Text = Annotated[str, msgspec.Meta(min_length=1)]
_Variable = Annotated[str, msgspec.Meta(pattern=r"^[A-Z_][A-Z0-9_]*$")]  # so that no key is pasted there
_OURS_TO_SEND = ("model", "messages", "stream", "n", "max_tokens", "max_completion_tokens")

T = TypeVar("T")


class Provider(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A server that speaks OpenAI's chat protocol."""

    base_url: _Text
    key_variable: _Variable
    url_variable: _Variable | None = None
    limit_parameter: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    borrows_openai: bool = False  # without a key of its own, use OpenAI's key and address together


OPENAI = Provider(
    base_url="https://api.openai.com/v1",
    key_variable="OPENAI_API_KEY",
    url_variable="OPENAI_BASE_URL",
    limit_parameter="max_completion_tokens",
)
SILICONFLOW = Provider(
    base_url="https://api.siliconflow.cn/v1",
    key_variable="SILICONFLOW_API_KEY",
    url_variable="SILICONFLOW_BASE_URL",
    borrows_openai=True,
)


class RegistryEntry(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    provider: _Text
    id: _Text
    parameters: dict[str, Any] = {}
    max_tokens: Annotated[int, msgspec.Meta(ge=1)] | None = None
    prices: Prices | None = None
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
        providers={"openai": OPENAI, "siliconflow": SILICONFLOW}
        | _convert(path, "provider", file.providers, Provider),
    )
    spellings = Counter(key.lower() for key in registry.models)
    for key, entry in registry.models.items():
        if fault := _key_fault(key, spellings[key.lower()]) or _entry_fault(entry, registry):
            raise InputError(f"{path}, model {key!r}: {fault}")
    return registry


def _convert(path: Path, noun: str, records: Mapping[str, Any], kind: type[T]) -> dict[str, T]:
    converted = {}
    for key, record in records.items():
        try:
            converted[key] = msgspec.convert(record, kind, strict=False)
        except msgspec.ValidationError as error:
            cause = str(error).replace(" - at `$.", " at `")
            raise InputError(
                f"{path}, {noun} {key!r}: {cause}. Mend it; {OUR_REGISTRY} shows the form."
            ) from None
    return converted


def _key_fault(key: str, spellings: int) -> str | None:
    if key in ("", "all") or "," in key or key != key.strip() or key.endswith(CONSTRAINED):
        return "--models could not name this key. Rename it."
    if spellings > 1:
        return "another key differs from it only in case, and they would share a folder. Rename one."
    return None


def _entry_fault(entry: RegistryEntry, registry: Registry) -> str | None:
    if entry.provider not in (known := [*registry.providers, LOCAL]):
        return f'unknown provider {entry.provider!r}. Use {", ".join(known)}, or add it under "providers".'
    if taken := [name for name in _OURS_TO_SEND if name in entry.parameters]:
        return (
            f'the run sets "{taken[0]}" itself. Remove it; a token limit goes in the entry\'s "max_tokens".'
        )
    return None
