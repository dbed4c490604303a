"""Runs Vega-Lite in a process of its own, as a script that answers one JSON line with another.

vl-convert starts a thread that a fork does not copy, so in a forked worker it would wait for ever.
"""

import atexit
import json
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from threading import Lock
from typing import Any

_CHARTS_PER_PROCESS = 400  # a restart bounds whatever memory the JavaScript engine keeps


class _Converter:
    def __init__(self, font_folders: Sequence[str]) -> None:
        self._command = [sys.executable, "-P", __file__, *font_folders]
        self._process: subprocess.Popen[bytes] | None = None
        self._charts = 0
        self._lock = Lock()
        atexit.register(self._stop)

    def convert(self, spec: dict[str, Any]) -> str:
        with self._lock:
            try:
                reply = self._ask(json.dumps(spec).encode() + b"\n")
            except BaseException:  # an unread reply would be taken for the next chart's
                self._stop()
                raise
            self._charts += 1
            if self._charts % _CHARTS_PER_PROCESS == 0:
                self._stop()
            return reply

    def _ask(self, request: bytes) -> str:
        self._process = self._process or subprocess.Popen(
            self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self._process.stdin and self._process.stdout  # noqa: PT018
        self._process.stdin.write(request)
        self._process.stdin.flush()
        if not (reply := self._process.stdout.readline()):
            raise ChildProcessError(
                "The process that runs Vega-Lite has stopped. Repeat the command to go on."
            )
        return str(json.loads(reply))

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process and process.poll() is None:  # in a fork, the parent's process counts as ended
            with process:
                process.kill()


def to_svg(spec: dict[str, Any], font_folders: tuple[str, ...]) -> str:
    return _converter(os.getpid(), font_folders).convert(spec)


@cache
def _converter(_pid: int, font_folders: tuple[str, ...]) -> _Converter:
    return _Converter(font_folders)


def _serve(font_folders: Sequence[str]) -> None:
    import vl_convert

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    for folder in font_folders:
        vl_convert.register_font_directory(folder)
    for line in sys.stdin:
        print(json.dumps(vl_convert.vegalite_to_svg(line, allowed_base_urls=[])), flush=True)


if __name__ == "__main__":
    _serve(sys.argv[1:])
