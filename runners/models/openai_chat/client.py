"""Models behind OpenAI's chat protocol: OpenAI, SiliconFlow, vLLM and their like."""

import asyncio
import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from time import monotonic
from typing import Any
from urllib.parse import parse_qsl

import openai

from _chartbench.dataset.images import prepare_image, prepared_size
from _chartbench.errors import InputError
from _chartbench.runners.contract import Cause, Failure, Part, Reply, Request
from _chartbench.runners.models.credentials import Credentials
from _chartbench.runners.models.openai_chat.responses import read_completion, read_error
from _chartbench.runners.models.registry import OPENAI

# The SDK's HTTP library: httpx in openai 2, and httpx2 in openai 3.
_HTTP = import_module(openai.DefaultAsyncHttpxClient.__mro__[1].__module__.partition(".")[0])
_CONNECT_SECONDS = 15
_PIXELS_PREPARED_INLINE = 2_000_000  # a larger image can take seconds to convert, and gets a thread
_LONGEST_MESSAGE = 400
# As Azure's GPT-5 does.
_REJECTS_MAX_TOKENS = re.compile(r"(?i)unsupported.{0,40}max_tokens|max_tokens.{0,40}(un|not )supported")


@dataclass(kw_only=True)
class HostedModel:
    """Makes one attempt at each request. The request loop retries."""

    id: str
    parameters: Mapping[str, Any]
    limit_parameter: str
    constrained: bool
    credentials: Credentials
    timeout_seconds: float
    concurrency: int
    system_prompt: str | None = None
    min_pixels: int | None = None
    batch_size: int = 1
    _in_flight: int = field(default=0, init=False)
    _has_replied: bool = field(default=False, init=False)

    async def open(self) -> Mapping[str, object]:
        try:
            self._tls = _HTTP.create_ssl_context()  # shared, as loading the certificates takes 0.1 s
            self._idle = [self._new_client()]
        except (_HTTP.InvalidURL, ValueError, ImportError, OSError) as error:
            raise InputError(
                f"No connection to {self.credentials.address} can be set up: "
                f"{self.credentials.redact_message(str(error)).rstrip('.')}. "
                "Check that address, the *_PROXY variables and SSL_CERT_FILE."
            ) from None
        return {"base_url": self.credentials.address}

    async def answer(self, requests: Sequence[Request]) -> Sequence[Reply | Failure]:
        return [self._redacted(await self._attempt(request)) for request in requests]

    async def close(self) -> None:
        for client in self._idle:
            await client.close()

    @contextmanager
    def _client(self) -> Iterator[openai.AsyncOpenAI]:
        """One for each request in flight: a shared pool searches all its connections twice a request."""
        client = self._idle.pop() if self._idle else self._new_client()
        self._in_flight += 1
        try:
            yield client
        finally:
            self._in_flight -= 1
            self._idle.append(client)

    def _new_client(self) -> openai.AsyncOpenAI:
        base_url, _, query = self.credentials.base_url.partition("?")  # such as Azure's api-version
        return openai.AsyncOpenAI(
            api_key=self.credentials.key,
            base_url=base_url,
            default_query=dict(parse_qsl(query)),
            default_headers=_headers(self.credentials),
            http_client=openai.DefaultAsyncHttpxClient(verify=self._tls),
            max_retries=0,
            # The SDK's timeout applies to each read, so a trickle of bytes would never trip it.
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
        )

    async def _attempt(self, request: Request) -> Reply | Failure:
        try:
            body = await self._body(request)
        except (InputError, OSError) as error:  # an image has gone since the run began
            return Failure(str(error))
        start = monotonic()
        try:
            with self._client() as client:
                async with asyncio.timeout(self.timeout_seconds):
                    # As bytes, since servers stray from the SDK's types in ways that it does not check.
                    content = await client.post("/chat/completions", body=body, cast_to=bytes)
        except TimeoutError:
            return Failure(
                f"Timeout: no reply within {self.timeout_seconds:g} s", transient=True, cause=Cause.TIMEOUT
            )
        except openai.APIStatusError as error:
            if "max_tokens" in body and _REJECTS_MAX_TOKENS.search(error.response.text):
                self.limit_parameter = "max_completion_tokens"
                return await self._attempt(request)
            return self._read_error(error)
        except openai.APIError as error:
            message = f"Connection to {self.credentials.address} failed: {error.__cause__ or error!r}"
            return Failure(message, transient=True, cause=Cause.NO_CONNECTION)
        result = read_completion(content, latency_seconds=round(monotonic() - start, 3))
        self._has_replied |= isinstance(result, Reply)
        return result

    def _read_error(self, error: openai.APIStatusError) -> Reply | Failure:
        """OpenAI's variables often point elsewhere, so `insufficient_quota` may be DashScope's throttle."""
        none_accepted = not self._has_replied and not self._in_flight
        return read_error(
            error.status_code,
            error.response.content,
            error.response.headers,
            quota_is_credit=self.credentials.source is OPENAI and none_accepted,
        )

    async def _body(self, request: Request) -> dict[str, Any]:
        turns = request.turns(self.system_prompt)
        body = {
            **self.parameters,
            "model": self.id,
            "messages": [await self._message(role, parts) for role, parts in turns],
        }
        if request.max_tokens:
            body[self.limit_parameter] = request.max_tokens
        if self.constrained and request.schema:
            schema = {"name": "answer", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body

    async def _message(self, role: str, parts: Sequence[Part]) -> dict[str, Any]:
        if role != "user":  # some servers take only a plain text for these roles
            return {"role": role, "content": parts[0]}
        return {"role": role, "content": [await _content(part, self.min_pixels) for part in parts]}

    def _redacted(self, result: Reply | Failure) -> Reply | Failure:
        redact = self.credentials.redact
        finish = result.provider_finish_reason and redact(result.provider_finish_reason)
        if isinstance(result, Failure):  # shortened afterwards, or half a key could stay
            words = self.credentials.redact_message(result.message).split()
            message = "".join(filter(str.isprintable, " ".join(words)[:_LONGEST_MESSAGE]))
            return replace(result, message=message, provider_finish_reason=finish)
        return replace(
            result,
            text=redact(result.text),
            reasoning=result.reasoning and redact(result.reasoning),
            provider_finish_reason=finish,
            warning=result.warning and redact(result.warning),
            served_model=result.served_model and redact(result.served_model),
        )


def _headers(credentials: Credentials) -> dict[str, Any]:
    """The SDK adds headers from OpenAI's variables to every request. No other provider may see them."""
    if credentials.source is OPENAI:
        return {}
    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = ["OpenAI-Organization", "OpenAI-Project", *(line.partition(":")[0].strip() for line in lines)]
    omitted = {name: openai.Omit() for name in names if name.lower() != "authorization"}
    return {**omitted, "Authorization": f"Bearer {credentials.key}"}


async def _content(part: Part, min_pixels: int | None) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    is_large = math.prod(prepared_size(part, min_pixels)) > _PIXELS_PREPARED_INLINE
    prepare = partial(prepare_image, part, min_pixels)
    url = (await asyncio.to_thread(prepare) if is_large else prepare()).data_url
    return {"type": "image_url", "image_url": {"url": url, "detail": "high"}}  # SiliconFlow's "auto" is low
