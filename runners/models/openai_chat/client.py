"""Models behind OpenAI's chat protocol: OpenAI, SiliconFlow, vLLM and their like."""

import asyncio
import base64
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from io import BytesIO
from time import monotonic
from typing import Any

import httpx2
import msgspec
import openai

from _chartbench.dataset.images import check_image, open_image
from _chartbench.errors import InputError
from _chartbench.runners.contract import Failure, Part, Reply, Request
from _chartbench.runners.models.credentials import Credentials
from _chartbench.runners.models.openai_chat.responses import read_completion, read_error
from _chartbench.runners.models.registry import OPENAI

_SENT_AS_THEY_ARE = ("image/png", "image/jpeg", "image/webp", "image/gif")
_LONGEST_MESSAGE = 400


@dataclass(kw_only=True)
class HostedModel:
    """Makes one attempt at each request. The run loop retries."""

    id: str
    parameters: Mapping[str, Any]
    limit_parameter: str
    constrained: bool
    credentials: Credentials
    timeout_seconds: float
    concurrency: int
    batch_size: int = 1

    async def open(self) -> Mapping[str, object]:
        try:
            self._tls = httpx2.create_ssl_context()  # shared, as loading the certificates takes 0.1 s
            self._idle = [self._new_client()]
        except (httpx2.InvalidURL, ValueError, ImportError, OSError) as error:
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
        try:
            yield client
        finally:
            self._idle.append(client)

    def _new_client(self) -> openai.AsyncOpenAI:
        return openai.AsyncOpenAI(
            api_key=self.credentials.key,
            base_url=self.credentials.base_url,
            default_headers=_headers(self.credentials),
            http_client=openai.DefaultAsyncHttpxClient(verify=self._tls),
            max_retries=0,
            timeout=None,  # the SDK's applies to each read, so a trickle of bytes would never trip it
        )

    async def _attempt(self, request: Request) -> Reply | Failure:
        try:
            body = msgspec.json.encode(self._body(request))
        except (InputError, OSError) as error:  # an image has gone since the run began
            return Failure(str(error))
        start = monotonic()
        try:
            with self._client() as client:
                async with asyncio.timeout(self.timeout_seconds):
                    # As bytes, since servers stray from the SDK's types in ways that it does not check.
                    content = await client.post("/chat/completions", content=body, cast_to=bytes)
        except TimeoutError:
            return Failure(f"Timeout: no reply within {self.timeout_seconds:g} s", transient=True)
        except openai.APIStatusError as error:
            return read_error(error.status_code, error.response.content, error.response.headers)
        except openai.APIError as error:
            cause = error.__cause__ or error
            return Failure(f"Connection to {self.credentials.address} failed: {cause!r}", transient=True)
        return read_completion(content, latency_seconds=round(monotonic() - start, 3))

    def _body(self, request: Request) -> dict[str, Any]:
        body = {
            **self.parameters,
            "model": self.id,
            "messages": [{"role": "user", "content": [_content(part) for part in request.parts]}],
        }
        if request.max_tokens:
            body[self.limit_parameter] = request.max_tokens
        if self.constrained and request.schema:
            schema = {"name": "answer", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body

    def _redacted(self, result: Reply | Failure) -> Reply | Failure:
        if isinstance(result, Failure):  # shortened afterwards, or half a key could stay
            words = self.credentials.redact_message(result.message).split()
            message = "".join(filter(str.isprintable, " ".join(words)[:_LONGEST_MESSAGE]))
            return replace(result, message=message)
        redact = self.credentials.redact
        return replace(
            result,
            text=redact(result.text),
            reasoning=result.reasoning and redact(result.reasoning),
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


def _content(part: Part) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    if (mime := check_image(part)) in _SENT_AS_THEY_ARE:
        content = part.read_bytes()
    else:
        open_image(part).save(buffer := BytesIO(), "PNG")
        mime, content = "image/png", buffer.getvalue()
    url = f"data:{mime};base64,{base64.b64encode(content).decode()}"
    return {"type": "image_url", "image_url": {"url": url, "detail": "high"}}  # SiliconFlow's "auto" is low
