"""The same as `chartbench-e subset`."""

import sys

from _chartbench.cli.main import main

if __name__ == "__main__":
    main(["subset", *sys.argv[1:]])
