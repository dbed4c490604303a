"""`chartbench-e export`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from _chartbench.cli.options import DATA_HELP
from _chartbench.dataset.folder.layout import CARD
from _chartbench.integrations.export.formats import FORMATS, export


def command(
    data: Annotated[str, Option(help=DATA_HELP)],
    format_name: Annotated[
        str,
        Option("--format", help=f"One of {', '.join(FORMATS)}. sharegpt is for LLaMA-Factory and ms-swift."),
    ],
    out: Annotated[Path, Option(help="A new or empty folder.")],
    split: Annotated[
        str | None,
        Option(help="The split to export. Default: train, but for lmms-eval test or the only split."),
    ] = None,
    max_samples: Annotated[
        int | None, Option(help="Export at most this many charts, balanced over the chart types.")
    ] = None,
) -> None:
    """Export charts for LLaMA-Factory, ms-swift, verl or lmms-eval."""
    count = export(data, format_name, out, split=split, max_samples=max_samples)
    print(f"Exported {count:,} charts to {out}. {out / CARD} says how to use them.")
