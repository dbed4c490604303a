"""`openai:` models, and those of every other provider. The SDK is imported only when a model is created."""

from dataclasses import replace

from _chartbench.errors import InputError
from _chartbench.runners.contract import Model, ModelSpec
from _chartbench.runners.models.credentials import base_url, find_credentials
from _chartbench.runners.models.registry import CONSTRAINED, OPENAI, ModelChoice, Provider, RegistryEntry
from _chartbench.runners.options import RunOptions
from _chartbench.runners.secrets import secrets_in

DEFAULT_MAX_TOKENS = 4096  # a self-hosted server refuses a limit that its context cannot hold

_TIMEOUT_SECONDS = 120.0  # up to the default token limit
_SLOWEST_TOKENS_PER_SECOND = 20
_FLEX_QUEUE_SECONDS = 900  # OpenAI's half-price tier queues requests


def model_spec(choice: ModelChoice, options: RunOptions) -> ModelSpec:
    entry = choice.entry
    provider = choice.registry.providers[entry.provider]
    max_tokens = options.decoding.max_tokens or entry.max_tokens or DEFAULT_MAX_TOKENS
    _refuse_ignored_parameters(choice, provider)

    def create() -> Model:
        credentials = find_credentials(provider, choice.name)
        from _chartbench.runners.models.openai_chat.client import HostedModel

        return HostedModel(
            id=entry.id,
            parameters=entry.parameters,
            limit_parameter=_limit_parameter(choice, provider),
            constrained=choice.constrained,
            credentials=replace(credentials, other_secrets=secrets_in(entry.parameters)),
            timeout_seconds=options.limits.timeout_seconds or _timeout(entry, max_tokens),
            concurrency=options.limits.max_workers,
        )

    return ModelSpec(
        name=choice.name,
        create=create,
        settings={"provider": entry.provider, "id": entry.id, "parameters": entry.parameters},
        max_tokens=max_tokens,
    )


def _refuse_ignored_parameters(choice: ModelChoice, provider: Provider) -> None:
    """The run would be recorded with a setting that had no effect."""
    asked = {name: f'"{name}"' for name in choice.entry.parameters}
    if choice.constrained:
        asked["response_format"] = CONSTRAINED
    for name in provider.ignores:
        if name in asked:
            raise InputError(f"{choice.name}: {choice.entry.provider} ignores {name}. Remove {asked[name]}.")


def _timeout(entry: RegistryEntry, max_tokens: int) -> float:
    """The entry's own timeout, or else time for a slow server to write all the tokens that it may."""
    thinking = entry.parameters.get("thinking_budget")  # comes on top of the limit
    tokens = max_tokens + (thinking if isinstance(thinking, int) else 0)
    writing = max(0, tokens - DEFAULT_MAX_TOKENS) // _SLOWEST_TOKENS_PER_SECOND
    queueing = _FLEX_QUEUE_SECONDS if entry.parameters.get("service_tier") == "flex" else 0
    return entry.timeout_seconds or _TIMEOUT_SECONDS + writing + queueing


def _limit_parameter(choice: ModelChoice, provider: Provider) -> str:
    """The name of the token limit. For `openai:` at another address it is the older one, which most know."""
    elsewhere = provider is OPENAI and base_url(provider).rstrip("/") != OPENAI.base_url
    return "max_tokens" if elsewhere and not choice.registered else provider.limit_parameter
