"""The parameters of a hosted model's requests: its registry entry's, overridden by the user's options."""

import re
from collections.abc import Mapping
from typing import Any

from _chartbench.errors import InputError, option
from _chartbench.runners.models.credentials import base_url
from _chartbench.runners.models.registry import (
    CONSTRAINED,
    OPENAI,
    SILICONFLOW,
    ModelChoice,
    Provider,
    vllm_thinking,
)
from _chartbench.runners.options import Decoding

_OPENAI_REASONER = re.compile(r"(gpt-5|o\d)(?!.*chat)")
_REASONS_ON_REQUEST = re.compile(r"gpt-5\.\d")  # the earlier ones reason by default


def request_parameters(choice: ModelChoice, provider: Provider, decoding: Decoding) -> dict[str, Any]:
    """Refuses what the provider is known to ignore or reject, so that every stored setting had an effect."""
    named = {"temperature": decoding.temperature, "reasoning_effort": decoding.reasoning_effort}
    given = decoding.param | {key: value for key, value in named.items() if value is not None}
    if decoding.thinking is not None:
        switch = _thinking_switch(choice, provider, decoding.thinking, choice.entry.parameters | given)
        if _merged(given, switch) != _merged(switch, given):
            raise InputError(
                f"{choice.name}: {option('thinking', decoding.thinking)} sets {', '.join(switch)}, "
                "which another option sets differently. Keep one."
            )
        given = _merged(given, switch)
    parameters = _merged(choice.entry.parameters, given)
    _refuse_ignored(choice, provider, parameters)
    if given.keys() & named.keys() and parameters.get("temperature", 1) != 1 and _reasons(choice, parameters):
        raise InputError(
            f"{choice.name} rejects a temperature while it reasons. Leave out {option('temperature')}, "
            f"or give {option('thinking', False)} if the model can answer without reasoning."
        )
    return parameters


def is_self_hosted(choice: ModelChoice, provider: Provider) -> bool:
    """Whether this is `openai:` at another address than OpenAI's."""
    return provider is OPENAI and not choice.registered and base_url(provider).rstrip("/") != OPENAI.base_url


def _thinking_switch(
    choice: ModelChoice, provider: Provider, enabled: bool, parameters: Mapping[str, Any]
) -> dict[str, Any]:
    if is_self_hosted(choice, provider) and not _OPENAI_REASONER.match(choice.entry.id):
        return vllm_thinking(enabled)
    given = option("thinking", enabled)
    if provider is SILICONFLOW and choice.entry.id.startswith("Qwen/Qwen3-VL"):
        raise InputError(
            f"{choice.name}: siliconflow rejects {given} for Qwen3-VL. Choose its Thinking or Instruct model."
        )
    switch = provider.thinking_on if enabled else provider.thinking_off
    already_on = enabled and parameters.get("reasoning_effort", "none") != "none"
    if not (switch or already_on):
        other = "param" if "reasoning_effort" in provider.ignores else "reasoning_effort"
        raise InputError(f"{choice.name}: {choice.entry.provider} has no {given}. Use {option(other)}.")
    return switch


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = {**base, **changes}
    for key, value in changes.items():
        if key in ("chat_template_kwargs", "reasoning") and isinstance(value, dict):  # they group settings
            merged[key] = base[key] | value if isinstance(base.get(key), dict) else value
    return merged


def _refuse_ignored(choice: ModelChoice, provider: Provider, parameters: Mapping[str, Any]) -> None:
    asked = {name: f'"{name}"' for name in parameters}
    if "reasoning_effort" in parameters.keys() - choice.entry.parameters.keys():
        asked["reasoning_effort"] = option("reasoning_effort")
    if choice.constrained:
        asked["response_format"] = CONSTRAINED
    for name in provider.ignores:
        if name in asked:
            raise InputError(f"{choice.name}: {choice.entry.provider} ignores {name}. Remove {asked[name]}.")


def _reasons(choice: ModelChoice, parameters: Mapping[str, Any]) -> bool:
    """Whether this is one of OpenAI's reasoning models, with its reasoning on."""
    if choice.entry.provider != "openai" or not _OPENAI_REASONER.match(choice.entry.id):
        return False
    default = "none" if _REASONS_ON_REQUEST.match(choice.entry.id) else "medium"
    return bool(parameters.get("reasoning_effort", default) != "none")
