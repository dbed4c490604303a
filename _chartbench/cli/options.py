"""Flags that several commands share."""

from typing import Annotated

from typer import Option

from _chartbench.dataset.named_sets import named_sets

DATA_HELP = f"The charts: a named set ({', '.join(named_sets())}), a path or a Hub dataset."

ToleranceOption = Annotated[
    float | None,
    Option(
        help="The largest relative error that counts as right. Default: 0.05. "
        "Not for the suites capacity and realistic, which have their own margins."
    ),
]
DataOption = Annotated[str | None, Option(help=DATA_HELP)]
