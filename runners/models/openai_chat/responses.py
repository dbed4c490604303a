"""What a chat server's response means: a reply, a transient failure, or a fatal one."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from time import time
from typing import Any

from _chartbench.runners.contract import Cause, Failure, Finish, Reply, Usage

_STOPPED = re.compile(
    r"stop(ped)?|(stop|eos|end)_(sequence|token|turn|of_turn)|eos|end|done|finish(ed)?|completed?|normal|success"
    r"|tool_(calls|use)|function_call|"
)
_BROKEN_OFF = re.compile(
    r"error|abort|cancel|fail|insufficient|interrupt|overload|time_?out|unavailable|rate_limit"
)
_FILTERED = re.compile(r"filter|refus|safety|sensitive|recitation|prohibited|block|guardrail|moderat|spii")
_CUT_OFF = re.compile(r"length|max_|limit|context_window|repetition")

_NO_ACCESS = (401, 402, 403, 404)  # key, balance, balance or permission, model or path
_TRANSIENT = (200, 408, 409, 425)  # and all from 500; some gateways send their errors with 200
_ERROR_STATUS = re.compile(r"[45]\d\d")
_UNAVAILABLE = (502, 503, 504, 529)
_FATAL_CODES = {
    "arrearage",  # DashScope's empty balance
    "invalid_api_key",
    "model_not_found",
    "unknown_parameter",
    "unsupported_parameter",
    "unsupported_value",
    "20012",  # SiliconFlow's unknown model
}
_FILTER_CODES = {
    "content_filter",  # Azure
    "content_policy_violation",  # OpenAI
    "data_inspection_failed",  # DashScope
    "datainspectionfailed",
    "1301",  # Zhipu
}
# Where the code says too little: Gemini's bad key and Anthropic's empty balance are both a plain 400.
_FATAL_WORDS = re.compile(r"(?i)api[ _]key (not valid|expired|invalid)|valid api key|credit balance")
_FILTER_WORDS = re.compile(r"(?i)(input|prompt) was flagged|requires moderation")  # OpenRouter, OpenAI
_CREDIT_WORDS = re.compile(r"(?i)credit|balance|platform\.openai\.com")
_THROTTLE_WORDS = re.compile(r"(?i)allocat|throttl|rate.limit|per minute|[RT]PM\b|aliyun|alibabacloud")
_NEVER_FITS = re.compile(r"(?i)request too large")  # a 429 for one request that exceeds a minute's tokens
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")

_ONLY_REASONING = (
    "the server sent no answer, only reasoning, which is scored instead. Check its reasoning parser."
)


def read_completion(content: bytes, *, latency_seconds: float | None) -> Reply | Failure:
    """Read the body of an HTTP 200."""
    body = _decoded(content)
    choices = _at(body, "choices")
    choice = choices[0] if isinstance(choices, list) and choices else None
    message = _at(choice, "message")
    word = finish_word(_at(choice, "finish_reason"), _at(choice, "native_finish_reason"))
    refusal = _text(_at(message, "refusal"))
    text, reasoning = _answer_and_reasoning(message)
    text = text or refusal
    usage = _usage(_at(body, "usage"))
    finish, warning = (Finish.REFUSAL, None) if refusal else _finish(word, has_text=bool(text))
    has_failed = _at(choice, "error") or _reports_failure(body)
    if finish is None or has_failed or (finish is Finish.STOP and not isinstance(message, dict)):
        result = read_error(HTTPStatus.OK, content, {})
        return replace(
            result, usage=usage or result.usage, provider_finish_reason=word or result.provider_finish_reason
        )
    if finish is Finish.STOP and reasoning.strip() and not text.strip():
        text, warning = reasoning, _ONLY_REASONING
    return Reply(
        text=text,
        reasoning=reasoning or None,
        finish_reason=finish,
        provider_finish_reason=word or None,
        warning=warning,
        usage=usage,
        latency_seconds=latency_seconds,
        served_model=_text(_at(body, "model")) or None,
    )


def finish_word(stated: object, *others: object) -> str:
    """The stated finish reason, unless it hides that the reply did not end by itself.

    OpenRouter says `stop` for reasons that it does not know, and gives the provider's word in another field.
    Such a field may hold anything, as vLLM's holds a stop token, so only a known word counts there.
    """
    word = _word(stated)
    if not _STOPPED.fullmatch(word.strip().lower()):
        return word
    known = (_FILTERED, _BROKEN_OFF, _CUT_OFF)
    words = filter(str.isidentifier, (_word(other) for other in others if other is not None))
    return next((each for each in words if any(kind.search(each.lower()) for kind in known)), word)


def _word(reason: object) -> str:
    """SGLang's own API gives an object, and batched clients give a list."""
    reason = reason[0] if isinstance(reason, list) and len(reason) == 1 else reason
    return _text(_at(reason, "type") or reason)


def _reports_failure(body: object) -> bool:
    """A gateway may send a completion with its error. Some send an empty error with every success."""
    codes = (str(_at(body, "error", name)) for name in ("code", "status"))
    return _at(body, "success") is False or any(map(_ERROR_STATUS.fullmatch, codes))


def _answer_and_reasoning(message: object) -> tuple[str, str]:
    """Servers put the reasoning in one of several fields, or among the parts of the content."""
    content, thoughts = _at(message, "content"), []
    if isinstance(content, list):
        thoughts = [part for part in content if _at(part, "type") in ("reasoning", "thinking")]
        content = [part for part in content if part not in thoughts]
    fields = [_at(message, name) for name in ("reasoning_content", "reasoning", "reasoning_details")]
    parts = "".join(_text(_at(part, "text") or _at(part, "thinking")) for part in thoughts)
    return _text(content), next(filter(None, map(_text, fields)), parts)


def read_error(
    status: int, content: bytes, headers: Mapping[str, str], *, quota_is_credit: bool = False
) -> Reply | Failure:
    """Read an error. That of a content filter is a refusal, and so a reply.

    `insufficient_quota` is OpenAI's empty balance and DashScope's throttle, at times in the same words.
    `quota_is_credit` decides where the response does not.
    """
    body = _decoded(content)
    body = body[0] if isinstance(body, list) and body else body  # Gemini wraps its error in a list
    error = _at(body, "error") or body  # SiliconFlow's errors are flat
    codes = [str(code) for name in ("type", "code") if (code := _at(error, name)) is not None]
    words = _text(_at(error, "message") or _at(error, "msg")) or _text(error)
    heading = "HTTP 200 without a completion" if status == HTTPStatus.OK else f"HTTP {status}"
    listed = f" ({', '.join(dict.fromkeys(codes))})" if codes else ""
    message = _text(f"{heading}: {words or _shown(body, content)}{listed}")
    if status == HTTPStatus.OK:  # OpenRouter puts the real status into the body
        status = next((int(code) for code in codes if _ERROR_STATUS.fullmatch(code)), status)
    known = {code.lower() for code in codes}
    if known & _FILTER_CODES or (status in (400, 403) and _FILTER_WORDS.search(words)):
        word = min(known & _FILTER_CODES, default="moderation")
        return Reply(text="", finish_reason=Finish.REFUSAL, provider_finish_reason=word, usage=Usage())
    if status == HTTPStatus.FORBIDDEN and _at(error, "metadata"):  # OpenRouter's, about this one input
        return Failure(message)
    if known & _FATAL_CODES or (status == HTTPStatus.BAD_REQUEST and _FATAL_WORDS.search(words)):
        return Failure(message, fatal=True)
    wait = _retry_after(headers)
    may_be_credit = "insufficient_quota" in known and wait is None and not _THROTTLE_WORDS.search(words)
    if may_be_credit and (quota_is_credit or status != 429 or _CREDIT_WORDS.search(words)):
        return Failure(message, fatal=True)
    return _failure(status, message, wait)


def _failure(status: int, message: str, wait: float | None) -> Failure:
    if status == HTTPStatus.TOO_MANY_REQUESTS or (status == HTTPStatus.PAYMENT_REQUIRED and wait is not None):
        return Failure(
            message, transient=not _NEVER_FITS.search(message), retry_after=wait, cause=Cause.THROTTLED
        )
    if status in _TRANSIENT or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        cause = Cause.UNAVAILABLE if status in _UNAVAILABLE else None
        return Failure(message, transient=True, retry_after=wait, cause=cause)
    return Failure(message, fatal=status in _NO_ACCESS)


def _finish(word: str, *, has_text: bool) -> tuple[Finish | None, str | None]:
    """What a server's finish reason means, None for a failure, and a warning if it is unknown."""
    lowered = word.strip().lower()
    if _FILTERED.search(lowered):
        return Finish.REFUSAL, None
    if _BROKEN_OFF.search(lowered):
        return None, None
    if _CUT_OFF.search(lowered):
        return Finish.LENGTH, None
    if _STOPPED.fullmatch(lowered):  # without text or a finish reason, nothing shows that the model ended
        return Finish.STOP if has_text or lowered else None, None
    if not has_text:
        return None, None
    return Finish.LENGTH, f"the finish reason {word!r} is unknown, so the reply counts as cut off."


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
    if read and (hidden := count("total_tokens") - read - written) > 0:  # Gemini counts it only in the total
        written, reasoning = written + hidden, max(reasoning, hidden)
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
