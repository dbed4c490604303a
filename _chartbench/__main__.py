"""`python -m _chartbench` is `chartbench-e`, for environments whose scripts are not on the PATH."""

from _chartbench.cli.main import main

if __name__ == "__main__":
    main()
