"""`openai:` models, and those of every other provider. The SDK is imported only when a model is created."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from _chartbench.runners.contract import Model, ModelSpec
from _chartbench.runners.models.credentials import find_credentials
from _chartbench.runners.models.openai_chat.parameters import is_self_hosted, request_parameters
from _chartbench.runners.models.registry import ModelChoice, RegistryEntry
from _chartbench.runners.options import RunOptions
from _chartbench.runners.secrets import secrets_in

DEFAULT_MAX_TOKENS = 4096  # a self-hosted server refuses a limit that its context cannot hold

_NO_TEMPERATURE = "No temperature is sent, so the server's default applies."
_TIMEOUT_SECONDS = 120.0  # up to the default token limit
_SLOWEST_TOKENS_PER_SECOND = 20
_FLEX_QUEUE_SECONDS = 900  # OpenAI's half-price tier queues requests


def model_spec(choice: ModelChoice, options: RunOptions) -> ModelSpec:
    entry = choice.entry
    provider = choice.registry.providers[entry.provider]
    max_tokens = options.decoding.max_tokens or entry.max_tokens or DEFAULT_MAX_TOKENS
    parameters = request_parameters(choice, provider, options.decoding)
    # Self-hosted servers know the older name of the limit, and some know no other.
    limit_parameter = "max_tokens" if is_self_hosted(choice, provider) else provider.limit_parameter

    def create() -> Model:
        credentials = find_credentials(provider, choice.name)
        from _chartbench.runners.models.openai_chat.client import HostedModel

        return HostedModel(
            id=entry.id,
            parameters=parameters,
            limit_parameter=limit_parameter,
            system_prompt=options.decoding.system_prompt,
            min_pixels=options.decoding.min_pixels,
            constrained=choice.constrained,
            credentials=replace(credentials, other_secrets=secrets_in(parameters)),
            timeout_seconds=options.limits.timeout_seconds or _timeout(entry, parameters, max_tokens),
            concurrency=options.limits.max_workers,
        )

    return ModelSpec(
        name=choice.name,
        create=create,
        settings={"provider": entry.provider, "id": entry.id, "parameters": parameters},
        max_tokens=max_tokens,
        note=None if "temperature" in parameters else _NO_TEMPERATURE,
    )


def _timeout(entry: RegistryEntry, parameters: Mapping[str, Any], max_tokens: int) -> float:
    """The entry's own timeout, or else time for a slow server to write all the tokens that it may."""
    thinking = parameters.get("thinking_budget")  # comes on top of the limit
    tokens = max_tokens + (thinking if isinstance(thinking, int) else 0)
    writing = max(0, tokens - DEFAULT_MAX_TOKENS) // _SLOWEST_TOKENS_PER_SECOND
    queueing = _FLEX_QUEUE_SECONDS if parameters.get("service_tier") == "flex" else 0
    return entry.timeout_seconds or _TIMEOUT_SECONDS + writing + queueing
