"""A user's Python function as a model: plain or async, for one request or for a batch."""

import asyncio
import inspect
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial, wraps
from pathlib import Path
from time import perf_counter
from typing import Any

from _chartbench.dataset.images import open_prepared
from _chartbench.errors import InputError, option
from _chartbench.progress import notify
from _chartbench.runners.contract import Failure, ModelSpec, Reply, Request
from _chartbench.runners.event_loop import in_calling_thread
from _chartbench.runners.models.registry import ModelChoice
from _chartbench.runners.options import RunOptions

Function = Callable[..., Any]

_BATCHED = "chartbench_e_batched"  # an attribute, so that a method can be marked too
_DEFAULT_BATCH_SIZE = 8
_IMAGE_MARK = "<image>"

# Failed requests in a row that stop a function: before its first reply, and after it.
_FAILURES_AT_START = 8
_FAILURES_LATER = 50


class _BadReturnError(Exception):
    """The function returned something other than the replies' text."""


def batched(function: Function) -> Function:
    if not callable(function):
        raise InputError(f"batched() takes a function. Give the size to run() as {option('batch_size')}.")

    @wraps(function, updated=())
    def marked(*arguments: Any, **keywords: Any) -> Any:
        return function(*arguments, **keywords)

    marked.__name__ = function_name(function)
    with suppress(ValueError):  # a compiled function may have no signature
        vars(marked)["__signature__"] = inspect.signature(function, follow_wrapped=False)
    setattr(marked, _BATCHED, True)
    return marked


def is_batched(function: object) -> bool:
    return any(getattr(layer, _BATCHED, None) is True for layer in _layers(function))


def function_name(function: object) -> str:
    names = (getattr(layer, "__name__", None) for layer in _layers(function))
    return next((name for name in names if isinstance(name, str)), type(function).__name__).strip("<>")


def model_spec(choice: ModelChoice, options: RunOptions) -> ModelSpec:
    name, function = choice.name, options.sources[choice.name]
    if given := options.decoding.given():
        raise InputError(
            f"{name} is a function, so it cannot honour {option(next(iter(given)))}. "
            "Leave it out, and apply it inside the function."
        )
    _check_signature(name, function)
    return ModelSpec(name=name, create=lambda: FunctionModel(name, function, options), settings={})


class FunctionModel:
    """An exception is a failed request. Only an async function has several calls in flight."""

    def __init__(self, name: str, function: Function, options: RunOptions) -> None:
        self._name = name
        self._function = function
        self._batched = is_batched(function)
        self._timeout = options.limits.timeout_seconds
        self._has_replied = self._has_shown_traceback = False
        self._failures_in_a_row = 0
        self.batch_size = (options.local.batch_size or _DEFAULT_BATCH_SIZE) if self._batched else 1
        self.concurrency = options.limits.max_workers if _is_async(function) else 1

    async def open(self) -> Mapping[str, object]:
        return {"function": function_name(self._function), "batch_size": self.batch_size}

    async def answer(self, requests: Sequence[Request]) -> Sequence[Reply | Failure]:
        started = perf_counter()
        texts = await self._call(requests)
        if not isinstance(texts, Exception):
            seconds = (perf_counter() - started) / len(requests)
            return [self._result(text, seconds) for text in texts]
        self._show_traceback(texts)
        if len(requests) == 1 or isinstance(texts, _BadReturnError):
            return [self._failure(texts) for _ in requests]
        del texts  # its traceback holds the batch's tensors
        return await self._answer_singly(requests)

    async def close(self) -> None:
        pass

    async def _call(self, requests: Sequence[Request]) -> list[object] | Exception:
        images, prompts = map(list, zip(*map(_arguments, requests), strict=True))
        arguments = (images, prompts) if self._batched else (images[0], prompts[0])
        returned = await in_calling_thread(partial(self._call_now, arguments))
        try:
            if inspect.isawaitable(returned):
                async with asyncio.timeout(self._timeout):
                    returned = await returned
            if isinstance(returned, Exception):
                return returned
            return _one_for_each(returned, len(requests)) if self._batched else [returned]
        except asyncio.CancelledError as error:
            if (task := asyncio.current_task()) and task.cancelling():  # by the run, after an interrupt
                raise
            failure = RuntimeError("Something that the function awaited was cancelled.")
            return failure.with_traceback(error.__traceback__)
        except Exception as error:  # noqa: BLE001 - the user's code may raise anything
            return error

    def _call_now(self, arguments: Sequence[object]) -> object:
        try:
            returned = self._function(*arguments)
            return list(returned) if self._batched and isinstance(returned, Iterator) else returned
        except Exception as error:  # noqa: BLE001 - the user's code may raise anything
            return error

    async def _answer_singly(self, requests: Sequence[Request]) -> list[Reply | Failure]:
        """So that one bad request does not fail the rest of its batch."""
        results: list[Reply | Failure] = []
        for request in requests:
            is_stopped = results and isinstance(results[-1], Failure) and results[-1].fatal
            results += results[-1:] if is_stopped else await self.answer([request])
        return results

    def _result(self, text: object, seconds: float) -> Reply | Failure:
        if not isinstance(text, str):
            return self._failure(_BadReturnError(f"{_returned(text)} Return the reply's text, as a str."))
        self._has_replied, self._failures_in_a_row = True, 0
        return Reply(text=_encodable(text), latency_seconds=seconds)

    def _failure(self, error: Exception) -> Failure:
        is_ours = isinstance(error, _BadReturnError)
        message = _encodable(str(error) if is_ours else traceback.format_exception_only(error)[-1].strip())
        if isinstance(error, RuntimeError) and "different event loop" in message:
            message += ". Give the function a new client, which is awaited nowhere else."
        self._failures_in_a_row += 1
        if self._failures_in_a_row < (_FAILURES_LATER if self._has_replied else _FAILURES_AT_START):
            return Failure(message)
        return Failure(f"{self._failures_in_a_row} requests in a row failed. {message}", fatal=True)

    def _show_traceback(self, error: Exception) -> None:
        if not (self._has_shown_traceback or isinstance(error, _BadReturnError)):
            self._has_shown_traceback = True
            frames = error.__traceback__ and error.__traceback__.tb_next  # without our own
            lines = traceback.format_exception(type(error), error, frames)
            notify(_encodable(f"{self._name} raised an exception:\n{''.join(lines).rstrip()}"))


def _arguments(request: Request) -> tuple[object, str]:
    """The image and the prompt. Several images come as a list, and the prompt marks where each belongs."""
    images = [open_prepared(part) for part in request.parts if isinstance(part, Path)]
    if len(images) > 1:
        return images, "".join(part if isinstance(part, str) else _IMAGE_MARK for part in request.parts)
    return next(iter(images), None), "".join(part for part in request.parts if isinstance(part, str))


def _one_for_each(returned: object, count: int) -> list[object]:
    remedy = "A batched function returns a list with one text for each prompt."
    if isinstance(returned, str | bytes | Mapping | set) or not isinstance(returned, Iterable):
        raise _BadReturnError(f"{_returned(returned)} {remedy}")
    if len(texts := list(returned)) != count:
        raise _BadReturnError(f"The function returned {len(texts)} replies for {count} prompts. {remedy}")
    return texts


def _returned(value: object) -> str:
    return f"The function returned {'None' if value is None else f'a value of type {type(value).__name__}'}."


def _encodable(text: str) -> str:
    """A plain str without lone surrogates, which JSON in UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()


def _layers(function: object) -> Iterator[object]:
    """The function, and those that it wraps as a partial or a decorator."""
    while function is not None:
        yield function
        function = function.func if isinstance(function, partial) else getattr(function, "__wrapped__", None)


def _is_async(function: object) -> bool:
    calls = (each for layer in _layers(function) for each in (layer, type(layer).__call__))
    return any(map(inspect.iscoroutinefunction, calls))


def _check_signature(name: str, function: Function) -> None:
    try:
        inspect.signature(function, follow_wrapped=False).bind("image", "prompt")
    except ValueError:  # a compiled function may have no signature
        return
    except TypeError as error:
        raise InputError(
            f"{name} cannot be called with an image and a prompt: {error}. Define it as ask(image, prompt)."
        ) from None
