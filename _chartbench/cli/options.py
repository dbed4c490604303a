"""Flags that several commands share."""

from typing import Annotated

from typer import Option

from _chartbench.dataset.named_sets import named_sets

DATA_HELP = f"A named set ({', '.join(named_sets())}), a file, a folder or a Hub repository."

ToleranceOption = Annotated[
    float | None,
    Option(help="Default: 0.05. The largest relative error that is right. Not for charts with margins."),
]
DataOption = Annotated[str | None, Option(help=DATA_HELP)]
