"""The same as `chartbench-e pilot`."""

import sys

from _chartbench.cli.main import main

if __name__ == "__main__":
    main(["pilot", *sys.argv[1:]])
