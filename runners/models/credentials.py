"""Which key goes to which address, and keeping keys out of everything that we write."""

import html
import json
import os
import re
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import quote, urlsplit

from _chartbench.errors import InputError, option
from _chartbench.progress import notify
from _chartbench.runners.models.registry import OPENAI, Provider

_HIDDEN = "[redacted]"
_SHORTEST_SECRET_WORD = 12


@dataclass(frozen=True, slots=True)
class Credentials:
    """A key and the one address that it may be sent to."""

    source: Provider  # whose variables they come from
    key: str = field(repr=False)
    base_url: str = field(repr=False)

    @property
    def address(self) -> str:
        """The base URL as it may be shown: without a password, a query or the key."""
        url = urlsplit(self.base_url)
        return self.redact(f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}")

    def redact(self, text: str) -> str:
        """Hide the key in a reply, unless it is a placeholder such as "none" or "123", as in an answer."""
        return text if self._is_placeholder else self.redact_message(text)

    def redact_message(self, text: str) -> str:
        """Hide the key in an error message."""
        if self._is_placeholder:
            return re.sub(rf"(?<!\w){re.escape(self.key)}(?!\w)", _HIDDEN, text)
        for spelling in (
            self.key,
            quote(self.key, safe=""),
            html.escape(self.key),
            json.dumps(self.key)[1:-1],
        ):
            text = text.replace(spelling, _HIDDEN)
        return text

    @property
    def _is_placeholder(self) -> bool:
        word_or_number = self.key.isalpha() or not any(map(str.isalpha, self.key))
        return len(self.key) < _SHORTEST_SECRET_WORD and word_or_number


def key_source(provider: Provider) -> Provider | None:
    """The provider whose key is set and would be used for this one."""
    candidates = [provider, OPENAI] if provider.borrows_openai else [provider]
    return next((each for each in candidates if _variable(each.key_variable)), None)


def base_url(provider: Provider) -> str:
    return _variable(provider.url_variable) or provider.base_url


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
        _note_borrowing(provider, credentials.address)
    return credentials


def _variable(name: str | None) -> str:
    return os.environ.get(name, "").strip() if name else ""


def _is_web_address(text: str) -> bool:
    try:
        url = urlsplit(text)
        return url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0 and text.isprintable()
    except ValueError:
        return False


@cache
def _note_borrowing(provider: Provider, address: str) -> None:
    notify(
        f"{provider.key_variable} is not set, so its models fall back to "
        f"{OPENAI.key_variable} and {OPENAI.url_variable} ({address})."
    )
