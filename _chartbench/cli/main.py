"""The `chartbench-e` command: finds the subcommand, and turns errors into exit codes."""

import atexit
import gc
import sys
from collections import Counter
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from _chartbench.errors import InputError, naming_flags
from _chartbench.progress import notify

_ALLOCATIONS_BETWEEN_COLLECTIONS = 10_000  # Python's 700 walks the rows and replies far too often
_ALLOCATIONS_WHILE_SCORING = 200_000  # unlike drawing and requests, scoring leaves next to no garbage

# Each subcommand is the function `command` of its module in this package.
COMMANDS = {
    "demo": "demo",
    "build": "build",
    "view": "view",
    "subset": "subset",
    "audit": "audit",
    "import": "import_charts",
    "export": "export",
    "publish": "publish",
    "models": "models",
    "run": "run",
    "pilot": "pilot",
    "score": "score",
    "compare": "compare",
    "report": "report",
}


def main(arguments: Sequence[str] | None = None) -> None:
    """Exit with 0 when done, 1 for incomplete work or a failed audit, 2 on bad input, 3 on a regression."""
    if arguments is None:  # the process is ours
        atexit.register(gc.freeze)  # spares the exit a garbage collection over all that was loaded
        is_scoring = sys.argv[1:2] in (["score"], ["compare"])
        gc.set_threshold(_ALLOCATIONS_WHILE_SCORING if is_scoring else _ALLOCATIONS_BETWEEN_COLLECTIONS)
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    named = [name for name in arguments[:1] if name in COMMANDS]
    try:
        with naming_flags():
            _application(named or list(COMMANDS))(arguments, prog_name="chartbench-e")
    except InputError as error:
        notify(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        advice = ". Check the path, its permissions and the free space." if error.errno else ""
        notify(f"Error: {place}{error.strerror or error}{advice}")
        sys.exit(2)


class _Command(TyperCommand):
    """Warns when a flag that takes one value is repeated, since only its last value counts."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(args=list(args))
        for flag, count in Counter(given).items():
            if count > 1 and not (flag.multiple or getattr(flag, "is_flag", False)):
                notify(f"Warning: {flag.opts[0]} is given {count} times, and only the last counts.")
        return super().parse_args(ctx, args)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from _chartbench.runners.store.config import installed_versions  # slow, and rarely needed

        print("chartbench-e", installed_versions().get("chartbench-e", "(not installed)"))
        raise typer.Exit


def _common_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def _application(names: Sequence[str]) -> typer.Typer:
    """The application with only the named commands, so that the other commands' imports are skipped."""
    app = typer.Typer(
        callback=_common_options,  # also keeps a lone command a subcommand
        help="Measure how well vision-language models read the numbers in charts.",
        epilog="Start with `chartbench-e demo`. For a command's options, run `chartbench-e COMMAND --help`.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for name in names:
        app.command(name, cls=_Command)(import_module(f"_chartbench.cli.{COMMANDS[name]}").command)
    return app
