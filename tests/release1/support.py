"""What the pins share: the command, a loopback provider, and the comparison with release 1."""

import io
import json
import math
import os
import shutil
from collections import defaultdict
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from hashlib import sha256
from pathlib import Path
from unittest.mock import patch

from _chartbench.cli.main import main
from tests.runners.loopback import Loopback

EXPECTED = Path(__file__).with_name("expected")
STORED = Path(__file__).with_name("stored")


def chartbench(command, *, code=0):
    """Run `chartbench-e` in this process, check its exit code, and return its standard output."""
    found, stdout, stderr = invoke(command)
    assert found == code, f"{command} exited with {found}:\n{stderr}"
    return stdout


def invoke(command):
    found = 0
    with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
        try:
            main(command.split())
        except SystemExit as stop:
            found = stop.code or 0
    return found, stdout.getvalue(), stderr.getvalue()


@contextmanager
def provider(respond):
    """A loopback server, to which `gpt-5.2` and every `openai:` model send their requests."""
    with (
        Loopback(respond) as server,
        patch.dict(os.environ, OPENAI_API_KEY="sk-test-0123456789abcdef", OPENAI_BASE_URL=server.url),
    ):
        yield server


def copy_stored():
    """Copy what release 1 stored into the working folder."""
    shutil.copytree(STORED, ".", dirs_exist_ok=True)


def read(path):
    """A JSON file, or the records of a JSON Lines file."""
    text = Path(path).read_text(encoding="utf-8")
    return list(map(json.loads, text.splitlines())) if Path(path).suffix == ".jsonl" else json.loads(text)


def write_lines(path, records):
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")


def expected(name):
    return read(EXPECTED / f"{name}.json")


def digest(content):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    return sha256(data).hexdigest()[:12]


def column_digests(rows):
    """A digest for each key of the rows, nested keys included, so that a new key changes no digest."""
    columns = defaultdict(list)

    def collect(name, place, value):
        if isinstance(value, dict):
            for key, inner in value.items():
                collect(f"{name}.{key}" if name else key, place, inner)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            for index, inner in enumerate(value):
                collect(name, (*place, index), inner)
        else:
            columns[name].append((place, value))

    collect("", (), rows)
    return {name: digest(column) for name, column in columns.items()}


def keys_of(*values):
    """The tree of the keys that any of the values has. The entries of a list count as the list."""
    found = {}
    for value in values:
        if isinstance(value, list):
            value = keys_of(*value)
        for key, inner in value.items() if isinstance(value, dict) else ():
            found[key] = keys_of(found.get(key), inner)
    return found


def changes(before, now, path=""):
    """A line for each thing in `before` that is missing from `now`, or differs. Added keys are no change."""
    if isinstance(before, dict) and isinstance(now, dict):
        missing = [f"{path}/{key} is missing" for key in before if key not in now]
        kept = [key for key in before if key in now]
        return missing + [line for key in kept for line in changes(before[key], now[key], f"{path}/{key}")]
    if isinstance(before, list) and isinstance(now, list) and len(before) == len(now):
        pairs = enumerate(zip(before, now, strict=True))
        return [line for index, pair in pairs for line in changes(*pair, f"{path}/{index}")]
    return [] if _same(before, now) else [f"{path} was {before!r}, and is {now!r}"]


def assert_kept(before, now):
    __tracebackhide__ = True
    found = changes(before, now)
    assert not found, "\n".join([f"{len(found)} changes since release 1:", *found[:30]])


def _same(before, now):
    if type(before) is float and type(now) in (int, float):
        return math.isclose(before, now, rel_tol=1e-7, abs_tol=1e-12)  # record.py keeps 9 digits
    return before == now and isinstance(before, bool) == isinstance(now, bool)
