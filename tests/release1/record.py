"""Record what a checkout does, as the pins' expected values.

    git worktree add /tmp/release1 6f6f7a8
    python tests/release1/record.py /tmp/release1 charts named_sets interface outputs resume

Each name is that of a test file here, whose `record` function runs in an empty folder. Record only from
release 1, and only to pin something more: a pin that fails means that the code broke a promise.
"""

import json
import sys
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

LINE_LENGTH = 2000  # of a value that is written on one line


def compact(value, indent=""):
    line = json.dumps(value, separators=(",", ":"))
    if not isinstance(value, dict) or (indent and len(line) <= LINE_LENGTH):
        return line
    entries = [f"{indent} {json.dumps(key)}:{compact(inner, indent + ' ')}" for key, inner in value.items()]
    return "{\n" + ",\n".join(entries) + f"\n{indent}}}"


def main(checkout, *names):
    here, checkout = Path(__file__).resolve().parent, Path(checkout).resolve()
    sys.path[:1] = [str(here.parents[1])]
    import_module("tests.release1")  # before the checkout, which may hold other pins, comes first
    sys.path.insert(0, str(checkout))
    if not Path(import_module("_chartbench").__file__).is_relative_to(checkout):
        sys.exit(f"{checkout} is not a checkout of ChartBench-E.")
    for name in names:
        with TemporaryDirectory() as scratch, chdir(scratch):
            found = import_module(f"tests.release1.test_{name}").record()
        rounded = json.loads(json.dumps(found), parse_float=lambda text: float(f"{float(text):.9g}"))
        (here / "expected" / f"{name}.json").write_text(compact(rounded) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 2 else sys.exit(__doc__)
