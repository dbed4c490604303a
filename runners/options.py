"""The options of a run: one checked value, built from flags or keywords, and printable as a command."""

import json
import math
import os
import shlex
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from difflib import get_close_matches
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self, get_type_hints

import msgspec

from _chartbench.engines import Engine
from _chartbench.errors import InputError, flag, option
from _chartbench.runners.secrets import REDACTED, without_secrets
from _chartbench.runners.tasks.options import TaskOptions

RESERVED_PARAMETERS = ("model", "messages", "stream", "n", "max_tokens", "max_completion_tokens")

_MOST_SHOTS = 32
_LARGEST_MIN_PIXELS = 4096 * 4096  # no image is sent with a longer edge
_NOT_FLAGS = ("judged", "sources")  # they follow from `judge`, and from the models given in Python


@dataclass(frozen=True, slots=True, kw_only=True)
class Decoding:
    """How models are prompted and generate replies. None leaves the choice to the model or the task."""

    max_tokens: int | None = None  # replaces each request's own limit
    temperature: float | None = None
    reasoning_effort: str | None = None  # the provider's word, such as low or high
    thinking: bool | None = None
    system_prompt: str | None = None
    shots: int = 0  # solved examples before each question
    param: dict[str, Any] = field(default_factory=dict)  # further parameters of the backend
    min_pixels: int | None = None  # a smaller image is scaled up to this area

    def __post_init__(self) -> None:
        _require_counts(self, "max_tokens")
        temperature, pixels = self.temperature, self.min_pixels
        _require(temperature is None or 0 <= temperature < math.inf, "temperature", temperature, "0 or more")
        _require(0 <= self.shots <= _MOST_SHOTS, "shots", self.shots, f"from 0 to {_MOST_SHOTS}")
        in_range = pixels is None or 1 <= pixels <= _LARGEST_MIN_PIXELS
        _require(in_range, "min_pixels", pixels, f"from 1 to {_LARGEST_MIN_PIXELS}")
        for name in ("reasoning_effort", "system_prompt"):
            if (text := getattr(self, name)) is not None and not text.strip():
                raise InputError(f"{option(name)} is empty. Give a text, or leave it out.")
        for key, value in self.param.items():
            if key in RESERVED_PARAMETERS:
                raise InputError(
                    f"The run sets {key} itself. Remove it from {option('param')}; "
                    f"a token limit goes in {option('max_tokens')}."
                )
            if key in ("temperature", "reasoning_effort") and getattr(self, key) is not None:
                raise InputError(f"{key} is given both by {option(key)} and by {option('param')}. Keep one.")
            if REDACTED in str(value):
                raise InputError(f"{key} is a secret, and was not stored. Give {option('param')} its value.")

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in values.items() if value != getattr(Decoding(), name)}


@dataclass(frozen=True, slots=True, kw_only=True)
class LocalOptions:
    """How local weights are loaded. None leaves the choice to the backend, which records what it chose."""

    device: str | None = None  # cpu, mps, cuda, cuda:1, or auto to spread a model over every GPU
    dtype: str | None = None  # bfloat16, float16 or float32
    batch_size: int | None = None
    max_pixels: int | None = None  # a larger image is scaled down to this area
    revision: str | None = None  # a branch, tag or commit of the weights

    def __post_init__(self) -> None:
        _require_counts(self, "batch_size", "max_pixels")


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """Limits on concurrency, time and money."""

    max_workers: int = 4  # calls in flight, over all pooled models together
    max_retries: int = 2  # further attempts after the first
    max_wait: float = 600.0  # seconds of throttling or outage without a reply, before a model is stopped
    timeout_seconds: float | None = None  # for one whole attempt; None: to fit the model's token limit
    max_cost: float | None = None  # US dollars, for the whole run

    def __post_init__(self) -> None:
        _require_counts(self, "max_workers")
        _require(self.max_retries >= 0, "max_retries", self.max_retries, "0 or more")
        _require(self.max_wait >= 0, "max_wait", self.max_wait, "0 or more")
        timeout = self.timeout_seconds
        _require(timeout is None or 0 < timeout < math.inf, "timeout_seconds", timeout, "above 0")
        _require(self.max_cost is None or self.max_cost >= 0, "max_cost", self.max_cost, "0 or more")


@dataclass(frozen=True, slots=True, kw_only=True)
class RunOptions:
    """All options of a run. Each field, here or in a nested group, has the name of its flag."""

    task: str = "read"
    task_options: TaskOptions = field(default_factory=TaskOptions)
    models: tuple[str, ...] = ()
    # What a name in `models` stands for, if Python gave one: a function, a loaded model or another name.
    sources: Mapping[str, Any] = field(default_factory=dict)
    repeats: int = 1
    judge: str | None = None
    registry: Path | None = None
    decoding: Decoding = field(default_factory=Decoding)
    local: LocalOptions = field(default_factory=LocalOptions)
    engine: Engine = Engine.LOCAL
    limits: Limits = field(default_factory=Limits)
    mock_from_truth: bool = False
    run_eval: bool = False
    out: Path = Path("output/bench_runs")
    run_id: str | None = None

    def __post_init__(self) -> None:
        _require_counts(self, "repeats")
        _require_counts(self.task_options, "max_samples")

    @classmethod
    def from_keywords(cls, **keywords: Any) -> Self:
        """Options from one keyword for each flag of `run`, as the CLI and Python callers give them."""
        known = list(_option_names(cls))
        if unknown := [name for name in keywords if name not in known]:
            close = get_close_matches(unknown[0], known, n=1)
            remedy = f"Did you mean {option(close[0])}?" if close else f"A run takes {', '.join(known)}."
            raise InputError(f"Unknown option {option(unknown[0])}. {remedy}")
        if isinstance(models := keywords.get("models"), str):
            keywords["models"] = models.split(",")
        keywords["param"] = _parameters(keywords.get("param") or {})
        options: Self = _build(cls, keywords)
        return options


def command_line(options: RunOptions, command: Sequence[str] = ("run",)) -> str:
    """The shell command, or else the Python call, with these options. Secret parameters are left out."""
    if options.sources:
        return _python_call(options)
    return shlex.join([*_program(), *command, *_flags(options)])


def _python_call(options: RunOptions) -> str:
    sources = {name: options.sources.get(name, name) for name in options.models}
    models = (f"{name!r}: {repr(each) if isinstance(each, str) else '...'}" for name, each in sources.items())
    keywords = (
        f"{name}={msgspec.to_builtins(value, enc_hook=os.fspath)!r}"
        for name, value in _changed(options)
        if name not in ("models", "run_eval")
    )
    return f"chartbench_e.run({{{', '.join(models)}}}, {', '.join(keywords)})"


def _parameters(given: object) -> dict[str, Any]:
    """From a mapping, or from texts of the form KEY=VALUE. No message shows a value: it may be a secret."""
    try:
        if isinstance(given, Mapping):
            return msgspec.json.decode(json.dumps(dict(given), allow_nan=False), type=dict[str, Any])
        texts = msgspec.convert([given] if isinstance(given, str) else given, list[str])
    except (TypeError, ValueError, msgspec.MsgspecError):
        raise InputError(f"{option('param')} takes a dict of JSON values, or texts KEY=VALUE.") from None
    parameters: dict[str, Any] = {}
    for key, equals, value in (text.partition("=") for text in texts):
        if not (equals and key.strip()):
            raise InputError(f"{option('param')} takes KEY=VALUE, such as top_p=0.9.")
        if key.strip() in parameters:
            raise InputError(f"{option('param')} gives {key} twice. Keep one.")
        parameters[key.strip()] = _parameter_value(key, value)
    return parameters


def _parameter_value(key: str, text: str) -> object:
    """JSON, or else the text itself."""
    if text.isdigit() and without_secrets({key: text})[key] == REDACTED:  # only texts are redacted
        return text
    try:
        return msgspec.json.decode(text.lower() if text in ("True", "False") else text)
    except msgspec.DecodeError:
        if text.lstrip().startswith(("{", "[")) and text != REDACTED:
            raise InputError(
                f"The value of {key} in {option('param')} is not valid JSON. "
                "Write names in double quotes, and true, false and null in lower case."
            ) from None
        return text


def _option_names(group: type) -> Iterator[str]:
    for name, kind in get_type_hints(group).items():
        if isinstance(kind, type) and is_dataclass(kind):
            yield from _option_names(kind)
        elif name not in _NOT_FLAGS:
            yield name


def _build(group: type, keywords: Mapping[str, Any]) -> Any:
    values = {}
    for name, kind in get_type_hints(group).items():
        if isinstance(kind, type) and is_dataclass(kind):
            values[name] = _build(kind, keywords)
        elif name in keywords:
            values[name] = _converted(name, keywords[name], kind)
    return group(**values)


def _converted(name: str, value: object, kind: Any) -> Any:
    try:
        return msgspec.convert(_plain(value), kind, dec_hook=lambda path_type, text: path_type(text))
    except msgspec.ValidationError as error:
        raise InputError(f"{option(name)} cannot be {value!r}. {error}.") from None


def _plain(value: object) -> object:
    """Paths and NumPy's numbers as built-in types."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Real) and not isinstance(value, bool):
        return int(value) if isinstance(value, Integral) else float(value)
    return value


def _changed(options: Any) -> Iterator[tuple[str, Any]]:
    """Each option that differs from its default, with its value."""
    defaults = type(options)()
    for name in (each.name for each in fields(options)):
        value = getattr(options, name)
        if name in _NOT_FLAGS or value == getattr(defaults, name):
            continue
        if is_dataclass(value):
            yield from _changed(value)
        else:
            yield name, without_secrets(value) if isinstance(value, dict) else value


def _flags(options: RunOptions) -> Iterator[str]:
    for name, value in _changed(options):
        if isinstance(value, bool):
            yield flag(name if value else f"no_{name}")
        elif isinstance(value, dict):
            for key, each in value.items():
                yield from (flag(name), f"{key}={json.dumps(each, ensure_ascii=False)}")
        else:
            yield from (flag(name), ",".join(value) if isinstance(value, tuple) else str(value))


def _program() -> list[str]:
    """The command as it can be typed here, also in an environment that was never activated."""
    if shutil.which("chartbench-e"):
        return ["chartbench-e"]
    beside_python = shutil.which("chartbench-e", path=Path(sys.executable).parent)
    return [beside_python] if beside_python else [sys.executable, "-m", "_chartbench"]


def _require_counts(group: object, *names: str) -> None:
    for name in names:
        count = getattr(group, name)
        _require(count is None or count >= 1, name, count, "1 or more")


def _require(holds: bool, name: str, value: object, wanted: str) -> None:
    if not holds:
        raise InputError(f"{option(name)} is {value}. Give a number that is {wanted}.")
