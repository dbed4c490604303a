"""Which key goes to which address, and keeping keys out of everything that we write."""

import html
import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import quote, urlsplit

from _chartbench.errors import InputError, option
from _chartbench.progress import notify
from _chartbench.runners.models.registry import ANTHROPIC, OPENAI, Provider
from _chartbench.runners.secrets import REDACTED

_SHORTEST_SECRET_WORD = 12


@dataclass(frozen=True, slots=True)
class Credentials:
    """A key and the one address that it may be sent to."""

    source: Provider  # whose variables they come from
    key: str = field(repr=False)
    base_url: str = field(repr=False)
    other_secrets: Sequence[str] = field(default=(), repr=False)  # among the model's parameters

    @property
    def address(self) -> str:
        """The base URL as it may be shown: without a password, a query or the key."""
        url = urlsplit(self.base_url)
        return self.redact(f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}")

    def redact(self, text: str) -> str:
        """Hide the secrets in a reply. A placeholder such as "none" or "123" may be part of an answer."""
        for secret in (self.key, *self.other_secrets):
            if not _is_placeholder(secret):
                for spelling in (
                    secret,
                    quote(secret, safe=""),
                    html.escape(secret),
                    json.dumps(secret)[1:-1],
                ):
                    text = text.replace(spelling, REDACTED)
        return text

    def redact_message(self, text: str) -> str:
        """Hide the secrets in an error message, placeholders included."""
        text = self.redact(text)
        for secret in filter(None, (self.key, *self.other_secrets)):
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", REDACTED, text)
        return text


def key_source(provider: Provider) -> Provider | None:
    """The provider whose key is set and would be used for this one."""
    candidates = [provider, OPENAI] if provider.borrows_openai else [provider]
    return next((each for each in candidates if _variable(each.key_variable)), None)


def base_url(provider: Provider) -> str:
    url = _variable(provider.url_variable) or provider.base_url
    if provider is ANTHROPIC:  # Anthropic's own tools read the same variable, without the version
        return url.rstrip("/").removesuffix("/v1") + "/v1"
    return url


def find_credentials(provider: Provider, model: str) -> Credentials:
    source = key_source(provider)
    if source is None:
        raise InputError(
            f"{model} needs a key, and {provider.key_variable} is not set. Export it (any text will do for "
            f"a server that asks for none), or try a mock run with {option('mock_from_truth')}."
        )
    credentials = Credentials(source, _variable(source.key_variable), base_url(source))
    if not re.fullmatch(r"[!-~]+", credentials.key):
        raise InputError(
            f"{source.key_variable} holds a space or a character that no key has. Copy it again."
        )
    if not _is_web_address(credentials.base_url):
        raise InputError(
            f"{source.url_variable or 'base_url'} is not a web address. Write it like {OPENAI.base_url}."
        )
    if source is not provider:
        _note_borrowing(provider.key_variable, credentials.address)
    return credentials


def _is_placeholder(secret: str) -> bool:
    word_or_number = secret.isalpha() or not any(map(str.isalpha, secret))
    return len(secret) < _SHORTEST_SECRET_WORD and word_or_number


def _variable(name: str | None) -> str:
    return os.environ.get(name, "").strip() if name else ""


def _is_web_address(text: str) -> bool:
    try:
        url = urlsplit(text)
        return url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0 and text.isprintable()
    except ValueError:
        return False


@cache
def _note_borrowing(key_variable: str, address: str) -> None:
    notify(
        f"{key_variable} is not set, so its models fall back to "
        f"{OPENAI.key_variable} and {OPENAI.url_variable} ({address})."
    )
