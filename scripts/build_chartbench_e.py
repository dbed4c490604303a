"""The same as `chartbench-e build`."""

import sys

from _chartbench.cli.main import main

if __name__ == "__main__":
    main(["build", *sys.argv[1:]])
