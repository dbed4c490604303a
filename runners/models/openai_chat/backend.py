"""`openai:` models, and those of every other provider. The SDK is imported only when a model is created."""

from _chartbench.runners.contract import Model, ModelSpec
from _chartbench.runners.models.credentials import base_url, find_credentials
from _chartbench.runners.models.registry import OPENAI, ModelChoice, Provider
from _chartbench.runners.options import RunOptions

DEFAULT_MAX_TOKENS = 4096  # a self-hosted server refuses a limit that its context cannot hold


def model_spec(choice: ModelChoice, options: RunOptions) -> ModelSpec:
    entry = choice.entry
    provider = choice.registry.providers[entry.provider]

    def create() -> Model:
        credentials = find_credentials(provider, choice.name)
        from _chartbench.runners.models.openai_chat.client import HostedModel

        return HostedModel(
            id=entry.id,
            parameters=entry.parameters,
            limit_parameter=_limit_parameter(choice, provider),
            constrained=choice.constrained,
            credentials=credentials,
            timeout_seconds=options.limits.timeout_seconds,
            concurrency=options.limits.max_workers,
        )

    return ModelSpec(
        name=choice.name,
        create=create,
        settings={"provider": entry.provider, "id": entry.id, "parameters": entry.parameters},
        max_tokens=options.decoding.max_tokens or entry.max_tokens or DEFAULT_MAX_TOKENS,
    )


def _limit_parameter(choice: ModelChoice, provider: Provider) -> str:
    """The name of the token limit. For `openai:` at another address it is the older one, which all know."""
    elsewhere = provider is OPENAI and base_url(provider).rstrip("/") != OPENAI.base_url
    return "max_tokens" if elsewhere and not choice.registered else provider.limit_parameter
