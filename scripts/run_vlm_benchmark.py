"""The same as `chartbench-e run`."""

import sys

from _chartbench.cli.main import main

if __name__ == "__main__":
    main(["run", *sys.argv[1:]])
