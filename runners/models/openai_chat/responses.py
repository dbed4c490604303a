"""What a chat server's response means: a reply, a transient failure, or a fatal one."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from time import time
from typing import Any

from _chartbench.runners.contract import Failure, Finish, Reply, Usage

LONGEST_WAIT_SECONDS = 600  # a server that asks for more has no room for us today

_FINISHES = {"length": Finish.LENGTH, "max_tokens": Finish.LENGTH, "content_filter": Finish.REFUSAL}
_BROKEN_OFF = ("error", "abort")
_NO_ACCESS = (401, 402, 403, 404)  # key, balance, balance or permission, model or path
_BUSY = (200, 408, 409, 425, 429)  # some gateways send their errors with 200
_FATAL_CODES = (
    "insufficient_quota",
    "invalid_api_key",
    "model_not_found",
    "unknown_parameter",
    "unsupported_parameter",
    "unsupported_value",
    "20012",  # SiliconFlow's unknown model
)
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def read_completion(content: bytes, *, latency_seconds: float | None) -> Reply | Failure:
    """Read the body of an HTTP 200."""
    body = _decoded(content)
    choices = _at(body, "choices")
    choice = choices[0] if isinstance(choices, list) and choices else None
    message, finish = _at(choice, "message"), _text(_at(choice, "finish_reason"))
    if not isinstance(message, dict) or finish in _BROKEN_OFF:
        return read_error(HTTPStatus.OK, content, {})
    refusal = _text(message.get("refusal"))
    reply = Reply(
        text=_text(message.get("content")) or refusal,
        reasoning=_text(message.get("reasoning_content")) or _text(message.get("reasoning")) or None,
        finish_reason=Finish.REFUSAL if refusal else _FINISHES.get(finish, Finish.STOP),
        usage=_usage(_at(body, "usage")),
        latency_seconds=latency_seconds,
        served_model=_text(_at(body, "model")) or None,
    )
    # Without a word or a finish reason, nothing shows that the model ended its turn.
    return reply if reply.text or finish else read_error(HTTPStatus.OK, content, {})


def read_error(status: int, content: bytes, headers: Mapping[str, str]) -> Failure:
    body = _decoded(content)
    error = _at(body, "error") or body  # SiliconFlow's errors are flat
    codes = [str(code) for name in ("type", "code") if (code := _at(error, name)) is not None]
    words = _text(_at(error, "message")) or _text(error) or _shown(body, content)
    heading = "HTTP 200 without a completion" if status == HTTPStatus.OK else f"HTTP {status}"
    message = _text(f"{heading}: {words}" + (f" ({', '.join(dict.fromkeys(codes))})" if codes else ""))
    if status in _NO_ACCESS or any(code in _FATAL_CODES for code in codes):
        return Failure(message, fatal=True)
    if status not in _BUSY and status < HTTPStatus.INTERNAL_SERVER_ERROR:
        return Failure(message)
    wait = _retry_after(headers)
    if wait and wait > LONGEST_WAIT_SECONDS:
        return Failure(f"The server asks for a pause of {wait:,.0f} s. {message}", fatal=True)
    return Failure(message, transient=True, retry_after=wait)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds. The header holds a number or a date."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if 0 <= (seconds := float(headers[name]) / per_second) < math.inf:
                return seconds
    with suppress(KeyError, ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time())
    return None


def _usage(usage: object) -> Usage | None:
    def count(*path: str) -> int:
        value = _at(usage, *path)
        return int(value) if isinstance(value, int | float) and 0 <= value < 1e12 else 0

    read, written = count("prompt_tokens"), count("completion_tokens")
    reasoning = count("completion_tokens_details", "reasoning_tokens") or count("reasoning_tokens")
    if reasoning > written:  # this server counts its reasoning apart
        written += reasoning
    return Usage(read, written, reasoning) if read or written else None


def _decoded(content: bytes) -> Any:
    try:
        return json.loads(content.decode("utf-8-sig", errors="replace"), strict=False)
    except (ValueError, RecursionError):
        return None


def _shown(body: object, content: bytes) -> str:
    """JSON is written afresh, since the server's own escapes could hide a key from redaction."""
    return content.decode(errors="replace") if body is None else json.dumps(body, ensure_ascii=False)


def _at(value: object, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _text(value: object) -> str:
    """A string, or a list of text parts. A cut-off reply can end in half a character, which UTF-8 lacks."""
    if isinstance(value, list):
        return "".join(_text(_at(part, "text")) for part in value)
    return _HALF_CHARACTER.sub("\ufffd", value) if isinstance(value, str) else ""
