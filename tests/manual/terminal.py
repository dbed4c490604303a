"""Runs a page's blocks in order, as a reader would at one terminal."""

import doctest
import os
import runpy
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from _chartbench.cli.main import main
from tests.manual.pages import SHELLS

# Bash runs the block, but hands `chartbench-e` and `python` back to this process. That saves an import
# of torch for each command, and lets the test's stand-ins apply to them.
_PRELUDE = r"""
set -eo pipefail
exec 3>&1 4<&0 1>&2 </dev/null
exchange=$1
trap 'env -0 >"$exchange/environment"' EXIT
hand_back() {
  printf '%s\0' "$@" >"$exchange/arguments"
  env -0 >"$exchange/environment"
  echo >&3
  read -r -u 4 code
  return "$code"
}
chartbench-e() { hand_back chartbench-e "$@"; }
python() { hand_back python "$@"; }
"""


def run_blocks(blocks):
    """Exported variables and Python names carry over from block to block. The first failure is raised."""
    names = {"__name__": "example"}
    with patch.dict(os.environ):
        for block in blocks:
            if block.mark == "file":
                Path(block.note).parent.mkdir(parents=True, exist_ok=True)
                Path(block.note).write_text(block.code, "utf-8")
            elif not block.is_example:
                continue
            elif block.language in SHELLS:
                assert run_shell(block.code, _run_program) == 0, f"{block.place} failed:\n{block.code}"
            elif ">>> " in block.code:
                session = doctest.DocTestParser().get_doctest(block.code, names, block.place, None, 0)
                assert not doctest.DocTestRunner().run(session, clear_globs=False).failed, block.place
                names = session.globs
            else:
                exec(compile(block.code, block.place, "exec"), names)


def run_shell(script, run_program):
    """The script's exit code. `run_program(name, *arguments)` gives that of each call that is handed back."""
    with (
        TemporaryDirectory() as exchange,
        subprocess.Popen(
            ["bash", "-c", _PRELUDE + script, "bash", exchange],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as shell,
    ):
        for _ in shell.stdout:
            _take_environment(exchange)
            print(run_program(*_fields(exchange, "arguments")), file=shell.stdin, flush=True)
        shell.wait()
        _take_environment(exchange)
    return shell.returncode


def _run_program(name, *arguments):
    try:
        if name == "python":
            with patch.object(sys, "argv", list(arguments)):
                runpy.run_path(arguments[0], run_name="__main__")
        else:
            main(arguments)
    except SystemExit as stop:
        return stop.code or 0
    return 0


def _take_environment(exchange):
    variables = dict(field.split("=", 1) for field in _fields(exchange, "environment"))
    os.environ.clear()
    os.environ.update(variables)


def _fields(exchange, name):
    return os.fsdecode(Path(exchange, name).read_bytes()).split("\0")[:-1]
