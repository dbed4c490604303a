"""From the names in `--models` to what each stands for. Nothing here needs a key or loads weights."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from difflib import get_close_matches
from typing import Any

import msgspec

from _chartbench.engines import Engine
from _chartbench.errors import InputError
from _chartbench.runners.contract import Model, Request, Script
from _chartbench.runners.cost import Prices
from _chartbench.runners.models.credentials import base_url, find_credentials
from _chartbench.runners.models.hf.backend import local_model
from _chartbench.runners.models.hf.options import LocalOptions
from _chartbench.runners.models.registry import (
    CONSTRAINED,
    LOCAL,
    OPENAI,
    Provider,
    Registry,
    RegistryEntry,
    read_registry,
)
from _chartbench.runners.models.scripted import ScriptedModel
from _chartbench.runners.options import RunOptions

BASELINE = "baseline:blind"
DEFAULT_HOSTED_LIMIT = 4096  # tokens; a self-hosted server refuses a limit that its context cannot hold
LOCAL_SETTINGS = ("dtype", "max_pixels", "revision")  # device and batch size only change the speed


@dataclass(frozen=True, kw_only=True, eq=False)
class ModelSpec:
    """A model as a run knows it before it is opened."""

    name: str
    create: Callable[[], Model]  # raises InputError for a missing key, extra or weights
    settings: dict[str, Any]  # what may not change once the model has replied
    max_tokens: int | None = None  # replaces each request's own limit
    prices: Prices | None = None
    hosted: bool = False  # it is paid for, and takes one request at a time from the shared --max-workers
    script: Script | None = None  # the task writes its replies

    def limit(self, request: Request) -> int | None:
        return None if self.script else self.max_tokens or request.max_tokens


def resolve_models(options: RunOptions) -> list[ModelSpec]:
    registry = read_registry(options.registry)
    specs = [_resolve(name, registry, options) for name in _expand(options.models, registry)]
    if options.mock_from_truth:
        return [spec if spec.script else _scripted(spec.name, Script.TRUTH) for spec in specs]
    return specs


def resolve_judge(name: str, options: RunOptions) -> ModelSpec:
    local = replace(options.local, max_tokens=None, revision=None)  # those two are for the models under test
    spec = _resolve(name, read_registry(options.registry), replace(options, local=local))
    if spec.script:
        raise InputError(f"{name} reads nothing, so it cannot judge. Give --judge a real model.")
    return spec


def _expand(names: Iterable[str], registry: Registry) -> list[str]:
    given = [name.strip() for name in names if name.strip()]
    expanded = [each for name in given for each in (registry.enabled if name == "all" else [name])]
    if not expanded:
        raise InputError("--models names no model. See `chartbench-e models` for the choices.")
    return list(dict.fromkeys(expanded))


def _resolve(name: str, registry: Registry, options: RunOptions) -> ModelSpec:
    if name == BASELINE:
        return _scripted(name, Script.BLIND)
    plain = name.removesuffix(CONSTRAINED)
    prefix, _, source = plain.partition(":")
    if plain in registry.models:
        entry = registry.models[plain]
    elif prefix in (LOCAL, *registry.providers) and source:
        entry = RegistryEntry(provider=prefix, id=source)
    else:
        raise _unknown(name, registry)
    if entry.provider == LOCAL:
        return _local(name, entry, _local_options(name, entry, options.local, registry), options.engine)
    provider = registry.providers[entry.provider]
    # Servers that only imitate OpenAI's all know the older name of the limit.
    imitation = plain not in registry.models and base_url(provider).rstrip("/") != OPENAI.base_url
    limit_parameter = "max_tokens" if provider is OPENAI and imitation else provider.limit_parameter
    return _hosted(name, entry, provider, limit_parameter, options)


def _scripted(name: str, script: Script) -> ModelSpec:
    mock = script is Script.TRUTH
    return ModelSpec(name=name, create=lambda: ScriptedModel(mock), settings={"mock": mock}, script=script)


def _hosted(
    name: str, entry: RegistryEntry, provider: Provider, limit_parameter: str, options: RunOptions
) -> ModelSpec:
    def create() -> Model:
        credentials = find_credentials(provider, name)
        from _chartbench.runners.models.openai_chat.client import (
            HostedModel,  # the SDK takes a second to import
        )

        return HostedModel(
            id=entry.id,
            parameters=entry.parameters,
            limit_parameter=limit_parameter,
            constrained=name.endswith(CONSTRAINED),
            credentials=credentials,
            timeout_seconds=options.limits.timeout_seconds,
            concurrency=options.limits.max_workers,
        )

    return ModelSpec(
        name=name,
        create=create,
        settings={"provider": entry.provider, "id": entry.id, "parameters": entry.parameters},
        max_tokens=options.local.max_tokens or entry.max_tokens or DEFAULT_HOSTED_LIMIT,
        prices=entry.prices,
        hosted=True,
    )


def _local(name: str, entry: RegistryEntry, local: LocalOptions, engine: Engine) -> ModelSpec:
    return ModelSpec(
        name=name,
        create=lambda: local_model(entry.id, local, constrained=name.endswith(CONSTRAINED), engine=engine),
        settings={"provider": LOCAL, "id": entry.id} | {key: getattr(local, key) for key in LOCAL_SETTINGS},
        max_tokens=local.max_tokens,
    )


def _local_options(name: str, entry: RegistryEntry, flags: LocalOptions, registry: Registry) -> LocalOptions:
    """An entry's parameters, under the flags that the user gave."""
    known = asdict(flags)
    given = {key: value for key, value in known.items() if value is not None}
    try:
        if unknown := entry.parameters.keys() - known:
            raise msgspec.ValidationError(f"Unknown parameter `{min(unknown)}`")
        if small := [key for key, value in entry.parameters.items() if isinstance(value, int) and value < 1]:
            raise msgspec.ValidationError(f"`{small[0]}` must be 1 or more")
        return msgspec.convert({"max_tokens": entry.max_tokens} | entry.parameters | given, LocalOptions)
    except msgspec.ValidationError as error:
        raise InputError(f"{registry.path}, model {name!r}: {error}. It takes {', '.join(known)}.") from None


def _unknown(name: str, registry: Registry) -> InputError:
    close = get_close_matches(name, [*registry.models, BASELINE], n=1)
    return InputError(
        f"Unknown model {name!r}. {f'Did you mean {close[0]}? ' if close else ''}"
        f"Use all, hf:<Hub id or folder>, openai:<model>, {BASELINE}, "
        f"or a key of the registry: {', '.join(registry.models)}."
    )
