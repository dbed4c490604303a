"""Flags that several commands share."""

from typing import Annotated

from typer import Option

from _chartbench.dataset.named_sets import named_sets

DataOption = Annotated[
    str | None,
    Option(help=f"A named set ({', '.join(named_sets())}), a file, a folder or a Hub repository."),
]
