"""Secrets among a model's parameters. They are sent to its provider, and never stored or shown."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

REDACTED = "[redacted]"

_SECRET_NAME = re.compile(
    r"(key|secret|passw(or)?d|credential|signature|cookie|header|auth|authori[sz]ation)s?$"
    r"|(^|x|api|access|auth|bearer|gateway|hf|id|refresh|secret|security|session|user)[-_]?token$",
    re.IGNORECASE,
)
_SECRET_VALUE = re.compile(r"^(sk-|hf_|AIza|Bearer )\S{8,}$|://[^/\s]+:[^/\s]+@|[?&]\w*(key|token|sig)=")


def without_secrets(value: Any, *, secret: bool = False) -> Any:
    """A copy of a JSON value without the texts that have a secret's name, or look like a key."""
    if isinstance(value, Mapping):
        return {
            name: without_secrets(each, secret=secret or bool(_SECRET_NAME.search(name)))
            for name, each in value.items()
        }
    if isinstance(value, list):
        return [without_secrets(each, secret=secret) for each in value]
    return REDACTED if isinstance(value, str) and (secret or _SECRET_VALUE.search(value)) else value


def secrets_in(value: Any) -> list[str]:
    """The texts that `without_secrets` removes."""
    pairs = zip(_leaves(value), _leaves(without_secrets(value)), strict=True)
    return [text.removeprefix("Bearer ") for text, shown in pairs if isinstance(text, str) and text != shown]


def _leaves(value: Any) -> Iterator[object]:
    if isinstance(value, Mapping | list):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _leaves(each)
    else:
        yield value
