"""The same as `chartbench-e score`."""

import sys

from _chartbench.cli.main import main

if __name__ == "__main__":
    main(["score", *sys.argv[1:]])
