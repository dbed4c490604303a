"""The forms in which clients save a response: text, a list of one text, chat messages or an API's JSON."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from _chartbench.metric.cells import read_cell
from _chartbench.runners.contract import Failure, Finish, Reply
from _chartbench.runners.models.openai_chat.responses import finish_word, read_completion, read_error

# What VLMEvalKit, the OpenAI client and users' own loops put in place of a reply.
_FAILURE_TEXT = re.compile(
    r"Failed to obtain answer via API|Error code: [45]\d\d - |"
    r"\[?(?i:\w{0,40}(?:error|exception)[]:] ?"
    r"(?:(?:HTTP )?[45]\d\d\b|.{0,80}(?:timed? ?out|rate.limit|connection)))"
)
_LIST_OF_VALUES = re.compile(r'\[\s*[-\d"\[]')  # in a text, it shows a whole reply and not one cell
# An API's body that was saved as text. A model's own JSON, even with an "error", has none of these.
_API_BODY = re.compile(r'"((finish|stop|done)_reason|finishReason)":|"object": ?"(response|error)"')
_ERROR_BODY = re.compile(r'\{\s*"error": ?\{[^{}]*"code": ?"?([45]\d\d\b|rate_limit|insufficient_quota)')
_FINISH_KEYS = ("finish_reason", "finishReason", "done_reason", "stop_reason", "native_finish_reason")
_TEXT_KEYS = ("message", "content", "text", "response", "generated_text")
_TEXT_PARTS = ("text", "output_text")
_INCOMPLETE_REASONS = {"max_output_tokens": "length", "content_filter": "content_filter"}


def unwrap(response: object) -> object:
    """A `Reply`, a `Failure` or text where the response holds one. Anything else is returned unchanged."""
    if isinstance(response, str):
        return _unwrap_text(response)
    if isinstance(response, list | tuple):
        return _unwrap_list(response)
    if isinstance(response, Mapping):
        return _unwrap_object(response)
    if isinstance(response, BaseException):  # as `asyncio.gather(return_exceptions=True)` gives
        return Failure(repr(response))
    return unwrap(response.model_dump()) if hasattr(response, "model_dump") else response


def completion_of(text: str, finish_reason: str, reasoning: str | None = None) -> Reply | Failure:
    """A reply with a provider's own finish reason, which means here what it means in a run."""
    message = {"content": text, "reasoning": reasoning}
    return _completion({"choices": [{"message": message, "finish_reason": finish_reason}]})


def _unwrap_text(text: str) -> object:
    if _FAILURE_TEXT.match(text) or _ERROR_BODY.match(text):
        return Failure(text)
    if text.startswith("{") and _API_BODY.search(text):
        body = None
        with suppress(ValueError, RecursionError):
            body = json.loads(text)
        if body and "values" not in body and isinstance(inner := _unwrap_object(body), Reply | Failure):
            return inner
    return text


def _unwrap_list(elements: list[Any] | tuple[Any, ...]) -> object:
    first_row = elements[0] if elements and isinstance(elements[0], list) else elements
    if not first_row or type(first_row[0]) in (int, float):  # a matrix, which is the common case
        return elements
    if all(isinstance(each, Mapping) for each in elements):
        if {"role", "content"} <= elements[-1].keys():
            if elements[-1]["role"] not in ("assistant", "model"):
                raise ValueError("the response is a conversation that lacks the model's last turn. Add it")
            return unwrap(elements[-1])
        if texts := [str(each.get("text", "")) for each in elements if each.get("type") in _TEXT_PARTS]:
            return "".join(texts)  # the parts of one message
    inner = [unwrap(each) for each in elements]
    if len(inner) == 1:
        is_reply = isinstance(inner[0], str | Reply | Failure) and read_cell(inner[0]) is None
        return inner[0] if is_reply else elements
    if any(
        isinstance(each, Reply) or (isinstance(each, str) and _LIST_OF_VALUES.search(each)) for each in inner
    ):
        raise several_replies(len(inner))
    return elements


def several_replies(count: int) -> ValueError:
    return ValueError(f"the response holds {count} replies. Save each sample of the model in its own file")


def _unwrap_object(response: Mapping[str, Any]) -> object:
    if "status_code" in response:  # a line of batch output
        status, body = int(read_cell(response["status_code"]) or HTTPStatus.OK), response.get("body")
        if status == HTTPStatus.OK and isinstance(body, Mapping):
            return _completion(body)
        return read_error(status, _encoded(body), {})
    if "choices" in response or response.get("object") in ("response", "error"):
        return _completion(response)
    if isinstance(response.get("candidates"), list) and "values" not in response:
        return _completion(_from_gemini(response["candidates"]))
    if "values" in response:  # the model's own JSON
        return response
    if choice := _as_choice(response):
        return _completion({"choices": [choice]})
    if "role" in response and "content" in response:
        if not response["content"] and any(map(response.get, ("refusal", "reasoning_content", "reasoning"))):
            return _without_content(response)
        return unwrap(response["content"] or "")
    if "generated_text" in response:  # from a transformers pipeline
        return unwrap(response["generated_text"])
    if response.get("error"):
        return Failure(str(response["error"]))
    return Failure(_encoded(response).decode()) if _is_flat_error(response) else response


def _as_choice(response: Mapping[str, Any]) -> dict[str, Any] | None:
    """A text beside its finish reason, as Anthropic, Ollama and one of OpenAI's choices have it."""
    reasons = [response[key] for key in _FINISH_KEYS if response.get(key)]
    if not reasons or response.keys().isdisjoint(_TEXT_KEYS):
        return None
    if not isinstance(message := response.get("message"), Mapping):
        content = next(filter(None, map(response.get, _TEXT_KEYS)), "")
        if not (isinstance(content, str) or _is_parts(content)):
            return None
        message = {**response, "content": content}
    return {"message": message, "finish_reason": finish_word(*reasons), "error": response.get("error")}


def _is_parts(content: object) -> bool:
    return isinstance(content, list) and all(isinstance(part, Mapping) and "type" in part for part in content)


def _without_content(message: Mapping[str, Any]) -> Reply:
    """A message alone does not say whether its reasoning was cut off, so that cannot stand for the answer."""
    if refusal := message.get("refusal"):
        return Reply(text=str(refusal), finish_reason=Finish.REFUSAL)
    return Reply(text="", reasoning=str(message.get("reasoning_content") or message["reasoning"]))


def _is_flat_error(response: Mapping[str, Any]) -> bool:
    """An error without an `error` key, as SiliconFlow, Zhipu and FastAPI write it."""
    has_message = any(isinstance(response.get(key), str) for key in ("message", "msg"))
    is_detail = response.keys() == {"detail"} and isinstance(response["detail"], str)
    return response.get("success") is False or (has_message and bool(response.get("code"))) or is_detail


def _completion(body: Mapping[str, Any]) -> Reply | Failure:
    if body.get("object") == "response" and body.get("status") in ("completed", "incomplete"):
        try:
            body = _as_chat_completion(body)
        except (KeyError, TypeError, AttributeError):
            raise ValueError(
                "the response lacks the `output` of OpenAI's Responses API. Save it whole"
            ) from None
    if isinstance(choices := body.get("choices"), list) and len(choices) > 1:
        raise several_replies(len(choices))
    return read_completion(_encoded(body), latency_seconds=None)


def _as_chat_completion(body: Mapping[str, Any]) -> dict[str, Any]:
    """A result of OpenAI's Responses API, in the form of its Chat Completions API."""
    parts = [part for item in body["output"] if item["type"] == "message" for part in item["content"]]
    message = {
        "content": "".join(part.get("text") or "" for part in parts),
        "refusal": "".join(part.get("refusal") or "" for part in parts),
    }
    reason, usage = (body.get("incomplete_details") or {}).get("reason"), body.get("usage") or {}
    return {
        "model": body.get("model"),
        "choices": [{"message": message, "finish_reason": _INCOMPLETE_REASONS.get(reason or "", "stop")}],
        "usage": {
            "prompt_tokens": usage.get("input_tokens"),
            "completion_tokens": usage.get("output_tokens"),
            "completion_tokens_details": usage.get("output_tokens_details"),
        },
    }


def _from_gemini(candidates: list[Any]) -> dict[str, Any]:
    """The candidates of Gemini's own API, in the form of the Chat Completions API."""

    def choice(candidate: Mapping[str, Any]) -> dict[str, Any]:
        parts = (candidate.get("content") or {}).get("parts") or ()
        return {
            "message": {"content": [part for part in parts if not part.get("thought")]},
            "finish_reason": candidate.get("finishReason") or candidate.get("finish_reason"),
        }

    try:
        return {"choices": list(map(choice, candidates))}
    except (TypeError, AttributeError):
        raise ValueError("the response's `candidates` are not Gemini's. Give the reply's text") from None


def _encoded(body: object) -> bytes:
    return json.dumps(body, default=str).encode()
