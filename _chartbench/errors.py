"""The error that users see, and how messages name the options that caused it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from importlib.util import find_spec
from typing import Any, TypeVar

T = TypeVar("T")

_on_command_line = ContextVar("on_command_line", default=False)


class InputError(ValueError):
    """A problem that the user can fix. The message names the place, the cause and the remedy.

    The command prints it without a traceback and exits with code 2.
    """


def on_command_line() -> bool:
    return _on_command_line.get()


def option(name: str, value: object = None) -> str:
    """An option as the caller writes it: `--task match` in a command, and `task='match'` in Python."""
    if on_command_line():
        if isinstance(value, bool):
            return flag(name if value else f"no_{name}")
        return flag(name) if value is None else f"{flag(name)} {value}"
    if value is None:
        return f"`{name}`"
    return f"{name}={str(value)!r}" if isinstance(value, str) else f"{name}={value}"


def flag(name: str) -> str:
    """An option's command-line spelling, for a command that the user can copy."""
    return f"--{name.replace('_', '-')}"


@contextmanager
def naming_flags() -> Iterator[None]:
    """Within the block, `option` gives command-line flags."""
    token = _on_command_line.set(True)
    try:
        yield
    finally:
        _on_command_line.reset(token)


def with_same_naming(function: Callable[..., T]) -> Callable[..., T]:
    """The function, for another process to call: its messages name options as this process's do."""
    return partial(_call_naming_flags, function) if on_command_line() else function


def _call_naming_flags(function: Callable[..., T], *arguments: Any) -> T:
    with naming_flags():
        return function(*arguments)


def require_extra(extra: str, *modules: str, needed_for: str) -> None:
    """Raise an error with the install command if a module of an extra is missing. Imports nothing."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise InputError(
            f"{needed_for} needs {', '.join(missing)}. "
            f'Install the extra from your clone: pip install -e ".[{extra}]"'
        )
