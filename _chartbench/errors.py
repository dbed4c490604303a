"""The one error that users are meant to see."""

from importlib.util import find_spec


class InputError(ValueError):
    """Something the user can mend. The message names the place, the cause and the remedy.

    The command prints it without a traceback and exits with code 2.
    """


def require_extra(extra: str, *modules: str, needed_for: str) -> None:
    """Name the install command if any of an extra's top-level modules is absent. Imports nothing."""
    if absent := [module for module in modules if find_spec(module) is None]:
        raise InputError(
            f"{needed_for} needs {', '.join(absent)}. "
            f'Install the extra from your clone: pip install -e ".[{extra}]"'
        )
